"""What `optimize` and `evaluate` both do with a run."""

from pathlib import Path

import typer

from greenctl.cli.exits import QOS_MISSED
from greenctl.reporting.console import FAINT, plain, show, show_json, warn
from greenctl.reporting.progress_bar import progress_bar
from greenctl.reporting.report import Report
from greenctl.runs.run import Run
from greenctl.runs.run_folder import save_run
from greenctl.studies import STUDIES
from greenctl.support.saving import check_free, is_free, unused


def perform_and_report(run: Run, folder: Path | None, output_format: str) -> None:
    """Run, save and print. A report is printed even if it cannot be saved."""
    if folder is not None:
        check_free(folder)
    with progress_bar() as progress:
        outcome = run.perform(progress)
    try:
        if folder is not None:
            folder = folder if is_free(folder) else unused(folder)  # taken while this ran
            save_run(folder, run.scenario, outcome)
    finally:
        _print(outcome.report, output_format)
    if folder is not None:
        show(plain(f"Saved the run in {folder}", FAINT), stderr=True)
    if not outcome.report.qos.met:
        raise typer.Exit(QOS_MISSED)


def _print(report: Report, output_format: str) -> None:
    for warning in report.warnings or ():
        warn(warning)
    if output_format == "json":
        show_json(report.to_dict())
    else:
        show(STUDIES[report.study].text(report))
