"""What each form of plan saves and risks on public counters. It needs the data in ../shared."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import greenctl
from benchmarks.measure import EXAMPLES, Result

SHARED = EXAMPLES.parent.parent / "shared"
FLEET, TRIAL = SHARED / "scenarios/fleet-counters.yaml", SHARED / "scenarios/trial.yaml"
MILAN = {
    "counters.file": str(SHARED / "data/milan"),
    "counters.columns": {"time": "time", "cell": "square_id", "load": "internet"},
    "counters.load_unit": "peak",
    "counters.holdout_days": 14,
}
LEAST_SHARE_PCT = {"standing": 70, "day_ahead": 80, "live": 85}
CLUSTERS, CLUSTER_CELLS = 100, 24


def _forms(name: str, changes: dict, least_pct: dict[str, int]) -> Iterator[Result]:
    report = greenctl.optimize(FLEET, "cart", set=changes)
    for form in LEAST_SHARE_PCT:
        plan = getattr(report, form)
        share = plan.backtest.share_of_foresight_pct
        yield Result(f"{name}, {form}: share of foresight", share, "%", least_pct.get(form))
        yield Result(f"{name}, {form}: shortfall", plan.qos.shortfall_pct, "%", at_most=1)


def _clusters(folder: Path) -> Iterator[Result]:
    """Plan random sets of the cells that have more than two days of readings."""
    table = pl.read_csv(SHARED / "data/itu/load.csv", infer_schema=False)
    cells = [rows for rows in table.partition_by("BS", "CellName") if len(rows) > 48]
    rng, reports = np.random.default_rng(1), []
    for _ in range(CLUSTERS):
        chosen = rng.choice(len(cells), CLUSTER_CELLS, replace=False)
        pl.concat([cells[cell] for cell in chosen]).write_csv(folder / "cluster.csv")
        changes = {"counters.file": str(folder / "cluster.csv")}
        reports.append(greenctl.optimize(FLEET, "cart", set=changes))
    for form in LEAST_SHARE_PCT:
        plans, name = [getattr(report, form) for report in reports], f"{CLUSTERS} clusters, {form}"
        met = sum(plan.qos.met for plan in plans)
        yield Result(f"{name}: within the limit", met, "", at_least=0.95 * CLUSTERS)
        share = np.mean([plan.backtest.share_of_foresight_pct for plan in plans])
        yield Result(f"{name}: mean share of foresight", share, "%")


def run() -> list[Result]:
    if not FLEET.exists():
        return []
    with tempfile.TemporaryDirectory() as folder:
        return [
            *_forms("ITU", {}, LEAST_SHARE_PCT),
            *_forms("Milan", MILAN, {}),
            *_clusters(Path(folder)),
        ]
