"""Timing tools that the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"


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
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, env={**os.environ, **(env or {})}
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 4):
            raise subprocess.CalledProcessError(process.returncode, command)
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(costs, key=lambda cost: cost.seconds)


def command_cost(*arguments: object, repeats: int = 1) -> Cost:
    """Run `greenctl` in a new process."""
    return python_cost("-m", "greenctl", *arguments, repeats=repeats)
