"""`greenctl report`."""

from pathlib import Path
from typing import Annotated

import typer

from greenctl.cli import options
from greenctl.cli.sweeping import names
from greenctl.reporting.console import plain, show, show_json
from greenctl.reporting.progress_bar import progress_bar


def command(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="RUN...", help="Saved runs, comparisons or sweeps.", readable=False),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE|DIR", help="The page. By default report.html in the first RUN."),
    ] = None,
    export: Annotated[
        list[str] | None,
        typer.Option(
            metavar="svg|png|pdf,...",
            help="Also write each figure as a file, with its data as CSV.",
        ),
    ] = None,
    cells: Annotated[
        list[str] | None,
        typer.Option("--cell", metavar="NAME,...", help="The cells that get figures of their own."),
    ] = None,
    xlsx: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the run or sweep as a workbook."),
    ] = None,
    output_format: options.Format = "text",
) -> None:
    """Draw saved runs or a sweep as one HTML page, which works offline."""
    from greenctl.runs.page.html import figures_folder, write_report

    with progress_bar() as progress:
        page = write_report(folders, out, names(export), names(cells), progress, xlsx)
    written = {"page": str(page)} | ({"figures": str(figures_folder(page))} if export else {})
    written |= {"workbook": str(xlsx)} if xlsx else {}
    if output_format == "json":
        show_json(written)
    else:
        for path in written.values():
            show(plain(path))
