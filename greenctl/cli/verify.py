"""`greenctl verify`."""

from pathlib import Path
from typing import Annotated

import typer

from greenctl.cli import options
from greenctl.cli.exits import QOS_MISSED
from greenctl.cli.running import perform_and_report
from greenctl.reporting.console import FAINT, plain, show
from greenctl.runs.run import verification


def command(
    file: options.File,
    since: Annotated[
        str, typer.Option(metavar="DATE", help="The day of the change, such as 2026-03-30.")
    ],
    until: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="The first day after the trial, if it has ended."),
    ] = None,
    plan: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="The saved run whose windows.csv was deployed."),
    ] = None,
    sets: options.Set = None,
    out: options.Out = None,
    output_format: options.Format = "text",
    strict: options.Strict = False,
) -> None:
    """Measure what a change really saved, and whom it harmed.

    The exit status is 4 if a cell was harmed. With --out, the result is saved with its page.
    """
    run = verification(options.load_scenario(file, sets, strict=strict), since, until, plan)
    try:
        perform_and_report(run, out, output_format)
    except typer.Exit as status:
        if status.exit_code == QOS_MISSED:
            _page(out, output_format)
        raise
    _page(out, output_format)


def _page(folder: Path | None, output_format: str) -> None:
    if folder is not None:
        from greenctl.runs.page.html import write_report

        show(plain(f"Its page is {write_report([folder])}", FAINT), stderr=True)
    elif output_format == "text":
        show(plain("For a page with every cell and site, add --out DIR.", FAINT), stderr=True)
