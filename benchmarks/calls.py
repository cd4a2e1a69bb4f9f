"""The Python API and Gymnasium: the first call after installing, and later calls.

Each is made in a process of its own, by `python -m benchmarks.calls NAME FILE`.
"""

import logging
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import greenctl
from benchmarks.measure import Result, best_seconds, compile_package, python_cost

STEPS = 256 * 400
Work = Callable[[], object]


def _deepest(choice: "greenctl.Choice") -> int:
    return 0 if choice.kind == "user" else -1


def _one_environment(file: str) -> Work:
    env = greenctl.make_env(file)
    env.reset()
    deepest = env.action_space.n - 1

    def step() -> None:
        for _ in range(STEPS):
            if env.step(deepest)[3]:
                env.reset()

    return step


def _many_environments(file: str) -> Work:
    envs = greenctl.make_vector_env(file, 256)
    envs.reset()
    deepest = envs.action_space.nvec - 1

    def step() -> None:
        for _ in range(STEPS // 256):
            envs.step(deepest)

    return step


CALLS: dict[str, Callable[[str], object]] = {
    "load": lambda file: greenctl.load(file, seed=time.time_ns()),
    "evaluate wake-on-arrival": lambda file: greenctl.evaluate(file, "wake-on-arrival"),
    "evaluate a function": lambda file: greenctl.evaluate(file, _deepest),
}
ENVIRONMENTS = {"one environment": _one_environment, "256 environments": _many_environments}


def _time(name: str, file: str) -> None:
    """Print the seconds of the first call, and a later call's seconds or steps a second."""
    logging.getLogger("greenctl").setLevel(logging.ERROR)
    started = time.perf_counter()
    made = (CALLS | ENVIRONMENTS)[name](file)
    first_s = time.perf_counter() - started
    if name in ENVIRONMENTS:
        print(first_s, STEPS / best_seconds(made))
    else:
        print(first_s, best_seconds(lambda: CALLS[name](file), 1 if first_s > 1 else 5))


def run() -> Iterator[Result]:
    from benchmarks.inputs import packet_networks  # its libraries would count in every peak

    compile_package()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        networks = packet_networks(folder)
        for call in CALLS | ENVIRONMENTS:
            cache = {"NUMBA_CACHE_DIR": str(folder / call)}
            for size in ("3 cells", "651 cells"):
                label = f"{call}, {size}"
                cost = python_cost("-m", "benchmarks.calls", call, networks[size], env=cache)
                first_s, later = map(float, cost.last_line.split())
                if size == "3 cells":  # only the first finds the cache empty
                    yield Result(f"{label}, cold", first_s, "s")
                yield Result(f"{label}, warm", later, "s" if call in CALLS else "steps/s")
                yield Result(f"{label}, peak", cost.peak_mb, "MB")


if __name__ == "__main__":
    _time(*sys.argv[1:])
