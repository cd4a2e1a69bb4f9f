"""The fixed policies under RRC demand, and what a state costs."""

import numpy as np

from greenctl.radio.ladders import Ladder
from greenctl.studies.rrc.demand import Demand


def exact_state(ladder: Ladder, demand: Demand) -> int:
    """Return the cheapest state that keeps the limit, or else the largest."""
    return int(ladder.cheapest_for_bearers(demand.needed))


def no_sleep_state(ladder: Ladder, demand: Demand) -> int:
    """Return the state with everything on."""
    return ladder.top


FIXED_POLICIES = {"no-sleep": no_sleep_state, "exact": exact_state}


def mean_power_w(ladder: Ladder, demand: Demand, state: int) -> float:
    """Return what a cell draws in `state`, at the load E[min(demand, capacity)] / full capacity."""
    bearers = ladder.known_bearers
    return float(ladder.power_w(state, demand.carried(bearers[state]) / max(bearers[-1], 1)))


def floor_power_w(ladder: Ladder, demand: Demand, limit: float) -> float:
    """Return a bound below any policy that keeps the limit, even one that switches at will.

    While it is not short, a cell draws at least the cheapest state that fits the demand of the
    moment. Being short for the `limit` share of the time saves at most the whole range of power.
    """
    full = max(ladder.known_bearers[-1], 1)
    carried = np.minimum(demand.bearers, full)
    following_w = ladder.power_w(ladder.cheapest_for_bearers(carried), carried / full)
    lowest_w = float(ladder.power_w(ladder.steps_by_bearers[0]))
    short_w = limit * (float(ladder.power_w(ladder.top, 1)) - lowest_w)
    return max(float(demand.probability @ following_w) - short_w, lowest_w)
