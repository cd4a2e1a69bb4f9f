"""The least margin that keeps the limit on training days, planned and scored as later ones are."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import Plan
from greenctl.studies.counters.planning.risk import allowed_share
from greenctl.studies.counters.planning.scoring import score_plan

_LARGEST_MARGIN = 16.0
_BISECTIONS = 8
_BEYOND_WORST = 1.2
"""Where no period may be short, later days must be allowed a worse one than training had."""
_MOST_EXCESSES = 10
"""Times the limit."""
_TELLING_SHORTFALLS = 10
"""The more short periods that training days may have, the less the usual tail counts."""


def least_margin(
    fleet: Fleet, forecast: NDArray[np.float32], start: int, plan: Callable[[float], Plan]
) -> tuple[float, float] | None:
    """Return the margin and its shortfall in %, or None if these days cannot show that one holds.

    `forecast` has the centre and spread of each cell and period from `start` on.
    """
    centre, spread = forecast[:2]
    limit, readings = fleet.limit, fleet.readings
    errors = (np.sqrt(fleet.demand.load[:, start : start + centre.shape[1]]) - centre) / spread
    decided = ~np.isnan(errors)
    known = int(decided.sum())
    if known * limit < 1:
        return None
    # The fewer periods that the limit is judged on, the more room chance needs.
    later = (readings.clock.periods - readings.holdout_start) / decided.any(axis=0).sum()
    # Where steps are coarse any margin may pass, so it also stays a high quantile of the errors.
    share = allowed_share(limit, known, known * later)
    evidence = 1 + (share * known / _TELLING_SHORTFALLS) ** 2
    low = max(
        float(np.quantile(errors[decided], max(1 - _MOST_EXCESSES * limit, 0.5))),
        _usual_quantile(share * evidence),
    )
    low, high, found = min(low, _LARGEST_MARGIN), _LARGEST_MARGIN, None
    for turn in range(_BISECTIONS + 1):
        margin = float(np.sqrt(low * high)) if turn else low
        short, served = score_plan(fleet, plan(margin), start).counts(where=decided)
        allowed = allowed_share(limit, served, served * later) * served if served else 0
        if short > allowed:
            low = margin
            continue
        beyond = _BEYOND_WORST if allowed < 1 else 1
        high, found = margin, (margin * beyond, 100 * short / max(served, 1))
        if not turn:
            break
    return found


def _usual_quantile(share: float) -> float:
    """Return the margin that this `share` of real cells' errors exceeds: 3.2 x (1% / share)^0.3.

    A few cells' training days show too little of that tail to go below it.
    """
    return float(3.2 * (0.01 / max(share, 1e-4)) ** 0.3)
