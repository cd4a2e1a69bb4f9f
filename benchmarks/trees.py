"""CART on networks with one group of users, scored on counts that training never saw."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import greenctl
from benchmarks.measure import EXAMPLES, Result

EXAMPLE = EXAMPLES / "nr-dual-connectivity.yaml"
RANDOM_NETWORKS, SEEDS = 60, 3


def _random_group(rng: np.random.Generator, cells: list[str]) -> dict[str, Any]:
    own, other = rng.choice(cells, 2, replace=False).tolist()
    most, states = int(rng.integers(300, 2000)), int(rng.integers(2, 5))
    held = np.cumsum(rng.integers(0, 2, states)) + 1
    bearers = [{own: count} for count in held.tolist()]
    bearers[-1][other] = 1
    heavy, normal = rng.integers(5, 45, 2).tolist()
    return {
        "count": most // 2,
        "count_range": {"min": int(rng.integers(0, 50)), "max": most},
        "mix": {"heavy": heavy / 100, "normal": normal / 100, "light": 1 - (heavy + normal) / 100},
        "bearers": bearers,
    }


def _scores(file: Path, changes: dict[str, Any], seed: int) -> tuple[float, float]:
    """Return the percent right and the percent too low, over the cells that have users."""
    report: Any = greenctl.optimize(file, "cart", set=changes, seed=seed)
    loaded = [name for name, cell in report.cells.items() if cell.bearers.mean]
    right = np.mean([report.training.cells[name].accuracy_pct for name in loaded])
    return float(right), report.training.under_provisioned_pct


def _results(label: str, scores: list[tuple[float, float]]) -> Iterator[Result]:
    right, too_low = np.transpose(scores)
    yield Result(f"{label}: not right, mean", 100 - right.mean(), "%", at_most=0.5)
    yield Result(f"{label}: not right, worst run", 100 - right.min(), "%")
    yield Result(f"{label}: too low, worst run", too_low.max(), "%", at_most=0)


def run() -> Iterator[Result]:
    scenario, rng = greenctl.load(EXAMPLE), np.random.default_rng(0)
    groups = list(scenario.ue_groups)
    alone = [
        _scores(EXAMPLE, {f"ue_groups.{name}": None for name in groups if name != kept}, seed)
        for kept in groups
        for seed in range(SEEDS)
    ]
    yield from _results("each of the example's groups alone", alone)
    scores = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "random.yaml"
        for seed in range(RANDOM_NETWORKS):
            own = dict.fromkeys(groups) | {"users": _random_group(rng, list(scenario.cells))}
            limit = {"max_shortfall_pct": float(rng.choice([0.01, 0.1, 1, 5]))}
            file.write_text(json.dumps({"extends": str(EXAMPLE), "ue_groups": own, "qos": limit}))
            scores.append(_scores(file, {}, seed))
    yield from _results(f"{RANDOM_NETWORKS} random networks", scores)
