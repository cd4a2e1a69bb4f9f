"""`greenctl validate`."""

from typing import Annotated, Literal

import typer

from greenctl.cli import options
from greenctl.cli.exits import INVALID
from greenctl.reporting.console import show, show_json
from greenctl.runs import validation_text as validation
from greenctl.runs.file_search import find_files
from greenctl.runs.validation import validate_file


def command(
    paths: options.Paths,
    sets: options.Set = None,
    seed: options.Seed = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Leave out matching files and folders."),
    ] = None,
    output_format: Annotated[
        Literal["text", "json", "github"], typer.Option("--format", help="What stdout gets.")
    ] = "text",
    strict: options.Strict = False,
) -> None:
    """Report every problem in scenario files, and the optimizers that each supports."""
    changes = options.changes(sets, seed)
    files = [validate_file(path, changes, strict) for path in find_files(paths, exclude or ())]
    if output_format == "json":
        show_json(validation.as_json(files))
    elif output_format == "github":
        print(validation.as_github(files))
    else:
        show(validation.as_text(files))
    if not all(file.valid for file in files):
        raise typer.Exit(INVALID)
