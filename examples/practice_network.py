"""A synthetic network of six sites, which stands in for a real one in the engineer's tutorial.

`python examples/practice_network.py` exports two weeks of counters and meter readings. Given a
plan's `windows.csv`, three of the sites follow that plan in a third week, which is exported too.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from data.make_trial_data import BANDS, SECTORS, Design, simulate

DAYS_BEFORE, TRIAL_DAYS = 14, 7


def shutdowns(windows: Path, design: Design) -> np.ndarray:
    """Return where a plan has cells off during the trial, as [site, sector, band, hour]."""
    day, hour = np.divmod(np.arange((DAYS_BEFORE + TRIAL_DAYS) * 24), 24)
    kind = np.where(day % 7 < 5, "working", "weekend")  # the first day is a Monday
    off = np.zeros((design.sites, SECTORS, len(BANDS), len(day)), dtype=bool)
    for row in csv.DictReader(windows.read_text(encoding="utf-8-sig").splitlines()):
        site, sector, band = row["cell"].split("-")
        start, end = int(row["from"][:2]), int(row["until"][:2])
        inside = (hour - start) % 24 < ((end - start) % 24 or 24)
        applies = (kind == row["days"]) & (day >= DAYS_BEFORE) & (row["carrier"] == "off")
        off[int(site[1:]) - 1, int(sector) - 1, BANDS.index(band)] |= inside & applies
    off[design.changed_sites :] = False
    return off


if __name__ == "__main__":
    design = Design(changed_sites=3, days_before=DAYS_BEFORE, days_after=TRIAL_DAYS)
    plan = shutdowns(Path(sys.argv[1]), design) if sys.argv[1:] else None
    trial = simulate(design, plan)
    for name, table in (("counters", trial.counters), ("energy", trial.energy)):
        table.filter((table["Time"] < design.since) | (plan is not None)).write_csv(f"{name}.csv")
    print("Wrote counters.csv and energy.csv.")
    if plan is not None:
        print(f"From {design.since}, the plan truly saved {trial.saved_kwh:.1f} kWh.")
