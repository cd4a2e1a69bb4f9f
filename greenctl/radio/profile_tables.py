"""A day's profile from a table: typed percentages by time of day, or measurements by date."""

import re
from contextlib import suppress
from functools import lru_cache

import numpy as np

from greenctl.radio.profiles import MINUTES_PER_DAY, clock_label
from greenctl.scenario.models.counters import names_in
from greenctl.scenario.models.day import MOST_PERIODS, MOST_PROFILE_PCT, ProfileTable
from greenctl.support.arrays import Floats, Ints
from greenctl.support.wording import listed
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table
from greenctl.tables.stamps import Stamps, stamps_of
from greenctl.tables.table import Table

_TIME_HEADER = re.compile(r"(?i)(?<![a-z])(date|time|hours?|datetime|timestamp|from)(?![a-z])")
_END_HEADER = re.compile(r"(?i)(?<![a-z])end(ing)?(?![a-z])")
_TIME_OF_DAY = re.compile(
    r"(?i)(?P<hour>\d\d?)(?:[:h](?P<minute>[0-5]\d)(?::00)?|[.,]0+)? ?(?P<half>[ap]m)?"
    r"(?: ?[-\u2013] ?\d[\d:]*)?"
)
_LEAST_MEASURED_PERIOD_MIN = 60


def read_profile_pct(profile: ProfileTable) -> Floats:
    """Return [T] percentages for equal periods from midnight. Raises TableError."""
    return _read_once(profile.model_dump_json(), stamps_of([profile.file])).copy()


@lru_cache(maxsize=64)
def _read_once(settings: str, stamps: Stamps) -> Floats:
    profile = ProfileTable.model_validate_json(settings)
    time, load = names_in(profile.columns.time), profile.columns.load
    wanted = [*time, load, *profile.where] if time and load else None
    table = read_table(profile.file, wanted, sheet=profile.sheet, encoding=profile.encoding)
    table = table.where(profile.where)
    time = time or _time_columns(table, load)
    load = load or _load_column(table, [*time, *profile.where])
    values = table.numbers(load, required=bool(not time), minimum=0)
    is_dated = False
    if time:
        minute, is_dated = _minutes(table, time, profile)
        values = _by_period(table, minute, values, profile, is_dated)
    if len(values) > MOST_PERIODS:
        message = f"{table.path} gives {len(values):,} periods, and the limit is {MOST_PERIODS}"
        raise TableError(message, "state `period_min`" if time else "state `columns.time`", "limit")
    if not values.any():
        raise TableError(f"{table.path} has no traffic at any time of day", "check `columns.load`")
    if peak_pct := profile.peak_pct or (100 if is_dated else None):
        return values * (peak_pct / values.max())
    if values.max() > MOST_PROFILE_PCT or values.max() <= 1:
        message = f"the largest value in {table.path}, {values.max():g}, is no likely percentage"
        raise TableError(message, "state `peak_pct: 100` to scale the values")
    return values


def _time_columns(table: Table, load: str | None) -> list[str]:
    """Return the one column that is named for a time, or a date's column and its time of day."""
    named = [name for name in table.header if name != load and _TIME_HEADER.search(name)]
    is_date = [bool(re.fullmatch(r"(?i).*\bdate", name)) for name in named]
    if len(named) == 2 and sum(is_date) == 1:
        return named if is_date[0] else named[::-1]
    if len(named) > 1:
        message = f"{table.path} has several columns of times: {listed(named)}"
        raise TableError(message, "choose with `columns.time`", "table-column")
    others = [name for name in table.header if name and name != load]
    if not named and len(others) > (load is None):
        message = f"no column of {table.path} is named for a time: it has {listed(others)}"
        raise TableError(message, "state `columns.time`", "table-column")
    return named


def _load_column(table: Table, taken: list[str]) -> str:
    others = [name for name in table.header if name and name not in taken]
    if table.has("load"):
        return "load"
    if not others:
        raise TableError(f"{table.path} has no column for the load", code="table-column")
    numeric = []
    for name in others:
        with suppress(TableError):
            if np.isfinite(table.numbers(name, required=False)).any():
                numeric.append(name)
    if len(numeric or others) != 1:
        message = f"the load in {table.path} could be any of {listed(numeric or table.header)}"
        raise TableError(message, "choose with `columns.load`", "table-column")
    return (numeric or others)[0]


def _minutes(table: Table, names: list[str], profile: ProfileTable) -> tuple[Ints, bool]:
    """Return the minute of the day at which each row's period starts, and if rows have dates."""
    is_end = any(map(_END_HEADER.search, names))
    labels, row_label = table.labels(names[0])
    clocks = [_TIME_OF_DAY.fullmatch(label) for label in labels]
    is_dated = len(names) > 1 or not any(clocks)
    if is_dated:
        clock_s = table.times(*names, time_format=profile.time_format).clock_s
        minute = np.rint(clock_s / 60).astype(np.int64)
    else:
        minute = np.array(list(map(_minute_of_day, clocks)))[row_label]
        if (wrong := minute > MINUTES_PER_DAY).any():
            raise table.error(int(wrong.argmax()), names[0], "is not a time of day", "write 06:30")
        is_end |= bool(minute.max() == MINUTES_PER_DAY and minute.min() > 0)
    if profile.time_marks == "end" or (is_end and profile.time_marks is None):
        minute = minute - _step_min(minute)
    return minute % MINUTES_PER_DAY, is_dated


def _minute_of_day(clock: re.Match[str] | None) -> int:
    """Return a value past the end of the day for what is no time of day."""
    if clock is None:
        return MINUTES_PER_DAY + 1
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].lower() == "pm")
    return 60 * hour + int(clock["minute"] or 0)


def _step_min(minute: Ints) -> int:
    return int(np.gcd.reduce(np.append(minute - minute.min(), MINUTES_PER_DAY)))


def _by_period(
    table: Table, minute: Ints, values: Floats, profile: ProfileTable, is_dated: bool
) -> Floats:
    """Return the mean of each period's rows, leaving out blanks."""
    step_min = _step_min(minute)
    if is_dated and step_min == MINUTES_PER_DAY:
        message = f"all rows of {table.path} have the same time of day"
        raise TableError(message, "a profile needs several values a day")
    period_min = profile.period_min or max(step_min, _LEAST_MEASURED_PERIOD_MIN * is_dated)
    periods = round(MINUTES_PER_DAY / period_min)
    known = np.isfinite(values)
    period = minute[known] * periods // MINUTES_PER_DAY
    rows = np.bincount(period, minlength=periods)
    if not rows.all():
        missing = clock_label(int(rows.argmin()), periods)
        message = f"{table.path} has no value for the period from {missing}"
        raise TableError(message, "cover the whole day in equal steps, or raise `period_min`")
    return np.bincount(period, values[known], periods) / rows
