"""A whole day in the packet study: its time and memory, and their growth with the cells."""

import tempfile
from pathlib import Path

from benchmarks.measure import EXAMPLES, Cost, Result, command_cost

USERS_PER_CELL = 50


def _two_periods(rings: int, out: Path) -> tuple[int, Cost]:
    cells = 6 * (1 + 3 * rings * (rings + 1))
    changes = {
        "layout.hex.rings": rings,
        "ue_groups.street.count": USERS_PER_CELL * cells,
        "day.profile": [20, 100],
    }
    return cells, tuned_cost(EXAMPLES / "city-day.yaml", out / str(rings), changes)


def tuned_cost(scenario: Path, out: Path, changes: dict[str, object] | None = None) -> Cost:
    settings = (f"--set={path}={value}" for path, value in (changes or {}).items())
    return command_cost("evaluate", scenario, "--policy=tuned", "--out", out, *settings)


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _two_periods(0, folder)  # This compiles the search and the simulator.
        city = tuned_cost(EXAMPLES / "city-day.yaml", folder / "city")
        (few, small), (many, large) = (_two_periods(rings, folder) for rings in (2, 4))
    growth = (large.seconds / many) / (small.seconds / few)
    return [
        Result("evaluate --policy tuned, 114 cells, 24 periods", city.seconds, "s", at_most=75),
        Result("its peak memory", city.peak_mb, "MB"),
        Result(f"the same with {many} cells and 2 periods", large.seconds, "s"),
        Result("its peak memory", large.peak_mb, "MB"),
        Result(f"its time for each cell, over that with {few}", growth, "x", at_most=1.5),
    ]
