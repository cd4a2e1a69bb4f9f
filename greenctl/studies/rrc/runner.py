"""The capacity study with RRC demand: evaluating a policy, and training CART."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from greenctl.radio.profiles import clock_label
from greenctl.reporting.outcome import FIGURES, Outcome
from greenctl.reporting.report import Timing
from greenctl.reporting.saved_run import SCENARIO, SavedRun
from greenctl.scenario.day import has_day
from greenctl.scenario.differences import differences
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.rrc.cart.decisions import Decisions, follow_trees, open_policy
from greenctl.studies.rrc.cart.policy import POLICY_FILE, CartPolicy
from greenctl.studies.rrc.day import describe_day, schedule_csv
from greenctl.studies.rrc.plotting import collect_plot_data
from greenctl.studies.rrc.policies import FIXED_POLICIES
from greenctl.studies.rrc.report import RrcReport
from greenctl.studies.rrc.summary import (
    CellReports,
    NetworkDemand,
    cell_over_day,
    describe_cells,
    hardest_period,
    load_periods,
    summarize,
)
from greenctl.support.progress import Progress, silent
from greenctl.support.wording import counted

_TRAINED_ON = {
    "radios": {"__all__": {"active_w", "idle_w", "muted_w"}},
    "bands": True,
    "bearer": {"resource_elements", "window_ms"},
    "sleep_tables": True,
    "cells": {"__all__": {"band", "radio", "layers", "bwps", "sleep_table"}},
    "layout": True,
    "ue_types": {"__all__": {"rrc"}},
    "ue_groups": {"__all__": {"mix", "bearers"}},
    "qos": {"max_shortfall_pct"},
}


def evaluate(scenario: Scenario, policy: str | SavedRun, progress: Progress = silent) -> Outcome:
    """Give each cell a state for each period's users, by a fixed policy or saved trees."""
    start = time.perf_counter()
    periods = load_periods(scenario)
    if isinstance(policy, str):
        return _outcome(periods, policy, None, start)
    trees = open_policy(policy, periods[0].network)
    changes = differences(scenario, policy.scenario, _TRAINED_ON)
    return _outcome(periods, policy.report.policy, trees, start, changes)


def optimize(scenario: Scenario, algo: str, progress: Progress = silent) -> Outcome:
    """Train a tree for each cell, and evaluate the trees beside the fixed policies."""
    from greenctl.studies.rrc.cart.training import train

    periods = load_periods(scenario)
    trees, training, data_set = train(scenario, periods[0].network, progress)
    start = time.perf_counter()
    baselines = {
        name: summarize(periods, [describe_cells(now, now.fixed_states(name)) for now in periods])
        for name in FIXED_POLICIES
    }
    outcome = _outcome(periods, algo, trees, start, baselines=baselines, training=training)
    return Outcome(outcome.report, {**outcome.files, "demand.csv": data_set})


def _outcome(
    periods: list[NetworkDemand],
    policy: str,
    trees: CartPolicy | None,
    start: float,
    warnings: Sequence[str] = (),
    **parts: Any,
) -> Outcome:
    scenario = periods[0].scenario
    plans = [
        follow_trees(now, trees) if trees else Decisions(now.fixed_states(policy))
        for now in periods
    ]
    by_period = [_noted_cells(now, plan) for now, plan in zip(periods, plans, strict=True)]
    whole, cells, day = summarize(periods, by_period), by_period[0], None
    if has_day(scenario):
        cells = {name: cell_over_day(by_period, name) for name in cells}
        day = describe_day(scenario, periods[0].network.periods, by_period)
    fullest = max(periods, key=lambda now: sum(now.users.values()))
    report = RrcReport(
        scenario=scenario.name,
        policy=policy,
        seed=scenario.simulation.seed,
        energy=whole.energy,
        qos=whole.qos,
        users=fullest.users,
        cells=cells,
        day=day,
        timing=Timing(seconds=time.perf_counter() - start),
        warnings=[*warnings, *_first_warnings(plans)] or None,
        **parts,
    )
    hardest = [periods[hardest_period(by_period, name)].cells[n] for n, name in enumerate(cells)]
    plot_data = collect_plot_data(replace(fullest, cells=hardest), report, trees)
    files = {FIGURES: plot_data.model_dump_json(), "held.yaml": _held_scenario(scenario, report)}
    if trees is not None:
        files |= {POLICY_FILE: trees.model_dump_json(exclude_none=True), "rules.txt": trees.rules()}
    schedule = {"states.csv": schedule_csv(day)} if day else {}
    return Outcome(report, {name: text.encode() for name, text in files.items()} | schedule)


def _noted_cells(demands: NetworkDemand, plan: Decisions) -> CellReports:
    cells = describe_cells(demands, plan.states)
    return cells | {name: cells[name].model_copy(update=note) for name, note in plan.notes.items()}


def _first_warnings(plans: list[Decisions]) -> Iterator[str]:
    """Yield each kind of warning once, with the first period that gave it."""
    for kind in dict.fromkeys(kind for plan in plans for kind in plan.warnings):
        first, *later = (period for period, plan in enumerate(plans) if kind in plan.warnings)
        others = f" and in {counted(len(later), 'later period')}" if later else ""
        when = f"at {clock_label(first, len(plans))}{others}, " if len(plans) > 1 else ""
        yield when + plans[first].warnings[kind]


def _held_scenario(scenario: Scenario, report: RrcReport) -> str:
    """Return a scenario that holds each listed cell at its state, for the packet study."""
    held = [
        f"  {json.dumps(name, ensure_ascii=not name.isprintable())}: "
        f"{{state: {report.cells[name].state}}}\n"
        for name, cell in scenario.cells.items()
        if cell.sleep_table is not None
    ]
    heading = "# This run's states, held for the packet study.\n"
    return f"{heading}extends: {SCENARIO}\n" + "cells:\n" * bool(held) + "".join(held)
