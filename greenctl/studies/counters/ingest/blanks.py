"""Periods without a value: those that recur each day, and those in which a carrier was off."""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import DAY_S, HOUR_S, Clock

_LEAST_DAYS = 3


def recurring_hours(blank: NDArray[np.bool_], clock: Clock) -> NDArray[np.bool_]:
    """Mark, as [cell, hour], the hours that are blank on most days and too often for chance.

    `blank` is [cell, period], from the first period on. The test is the likelihood ratio G of one
    binomial rate for each hour against one for all, with k = 23 degrees of freedom. Laurent and
    Massart (2000) bound its tail: P(G > k + 2 sqrt(k x) + 2 x) <= exp(-x). With x = ln(100 cells),
    a fleet of random blanks fails once in a hundred.
    """
    periods = blank.shape[1]
    if not periods:
        return np.zeros((len(blank), 24), dtype=bool)
    hour = clock.hour[:periods]
    # Only days on which the cell reported count, so a new or a retired cell is not blank.
    day = np.unique(clock.wall_s[:periods] // DAY_S, return_inverse=True)[1]
    day_starts = np.flatnonzero(np.diff(np.maximum.accumulate(day), prepend=-1))
    reported = np.logical_or.reduceat(~blank, day_starts, axis=1)[:, day]
    per_hour = max(1.0, HOUR_S / clock.step_s)
    days, blanks = (
        np.stack([marks[:, hour == h].sum(axis=1) for h in range(24)], axis=1) / per_hour
        for marks in (reported, reported & blank)
    )
    often = (blanks >= _LEAST_DAYS) & (blanks >= 0.5 * days)
    ratio = 2 * (
        _log_likelihood(blanks, days).sum(axis=1)
        - _log_likelihood(blanks.sum(axis=1), days.sum(axis=1))
    )
    k, x = 23, np.log(100 * len(blank))
    return often & (ratio > k + 2 * np.sqrt(k * x) + 2 * x)[:, None]


def _log_likelihood(blanks: NDArray, days: NDArray) -> NDArray[np.float64]:
    rate = np.clip(blanks / np.maximum(days, 1e-9), 1e-12, 1 - 1e-12)
    return blanks * np.log(rate) + (days - blanks) * np.log(1 - rate)


def already_off(
    blank: NDArray[np.bool_], has_row: NDArray[np.bool_], clock: Clock, holdout_start: int
) -> NDArray[np.bool_]:
    """Mark the blanks that `blank: off` explains. No held-out period is judged by a later one.

    Not among them: a cell that has had no row for a day, and a gap in the whole export.
    """
    off = blank & ~export_gaps(has_row, clock, holdout_start)
    index = np.arange(clock.periods, dtype=np.int32)
    for cell in np.flatnonzero(~has_row.all(axis=1)):
        first = has_row[cell].argmax()
        listed = _age(has_row[cell]) < clock.per_day
        # The export may begin while the carrier is off.
        listed |= (index < first) & (index > first - clock.per_day) & (first < holdout_start)
        off[cell] &= listed
    return off


def export_gaps(has_row: NDArray[np.bool_], clock: Clock, holdout_start: int) -> NDArray[np.bool_]:
    """Mark the periods in which no cell has a row, unless that is so at this time each day."""
    no_rows: NDArray[np.bool_] = has_row.sum(axis=0) == 0
    hours = recurring_hours(no_rows[None, :holdout_start], clock)[0]
    before = clock.day_before[: clock.periods]
    again = (before >= 0) & no_rows[before] & (_age(~no_rows) < clock.per_day)
    return no_rows & ~hours[clock.hour[: clock.periods]] & ~again


def _age(seen: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Return how many periods ago `seen` last held: very many before it first does."""
    index = np.arange(len(seen))
    return index - np.maximum.accumulate(np.where(seen, index, -(1 << 40)))
