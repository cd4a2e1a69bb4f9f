"""Every command, on a usual input and on one ten times as large: a first run, then a later one."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import EXAMPLES, Result, compile_package, python_cost

THREE_CELL = EXAMPLES / "three-cell.yaml"
SURFACE, NR = EXAMPLES / "three-cell-ris.yaml", EXAMPLES / "nr-dual-connectivity.yaml"
FLEET, EXPORT = EXAMPLES / "fleet-calibration.yaml", EXAMPLES / "data" / "synthetic-counters.csv"
LIMITS = {"optimize ppo, 3 cells": (60, 1000), "optimize ppo, 57 cells": (300, 2000)}
OUT = "--out={out}"


def _cases(folder: Path) -> Iterator[tuple[str, list[object]]]:
    """Yield labels and arguments. A run is saved in the folder that has its label."""
    networks = inputs.packet_networks(folder)
    surface = inputs.extending(folder, SURFACE.stem, "ris: {facade: {elements: 1280}}")
    rrc = {"5 cells": NR, "100 cells": inputs.rrc_network(folder, 100)}
    fleets = {"7,056 rows": FLEET, "1.6 M rows": inputs.counters(folder, 600, metered=True)}

    yield "schema", ["schema"]
    yield "init, an example", ["init", "three-cell", "{out}.yaml"]
    for size, export in zip(fleets, (EXPORT, folder / "load.csv"), strict=True):
        yield f"init --from, {size}", ["init", "--from", export, "{out}.yaml"]
    for name, arguments in {
        "validate": ["validate"],
        "show": ["show"],
        "evaluate tuned": ["evaluate", "--policy=tuned"],
        "compare": ["compare", "--fixed"],
        "optimize ppo": ["optimize", "--algo=ppo", OUT],
        "optimize dqn": ["optimize", "--algo=dqn", OUT],
    }.items():
        for size, file in networks.items():
            yield f"{name}, {size}", [*arguments, file]
    for size, file in networks.items():
        saved = folder / f"optimize ppo, {size}"
        yield f"evaluate a saved run, {size}", ["evaluate", file, "--policy", saved]
        yield f"report, {size}", ["report", saved]
    for size, file in (("128 elements", SURFACE), ("1,280 elements", surface)):
        yield f"optimize dccn, {size}", ["optimize", file, "--algo=dccn", OUT]
    for size, file in rrc.items():
        yield f"evaluate exact, {size}", ["evaluate", file, "--policy=exact"]
    for size, file in (rrc | fleets).items():
        yield f"optimize cart, {size}", ["optimize", file, "--algo=cart", OUT]
    for size, file in fleets.items():
        yield f"calibrate, {size}", ["calibrate", file, OUT]
    for points in (8, 80):
        vary = f"--vary=ue_types.downloader.deadline_ms=21..{20 + points}"
        yield f"sweep tuned, {points} points", ["sweep", THREE_CELL, "--policy=tuned", vary, OUT]
    yield "test, the examples", ["test", EXAMPLES]
    yield "test, ten copies of them", ["test", inputs.copies_of_examples(folder, 10)]


def run() -> Iterator[Result]:
    compile_package()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for label, arguments in _cases(folder):
            most_s, most_mb = LIMITS.get(label, (None, None))
            empty_cache = {"NUMBA_CACHE_DIR": str(folder / f"{label}, cache")}
            for state, out in (("cold", f"{label}, cold"), ("warm", label)):
                filled = [str(each).replace("{out}", str(folder / out)) for each in arguments]
                cost = python_cost("-m", "greenctl", *filled, env=empty_cache)
                yield Result(f"{label}, {state}", cost.seconds, "s", at_most=most_s)
                yield Result(f"{label}, {state}, peak", cost.peak_mb, "MB", at_most=most_mb)
