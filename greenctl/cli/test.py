"""`greenctl test`."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from greenctl.cli import options
from greenctl.cli.exits import INVALID
from greenctl.reporting.console import show, show_json
from greenctl.reporting.progress_bar import progress_bar
from greenctl.runs.file_search import find_files
from greenctl.runs.parallel.workers import usable_cores
from greenctl.runs.regression import text as testing
from greenctl.runs.regression.cases import Selection, collect, run_cases
from greenctl.runs.regression.junit import as_junit
from greenctl.runs.regression.verdicts import Verdict
from greenctl.runs.validation import validate_file
from greenctl.support.saving import write_file

Format = Literal["text", "json", "junit", "github"]


def command(
    paths: options.Paths,
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--name", "-k", metavar="TEXT", help="Only tests with this text or glob in their name."
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Leave out matching files, folders and tests."),
    ] = None,
    shard: Annotated[
        str, typer.Option(metavar="I/N", help="Run the Ith of N equal parts, from 1.")
    ] = "1/1",
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The time limit of each test.")
    ] = None,
    require_tests: Annotated[
        bool, typer.Option("--require-tests", help="Fail a file with no test and no snapshot.")
    ] = False,
    update: Annotated[bool, typer.Option("--update", help="Record each file's snapshot.")] = False,
    jobs: options.Jobs = None,
    sets: options.Set = None,
    seed: options.Seed = None,
    output_format: Annotated[Format, typer.Option("--format", help="What stdout gets.")] = "text",
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML to this file.")
    ] = None,
    strict: options.Strict = False,
) -> None:
    """Check the files' tests and snapshots."""
    if timeout is not None and not timeout > 0:
        raise typer.BadParameter("must be above 0", param_hint="--timeout")
    selection = Selection(names or (), exclude or (), _shard(shard), timeout, require_tests, update)
    changes = options.changes(sets, seed)
    files = [validate_file(path, changes, strict) for path in find_files(paths, exclude or ())]
    warnings = (found for file in files if file.valid for found in file.diagnostics)
    options.show_warnings(list(dict.fromkeys(warnings)))
    with progress_bar() as progress:
        verdicts = run_cases(collect(files, selection), jobs or usable_cores(), progress)
    _print(verdicts, output_format)
    if junit is not None:
        write_file(junit, as_junit(verdicts).encode())
    if not all(verdict.ok for verdict in verdicts):
        raise typer.Exit(INVALID)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if match is None or not 1 <= int(match[1]) <= int(match[2]):
        raise typer.BadParameter("write I/N, with I from 1 to N", param_hint="--shard")
    return int(match[1]), int(match[2])


def _print(verdicts: list[Verdict], output_format: Format) -> None:
    if output_format == "json":
        show_json(testing.as_json(verdicts))
    elif output_format == "junit":
        print(as_junit(verdicts), end="")
    elif output_format == "github":
        print(testing.as_github(verdicts))
        if step_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(step_summary).open("a", encoding="utf-8") as file:
                file.write(testing.as_markdown(verdicts))
    else:
        show(testing.as_text(verdicts))
