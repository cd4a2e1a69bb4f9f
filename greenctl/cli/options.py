"""The arguments and options that commands share, and reading the scenario that they name."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import typer

from greenctl.reporting import diagnostics
from greenctl.reporting.console import show
from greenctl.runs import checks
from greenctl.scenario.changes import Change, change_from_argument, split_argument
from greenctl.scenario.diagnostics import Diagnostic
from greenctl.scenario.models.runs import StudyName
from greenctl.scenario.models.scenario import Scenario


def _assignments(arguments: list[str] | None) -> list[str] | None:
    for argument in arguments or ():
        if split_argument(argument) is None:
            raise typer.BadParameter(f"{argument!r} is not PATH=VALUE")
    return arguments


File = Annotated[Path, typer.Argument(metavar="FILE", help="The scenario file.", readable=False)]
Paths = Annotated[
    list[Path],
    typer.Argument(metavar="PATH", help="Scenario files, or folders to search.", readable=False),
]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="PATH=VALUE",
        help="Change one value of the scenario. May be repeated.",
        callback=_assignments,
    ),
]
Seed = Annotated[
    int | None, typer.Option("--seed", min=0, metavar="N", help="Replace simulation.seed.")
]
Out = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="A new folder for the results.")
]
Format = Annotated[Literal["text", "json"], typer.Option("--format", help="What stdout gets.")]
Strict = Annotated[bool, typer.Option("--strict", help="Make the scenario's warnings errors.")]
Study = Annotated[
    StudyName | None,
    typer.Option("--study", help="The study, where the file holds several that would do."),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Processes. By default one per core."),
]


def changes(sets: Iterable[str] | None, seed: int | None = None) -> list[Change]:
    """Return what `--set` and `--seed` ask for."""
    asked = [change_from_argument(argument) for argument in sets or ()]
    if seed is not None:
        asked.append(change_from_argument(f"simulation.seed={seed}", "--seed"))
    return asked


def load_scenario(
    file: Path, sets: Iterable[str] | None = None, seed: int | None = None, strict: bool = False
) -> Scenario:
    """Load a scenario and print its warnings. Raises ScenarioError."""
    loaded = checks.load(file, changes(sets, seed), strict)
    show_warnings(loaded.warnings)
    return loaded.scenario


def show_warnings(warnings: list[Diagnostic]) -> None:
    if warnings:
        show(diagnostics.render(warnings), stderr=True)
