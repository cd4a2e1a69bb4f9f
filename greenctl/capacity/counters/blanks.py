"""Periods without a value: those that recur each day, and those in which a carrier was off."""

import numpy as np
from numpy.typing import NDArray

from greenctl.capacity.counters.clock import DAY_S, HOUR_S, Clock

_LEAST_DAYS = 3


def recurring_hours(blank: NDArray[np.bool_], clock: Clock) -> NDArray[np.bool_]:
    """Mark, as [cell, hour], the hours that are blank on most days and too often for chance."""
    hour = clock.hour[: clock.periods]
    # Only days on which the cell reported count, so a new or a retired cell is not blank.
    day = np.unique(clock.wall_s[: clock.periods] // DAY_S, return_inverse=True)[1]
    day_starts = np.flatnonzero(np.diff(np.maximum.accumulate(day), prepend=-1))
    reported = np.logical_or.reduceat(~blank, day_starts, axis=1)[:, day]
    per_hour = max(1.0, HOUR_S / clock.step_s)
    days, blanks = (
        np.stack([marks[:, hour == h].sum(axis=1) for h in range(24)], axis=1) / per_hour
        for marks in (reported, reported & blank)
    )
    often = (blanks >= _LEAST_DAYS) & (blanks >= 0.5 * days)
    elsewhere = ((blanks * ~often).sum(axis=1) + 1) / ((days * ~often).sum(axis=1) + 2)
    # The Chernoff bound on seeing that many blanks at the rate of the other hours.
    total = np.maximum((days * often).sum(axis=1), 1)
    share = np.clip((blanks * often).sum(axis=1) / total, 1e-9, 1 - 1e-9)
    surprise = total * (
        share * np.log(share / elsewhere) + (1 - share) * np.log((1 - share) / (1 - elsewhere))
    )
    by_chance = np.log(20 * len(blank)) + np.log(24) * often.sum(axis=1) ** 0.75
    return often & ((share > elsewhere + 0.4) & (surprise > by_chance))[:, None]


def already_off(
    blank: NDArray[np.bool_], has_row: NDArray[np.bool_], clock: Clock
) -> NDArray[np.bool_]:
    """Mark the blanks that `blank: off` explains.

    Not among them: a cell that is out of the export for over a day, and a gap in the whole export.
    """
    index = np.arange(clock.periods)
    first, last = has_row.argmax(axis=1), clock.periods - 1 - has_row[:, ::-1].argmax(axis=1)
    listed = (index > first[:, None] - clock.per_day) & (index < last[:, None] + clock.per_day)
    no_rows = ~has_row.any(axis=0)
    hour = clock.hour[: clock.periods]
    outage = no_rows & ~recurring_hours(no_rows[None], clock)[0, hour]
    return blank & listed & ~outage
