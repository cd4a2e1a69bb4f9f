"""Sixty days of the daily job on a generated network that follows each plan that it is given."""

import csv
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import Result
from examples.daily_job import plan
from examples.data.make_fleet_data import loads, times

MAX_LOAD = 0.7
IDLE_W, OFF_W = 200, 50
SCENARIO = f"""
radios: {{rru: {{active_w: 550, idle_w: {IDLE_W}, off_w: {OFF_W}}}}}
bands: {{b3: {{rat: lte, bandwidth_mhz: 20}}}}
counters:
  file: exports
  columns: {{time: time, cell: cell, load: load}}
  blank: "off"
  cell: {{band: b3, radio: rru}}
  inventory: cells.csv
"""


@dataclass(frozen=True)
class Simulated:
    """What the network really saved and suffered, counted without greenctl."""

    first_week_kwh: float
    """What the first plan saves in a week."""
    weekly_kwh: float
    shortfall_pct: float
    changes_per_day: float
    days_not_met: int


def off_hours(windows: Path, carriers: list[str]) -> np.ndarray:
    """Return [carrier, weekend, hour]."""
    off = np.zeros((len(carriers), 2, 24), dtype=bool)
    with windows.open() as file:
        for row in csv.DictReader(file):
            first, end = int(row["from"][:2]), int(row["until"][:2])
            hours = np.arange(first, end + 24 * (end <= first)) % 24
            off[carriers.index(row["cell"]), int(row["days"] == "weekend"), hours] = True
    return off


def simulate(
    folder: Path, days: int, sectors: int, growth_pct: float, first_days: int = 21
) -> Simulated:
    """Each sector has a cover and a carrier alike. Traffic grows by `growth_pct` a month."""
    covers, carriers = ([f"{kind}{n}" for n in range(sectors)] for kind in ("cover", "carrier"))
    (folder / "exports").mkdir()
    (folder / "fleet.yaml").write_text(SCENARIO)
    pl.DataFrame({"cell": carriers, "covered_by": covers}).write_csv(folder / "cells.csv")
    total = first_days + days
    demand = loads(2 * sectors, total, 24, np.random.default_rng(0)).reshape(2, sectors, -1, 24)
    demand = demand * (1 + growth_pct / 100) ** (np.arange(total) / 30)[:, None]
    when, plans, reports, short, counted, off_count = times(total * 24, 24), [], [], 0, 0, 0
    for day in range(total):
        off = np.zeros((sectors, 24), dtype=bool)
        if day >= first_days:
            reports.append(plan(folder / "fleet.yaml", folder / "plans", f"{day:03}"))
            plans.append(off_hours(folder / "plans" / f"{day:03}" / "windows.csv", carriers))
            off = plans[-1][:, int(day % 7 >= 5)]
            counted += 2 * 24 * plans[-1].any(axis=(1, 2)).sum()
        cover, carrier = demand[:, :, day]
        cover = cover + off * carrier
        short, off_count = short + (off & (cover > MAX_LOAD)).sum(), off_count + off.sum()
        load = np.vstack([cover, np.where(off, np.nan, carrier)]).clip(0, 1)
        export = {
            "time": pl.concat([when[24 * day : 24 * day + 24]] * len(load)),
            "cell": np.repeat(covers + carriers, 24),
            "load": load.ravel().round(4),
        }
        with (folder / "exports" / f"week-{day // 7:02}.csv").open("ab") as file:
            pl.DataFrame(export).fill_nan(None).write_csv(file, include_header=not day % 7)
    kwh = (IDLE_W - OFF_W) / 1000
    return Simulated(
        first_week_kwh=kwh * (plans[0].sum(axis=(0, 2)) @ [5, 2]),
        weekly_kwh=kwh * off_count * 7 / days,
        shortfall_pct=100 * short / counted,
        changes_per_day=np.mean([len(report.changes) for report in reports[1:]]),
        days_not_met=sum(not report.qos.met for report in reports),
    )


def run() -> list[Result]:
    results = []
    for growth_pct in (0, 3):
        with tempfile.TemporaryDirectory() as folder:
            got = simulate(Path(folder), days=60, sectors=20, growth_pct=growth_pct)
        name, kept = f"daily job, growth {growth_pct}% a month", got.weekly_kwh / got.first_week_kwh
        results += [
            Result(f"{name}: share of the first plan's saving", 100 * kept, "%", at_least=90),
            Result(f"{name}: shortfall", got.shortfall_pct, "%", at_most=1),
            Result(f"{name}: changed rows a day, of 40", got.changes_per_day, ""),
            Result(f"{name}: days with exit status 4", got.days_not_met, ""),
        ]
    return results
