"""The slot kernel beside CRRM and the first release. Each figure is that of the slowest rule."""

import logging
import os
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

import greenctl
from benchmarks.measure import EXAMPLES, Result, best_seconds, command_cost, python_cost
from benchmarks.release import release_cost, release_tree
from greenctl.studies.packet.runner import prepare
from greenctl.studies.packet.simulation.measure import RunLength, measure

THOUSAND_CELLS = {"layout.hex.rings": 10, "ue_groups.street.count": 10_000}
TEN_TIMES_THE_LOAD = {
    f"ue_types.{name}.traffic.mean_interarrival_ms": 200 for name in ("messaging", "browsing")
}
SMALL, URBAN = ("three-cell", 5_000_000), ("urban-macro", 500_000)
LOADED = ("urban-macro", 100_000, TEN_TIMES_THE_LOAD)

# `slots_per_s` in the release's words.
_IN_THE_RELEASE = """
import ast, dataclasses, sys, timeit, greenctl
from greenctl.packets.caution import USUAL_CAUTION
from greenctl.packets.measure import Extent, measure
from greenctl.workflows.packet.study import prepare
slots, setup = int(sys.argv[2]), prepare(greenctl.load(sys.argv[1], ast.literal_eval(sys.argv[3])))
runs, on_arrival = setup.evaluation_runs(), setup.fixed_policy("wake-on-arrival")
waiting = dataclasses.replace(on_arrival, caution=USUAL_CAUTION)
print(slots / max(
    min(timeit.repeat(lambda: measure(runs, rule, Extent(slots, 0)), number=1, repeat=3))
    for rule in (setup.fixed_policy("no-sleep"), on_arrival, waiting)
))
"""
_EVALUATION = """
import ast, sys, greenctl
report = greenctl.evaluate(sys.argv[1], "wake-on-arrival", set=ast.literal_eval(sys.argv[2]))
print(report.timing.seconds)
"""


def crrm_steps_per_s(cells: int, users: int) -> float:
    """CRRM's quickest step: only the powers change, and the users' throughputs are read."""
    import CRRM

    rng = np.random.default_rng(0)
    sites = np.column_stack([rng.uniform(0, 2000, (cells, 2)), np.full(cells, 25.0)])
    simulator = CRRM.Simulator(CRRM.Parameters(cell_locations=sites, n_ues=users))
    powers = rng.uniform(1, 100, (1000, cells, 1))

    def steps() -> None:
        for power in powers:
            simulator.set_power_matrix(power)
            simulator.get_UE_throughputs()

    return len(powers) / best_seconds(steps)


def slots_per_s(example: str, slots: int, changes: Mapping[str, Any] | None = None) -> float:
    setup = prepare(greenctl.load(EXAMPLES / f"{example}.yaml", changes))
    runs, on_arrival = setup.evaluation_runs(), setup.fixed_policy("wake-on-arrival")
    rules = (
        setup.fixed_policy("no-sleep"),
        on_arrival,
        on_arrival.with_settings(max_wait_s=np.inf),
    )
    length = RunLength(slots, 0)
    return slots / max(best_seconds(partial(measure, runs, rule, length)) for rule in rules)


def release_slots_per_s(
    example: str, slots: int, changes: Mapping[str, Any] | None = None
) -> float:
    file = release_tree() / "examples" / f"{example}.yaml"
    return float(release_cost("-c", _IN_THE_RELEASE, file, slots, changes).last_line)


def evaluation_seconds(threads: int) -> float:
    """Return how long ten replications under load take."""
    changes = TEN_TIMES_THE_LOAD | {"simulation.duration_s": 60}
    arguments = "-c", _EVALUATION, EXAMPLES / "urban-macro.yaml", changes
    return float(python_cost(*arguments, env={"NUMBA_NUM_THREADS": str(threads)}).last_line)


def against_the_release(small: float, urban: float, loaded: float) -> list[Result]:
    cores = min(os.cpu_count() or 1, 10)
    return [
        Result("over the release, 3 x 5", small / release_slots_per_s(*SMALL), "x"),
        Result("over the release, 57 x 570", urban / release_slots_per_s(*URBAN), "x", at_least=1),
        Result(
            "over the release, at ten times the load",
            loaded / release_slots_per_s(*LOADED),
            "x",
            at_least=2,
        ),
        Result(f"{cores} cores over one", evaluation_seconds(1) / evaluation_seconds(cores), "x"),
    ]


def run() -> list[Result]:
    logging.getLogger("greenctl").setLevel(logging.ERROR)
    settings = [f"--set={path}={value}" for path, value in THOUSAND_CELLS.items()]
    command = command_cost("evaluate", EXAMPLES / "urban-macro.yaml", "--policy=tuned", *settings)
    small, small_peer = slots_per_s(*SMALL), crrm_steps_per_s(3, 5)
    urban, urban_peer = slots_per_s(*URBAN), crrm_steps_per_s(57, 570)
    loaded = slots_per_s(*LOADED)
    large = slots_per_s("urban-macro", 20_000, THOUSAND_CELLS)
    return [
        Result("3 cells x 5 users", small, "slots/s"),
        Result("CRRM, 3 x 5", small_peer, "steps/s"),
        Result("over CRRM, 3 x 5", small / small_peer, "x", at_least=200),
        Result("57 cells x 570 users, with interference", urban, "slots/s"),
        Result("CRRM, 57 x 570", urban_peer, "steps/s"),
        Result("over CRRM, 57 x 570", urban / urban_peer, "x", at_least=25),
        Result("over CRRM, 57 x 570 at ten times the load", loaded / urban_peer, "x"),
        Result("57 x 570 at ten times the load", loaded, "slots/s"),
        *against_the_release(small, urban, loaded),
        Result("993 cells x 10,000 users", large, "slots/s"),
        Result(
            "its cost per cell and slot, over 57 cells'", 57 * urban / (993 * large), "x", None, 2
        ),
        Result("evaluate --policy tuned on it", command.seconds, "s"),
        Result("its peak memory", command.peak_mb, "MB", at_most=4000),
    ]
