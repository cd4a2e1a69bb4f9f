"""What PPO and DQN reach with their defaults beside `tuned`, over seeds. Takes about 20 minutes."""

import logging
from pathlib import Path

import greenctl
from benchmarks.measure import EXAMPLES, Result

SEEDS = (0, 1, 2)
SHARED = EXAMPLES.parent.parent / "shared" / "scenarios"
CAPTURES = SHARED / "phone-traces.yaml"
MOST_OVER_TUNED = {"ppo": 1.0, "dqn": 1.05}
CASES = [
    (EXAMPLES / "three-cell.yaml", "ppo"),
    (EXAMPLES / "three-cell.yaml", "dqn"),
    (EXAMPLES / "three-cell-ris.yaml", "ppo"),
    (CAPTURES if CAPTURES.exists() else EXAMPLES / CAPTURES.name, "ppo"),
    (EXAMPLES / "urban-macro.yaml", "ppo"),
    *((path, "ppo") for path in sorted(Path(__file__).with_name("networks").glob("*.yaml"))),
]


def _results(path: Path, algo: str, seed: int) -> list[Result]:
    report = greenctl.optimize(path, algo, seed=seed)
    power_w, tuned_w = report.energy.mean_power_w, report.baselines["tuned"].energy.mean_power_w
    learned = report.training.trained_power_w / report.training.untrained_power_w
    name = f"{path.stem}, {algo}, seed {seed}"
    return [
        Result(
            f"{name}, {power_w:.5g} W over tuned's {tuned_w:.5g} W",
            power_w / tuned_w,
            "x",
            None,
            MOST_OVER_TUNED[algo],
        ),
        Result(f"{name}, late", report.qos.late_pct, "%", at_most=report.qos.max_late_pct),
        Result(f"{name}, saved by training", 100 * (1 - learned), "%"),
    ]


def run() -> list[Result]:
    logging.getLogger("greenctl").setLevel(logging.ERROR)
    return [
        result for path, algo in CASES for seed in SEEDS for result in _results(path, algo, seed)
    ]
