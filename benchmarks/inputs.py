"""Inputs of ten times the usual size or more. No default was chosen on them."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import EXAMPLES
from examples.data.make_fleet_data import OVERHEAD_W, RADIOS, loads, times
from examples.data.make_trial_data import Design, simulate, write

DAYS, PER_DAY = 28, 96
USERS_PER_CELL = 100
CELLS_PER_SITE = 5
"""An odd number, so that sites differ in their mix of radios."""


def extending(folder: Path, example: str, changes: str) -> Path:
    """Write a scenario that changes an example."""
    path = folder / f"larger-{example}.yaml"
    path.write_text(f"extends: '{EXAMPLES / example}.yaml'\n{changes}\n")
    return path


def packet_networks(folder: Path) -> dict[str, Path]:
    """Return two examples by size, and write urban-macro with 651 cells and 6,510 users."""
    changes = "layout: {hex: {rings: 8}}\nue_groups: {street: {count: 6510}}"
    return {
        "3 cells": EXAMPLES / "three-cell.yaml",
        "57 cells": EXAMPLES / "urban-macro.yaml",
        "651 cells": extending(folder, "urban-macro", changes),
    }


def trial(folder: Path, sites: int) -> Path:
    """Write a trial in which half of the sites change, and its scenario."""
    write(simulate(Design(sites=sites, changed_sites=sites // 2)), folder)
    changes = "counters: {file: synthetic-trial-counters.csv.gz}\n"
    changes += "measured_energy: {file: synthetic-trial-energy.csv.gz}"
    return extending(folder, "fleet-trial", changes)


def counters(folder: Path, cells: int, metered: bool = False) -> Path:
    """Write an export in which every second cell may be shut down, and its scenario."""
    rng = np.random.default_rng(0)
    load = loads(cells, DAYS, PER_DAY, rng)
    names = pl.Series([f"Site{cell // 2}-{cell % 2}" for cell in range(cells)])
    stations = (
        {"Site": pl.Series([f"Site{cell // CELLS_PER_SITE}" for cell in range(cells)])}
        if metered
        else {}
    )
    with (folder / "load.csv").open("wb") as file:
        for period, time in enumerate(times(load.shape[1], PER_DAY)):
            rows = {"Start time": time, "Cell": names, "DL PRB usage (%)": 100 * load[:, period]}
            table = pl.DataFrame(rows | stations)
            table.write_csv(file, include_header=not period, float_precision=1)
    boosters = {"cell": names[1::2], "band": "n78", "radio": "aau", "covered_by": names[::2]}
    pl.DataFrame(boosters).write_csv(folder / "cells.csv")
    changes = "counters: {file: load.csv, inventory: cells.csv, holdout_days: 7}"
    if not metered:
        return extending(folder, "fleet-counters", changes)
    _write_energy(folder / "energy.csv", load, rng)
    return extending(folder, "fleet-calibration", changes + "\nmeasured_energy: {file: energy.csv}")


def _write_energy(path: Path, load: np.ndarray, rng: np.random.Generator) -> None:
    active_w, idle_w = np.resize(list(RADIOS.values()), (len(load), 2)).T[:, :, None]
    watts = np.add.reduceat(
        idle_w + load * (active_w - idle_w), np.arange(0, len(load), CELLS_PER_SITE)
    )
    kwh = (watts + OVERHEAD_W) * rng.normal(1, 0.02, watts.shape) * 24 / PER_DAY / 1000
    columns = {
        "Start time": pl.concat([times(load.shape[1], PER_DAY)] * len(kwh)),
        "Site": np.repeat([f"Site{site}" for site in range(len(kwh))], load.shape[1]),
        "Energy (kWh)": kwh.ravel(),
    }
    pl.DataFrame(columns).write_csv(path, float_precision=3)


def rrc_network(folder: Path, cells: int) -> Path:
    """Write a ring of cells, each with its own users, who also borrow from the next cell."""
    text = (EXAMPLES / "nr-dual-connectivity.yaml").read_text()
    lines = [text[: text.index("\ncells:")], text[text.index("\nue_types:") :].split("\nue_g")[0]]
    lines.append("cells:")
    lines += [
        f"  c{n}: {{band: n78, bwps: [low], layers: {2 + n % 3}, radio: sub-6, sleep_table: tdd}}"
        for n in range(cells)
    ]
    lines.append("ue_groups:")
    lines += [
        f"  g{n}: {{count: {USERS_PER_CELL + (n // 2 % 80) * (-1) ** n}, "
        "mix: {heavy: 0.3, normal: 0.5, light: 0.2}, "
        f"bearers: [{{c{n}: 1}}, {{c{n}: 2}}, {{c{n}: 2, c{(n + 1) % cells}: 1}}]}}"
        for n in range(cells)
    ]
    path = folder / f"{cells}-cells.yaml"
    path.write_text("\n".join(lines) + "\n")
    return path
