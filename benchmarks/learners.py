"""What PPO and DQN reach with their defaults beside `tuned`, over seeds. Takes most of an hour."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import greenctl
from benchmarks.measure import EXAMPLES, Result
from greenctl.reporting.verdicts import priced_power_w
from greenctl.studies.packet.policies.limits import Limits

SEEDS = (0, 1, 2)
THREE_CELL, URBAN, NES = (
    EXAMPLES / f"{name}.yaml" for name in ("three-cell", "urban-macro", "nes-macro")
)
NETWORKS = sorted(Path(__file__).with_name("networks").glob("*.yaml"))
LOAD, LIMIT = "load.utilization_pct", "qos.max_throughput_loss_pct"


class Case(NamedTuple):
    path: Path
    algo: str = "ppo"
    changes: dict[str, Any] | None = None
    least_saving_pct: float | None = None
    most_excess_pct: float = 0


CASES = [
    Case(NES, changes={LOAD: 10}, least_saving_pct=44),
    Case(NES, least_saving_pct=41),
    Case(NES, changes={LOAD: 40}, least_saving_pct=38),
    Case(NES, changes={LIMIT: 10}, least_saving_pct=26),
    Case(NES, "dqn"),
    Case(THREE_CELL),
    Case(THREE_CELL, "dqn"),
    Case(THREE_CELL, changes={"handover.interruption_ms": 60}, most_excess_pct=0.5),
    Case(URBAN),
    Case(URBAN, changes={LIMIT: 30}),
    *map(Case, NETWORKS),
]


def _results(case: Case) -> Iterator[Result]:
    changes = [f"{key}={value}" for key, value in (case.changes or {}).items()]
    name, savings = ", ".join([case.path.stem, *changes, case.algo]), []
    for seed in SEEDS:
        scenario = greenctl.load(case.path, case.changes, seed=seed)
        report: Any = greenctl.optimize(scenario, case.algo)
        price_pct = Limits.of(scenario).price_pct
        own, tuned = (
            priced_power_w(one.energy.mean_power_w, one.qos.throughput_loss_pct, price_pct)
            for one in (report, report.baselines["tuned"])
        )
        run, training = f"{name}, seed {seed}", report.training
        learned = 1 - training.trained_power_w / training.untrained_power_w
        savings.append(report.energy.saving_pct)
        yield Result(
            f"{run}, priced power above tuned",
            100 * (own / tuned - 1),
            "%",
            None,
            case.most_excess_pct,
        )
        yield Result(f"{run}, throughput lost", report.qos.throughput_loss_pct, "%")
        yield Result(f"{run}, limits kept", report.qos.met, "of 1", at_least=1)
        yield Result(f"{run}, power saved by training", 100 * learned, "%")
    yield Result(f"{name}, mean saving", sum(savings) / len(SEEDS), "%", case.least_saving_pct)


def run() -> Iterator[Result]:
    for case in CASES:
        yield from _results(case)
