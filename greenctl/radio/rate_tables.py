"""Prices or emissions by date and time, as a step function that any periods can be averaged on."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zoneinfo import available_timezones

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.radio.rate_columns import RateRows, read_rows
from greenctl.radio.tariffs import DAY_S, Periods, Values
from greenctl.scenario.models.tariff import DAY_MIN, CarbonTable, PriceTable, Tariff
from greenctl.support.problems import ProblemsFound
from greenctl.support.wording import closest, quoted
from greenctl.tables.errors import TableError
from greenctl.tables.sources import files_in
from greenctl.tables.stamps import Stamps, stamps_of

HOUR_S = 3600
MAX_YEARS = 30
Seconds = NDArray[np.int64]


@dataclass(frozen=True)
class Steps:
    """A value from each start to its end. Between them, and where it is NaN, there is none."""

    starts_s: Seconds
    ends_s: Seconds
    values: Values

    def means(self, starts_s: NDArray, length_s: float) -> Values:
        """Return the mean over each period, and NaN for one that is not wholly covered."""
        known = ~np.isnan(self.values)
        lengths_s = (self.ends_s - self.starts_s) * known
        values = np.nan_to_num(self.values)
        covered_s = self._integral(known * 1.0, lengths_s, starts_s, length_s)
        means = self._integral(values, lengths_s, starts_s, length_s) / length_s
        return np.where(covered_s >= length_s, means, np.nan)

    def _integral(
        self, values: Values, lengths_s: Seconds, starts_s: NDArray, length_s: float
    ) -> Values:
        before = np.append(0, np.cumsum(values * lengths_s))
        ends = np.stack([starts_s, starts_s + length_s])
        row = (np.searchsorted(self.starts_s, ends, side="right") - 1).clip(0)
        inside = values[row] * (ends - self.starts_s[row]).clip(0, lengths_s[row])
        return (before[row[1]] - before[row[0]]) + (inside[1] - inside[0])


@dataclass(frozen=True)
class RateSeries:
    """A table in the unit of its key, on UTC, on the local wall clock, or on both."""

    key: str
    table: PriceTable | CarbonTable
    currency: str
    utc: Steps | None
    wall: tuple[Steps, Steps] | None
    """With the first and with the second value of the hour that repeats when clocks go back."""

    @property
    def mean(self) -> float:
        steps = self._any
        known = ~np.isnan(steps.values)
        lengths_s = (steps.ends_s - steps.starts_s)[known]
        return float(np.average(steps.values[known], weights=lengths_s))

    @property
    def _any(self) -> Steps:
        steps = self.wall[0] if self.wall else self.utc
        assert steps is not None
        return steps

    def mean_day(self, clock: Periods | None = None) -> Values:
        """Return the mean at each minute of the local day. Raises ProblemsFound."""
        steps, ahead_s = self._any, 0
        if self.wall is None:
            if clock is None or not clock.zoned:
                raise self._needs_zone()
            ahead_s = int(np.median(clock.offset_s))
        grain_s = max(np.gcd.reduce([*np.unique(steps.starts_s % HOUR_S), ahead_s, HOUR_S]), 60)
        grain_s = grain_s if grain_s % 60 == 0 else 60
        first_s = (steps.starts_s[0] + ahead_s) // DAY_S * DAY_S - ahead_s
        days = -((first_s - steps.ends_s[-1]) // DAY_S)
        starts_s = first_s + np.arange(0, days * DAY_S, grain_s)
        values = steps.means(starts_s, grain_s).reshape(days, -1)
        counts = (~np.isnan(values)).sum(axis=0)
        if not counts.all():
            hour, minute = divmod(int(counts.argmin() * grain_s // 60), 60)
            message = f"the table has no value at {hour:02}:{minute:02} on any day"
            raise self._refusal(message, "give at least one whole day")
        return np.repeat(np.nansum(values, axis=0) / counts, DAY_MIN // len(counts))

    def during(self, clock: Periods, needed: slice | NDArray) -> Values:
        """Return each period's mean, and NaN for one that the table lacks. Raises ProblemsFound."""
        starts_s = clock.start_s + clock.step_s * np.arange(len(clock.offset_s))
        wall_s = starts_s + clock.offset_s
        if clock.zoned and self.utc is not None:
            values = self.utc.means(starts_s, clock.step_s)
        elif self.wall is not None:
            first, second = (steps.means(wall_s, clock.step_s) for steps in self.wall)
            is_repeat = np.append(False, wall_s[1:] <= np.maximum.accumulate(wall_s)[:-1])
            values = np.where(is_repeat, second, first) if clock.zoned else (first + second) / 2
        else:
            raise self._needs_zone()
        lacking = wall_s[needed][np.isnan(values[needed])]
        if len(lacking) and self.table.missing == "refuse":
            steps = self._any
            message = (
                f"the table has no value for {len(lacking):,} of the periods that are billed, first"
                f" at {_text(lacking[0])}: it runs from {_text(steps.starts_s[0])}"
                f" to {_text(steps.ends_s[-1])}"
            )
            hint = "add them, or write `{file: ..., missing: mean}` for its mean at those hours"
            raise self._refusal(message, hint)
        return values

    def _needs_zone(self) -> ProblemsFound:
        message = "the table's times are in UTC, and the network's local time is not known"
        return self._refusal(message, "write `{file: ..., timezone: Europe/Berlin}`, in your zone")

    def _refusal(self, message: str, hint: str) -> ProblemsFound:
        return ProblemsFound(
            TableError(message, hint, "tariff-times").problem(("tariff", self.key))
        )


def read_rates(tariff: Tariff, key: str) -> RateSeries:
    """Read the table under one of the tariff's keys. Raises ProblemsFound."""
    stated, model = getattr(tariff, key), PriceTable if key == "price_per_kwh" else CarbonTable
    table = model(file=stated) if isinstance(stated, Path) else stated
    with _blamed_on(key):
        files = files_in(table.file)
        series = _read(key, model, table.model_dump_json(), tuple(files), stamps_of(files))
        own = tariff.currency.upper()
        if series.currency and re.fullmatch("[A-Z]{3}", own) and own != series.currency:
            message = f"the prices are in {series.currency}, but `currency` is {quoted(own)}"
            raise TableError(message, "convert them, or change `currency`")
    return series


@contextmanager
def _blamed_on(key: str) -> Iterator[None]:
    try:
        yield
    except TableError as error:
        raise ProblemsFound(error.problem(("tariff", key))) from None


@lru_cache(maxsize=2)  # Every policy of a run asks for the same two tables.
def _read(
    key: str,
    model: type[PriceTable | CarbonTable],
    settings: str,
    files: tuple[Path, ...],
    stamps: Stamps,
) -> RateSeries:
    table = model.model_validate_json(settings)
    rows, zone = read_rows(files, table), table.timezone
    if zone is not None and zone not in (zones := available_timezones()):
        near = closest(zone, zones)
        hint = f"did you mean {quoted(near)}?" if near else "name one such as Europe/Berlin"
        raise TableError(f"there is no time zone {quoted(zone)}", hint)
    if np.ptp(rows.clock_s) > MAX_YEARS * 366 * DAY_S:
        span = f"from {_text(rows.clock_s.min())} to {_text(rows.clock_s.max())}"
        raise TableError(f"the table runs {span}, past the limit of {MAX_YEARS} years")
    utc_s, wall_s = _scales(rows, zone)
    utc = wall = None
    if utc_s is not None:
        utc, again = _steps(utc_s, rows, on_wall=False)
        _refuse_repeats(utc, again, allowed=np.zeros(len(utc.values), dtype=bool))
    if wall_s is not None:
        wall = _steps(wall_s, rows, on_wall=True)
        _refuse_repeats(*wall, allowed=_may_be_clock_change(wall[0].starts_s))
    return RateSeries(key, table, rows.currency, utc, wall)


def _scales(rows: RateRows, zone: str | None) -> tuple[Seconds | None, Seconds | None]:
    """Return the rows' times in UTC and on the local clock, each if it is known."""
    if rows.offset_s is not None:
        utc_s = rows.clock_s - rows.offset_s
        if zone is None:
            return utc_s, rows.clock_s if rows.offset_s.any() else None
        moments = pl.from_epoch(pl.Series(utc_s)).dt.replace_time_zone("UTC")
        local = moments.dt.convert_time_zone(zone).dt.replace_time_zone(None)
        return utc_s, local.dt.epoch("s").to_numpy()
    if zone is None:
        return None, rows.clock_s
    written = pl.Series(rows.clock_s)
    which = written.is_first_distinct().replace_strict({True: "earliest", False: "latest"})
    moments = pl.from_epoch(written).dt.replace_time_zone(
        zone, ambiguous=which, non_existent="null"
    )
    if moments.has_nulls():
        skipped = _text(written.filter(moments.is_null())[0])
        hint = "if the table ignores clock changes, state a zone that has none, such as Etc/GMT-1"
        raise TableError(f"clocks in {zone} skipped the table's time {skipped}", hint)
    return moments.dt.epoch("s").to_numpy(), rows.clock_s


def _steps(time_s: Seconds, rows: RateRows, on_wall: bool) -> tuple[Steps, Steps]:
    """Return the series with the first row of each time, and with its last."""
    starts_s, first = np.unique(time_s, return_index=True)
    last = len(time_s) - 1 - np.unique(time_s[::-1], return_index=True)[1]
    if len(starts_s) < 2:
        raise TableError("the table has only one time", "write a constant as a number")
    direction = -1 if rows.marks_ends else 1
    gaps_s = np.diff(starts_s)[::direction]
    if np.median(gaps_s) > HOUR_S:  # A list of changes: each holds until the next.
        lengths_s = np.append(gaps_s, gaps_s.max())
    else:  # A market's series, whose step may change: a longer gap between rows is a hole.
        padded = np.concatenate([gaps_s[:1], gaps_s, gaps_s[-1:], gaps_s[-1:]])
        before, own, after = padded[:-2], padded[1:-1], padded[2:]
        is_step = (own == after) & (own <= HOUR_S)
        lengths_s = np.where(is_step, own, np.minimum(np.minimum(before, own), HOUR_S))
        if on_wall:
            is_skipped = (own - lengths_s == HOUR_S) & _may_be_clock_change(starts_s)[::direction]
            lengths_s = np.where(is_skipped, own, lengths_s)
    lengths_s = lengths_s[::direction]
    starts_s = starts_s - lengths_s * rows.marks_ends
    ends_s = starts_s + lengths_s
    return Steps(starts_s, ends_s, rows.values[first]), Steps(starts_s, ends_s, rows.values[last])


def _may_be_clock_change(wall_s: Seconds) -> NDArray[np.bool_]:
    """Mark the small hours of Sundays, when the markets' clocks change."""
    return ((wall_s // DAY_S + 3) % 7 == 6) & (wall_s % DAY_S <= 4 * HOUR_S)


def _refuse_repeats(first: Steps, last: Steps, allowed: NDArray[np.bool_]) -> None:
    differs = ~np.isclose(first.values, last.values, equal_nan=True) & ~allowed
    if differs.any():
        message = f"the table has rows that differ for {_text(first.starts_s[differs.argmax()])}"
        hint = "keep one area's rows; if the hour has a column, list it under `columns.time` too"
        raise TableError(message, hint)


def _text(seconds: int) -> str:
    return str(np.datetime64(int(seconds), "s"))[:16].replace("T", " ")
