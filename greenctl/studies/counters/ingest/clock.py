"""The evenly spaced periods of an export, and what the wall clock showed at each."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.scenario.models.counters import minutes_of_day

HOUR_S = 3600
DAY_S = 86400


@dataclass(frozen=True)
class Clock:
    """An export's periods. Arrays run on for one day past the last, for the next day's plan."""

    start_s: int
    """The first period's start, in seconds since 1970 on an even time scale."""
    step_s: int
    periods: int
    offset_s: NDArray[np.int64]
    """How far the wall clock is ahead of the even time scale, at each period."""
    zoned: bool
    """Whether that scale is known to be UTC."""

    @property
    def per_day(self) -> int:
        return periods_per_day(self.step_s)

    @cached_property
    def wall_s(self) -> NDArray[np.int64]:
        return self.start_s + self.step_s * np.arange(len(self.offset_s)) + self.offset_s

    @cached_property
    def hour(self) -> NDArray[np.int64]:
        """The hour of the day in which each period starts."""
        return self.wall_s % DAY_S // HOUR_S

    @cached_property
    def day_before(self) -> NDArray[np.int64]:
        """The period with the same wall time a day earlier, or -1."""
        index = np.arange(len(self.offset_s))
        earlier = index - self.per_day
        shift = (self.offset_s - self.offset_s[earlier.clip(0)]) // self.step_s
        return (earlier + shift).clip(-1, index - 1)

    def count(self, seconds: float) -> int:
        """Return how many periods it takes to cover `seconds`."""
        return int(np.ceil(seconds / self.step_s - 1e-9))

    def overlapping(self, spans: list[str]) -> NDArray[np.bool_]:
        """Mark the periods that reach into any of these spans of the day."""
        marked = np.zeros(len(self.wall_s), dtype=bool)
        for start, end in filter(None, map(minutes_of_day, spans)):
            since_start_s = (self.wall_s - start * 60) % DAY_S
            length_s = (end - start) % 1440 * 60 or DAY_S
            marked |= (since_start_s < length_s) | (since_start_s + self.step_s > DAY_S)
        return marked

    def on_rest_days(self, holidays: list[str], weekends: bool) -> NDArray[np.bool_]:
        """Mark the periods of these dates, and if asked those of Saturdays and Sundays."""
        day = self.wall_s // DAY_S
        listed = np.array(list(map(date.fromisoformat, holidays)), "datetime64[D]").astype(np.int64)
        return np.isin(day, listed) | (((day + 3) % 7 >= 5) & weekends)

    def label(self, period: int) -> str:
        """Return a period's start on the wall clock, with its offset from UTC if that is known."""
        text = wall_text(self.wall_s[period], self.step_s)
        hours, minutes = divmod(abs(int(self.offset_s[period])) // 60, 60)
        sign = "-" if self.offset_s[period] < 0 else "+"
        return f"{text}{sign}{hours:02}:{minutes:02}" if self.zoned else text


def periods_per_day(step_s: int) -> int:
    return max(1, round(DAY_S / step_s))


def wall_text(seconds: float, step_s: int = 60) -> str:
    moment = np.datetime64(int(seconds), "s")
    return np.datetime_as_string(moment, "s" if step_s % 60 else "m").replace("T", " ")


def step_text(step_s: float) -> str:
    return f"{step_s / 60:g} min" if step_s >= 60 else f"{step_s:g} s"


def zone_offsets(utc_s: NDArray[np.int64], zone: str) -> NDArray[np.int64]:
    """Return how far `zone` is ahead of UTC at each moment."""
    moments = pl.from_epoch(pl.Series(utc_s)).dt.replace_time_zone("UTC")
    return (
        moments.dt.convert_time_zone(zone).dt.replace_time_zone(None).dt.epoch("s").to_numpy()
        - utc_s
    )


def utc_of(wall_s: pl.Series, zone: str, second_time: bool) -> pl.Series:
    """Return the moments at which `zone` showed these times: null for one that it skipped."""
    zoned = pl.from_epoch(wall_s).dt.replace_time_zone(
        zone, ambiguous="latest" if second_time else "earliest", non_existent="null"
    )
    return zoned.dt.epoch("s")
