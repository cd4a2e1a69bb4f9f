"""The periods before and after a change, and the slots in which they are compared."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import DAY_S, HOUR_S, Clock
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.support.problems import InputError
from greenctl.support.wording import quoted

SLOTS = 48
"""Each hour of a working day, and then each hour of a rest day."""
LEAST_DAYS_BEFORE, LEAST_DAYS_AFTER, MOST_DAYS_BEFORE = 5, 2, 56


@dataclass(frozen=True, eq=False)
class Periods:
    """A stretch of an export. The first `before` of its periods precede the change."""

    clock: Clock
    span: slice
    before: int
    slot: NDArray[np.int64]
    """[period]"""

    @cached_property
    def day(self) -> NDArray[np.int64]:
        """[period]: days of 24 hours that start at the change's time of day, counted from 0."""
        wall_s = self.clock.wall_s[self.span]
        day = (wall_s - wall_s[self.before]) // DAY_S
        return day - day[0]

    @cached_property
    def is_after(self) -> NDArray[np.bool_]:
        return np.arange(len(self.slot)) >= self.before

    @property
    def days_before(self) -> int:
        return int(self.day[self.before])

    @property
    def days_after(self) -> float:
        return (len(self.slot) - self.before) * self.clock.step_s / DAY_S

    @property
    def hours(self) -> float:
        """The length of one period."""
        return self.clock.step_s / HOUR_S

    def date(self, day: int) -> str:
        return self.clock.label(self.span.start + int(np.searchsorted(self.day, day)))[:10]

    def by_day(self, values: NDArray) -> NDArray[np.float64]:
        """Sum [..., period] to [..., day]. NaN counts as 0."""
        starts = np.flatnonzero(np.diff(self.day, prepend=-1))
        return np.add.reduceat(np.nan_to_num(values), starts, axis=-1, dtype=np.float64)

    def by_slot(self, values: NDArray, after: bool = False) -> tuple[NDArray, NDArray]:
        """Return the sum and the count of the known values, from [row, period] to [row, slot]."""
        part = slice(self.before, None) if after else slice(self.before)
        member = np.eye(SLOTS, dtype=np.float32)[self.slot[part]]
        return np.nan_to_num(values[:, part]) @ member, ~np.isnan(values[:, part]) @ member

    def profile(self, values: NDArray) -> NDArray[np.float32]:
        """Return each row's mean in each slot before the change, as [row, slot].

        A slot without a reading takes the same hour of the other kind of day.
        """
        means = ratio(*self.by_slot(values))
        return np.where(np.isnan(means), np.roll(means, SLOTS // 2, axis=1), means)


def ratio(part: NDArray, whole: NDArray, otherwise: float = np.nan) -> NDArray:
    """Return part / whole where the whole is above 0."""
    out = np.full(np.broadcast(part, whole).shape, otherwise, np.result_type(part, np.float32))
    return np.divide(part, whole, out=out, where=whole > 0)


def periods_around(fleet: Fleet, since: str, until: str | None) -> Periods:
    """Raises InputError where either side of the change is too short."""
    clock = fleet.readings.clock
    change = _period_at(clock, since)
    stop = clock.periods if until is None else _period_at(clock, until)
    runs = f"the export runs from {clock.label(0)} to {clock.label(clock.periods)}"
    if until is not None and _period_at(clock, until) <= change < clock.periods:
        raise InputError(f"`until` is {until}, which is not after {since}")
    for periods, least, side in (
        (change, LEAST_DAYS_BEFORE, "before"),
        (stop - change, LEAST_DAYS_AFTER, "after"),
    ):
        if periods * clock.step_s < least * DAY_S - HOUR_S:
            days = f"{periods * clock.step_s / DAY_S:.3g}"
            raise InputError(
                f"the data cannot tell: at least {least} days are needed {side} {since},"
                f" and there are {days} ({runs})"
            )
    span = slice(max(change - MOST_DAYS_BEFORE * clock.per_day, 0), stop)
    slot = clock.hour[span] + SLOTS // 2 * fleet.is_rest_day[span]
    return Periods(clock, span, change - span.start, slot)


def _period_at(clock: Clock, date: str) -> int:
    """Return the first period that starts at or after a date, on the export's own clock."""
    try:
        moment = datetime.fromisoformat(date.strip())
    except ValueError:
        hint = "write it as 2026-03-30, or with a time as 2026-03-30T22:00"
        raise InputError(f"{quoted(date)} is not a date: {hint}") from None
    if moment.tzinfo is not None and clock.zoned:
        starts_s, at_s = clock.wall_s - clock.offset_s, moment.timestamp()
    else:
        starts_s = np.maximum.accumulate(clock.wall_s)
        at_s = (moment.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds()
    return min(int(np.searchsorted(starts_s, at_s)), clock.periods)
