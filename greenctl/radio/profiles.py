"""A day as T equal periods from midnight, and each group's share of its stated load in them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from greenctl.scenario.day import stated_profiles
from greenctl.scenario.models.day import MOST_PERIODS, Profile, ProfileTable
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.arrays import Floats
from greenctl.support.problems import KeyPath, Problem, ProblemsFound

MINUTES_PER_DAY = 1440


def clock_label(period: int, periods: int) -> str:
    """Return when a period starts, such as 06:00. The one after the last starts at 24:00."""
    return "{:02}:{:02}".format(*divmod(round(period * MINUTES_PER_DAY / periods), 60))


@dataclass(frozen=True)
class DayProfile:
    """The load of every group of users over a day."""

    periods: int
    share: Mapping[str, Floats]
    """[T] by group. 1 is the traffic or user count that the scenario states."""

    @property
    def period_h(self) -> float:
        return 24 / self.periods

    def label(self, period: int) -> str:
        return clock_label(period, self.periods)


def compile_day(scenario: Scenario) -> DayProfile:
    """Put all profiles on their common step. Raises ProblemsFound for one that cannot be used."""
    shares = {path: _shares(profile, path) for path, profile in stated_profiles(scenario).items()}
    periods = 1
    for path, values in shares.items():
        periods = math.lcm(periods, len(values))
        if periods > MOST_PERIODS:
            message = (
                f"the profiles' common step makes {periods:,} periods, "
                f"more than the limit of {MOST_PERIODS}"
            )
            raise ProblemsFound(Problem("limit", path, message, "give them all the same length"))
    usual = shares.get(("day", "profile"), np.ones(1))
    own = {name: shares.get(("ue_groups", name, "profile"), usual) for name in scenario.ue_groups}
    return DayProfile(
        periods, {name: np.repeat(values, periods // len(values)) for name, values in own.items()}
    )


def _shares(profile: Profile, path: KeyPath) -> Floats:
    if not isinstance(profile, ProfileTable):
        return np.array(profile, dtype=float) / 100

    from greenctl.radio.profile_tables import read_profile_pct
    from greenctl.tables.errors import TableError

    try:
        return read_profile_pct(profile) / 100
    except TableError as error:
        raise ProblemsFound(error.problem((*path, "file"))) from error
