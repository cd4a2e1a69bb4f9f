"""Timing tools that the benchmarks share."""

import compileall
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"

# A process inherits its parent's peak memory, so a small one does the launching.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Result:
    """One measured figure, with the bound that it aims for."""

    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        high_enough = self.at_least is None or self.value >= self.at_least
        return high_enough and (self.at_most is None or self.value <= self.at_most)


@dataclass(frozen=True)
class Cost:
    """What a process took."""

    seconds: float
    peak_mb: float
    last_line: str


def compile_package() -> None:
    """pip writes the bytecode of what it installs, but not of an editable package."""
    compileall.compile_dir(EXAMPLES.with_name("greenctl"), quiet=1)


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """Return the shortest wall time of `work`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def python_cost(*arguments: object, repeats: int = 1, env: Mapping[str, str] | None = None) -> Cost:
    """Run Python in a new process, and return its quickest run. Missing QoS is no failure."""
    command = [sys.executable, *map(str, arguments)]
    costs = []
    for _ in range(repeats):
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
        done = subprocess.run(launch, env={**os.environ, **(env or {})}, capture_output=True)
        *printed, figures = ["", *done.stdout.decode().splitlines()]
        status, seconds, peak_kb = map(float, figures.split())
        if status not in (0, 4):
            raise RuntimeError(f"{command} failed:\n{done.stderr.decode()}")
        costs.append(Cost(seconds, peak_kb / 1024, printed[-1]))
    return min(costs, key=lambda cost: cost.seconds)


def command_cost(*arguments: object, repeats: int = 1) -> Cost:
    """Run `greenctl` in a new process."""
    return python_cost("-m", "greenctl", *arguments, repeats=repeats)
