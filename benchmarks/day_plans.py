"""What a day's plans save on city-day, how CART's rules hold, and the search beside brute force."""

import tempfile
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

import greenctl
from benchmarks.measure import EXAMPLES, Result
from greenctl.studies.packet.day.budgets import Budget
from greenctl.studies.packet.day.coupled.state import POWER
from greenctl.studies.packet.day.day_search import search_day
from greenctl.studies.packet.day.load_model import LoadModel
from greenctl.studies.packet.day.planner import Planner

EXAMPLE = EXAMPLES / "city-day.yaml"
SEEDS, SMALL_NETWORKS = (0, 1, 2), 12
SHUTDOWN_ALONE = {"control.adapt": False}


def _figures(name: str, result: Any, at_least: float | None = None) -> Iterator[Result]:
    yield Result(f"{name} saves", result.energy.saving_pct, "%", at_least)
    yield Result("  most UPT lost", result.qos.throughput_loss_pct, "%")
    yield Result("  least UPT of the slowest 5%", result.qos.user_throughput_p5_mbps, "Mbit/s", 20)
    yield Result("  most coverage lost", result.qos.coverage_loss_pct, "%", at_most=0.5)
    yield Result("  limits missed", len(result.qos.missed or ()), "", at_most=0)


def savings(seed: int, out: str) -> Iterator[Result]:
    """CART's run has the searched plan and the operators' rule as its baselines."""
    yield from _figures(
        f"seed {seed}: everything", greenctl.evaluate(EXAMPLE, "tuned", seed=seed), 32
    )
    cart: Any = greenctl.optimize(EXAMPLE, "cart", set=SHUTDOWN_ALONE, seed=seed, out=out)
    yield from _figures(f"seed {seed}: shutdown alone", cart.baselines["tuned"], 25)
    yield from _figures(f"seed {seed}: threshold", cart.baselines["threshold"], 10)
    yield from _figures(f"seed {seed}: cart", cart)


def other_days(seed: int, rules: str) -> Iterator[Result]:
    """With shutdown alone, so that what adaptation adds to both cannot hide a gap."""
    scenario: Any = greenctl.load(EXAMPLE, SHUTDOWN_ALONE, seed=seed)
    for factor in (0.85, 1.15):
        other_day = {"day.profile": [factor * pct for pct in scenario.day.profile]}
        report: Any = greenctl.evaluate(scenario, rules, set=other_day)
        share = report.energy.saving_pct / report.baselines["tuned"].energy.saving_pct
        yield from _figures(f"seed {seed}, load x {factor}: cart", report)
        yield Result("  of the searched plan's saving", 100 * share, "%", at_least=90)


def _small_network(seed: int) -> Planner:
    """Return 12 cells: two bands on six omnidirectional sites, or on two with three sectors."""
    random, sectors = np.random.default_rng(seed), (1, 3)[seed % 2]
    places = random.uniform(0, 700, (6 // sectors, 2)).round().tolist()
    cells = {
        f"{band}-{site}-{sector}": {"site": f"s{site}", "band": band, "radio": radio, "layers": 2}
        | ({"azimuth_deg": 120 * sector} if sectors > 1 else {})
        for site, sector in product(range(len(places)), range(sectors))
        for band, radio in (("n28", "rru"), ("n78", "aau"))
    }
    changes = {
        "layout": None,
        "sites": {f"s{site}": {"x_m": x, "y_m": y} for site, (x, y) in enumerate(places)},
        "cells": cells,
        "ue_groups.street.count": 300,
        "day": {"profile": [15, 55, 100], "max_switches": 24, "min_off_h": 0},
    }
    return Planner(greenctl.load(EXAMPLE, changes, seed=seed))


def _least_power_w(model: LoadModel, budget: Budget) -> float:
    """Try all plans, but those whose idle power or lost coverage already rules them out."""
    least_w = np.inf
    for steps in sorted(map(np.array, product((0, 1), repeat=len(model.top))), key=model.idle_w):
        if model.idle_w(steps) < least_w and budget.covers(model.uncovered(steps)):
            totals = model.solve(budget.share, steps)
            least_w = min(least_w, totals[POWER]) if budget.is_kept(totals) else least_w
    return least_w


def brute_force() -> Iterator[Result]:
    gaps_pct = []
    for planner in map(_small_network, range(SMALL_NETWORKS)):
        model = planner.model
        budgets = [Budget.of(planner.scenario, model, share, 0) for share in planner.shares]
        plan = search_day(model, budgets, planner.switching, planner.seed)
        for budget, steps in zip(budgets, plan, strict=True):
            found_w = model.totals(budget.share, steps)[POWER]
            gaps_pct.append(100 * (found_w / _least_power_w(model, budget) - 1))
    name = f"the search above brute force in {len(gaps_pct)} periods with 12 cells"
    yield Result(f"{name}, mean", float(np.mean(gaps_pct)), "%")
    yield Result(f"{name}, most", max(gaps_pct), "%", at_most=2)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        for seed in SEEDS:
            yield from savings(seed, f"{folder}/{seed}")
        yield from brute_force()
        for seed in SEEDS:
            yield from other_days(seed, f"{folder}/{seed}")
