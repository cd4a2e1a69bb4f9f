"""`optimize` on generated counters, in 15-minute steps over 28 days: time, memory and growth."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import EXAMPLES, Cost, Result, command_cost
from examples.data.make_fleet_data import loads, times

CELLS, DAYS, PER_DAY = 10_000, 28, 96
REAL_FLEET = EXAMPLES.parent.parent / "shared" / "scenarios" / "fleet-counters.yaml"


def write_fleet(folder: Path, cells: int) -> Path:
    """Write an export in which every second cell may be shut down, and its scenario."""
    load = loads(cells, DAYS, PER_DAY, np.random.default_rng(0))
    names = pl.Series([f"Site{cell // 2}-{cell % 2}" for cell in range(cells)])
    with (folder / "load.csv").open("wb") as file:
        for period, time in enumerate(times(load.shape[1], PER_DAY)):
            rows = {"Start time": time, "Cell": names, "DL PRB usage (%)": 100 * load[:, period]}
            pl.DataFrame(rows).write_csv(file, include_header=not period, float_precision=1)
    boosters = {"cell": names[1::2], "band": "n78", "radio": "aau", "covered_by": names[::2]}
    pl.DataFrame(boosters).write_csv(folder / "cells.csv")
    scenario = folder / "fleet.yaml"
    scenario.write_text(
        f"extends: {EXAMPLES / 'fleet-counters.yaml'}\n"
        "counters: {file: load.csv, inventory: cells.csv, holdout_days: 7}\n"
    )
    return scenario


def optimize_cost(fleet: Path | int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        scenario = fleet if isinstance(fleet, Path) else write_fleet(Path(folder), fleet)
        return command_cost("optimize", scenario, "--algo", "cart", "--out", Path(folder) / "run")


def run() -> list[Result]:
    optimize_cost(EXAMPLES / "fleet-counters.yaml")  # compiles the kernels
    quarter, whole = optimize_cost(CELLS // 4), optimize_cost(CELLS)
    results = [
        Result("counters: optimize 27 M rows", whole.seconds, "s", at_most=240),
        Result("counters: peak memory for 27 M rows", whole.peak_mb, "MB", at_most=8000),
        Result(
            "counters: time for 4x the cells", whole.seconds / quarter.seconds, "x", at_most=4.4
        ),
        Result(
            "counters: memory for 4x the cells", whole.peak_mb / quarter.peak_mb, "x", at_most=4.4
        ),
    ]
    if REAL_FLEET.exists():
        seconds = optimize_cost(REAL_FLEET).seconds
        results.append(Result("counters: optimize 962 real cells", seconds, "s", at_most=10))
    return results
