"""A sweep's folder: its plan, a run folder for each finished point, and the tables."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable
from pathlib import Path

from greenctl.reporting.saved_run import SavedRun
from greenctl.runs.provenance import code_identity
from greenctl.runs.run_folder import data_digests, open_run
from greenctl.runs.sweeps.grid import Grid, GridPoint
from greenctl.runs.sweeps.report import Plan, PlannedPoint, Sweep
from greenctl.runs.sweeps.summary import Measured, summarize
from greenctl.study import PYTHON_POLICY
from greenctl.support.problems import InputError
from greenctl.support.saving import check_free, write_file
from greenctl.support.wording import counted

PLAN, RESULTS, SUMMARY, POINTS = "sweep.json", "results.csv", "summary.csv", "points"
FORMAT = 1
_THIS_PROCESS = secrets.token_hex(8)
_POINT_FOLDER = re.compile(rf"{POINTS}/[\w-]+", re.ASCII)


def plan_of(grid: Grid) -> Plan:
    """Name each point's folder by what decides its result, so that no stale one is ever used."""
    code = code_identity()
    points = [_planned(point, code) for point in grid.points]
    return Plan(kind=grid.kind, scenario=grid.scenario.name, against=grid.against, points=points)


def default_folder(plan: Plan) -> Path:
    """Return a folder under runs/ that the same command finds again, and no other does."""
    digest = _digest([point.folder for point in plan.points])[:6]
    return Path("runs") / f"{_slug(plan.scenario)}-{plan.kind}-{digest}"


def is_sweep_folder(folder: Path) -> bool:
    return (folder / PLAN).is_file()


def begin(folder: Path, plan: Plan) -> dict[str, Measured]:
    """Start or resume a sweep in `folder`, and return its finished points. Raises InputError."""
    if not is_sweep_folder(folder):
        check_free(folder)
    elif others := _finished(folder, _read_plan(folder)) - _finished(folder, plan):
        raise InputError(
            f"`{folder}` holds {counted(len(others), 'run')} of another scenario, grid, data "
            "set or version of greenctl, and nothing is replaced: name a new folder"
        )
    measured = _read_points(folder, _finished(folder, plan))
    _write_plan(folder, plan)
    return measured


def end(folder: Path, plan: Plan, sweep: Sweep) -> None:
    """Record why points failed, and write the tables."""
    from greenctl.tables.write import csv_bytes

    _write_plan(folder, plan)
    write_file(folder / RESULTS, csv_bytes(sweep.columns()))
    if sweep.rows:
        write_file(folder / SUMMARY, csv_bytes(sweep.summary_columns()))


def open_sweep(folder: Path) -> Sweep:
    """Return what a saved comparison or sweep has finished so far. Raises InputError."""
    plan = _read_plan(folder)
    return summarize(plan, _read_points(folder, _finished(folder, plan)))


def _planned(point: GridPoint, code: list[str]) -> PlannedPoint:
    run, scenario = point.run, point.run.scenario
    saved = run.policy if isinstance(run.policy, SavedRun) else None
    policy = saved.report.policy if saved else str(run.algo or run.policy)
    identity = dict(saved.files) if saved else None
    if callable(run.policy):  # its code may have changed, so its points are never resumed
        policy, identity = PYTHON_POLICY, {_THIS_PROCESS: f"{point.name} {id(run.policy)}"}
    apart = {"tests", "variants", "control", "simulation"}
    levers_off = [name for name, is_on in scenario.control if is_on is False]
    family = _digest(
        code,
        scenario.model_dump(exclude=apart, exclude_unset=True),
        list(data_digests(scenario).values()),
        scenario.simulation.model_dump(exclude={"seed"}),
        scenario.control.deepest_sleep,
        [run.study, policy, identity],
    )
    seed = scenario.simulation.seed
    label = _slug("-".join([point.name, *map(str, point.values.values())]))
    return PlannedPoint(
        name=point.name,
        policy=policy,
        study=run.study,
        values=point.values,
        seed=seed,
        folder=f"{POINTS}/{label}-seed{seed}-{_digest(family, levers_off)}",
        levers_off=levers_off,
        family=family,
    )


def _digest(*values: object) -> str:
    # A data file counts by its name and content, so a sweep resumes after its folder has moved.
    text = json.dumps(values, default=lambda value: str(getattr(value, "name", value)))
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower().replace(".", "p"))[:50].strip("-") or "run"


def _finished(folder: Path, plan: Plan) -> set[str]:
    return {point.folder for point in plan.points if (folder / point.folder).is_dir()}


def _read_points(folder: Path, names: Iterable[str]) -> dict[str, Measured]:
    try:
        return {name: Measured.of(open_run(folder / name).report) for name in sorted(names)}
    except InputError as error:
        raise InputError(f"{error}. Delete that folder, and the sweep runs it again") from None


def _write_plan(folder: Path, plan: Plan) -> None:
    write_file(folder / PLAN, plan.model_dump_json(indent=1, exclude_none=True).encode())


def _read_plan(folder: Path) -> Plan:
    try:
        stated = json.loads((folder / PLAN).read_bytes())
        version = stated.get("greenctl_sweep") if isinstance(stated, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(f"`{folder}` has format {version}, which needs a later greenctl")
        plan = Plan.model_validate(stated)
    except OSError as error:
        raise InputError(f"cannot read `{folder / PLAN}`: {error.strerror}") from None
    except (ValueError, RecursionError):
        plan = None
    if not (plan and plan.points and all(_POINT_FOLDER.fullmatch(p.folder) for p in plan.points)):
        raise InputError(f"`{folder / PLAN}` is damaged, or is not a sweep that greenctl saved")
    return plan
