"""The studies that a scenario can hold, and the policies and optimizers of each."""

from collections.abc import Callable
from dataclasses import dataclass

from greenctl.scenario.models.runs import Algo, StudyName
from greenctl.scenario.models.scenario import Scenario


@dataclass(frozen=True)
class Study:
    """One way of looking at a network."""

    name: StudyName
    module: str
    """Names its files: workflows/MODULE_study.py and render/MODULE_text.py."""
    needs: str
    is_in: Callable[[Scenario], bool]
    policies: tuple[str, ...]
    algos: tuple[Algo, ...]
    snapshot_policies: tuple[str, ...]


def _has_traffic(scenario: Scenario) -> bool:
    with_traffic = {name for name, kind in scenario.ue_types.items() if kind.traffic}
    return any(with_traffic.intersection(group.mix) for group in scenario.ue_groups.values())


PACKET = Study(
    "packet",
    "packet",
    "users whose UE type has `traffic`",
    _has_traffic,
    ("no-sleep", "wake-on-arrival", "tuned"),
    ("ppo", "dqn", "dccn"),
    ("wake-on-arrival", "tuned"),
)
RRC = Study(
    "rrc",
    "rrc",
    "users with `bearers`, whose UE type has `rrc`",
    lambda scenario: any(group.bearers for group in scenario.ue_groups.values()),
    ("no-sleep", "exact"),
    ("cart",),
    ("exact",),
)
COUNTERS = Study(
    "counters",
    "counter",
    "`counters`",
    lambda scenario: scenario.counters is not None,
    ("no-sleep", "as-operated", "night", "threshold", "tuned-threshold", "foresight"),
    ("cart",),
    ("foresight",),
)
STUDIES: dict[str, Study] = {study.name: study for study in (PACKET, RRC, COUNTERS)}
FIXED_POLICIES = tuple(dict.fromkeys(name for study in STUDIES.values() for name in study.policies))


def studies_in(scenario: Scenario) -> list[Study]:
    return [study for study in STUDIES.values() if study.is_in(scenario)]


def policies_of(scenario: Scenario) -> list[str]:
    """Return the fixed policies that a scenario supports."""
    return list(dict.fromkeys(name for study in studies_in(scenario) for name in study.policies))


def algos_of(scenario: Scenario) -> list[Algo]:
    """Return the optimizers that a scenario supports."""
    algos = dict.fromkeys(algo for study in studies_in(scenario) for algo in study.algos)
    has_surfaces = scenario.ris and scenario.control.ris
    return [algo for algo in algos if algo != "dccn" or has_surfaces]
