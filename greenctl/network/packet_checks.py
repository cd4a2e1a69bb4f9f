"""What is physically wrong with a packet study."""

from collections.abc import Iterator

from greenctl.problems import Problem
from greenctl.scenario.models.scenario import Scenario


def check(scenario: Scenario) -> Iterator[Problem]:
    yield from ()
