"""`optimize` on generated counters, in 15-minute steps over 28 days, beside the first release."""

import tempfile
from pathlib import Path

from benchmarks.inputs import counters
from benchmarks.measure import EXAMPLES, Cost, Result, command_cost
from benchmarks.plans import FLEET
from benchmarks.release import release_cost, release_tree

CELLS = 10_000
_OPTIMIZE = ("optimize", "--algo", "cart", "--out")


def cost(scenario: Path) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return command_cost(*_OPTIMIZE, Path(folder) / "run", scenario)


def cost_of_release(scenario: Path) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return release_cost("-m", "greenctl", *_OPTIMIZE, Path(folder) / "run", scenario)


def run() -> list[Result]:
    # The examples compile the kernels.
    cost(EXAMPLES / "fleet-counters.yaml")
    cost_of_release(release_tree() / "examples/fleet-counters.yaml")
    with tempfile.TemporaryDirectory() as folder:
        quarter = cost(counters(Path(folder), CELLS // 4))
        scenario = counters(Path(folder), CELLS)
        whole = cost(scenario)
        text = scenario.read_text().replace(str(EXAMPLES), str(release_tree() / "examples"))
        scenario.write_text(text)
        release = cost_of_release(scenario)
    results = [
        Result("optimize 27 M rows", whole.seconds, "s", at_most=240),
        Result("peak memory for 27 M rows", whole.peak_mb, "MB", at_most=8000),
    ]
    for name, other, most in (("the release's", release, 1.5), ("a quarter's", quarter, 4.4)):
        results += [
            Result(f"time over {name}", whole.seconds / other.seconds, "x", at_most=most),
            Result(f"memory over {name}", whole.peak_mb / other.peak_mb, "x", at_most=most),
        ]
    if FLEET.exists():
        results.append(Result("optimize 962 real cells", cost(FLEET).seconds, "s", at_most=10))
    return results
