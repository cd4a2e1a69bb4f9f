"""Every command, the Python API and Gymnasium: cold and warm, usual and ten times larger."""

import compileall
import logging
import tempfile
from pathlib import Path

import numpy as np

import greenctl
from benchmarks.measure import EXAMPLES, Result, best_seconds, python_cost

THREE_CELL, URBAN = EXAMPLES / "three-cell.yaml", EXAMPLES / "urban-macro.yaml"
SURFACE, NR = EXAMPLES / "three-cell-ris.yaml", EXAMPLES / "nr-dual-connectivity.yaml"
LARGER_URBAN = (URBAN, "--set=layout.hex.rings=8", "--set=ue_groups.street.count=6510")
LARGER_SURFACE = (SURFACE, "--set=ris.facade.elements=1280")
LARGER_NR = (NR, "--set=ue_groups.hotspot.count=8000", "--set=ue_groups.hotspot.count_range=null")
VARY = "--vary=ue_types.downloader.deadline_ms=" + ",".join(map(str, range(20, 60, 5)))
LIMITS = {"optimize ppo, 3 cells": (60, 1000), "optimize ppo, 57 cells": (300, 2000)}

# The label, the arguments, and whether to time a first run, which has to compile.
COMMANDS = [
    ("schema", ["schema"], False),
    ("init", ["init", "three-cell", "{out}.yaml"], False),
    ("validate, 3 cells", ["validate", THREE_CELL], False),
    ("validate, 651 cells", ["validate", *LARGER_URBAN], False),
    ("show, 3 cells", ["show", THREE_CELL], False),
    ("show, 651 cells", ["show", *LARGER_URBAN], False),
    ("evaluate tuned, 3 cells", ["evaluate", THREE_CELL, "--policy=tuned"], True),
    ("evaluate tuned, 57 cells", ["evaluate", URBAN, "--policy=tuned"], False),
    ("evaluate tuned, 651 cells", ["evaluate", *LARGER_URBAN, "--policy=tuned"], False),
    ("optimize ppo, 3 cells", ["optimize", THREE_CELL, "--algo=ppo", "--out={kept}"], True),
    ("optimize ppo, 57 cells", ["optimize", URBAN, "--algo=ppo", "--out={out}"], False),
    ("optimize ppo, 651 cells", ["optimize", *LARGER_URBAN, "--algo=ppo", "--out={out}"], False),
    ("evaluate a saved run", ["evaluate", THREE_CELL, "--policy={saved}"], False),
    ("report", ["report", "{saved}"], False),
    ("optimize dqn, 3 cells", ["optimize", THREE_CELL, "--algo=dqn", "--out={out}"], False),
    ("optimize dccn, 128 elements", ["optimize", SURFACE, "--algo=dccn", "--out={out}"], False),
    ("evaluate tuned, 1,280 elements", ["evaluate", *LARGER_SURFACE, "--policy=tuned"], False),
    ("evaluate exact", ["evaluate", NR, "--policy=exact"], False),
    ("optimize cart, 1,550 users", ["optimize", NR, "--algo=cart", "--out={out}"], False),
    ("optimize cart, 8,750 users", ["optimize", *LARGER_NR, "--algo=cart", "--out={out}"], False),
    (
        "optimize cart, counters",
        ["optimize", EXAMPLES / "fleet-counters.yaml", "--out={out}"],
        True,
    ),
    ("calibrate", ["calibrate", EXAMPLES / "fleet-calibration.yaml", "--out={out}"], False),
    ("compare, 3 cells", ["compare", THREE_CELL], False),
    ("sweep of 8 points", ["sweep", THREE_CELL, "--policy=tuned", VARY, "--out={out}"], False),
    ("test, all examples", ["test", EXAMPLES], False),
]


def _commands(folder: Path) -> list[Result]:
    # pip compiles what it installs, but not an editable package.
    compileall.compile_dir(Path(greenctl.__file__).parent, quiet=1)
    results = []
    for number, (label, arguments, compiles) in enumerate(COMMANDS):
        for state in ("first run", "warm")[not compiles :]:
            paths = {
                "out": folder / f"{number}-{state}",
                "kept": folder / state,
                "saved": folder / "warm",
            }
            filled = [str(argument).format(**paths) for argument in arguments]
            env = {"NUMBA_CACHE_DIR": str(folder / f"cache-{number}")} if state != "warm" else {}
            cost = python_cost("-m", "greenctl", *filled, env=env)
            most_s, most_mb = LIMITS.get(label, (None, None))
            results.append(Result(f"{label}, {state}", cost.seconds, "s", at_most=most_s))
            results.append(Result(f"{label}, {state}, peak", cost.peak_mb, "MB", at_most=most_mb))
    return results


def _in_python(path: Path) -> list[Result]:
    scenario = greenctl.load(path)
    env, envs = greenctl.make_env(scenario), greenctl.make_vector_env(scenario, 256)
    env.reset()
    envs.reset()
    deepest = np.full(256, env.action_space.n - 1)

    def single() -> None:
        for _ in range(20_000):
            if env.step(deepest[0])[3]:
                env.reset()

    def vector() -> None:
        for _ in range(500):
            envs.step(deepest)

    evaluation_s = best_seconds(lambda: greenctl.evaluate(scenario, "wake-on-arrival"))
    return [
        Result(f"{path.stem}: greenctl.load", best_seconds(lambda: greenctl.load(path)), "s"),
        Result(f"{path.stem}: greenctl.evaluate, wake-on-arrival", evaluation_s, "s"),
        Result(f"{path.stem}: Gymnasium", 20_000 / best_seconds(single), "steps/s"),
        Result(f"{path.stem}: 256 environments", 500 * 256 / best_seconds(vector), "steps/s"),
    ]


def run() -> list[Result]:
    logging.getLogger("greenctl").setLevel(logging.ERROR)
    in_python = [*_in_python(THREE_CELL), *_in_python(URBAN)]
    # So that the warm runs find everything compiled.
    for algo in ("ppo", "dqn"):
        greenctl.optimize(THREE_CELL, algo, set={f"optimizers.{algo}.steps": 1})
    python_cost("-m", "greenctl", "test", EXAMPLES)
    with tempfile.TemporaryDirectory() as folder:
        return [*_commands(Path(folder)), *in_python]
