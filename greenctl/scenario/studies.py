"""The studies that a scenario can hold, and the policies and optimizers of each."""

from collections.abc import Callable
from dataclasses import dataclass

from greenctl.scenario.models.runs import Algo, StudyName
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.parts import packet_groups


@dataclass(frozen=True)
class Study:
    """One way of looking at a network."""

    name: StudyName
    """Also names its files: workflows/NAME/study.py, render/NAME_text.py, render/charts/NAME.py."""
    needs: str
    is_in: Callable[[Scenario], bool]
    policies: tuple[str, ...]
    algos: tuple[Algo, ...]
    snapshot_policies: tuple[str, ...]


PACKET = Study(
    "packet",
    "users whose UE type has `traffic`",
    lambda scenario: bool(packet_groups(scenario)),
    ("no-sleep", "wake-on-arrival", "tuned"),
    ("ppo", "dqn", "dccn"),
    ("wake-on-arrival", "tuned"),
)
RRC = Study(
    "rrc",
    "users with `bearers`, whose UE type has `rrc`",
    lambda scenario: any(group.bearers for group in scenario.ue_groups.values()),
    ("no-sleep", "exact"),
    ("cart",),
    ("exact",),
)
COUNTERS = Study(
    "counters",
    "`counters`",
    lambda scenario: scenario.counters is not None,
    ("no-sleep", "as-operated", "night", "threshold", "tuned-threshold", "foresight"),
    ("cart",),
    ("foresight",),
)
STUDIES: dict[str, Study] = {study.name: study for study in (PACKET, RRC, COUNTERS)}
PYTHON_POLICY = "python"
"""What reports call a user's function."""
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
