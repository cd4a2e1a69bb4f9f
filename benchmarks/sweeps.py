"""Sweeps: what a second job gains and a point costs; and the page of a large network."""

import math
import tempfile
from functools import partial
from pathlib import Path

import greenctl
from benchmarks.measure import EXAMPLES, Result, best_seconds, command_cost

EXAMPLE = EXAMPLES / "three-cell.yaml"
DEADLINE = "ue_types.downloader.deadline_ms"
SWEEP_S = 30
POINTS = 10


def _two_jobs(folder: Path) -> Result:
    point_s = best_seconds(partial(greenctl.evaluate, greenctl.load(EXAMPLE), "tuned"))
    seeds = 2 * math.ceil(SWEEP_S / point_s / 2)
    sweep = "sweep", EXAMPLE, "--policy", "tuned", "--seeds", seeds
    one, two = (command_cost(*sweep, "--jobs", n, "--out", folder / f"jobs-{n}") for n in (1, 2))
    name = f"two jobs against one, on a sweep of {one.seconds:.0f} s"
    return Result(name, one.seconds / two.seconds, "x", at_least=1.7)


def _point_cost(folder: Path, policy: str) -> Result:
    """A point also simulates no-sleep, for its saving, unless it is no-sleep itself."""
    vary = {DEADLINE: range(20, 20 + POINTS)}
    sweep = partial(greenctl.sweep, EXAMPLE, vary, policy=policy, jobs=1, out=folder / policy)
    seconds = best_seconds(sweep, repeats=1)
    simulated_s = sum(
        greenctl.evaluate(EXAMPLE, name, set={DEADLINE: deadline_ms}).timing.seconds
        for deadline_ms in vary[DEADLINE]
        for name in {policy, "no-sleep"}
    )
    name = f"a saved point of {policy}, against simulating it and no-sleep"
    return Result(name, seconds / simulated_s, "x", at_most=1.5)


def _large_page(folder: Path) -> list[Result]:
    values = {"layout.hex.rings": 10, "ue_groups.street.count": 10_000}
    values |= {"simulation.duration_s": 1, "simulation.replications": 2}
    greenctl.evaluate(EXAMPLES / "urban-macro.yaml", "wake-on-arrival", set=values, out=folder)
    seconds = command_cost("report", folder).seconds
    size_mb = (folder / "report.html").stat().st_size / 1e6
    return [
        Result("report, 993 cells and 10,000 users", seconds, "s"),
        Result("its page", size_mb, "MB", at_most=10),
    ]


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [
            _two_jobs(folder),
            _point_cost(folder, "wake-on-arrival"),
            *_large_page(folder / "large"),
        ]
