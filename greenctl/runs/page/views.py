"""`report`: opening saved runs and sweeps, with the data behind their figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from greenctl.reporting.briefing import Briefing
from greenctl.reporting.outcome import FIGURES
from greenctl.reporting.saved_run import SavedRun
from greenctl.runs.run_folder import is_run_folder, open_run
from greenctl.runs.sweeps.report import Plan, PlannedPoint, Row, Sweep
from greenctl.runs.sweeps.summary import Measured, summarize
from greenctl.runs.sweeps.sweep_folder import is_sweep_folder, open_sweep
from greenctl.studies import STUDIES
from greenctl.study import VERIFY
from greenctl.support.problems import InputError

MOST_OVERLAID = 12
MOST_FOLDERS = 40


@dataclass(frozen=True)
class RunView:
    name: str
    run: SavedRun
    plot_data: Any
    """An instance of its study's `plot_data_model`. A verification has none."""

    @cached_property
    def briefing(self) -> Briefing | None:
        return STUDIES[self.run.report.study].briefing(self.run)


@dataclass(frozen=True)
class SweepView:
    name: str
    sweep: Sweep
    overlaid: Sequence[tuple[Row, RunView]]
    """The first seed's run of each row, where the rows are few."""


def open_views(folders: Sequence[Path]) -> list[RunView | SweepView]:
    """Open folders. Several runs of one scenario are first set side by side. Raises InputError."""
    distinct = list({folder.resolve(): folder for folder in folders}.values())
    if not 0 < len(distinct) <= MOST_FOLDERS:
        raise InputError(f"a page takes 1 to {MOST_FOLDERS} folders, not {len(distinct):,}")
    names = [folder.resolve().name for folder in distinct]
    views = [
        _open(name if names.count(name) == 1 else str(folder), folder)
        for name, folder in zip(names, distinct, strict=True)
    ]
    runs = [view for view in views if isinstance(view, RunView) and view.plot_data]
    kinds = {(view.run.report.scenario, view.run.report.study) for view in runs}
    return [_side_by_side(runs), *views] if len(runs) > 1 and len(kinds) == 1 else views


def _open(name: str, folder: Path) -> RunView | SweepView:
    if not is_sweep_folder(folder):
        inside = (p for p in folder.glob("*") if is_run_folder(p) or is_sweep_folder(p))
        if not is_run_folder(folder) and (found := next(inside, None)):
            raise InputError(f"`{folder}` holds runs, but is not one: name some, such as `{found}`")
        return _open_run(name, folder)
    sweep = open_sweep(folder)
    done = {(p.name, p.place): p.folder for p in reversed(sweep.points) if p.status == "done"}
    rows = sweep.rows if _can_overlay(sweep) else []
    overlaid = [(row, _open_run(row.name, folder / done[row.name, row.place])) for row in rows]
    return SweepView(name, sweep, overlaid)


def _can_overlay(sweep: Sweep) -> bool:
    studies = {row.study for row in sweep.rows}
    is_drawn = len(studies) == 1 and STUDIES[studies.pop()].overlays() is not None
    return is_drawn and len(sweep.rows) <= MOST_OVERLAID and not sweep.front_asked


def _open_run(name: str, folder: Path) -> RunView:
    run = open_run(folder)
    if run.report.policy == VERIFY:
        return RunView(name, run, None)
    model = STUDIES[run.report.study].plot_data_model()
    try:
        return RunView(name, run, model.model_validate_json(run.read(FIGURES)))
    except ValidationError:
        raise InputError(
            f"the run `{folder}` has a {FIGURES} that this greenctl cannot read"
        ) from None


def _side_by_side(views: Sequence[RunView]) -> SweepView:
    reports = {view.name: view.run.report for view in views}
    points = [
        PlannedPoint(
            name=name,
            policy=report.policy,
            study=report.study,
            values={},
            seed=report.seed,
            folder=name,
            levers_off=[],
            family=name,
        )
        for name, report in reports.items()
    ]
    plan = Plan(kind="compare", scenario=views[0].run.report.scenario, points=points)
    sweep = summarize(plan, {name: Measured.of(report) for name, report in reports.items()})
    overlaid = list(zip(sweep.rows, views, strict=True)) if _can_overlay(sweep) else []
    return SweepView("side-by-side", sweep, overlaid)
