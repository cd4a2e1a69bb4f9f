"""Every command, on a usual input and on one ten times as large, with default settings.

A command's first input is run twice: with an empty compile cache, and again.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import EXAMPLES, Cost, Result, compile_package, python_cost

THREE_CELL, NES = EXAMPLES / "three-cell.yaml", EXAMPLES / "nes-macro.yaml"
SURFACE, NR = EXAMPLES / "three-cell-ris.yaml", EXAMPLES / "nr-dual-connectivity.yaml"
FLEET, EXPORT = EXAMPLES / "fleet-calibration.yaml", EXAMPLES / "data" / "synthetic-counters.csv"
OUT = "--out={out}"
Sizes = dict[str, list[object]]


def _on(files: dict[str, Path], *arguments: object) -> Sizes:
    return {size: [*arguments, file] for size, file in files.items()}


def _cases(folder: Path) -> Iterator[tuple[str, Sizes]]:
    """Yield each command's arguments by size. A run is saved in the folder that has its label."""
    networks = inputs.packet_networks(folder)
    ends = {size: networks[size] for size in ("3 cells", "651 cells")}
    surface = inputs.extending(folder, SURFACE.stem, "ris: {facade: {elements: 1280}}")
    rrc = {"5 cells": NR, "100 cells": inputs.rrc_network(folder, 100)}
    fleets = {"7,056 rows": FLEET, "1.6 M rows": inputs.counters(folder, 600, metered=True)}
    exports = dict(zip(fleets, (EXPORT, folder / "load.csv"), strict=True))
    trials = {"24 cells": EXAMPLES / "fleet-trial.yaml", "2,400 cells": inputs.trial(folder, 600)}

    yield "validate", _on(networks, "validate")
    yield "show", _on(networks, "show")
    yield "evaluate wake-on-arrival", _on(networks, "evaluate", "--policy=wake-on-arrival")
    yield "evaluate tuned", _on(networks | {"nes-macro": NES}, "evaluate", "--policy=tuned")
    yield "optimize ppo", _on(ends | {"nes-macro": NES}, "optimize", "--algo=ppo", OUT)
    yield "optimize dqn", _on(ends, "optimize", "--algo=dqn", OUT)
    runs = {size: folder / f"optimize ppo, {size}" for size in ends}
    yield "evaluate a saved run", {s: ["evaluate", ends[s], "--policy", runs[s]] for s in ends}
    yield "report", _on(runs, "report")
    surfaces = {"128 elements": SURFACE, "1,280 elements": surface}
    yield "optimize dccn", _on(surfaces, "optimize", "--algo=dccn", OUT)
    yield "evaluate exact", _on(rrc, "evaluate", "--policy=exact")
    yield "optimize cart on RRC demand", _on(rrc, "optimize", "--algo=cart", OUT)
    yield "init --from", _on(exports, "init", "{out}.yaml", "--from")
    yield "optimize cart on counters", _on(fleets, "optimize", "--algo=cart", OUT)
    plans = {size: folder / f"optimize cart on counters, {size}" for size in fleets}
    yield "report --xlsx", _on(plans, "report", "--xlsx={out}.xlsx")
    yield "calibrate", _on(fleets, "calibrate", OUT)
    yield "verify", _on(trials, "verify", "--since=2026-03-16", OUT)
    sweep = "sweep", THREE_CELL, "--policy=tuned", OUT, "--vary"
    deadlines = "ue_types.downloader.deadline_ms=21.."
    yield "sweep tuned", {f"{n} points": [*sweep, f"{deadlines}{20 + n}"] for n in (4, 40)}


def _cost(folder: Path, name: str, label: str, arguments: list[object]) -> Cost:
    filled = [str(each).replace("{out}", str(folder / label)) for each in arguments]
    cache = {"NUMBA_CACHE_DIR": str(folder / f"cache of {name}")}
    return python_cost("-m", "greenctl", *filled, env=cache)


def run() -> Iterator[Result]:
    compile_package()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, sizes in _cases(folder):
            cold = _cost(folder, name, f"{name}, first run", next(iter(sizes.values())))
            for index, (size, arguments) in enumerate(sizes.items()):
                label = f"{name}, {size}"
                cost = _cost(folder, name, label, arguments)
                yield Result(label, cost.seconds, "s")
                yield Result(f"{label}, peak", cost.peak_mb, "MB")
                if not index:
                    yield from _first_run(name, cold.seconds, cost.seconds)


def _first_run(name: str, cold_s: float, warm_s: float) -> Iterator[Result]:
    is_learner, is_rule = name in ("optimize ppo", "optimize dqn"), name == "evaluate tuned"
    yield Result(
        f"{name}, a first run adds", cold_s - warm_s, "s", at_most=8 if is_learner else None
    )
    if is_rule:
        yield Result(f"{name}, a first run over a later one", cold_s / warm_s, "x", at_most=3)
