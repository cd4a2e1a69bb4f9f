"""`optimize` on generated counters, in 15-minute steps over 28 days: time, memory and growth."""

import tempfile
from pathlib import Path

from benchmarks.inputs import counters
from benchmarks.measure import EXAMPLES, Cost, Result, command_cost

CELLS = 10_000
REAL_FLEET = EXAMPLES.parent.parent / "shared" / "scenarios" / "fleet-counters.yaml"


def optimize_cost(fleet: Path | int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        scenario = fleet if isinstance(fleet, Path) else counters(Path(folder), fleet)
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
