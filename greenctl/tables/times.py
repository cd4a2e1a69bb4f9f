"""Dates and times as exports write them."""

import re
from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.tables.errors import BadValue

TIME_OF_DAY = re.compile(
    r"(?i)\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?( ?[-~\u2013] ?\d\d?:\d\d(:00)?)?"
)
_WRITTEN = (
    r"(?i)^(?:[a-z]{3,9},? )??(?<a>\d{1,4}|[a-z]{3,9})\.?(?<mark>[-/. ]) ?(?<b>\d{1,2}|[a-z]{3,9})"
    r"[-/., ]+(?<c>\d{1,4})(?:[T_, ]+(?<hour>\d{1,2})(?:[:.h](?<minute>\d\d)"
    r"(?:[:.](?<second>\d\d(?:[.,]\d+)?))?)? ?(?<half>[ap]m)?)?"
    r" ?(?<utc>Z|UTC|GMT)? ?(?:(?<sign>[+-])(?<ahead_h>\d\d?):?(?<ahead_min>\d\d)?)?(?: ?DST)?$"
)
_COMPACT = r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:[T _.]?([0-2]\d):?(\d\d)?:?(\d\d)?)?"
_YEAR_MONTH_DAY = r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]"
_SPAN = (
    r"(?<start_h>\d\d?):(?<start>\d\d)(?::00)?(?<mark> ?[-~\u2013] ?)"
    r"(?<end_h>\d\d?):(?<end>\d\d)(?::00|:59)?$"
)
_DATED_END = r"(:\d\d)(?: ?\([A-Z]{3,4}\))?(?: - | ?[~\u2013] ?)\d+[-/.]\d+[-/.]\d+[ T]\d.*$"
"""Power exchanges write `14.03.2026 13:00 - 14.03.2026 14:00`."""
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_SPREADSHEET_DAYS_TO_1970 = 25569
_FORMAT_HINT = 'state `time_format`, such as "%d/%m/%Y %H:%M" or "%m/%d/%Y %H:%M"'


@dataclass(frozen=True)
class Times:
    """Times as a clock showed them, in seconds since 1970."""

    clock_s: NDArray[np.float64]
    offset_s: NDArray[np.float64] | None = None
    """How far that clock was ahead of UTC, where the table says."""


class OpenDate(NamedTuple):
    """The start of a date whose form does not say whether the day or the month is first."""

    first: int
    mark: str
    second: int


def open_dates(written: pl.Series) -> set[OpenDate]:
    return _open_dates(_parts(_usual_form(_tidy(written))))


def shows_order(dates: Set[OpenDate]) -> bool:
    return any(max(date.first, date.second) > 12 for date in dates)


def parse_times(written: pl.Series, time_format: str | None, other_dates: Set[OpenDate]) -> Times:
    """Read distinct times. Forms that cannot be misread need no `time_format` and ignore it.

    `other_dates` are from the rest of the export, and may show whether the day is first.
    """
    text = _tidy(written)
    if time_format and "%z" not in time_format:
        try:
            stated = text.str.to_datetime(time_format, time_unit="us", strict=False)
        except pl.exceptions.PolarsError:
            raise BadValue(0, f"cannot be read with `{time_format}`", _FORMAT_HINT) from None
        if not stated.has_nulls() and (stated.dt.year() >= 1900).all():
            return Times(stated.dt.epoch("us").to_numpy() / 1e6)
    text = _usual_form(text)
    numbers = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    if not numbers.has_nulls():
        return _from_numbers(numbers.to_numpy())
    return _from_parts(_parts(text), time_format, other_dates)


def _tidy(written: pl.Series) -> pl.Series:
    text = written.str.normalize("NFKC").str.replace(_YEAR_MONTH_DAY, "$1-$2-$3 ")
    return _span_starts(text.str.replace_all(r"\s+", " ").str.strip_chars())


def _span_starts(text: pl.Series) -> pl.Series:
    """Cut spans such as `08:00-09:00` to their start. An offset from UTC looks the same, but it
    does not move with the clock."""
    text = text.str.replace(_DATED_END, "$1")
    parts = text.str.extract_groups(_SPAN).struct.unnest()
    if parts["end"].has_nulls():
        return text
    start, end = (
        parts[f"{name}_h"].cast(pl.Int64) * 60 + parts[name].cast(pl.Int64)
        for name in ("start", "end")
    )
    # A clock change or a last period may give a few spans another length.
    alike = np.bincount((end - start).to_numpy() % 1440, minlength=1).max()
    moves = start.n_unique() > 1 and end.n_unique() > 1 and 2 * alike > len(text)
    if moves or not parts["mark"].str.ends_with("-").all():
        return text.str.replace(_SPAN, "${start_h}:${start}")
    return text


def _usual_form(text: pl.Series) -> pl.Series:
    """Rewrite compact times, and those joined from a date, an hour and a minute column."""
    # Databases and workbooks give a date column a time of midnight.
    text = text.str.replace(r"^(\S+)[ T]00:00(?::00(?:\.0+)?)? (\d)", "$1 $2")
    text = text.str.replace(r"^(\S{5,}\d) (\d)\b", "$1 0$2")
    text = text.str.replace(r"^(\S{5,}\d \d\d) (\d)$", "$1 0$2")
    text = text.str.replace(r"^(\S{5,}\d \d\d) (\d\d)$", "$1:$2")
    text = text.str.replace(_COMPACT + r"(Z|[+-]\d{4})?$", "$1-$2-$3 $4:$5:$6$7")
    return text.str.replace(r" ?:+(Z|[+-]\d{4})?$", "$1")


def _parts(text: pl.Series) -> pl.DataFrame:
    parts = text.str.extract_groups(_WRITTEN).struct.unnest()
    short_a, short_b = (pl.col(name).str.contains(r"^[0-9]{1,3}$") for name in "ab")
    return parts.with_columns(open_order=short_a & short_b)


def _open_dates(parts: pl.DataFrame) -> set[OpenDate]:
    dates = parts.filter("open_order").select("a", "mark", "b").unique()
    return {OpenDate(int(a), mark, int(b)) for a, mark, b in dates.iter_rows()}


def _from_numbers(numbers: NDArray[np.float64]) -> Times:
    """Read spreadsheet day numbers, or Unix time in seconds down to nanoseconds."""
    for per_second in (1, 1e3, 1e6, 1e9):
        if ((numbers > 3e8 * per_second) & (numbers < 5e9 * per_second)).all():
            return Times(numbers / per_second, np.zeros(len(numbers)))
    _refuse(pl.Series(~((numbers > 29000) & (numbers < 80000))), "is not a date and time")
    return Times((numbers - _SPREADSHEET_DAYS_TO_1970) * 86400)


def _from_parts(parts: pl.DataFrame, time_format: str | None, other_dates: Set[OpenDate]) -> Times:
    _refuse(parts["a"].is_null(), "is not a date and time")
    a, b, c = (_number_or_month(name) for name in "abc")
    year_first = pl.col("a").str.contains(r"^\d{4}$")
    named_a, named_b = (pl.col(name).str.contains(r"^\D") for name in "ab")
    day_first = named_b | (~named_a & _is_day_first(parts, time_format, other_dates))
    year = pl.when(year_first).then(a).when(c < 100).then(c + 2000).otherwise(c)
    month = pl.when(year_first | day_first).then(b).otherwise(a)
    day = pl.when(year_first).then(c).when(day_first).then(a).otherwise(b)
    hour, minute, second, ahead_h, ahead_min = (
        pl.col(name).str.replace(",", ".").cast(pl.Float64).fill_null(0)
        for name in ("hour", "minute", "second", "ahead_h", "ahead_min")
    )
    valid = (hour <= 24) & (minute < 60) & (second < 61) & year.is_between(1900, 2200)
    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    date = pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)
    read = parts.select(
        clock=pl.when(valid).then(date.dt.epoch("s") + hour * 3600 + minute * 60 + second),
        offset=(ahead_h * 3600 + ahead_min * 60) * pl.when(sign="-").then(-1).otherwise(1),
        zoned=pl.col("utc").is_not_null() | pl.col("sign").is_not_null(),
    )
    _refuse(read["clock"].is_null(), "is not a date and time that exists")
    if not read["zoned"].any():
        return Times(read["clock"].to_numpy())
    _refuse(~read["zoned"], "has no offset from UTC, though other times have one", None)
    return Times(read["clock"].to_numpy(), read["offset"].to_numpy())


def _number_or_month(name: str) -> pl.Expr:
    month = pl.col(name).str.slice(0, 3).str.to_lowercase()
    return pl.coalesce(
        pl.col(name).cast(pl.Int64, strict=False),
        month.replace_strict(_MONTHS, range(1, 13), default=None, return_dtype=pl.Int64),
    )


def _is_day_first(parts: pl.DataFrame, time_format: str | None, other_dates: Set[OpenDate]) -> bool:
    open_order = parts["open_order"]
    if not open_order.any():
        return True
    if time_format and "%d" in time_format and "%m" in time_format:
        _refuse(open_order & time_format.lower().startswith("%y"), f"is not `{time_format}`")
        return time_format.index("%d") < time_format.index("%m")
    dates = _open_dates(parts)
    settled = shows_order(dates)
    dates |= set() if settled else other_dates
    firsts, seconds = {date.first for date in dates}, {date.second for date in dates}
    if settled or (max(firsts) > 12) != (max(seconds) > 12):
        return max(firsts) > 12
    # Dots mean day first, except from Nokia's tools, whose days would then be months apart.
    dotted = all(date.mark == "." for date in dates) and len(seconds) <= len(firsts)
    _refuse(open_order & (shows_order(dates) or not dotted), "may have the day or the month first")
    return True


def _refuse(wrong: pl.Series, cause: str, hint: str | None = _FORMAT_HINT) -> None:
    if wrong.any():
        raise BadValue(wrong.arg_true()[0], cause, hint)
