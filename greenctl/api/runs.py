"""Loading a scenario, and single runs."""

import logging
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from greenctl.reporting.report import Report
from greenctl.runs.checks import load_tree
from greenctl.runs.run import Policy, Run, evaluation, optimization
from greenctl.runs.run_folder import save_run
from greenctl.scenario.changes import changes_from_values
from greenctl.scenario.loader import read_scenario_tree, tree_of
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.calibration.report import CalibrationReport
from greenctl.support.progress import Progress, silent
from greenctl.support.saving import check_free

File = str | PathLike[str]


def load(
    scenario: File | Scenario,
    set: Mapping[str, Any] | None = None,
    *,
    seed: int | None = None,
    strict: bool = False,
) -> Scenario:
    """Read and check a scenario file, or change one that is loaded.

    `set` holds values by path, as `--set` does. Warnings go to the `greenctl` logger, and errors
    raise ScenarioError, whose `diagnostics` have their positions.
    """
    values = {**(set or {}), **({} if seed is None else {"simulation.seed": seed})}
    if isinstance(scenario, Scenario):
        tree = tree_of(scenario)
        if tree is scenario._origin.tree and not values and not strict:
            return scenario
    else:
        tree = read_scenario_tree(Path(scenario))
    loaded = load_tree(tree, changes_from_values(values), strict)
    for warning in loaded.warnings:
        logging.getLogger("greenctl").warning("%s", warning)
    return loaded.scenario


def optimize(
    scenario: File | Scenario,
    algo: str | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    study: str | None = None,
    out: File | None = None,
    progress: Progress = silent,
) -> Report:
    """Train, and evaluate on traffic not seen in training. `out` names a folder for the run."""
    return _perform(optimization(load(scenario, set, seed=seed), algo, study), out, progress)


def evaluate(
    scenario: File | Scenario,
    policy: Policy,
    *,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    study: str | None = None,
    out: File | None = None,
    progress: Progress = silent,
) -> Report:
    """Evaluate a fixed policy, the run saved in a folder, or a Python policy."""
    return _perform(evaluation(load(scenario, set, seed=seed), policy, study), out, progress)


def calibrate(
    scenario: File | Scenario, *, set: Mapping[str, Any] | None = None, out: File | None = None
) -> CalibrationReport:
    """Fit the radios to `measured_energy`. `out` names a folder for calibrated.yaml."""
    from greenctl.studies.counters.calibration import calibrate as workflow

    result = workflow.calibrate(load(scenario, set))
    if out is not None:
        result.save(Path(out))
    return result.report


def _perform(run: Run, out: File | None, progress: Progress) -> Report:
    if out is not None:
        check_free(Path(out))
    outcome = run.perform(progress)
    if out is not None:
        save_run(Path(out), run.scenario, outcome)
    return outcome.report
