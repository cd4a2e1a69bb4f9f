"""The capacity study with RRC demand: evaluating a policy, and training CART."""

import json
import time
from typing import Any

from greenctl.reporting.outcome import FIGURES, Outcome
from greenctl.reporting.report import Timing
from greenctl.reporting.saved_run import SCENARIO, SavedRun
from greenctl.scenario.differences import differences
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.rrc.cart.decisions import Decisions, follow_trees, open_policy
from greenctl.studies.rrc.cart.policy import POLICY_FILE, CartPolicy
from greenctl.studies.rrc.plotting import collect_plot_data
from greenctl.studies.rrc.policies import FIXED_POLICIES
from greenctl.studies.rrc.report import RrcReport
from greenctl.studies.rrc.summary import NetworkDemand, describe_cells, load_network, summarize
from greenctl.support.progress import Progress, silent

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
    """Give each cell a state for the scenario's population, by a fixed policy or saved trees."""
    start = time.perf_counter()
    demands = load_network(scenario)
    if isinstance(policy, str):
        return _outcome(demands, policy, Decisions(demands.fixed_states(policy)), start)
    trees = open_policy(policy, demands.network)
    plan = follow_trees(demands, trees)
    plan.warnings[:0] = differences(scenario, policy.scenario, _TRAINED_ON)
    return _outcome(demands, policy.report.policy, plan, start, trees)


def optimize(scenario: Scenario, algo: str, progress: Progress = silent) -> Outcome:
    """Train a tree for each cell, and evaluate the trees beside the fixed policies."""
    from greenctl.studies.rrc.cart.training import train

    demands = load_network(scenario)
    trees, training, data_set = train(scenario, demands.network, progress)
    start = time.perf_counter()
    baselines = {
        name: summarize(demands, describe_cells(demands, demands.fixed_states(name)))
        for name in FIXED_POLICIES
    }
    plan = follow_trees(demands, trees)
    outcome = _outcome(demands, algo, plan, start, trees, baselines=baselines, training=training)
    return Outcome(outcome.report, {**outcome.files, "demand.csv": data_set})


def _outcome(
    demands: NetworkDemand,
    policy: str,
    plan: Decisions,
    start: float,
    trees: CartPolicy | None = None,
    **parts: Any,
) -> Outcome:
    cells = describe_cells(demands, plan.states)
    cells |= {name: cells[name].model_copy(update=notes) for name, notes in plan.notes.items()}
    whole = summarize(demands, cells)
    report = RrcReport(
        scenario=demands.scenario.name,
        policy=policy,
        seed=demands.scenario.simulation.seed,
        energy=whole.energy,
        qos=whole.qos,
        users={group.name: group.count for group in demands.network.groups},
        cells=cells,
        timing=Timing(seconds=time.perf_counter() - start),
        warnings=plan.warnings or None,
        **parts,
    )
    files = {
        FIGURES: collect_plot_data(demands, report, trees).model_dump_json(),
        "held.yaml": _held_scenario(demands.scenario, report),
    }
    if trees is not None:
        files |= {POLICY_FILE: trees.model_dump_json(exclude_none=True), "rules.txt": trees.rules()}
    return Outcome(report, {name: text.encode() for name, text in files.items()})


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
