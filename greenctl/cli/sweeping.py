"""The options that `compare` and `sweep` share, and what both do with a request."""

import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from greenctl.cli import options
from greenctl.cli.exits import INVALID
from greenctl.reporting.console import FAINT, plain, show, show_json, warn
from greenctl.reporting.progress_bar import progress_bar
from greenctl.runs.run import names_a_folder
from greenctl.scenario.loader import read_scenario_tree
from greenctl.support.problems import InputError
from greenctl.support.wording import counted

if TYPE_CHECKING:
    from greenctl.runs.sweeps.axes import Axis
    from greenctl.runs.sweeps.grid import Request
    from greenctl.runs.sweeps.report import Sweep

Policies = Annotated[
    list[str] | None,
    typer.Option("--policy", metavar="NAME|DIR,...", help="Fixed policies, or saved runs."),
]
Algos = Annotated[
    list[str] | None, typer.Option("--algo", metavar="NAME,...", help="Optimizers to train.")
]
Variants = Annotated[
    list[str] | None,
    typer.Option("--variant", metavar="NAME,...", help="Some of the file's variants."),
]
Fixed = Annotated[bool, typer.Option("--fixed", help="Run every fixed policy of the study.")]
Seeds = Annotated[
    str | None,
    typer.Option("--seeds", metavar="N|A,B,C", help="Repeat on N seeds, or on those listed."),
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
]
Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="A new folder for the results, or one to resume."),
]


def names(arguments: Iterable[str] | None) -> list[str]:
    """Split options at commas, except one that is a folder's name or is in quotes."""
    found = []
    for argument in arguments or ():
        if "," in argument and Path(argument).name and names_a_folder("", Path(argument)):
            found.append(argument)
        else:
            parts = re.findall(r'\s*(?:"([^"]*)"|([^,]+))', argument) or [("", argument)]
            found += [in_quotes or bare.strip() for in_quotes, bare in parts]
    return found


def seeds(argument: str | None) -> "int | Axis | None":
    from greenctl.runs.sweeps.axes import SEED, axis_from_argument

    if argument is None:
        return None
    if re.fullmatch(r"[1-9]\d{0,17}", argument, re.ASCII):
        return int(argument)
    if "," not in argument and ".." not in argument:
        message = "write a count such as 3, a list such as 0,1,2, or a range such as 0..2"
        raise typer.BadParameter(message, param_hint="--seeds")
    return axis_from_argument(f"{SEED}={argument}", "--seeds")


def perform_and_report(
    file: Path,
    request: "Request",
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    output_format: str,
) -> None:
    """Check, run, save and print. A comparison that trains nothing is saved only on request."""
    from greenctl.runs.sweeps.grid import plan_grid
    from greenctl.runs.sweeps.sweep_folder import default_folder, plan_of
    from greenctl.runs.sweeps.sweeper import Sweeper

    if jobs is not None and scheduler is not None:
        raise typer.BadParameter(
            "the cluster's workers set how many run at once", param_hint="--jobs"
        )
    with progress_bar() as progress:
        grid = plan_grid(read_scenario_tree(file), request, progress)
    options.show_warnings(grid.warnings)
    plan = plan_of(grid)
    is_costly = request.kind == "sweep" or any(point.run.algo for point in grid.points)
    folder = out or (default_folder(plan) if is_costly else None)
    sweeper = Sweeper(grid, plan, folder)
    if sweeper.resumed:
        _note(f"Resuming {folder}: {counted(sweeper.resumed, 'run')} already finished")
    try:
        with progress_bar() as progress:
            sweep = sweeper.run(jobs, scheduler, progress)
    except (KeyboardInterrupt, InputError):
        if folder is not None:
            _note(f"Stopped. Finished runs are kept in {folder}, and the same command resumes.")
        raise
    _print(sweep, output_format)
    if folder is not None:
        _note(f"Saved in {folder}. To draw it: greenctl report {shlex.quote(str(folder))}")
    if sweep.unfinished:
        _note(f"{counted(len(sweep.unfinished), 'run')} failed. The same command tries again.")
        raise typer.Exit(INVALID)


def _note(text: str) -> None:
    show(plain(text, FAINT), stderr=True)


def _print(sweep: "Sweep", output_format: str) -> None:
    from greenctl.runs.sweeps import text as sweep_text

    for warning in sweep.warnings or ():
        warn(warning)
    if output_format == "json":
        show_json(sweep.to_dict())
    else:
        show(sweep_text.render(sweep))
