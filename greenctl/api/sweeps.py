"""Many runs, and pages."""

import logging
from collections.abc import Callable, Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from greenctl.api.runs import File
from greenctl.runs.sweeps.axes import SEED, axis_from_values
from greenctl.runs.sweeps.grid import Request, plan_grid
from greenctl.runs.sweeps.report import Kind, Sweep
from greenctl.runs.sweeps.sweep_folder import plan_of
from greenctl.runs.sweeps.sweeper import Sweeper
from greenctl.scenario.changes import changes_from_values
from greenctl.scenario.loader import read_scenario_tree, tree_of
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import InputError
from greenctl.support.progress import Progress, silent

Names = File | Iterable[File]
Policies = File | Callable[..., Any] | Iterable[File | Callable[..., Any]]


def compare(
    scenario: File | Scenario,
    *,
    policy: Policies = (),
    algo: Names = (),
    variant: Names = (),
    fixed: bool = False,
    seeds: int | Iterable[int] | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    study: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: File | None = None,
    progress: Progress = silent,
) -> Sweep:
    """Set the file's variants, or else the fixed policies, side by side on the same traffic."""
    request = _request("compare", policy, algo, variant, seeds, set, seed, fixed=fixed, study=study)
    return _perform(scenario, request, jobs, scheduler, out, progress)


def sweep(
    scenario: File | Scenario,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    pareto: bool = False,
    against: str | None = None,
    policy: Policies = (),
    algo: Names = (),
    variant: Names = (),
    fixed: bool = False,
    seeds: int | Iterable[int] | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    study: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: File | None = None,
    progress: Progress = silent,
) -> Sweep:
    """Run the grid of `vary`, which holds values by path. With `out` it is saved, and resumes.

    A run that fails is logged, and is among the result's `unfinished`.
    """
    axes = [axis_from_values(path, values) for path, values in (vary or {}).items()]
    more = {"axes": axes, "pareto": pareto or bool(against), "against": against, "fixed": fixed}
    request = _request("sweep", policy, algo, variant, seeds, set, seed, study=study, **more)
    return _perform(scenario, request, jobs, scheduler, out, progress)


def report(
    runs: Names,
    *,
    out: File | None = None,
    export: Names = (),
    cells: Names = (),
    xlsx: File | None = None,
) -> Path:
    """Draw saved runs or sweeps as one HTML page, and return its path.

    `xlsx` names a workbook to write as well.
    """
    from greenctl.runs.page.html import write_report

    page = None if out is None else Path(out)
    folders, workbook = list(map(Path, _names(runs))), None if xlsx is None else Path(xlsx)
    return write_report(folders, page, _names(export), _names(cells), workbook=workbook)


def _names(names: Names) -> list[str]:
    return [fspath(names)] if isinstance(names, str | PathLike) else [fspath(n) for n in names]


def _policies(policies: Policies) -> list[str | Callable[..., Any]]:
    listed = [policies] if callable(policies) or isinstance(policies, str | PathLike) else policies
    return [policy if callable(policy) else fspath(policy) for policy in listed]


def _request(
    kind: Kind,
    policy: Policies,
    algo: Names,
    variant: Names,
    seeds: int | Iterable[int] | None,
    values: Mapping[str, Any] | None,
    seed: int | None,
    **more: Any,
) -> Request:
    return Request(
        kind,
        changes_from_values({**(values or {}), **({} if seed is None else {SEED: seed})}),
        seeds=seeds if isinstance(seeds, int | None) else axis_from_values(SEED, seeds),
        policies=_policies(policy),
        algos=_names(algo),
        variants=_names(variant),
        **more,
    )


def _perform(
    scenario: File | Scenario,
    request: Request,
    jobs: int | None,
    scheduler: str | None,
    out: File | None,
    progress: Progress,
) -> Sweep:
    if jobs is not None and jobs < 1:
        raise InputError("`jobs` must be at least 1, or None for one on each core")
    tree = (
        tree_of(scenario) if isinstance(scenario, Scenario) else read_scenario_tree(Path(scenario))
    )
    grid, log = plan_grid(tree, request, progress), logging.getLogger("greenctl")
    for warning in grid.warnings:
        log.warning("%s", warning)
    result = Sweeper(grid, plan_of(grid), None if out is None else Path(out)).run(
        jobs, scheduler, progress
    )
    for point in result.unfinished:
        log.warning("%s failed: %s", point.folder, point.error)
    return result
