"""Which columns give an export's periods. They are found by their values."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import DAY_S, HOUR_S
from greenctl.studies.counters.ingest.draft.sample import Choices, Sample, narrowed
from greenctl.support.wording import listed
from greenctl.tables.choice import only_column
from greenctl.tables.errors import TableError
from greenctl.tables.table import Table
from greenctl.tables.times import TIME_OF_DAY

_TIME = r"date|time|period|\bday\b"
_HOUR = r"^(time|hour|hr|hh|h)( ?(id|of day))?$|(start|begin|end).*(time|hour)"
_MINUTE = r"^(min|minute|minuto|mm|mi)( ?id)?$"
_ORDERS = ("%d/%m/%Y", "%m/%d/%Y")


class Periods(NamedTuple):
    """One way to read the rows' times."""

    columns: list[str]
    clock_s: NDArray[np.float64]
    time_format: str | None
    is_open: bool
    """Whether the day may as well be the month."""


def find_periods(sample: Sample, choices: Choices) -> Periods:
    """Return the columns of the periods. Raises TableError if there is doubt."""
    table = sample.table
    if choices.time:
        found = _read(table, sample.stated(choices.time, "`--time`"), choices.time_format)
        found = _completed(sample, found) if len(found.columns) == 1 else found
    else:
        found = _only(sample, _candidates(sample, choices.time_format))
    if found.is_open:
        message = f"the dates in {table.path} may have the day or the month first"
        raise TableError(message, f"state `--time-format {_ORDERS[0]}` or `{_ORDERS[1]}`")
    return found


def _candidates(sample: Sample, time_format: str | None) -> dict[str, Periods]:
    named = sample.matching(_TIME, sample.names)
    found, errors = {}, []
    for name in sample.names:
        if not _reads_as_time(sample, name, time_format):
            continue
        try:
            periods = _completed(sample, _read(sample.table, [name], time_format))
        except TableError as error:
            errors += [error] * (name in named or sample.is_text(name) or sample.highest(name) < 0)
            continue
        # Ids and rates may lie in the range of spreadsheets' day numbers or of Unix time.
        step_s, evenness = _step(periods)
        if name in named or sample.highest(name) < 0 or (evenness > 0.5 and 60 <= step_s < DAY_S):
            found[name] = periods
    date = [
        name
        for part in ("year", "month", "day")
        for name in sample.matching(f"^{part}( id)?$", sample.names)
    ]
    if not found and len(date) == 3:
        return {date[0]: _completed(sample, _read(sample.table, date, time_format))}
    if errors and not any(np.ptp(periods.clock_s) for periods in found.values()):
        raise errors[0]
    return found


def _reads_as_time(sample: Sample, name: str, time_format: str | None) -> bool:
    for text in sorted(sample.texts(name))[:: max(len(sample.texts(name)) // 3, 1)]:
        one = Table(sample.table.path, [name], {"": 0}, pl.DataFrame({"0": [text], "row": [0]}))
        with suppress(TableError):
            return bool(one.times("", time_format=time_format or _ORDERS[0]))
        with suppress(TableError):
            return bool(one.times("", time_format=_ORDERS[1]))
    return False


def _read(table: Table, columns: list[str], time_format: str | None) -> Periods:
    """Where day and month are open, take the order in which days follow one another."""
    try:
        return Periods(
            columns, table.times(*columns, time_format=time_format).clock_s, time_format, False
        )
    except TableError as error:
        if time_format or "month first" not in error.message:
            raise
    by_order = {order: table.times(*columns, time_format=order).clock_s for order in _ORDERS}
    span_s = {order: float(np.ptp(clock_s)) for order, clock_s in by_order.items()}
    near, far = sorted(span_s, key=span_s.__getitem__)
    return Periods(columns, by_order[near], near, span_s[far] < 5 * span_s[near] + DAY_S)


def _completed(sample: Sample, periods: Periods) -> Periods:
    """Join a date with the column of its hour, and that with the column of its minute."""
    for pattern, whole_s in ((_HOUR, DAY_S), (_MINUTE, HOUR_S)):
        if (periods.clock_s % whole_s).any():
            break
        others = [name for name in sample.names if name not in periods.columns]
        by_values = [name for name in others if _counts_through(sample, name, whole_s)]
        parts = dict.fromkeys([*sample.matching(pattern, others), *by_values])
        joined = []
        for part in sorted(parts, key=lambda name: "end" in sample.label(name).split()):
            with suppress(TableError):
                joined.append(_read(sample.table, [*periods.columns, part], periods.time_format))
        if not joined:
            break
        finest = max(joined, key=lambda finer: pl.Series(finer.clock_s).n_unique())
        periods = finest._replace(is_open=periods.is_open)
    return periods


def _counts_through(sample: Sample, name: str, whole_s: int) -> bool:
    """Tell whether a column holds times of day, or each hour or quarter about equally often."""
    texts = sample.texts(name)
    if texts and all(map(TIME_OF_DAY.fullmatch, texts)):
        return whole_s == DAY_S
    if not texts or not all(text.isdecimal() and len(text) < 3 for text in texts):
        return False
    values, counts = np.unique(sample.numbers(name), return_counts=True)
    cycles = [range(24), range(1, 25)] if whole_s == DAY_S else [range(0, 60, n) for n in (5, 15)]
    return values.tolist() in map(list, cycles) and counts.max() <= 2 * counts.min()


def _step(periods: Periods) -> tuple[float, float]:
    """Return the usual time between periods, and the share of them that keep to it."""
    gaps = pl.Series(periods.clock_s).round().unique().sort().diff().drop_nulls().to_numpy()
    step_s = float(np.median(gaps)) if len(gaps) else np.inf
    return step_s, float(np.mean(gaps == step_s)) if len(gaps) else 0


def _only(sample: Sample, found: dict[str, Periods]) -> Periods:
    """Pass over dates beside times, the time of the export itself, and the periods' ends."""
    if not found:
        message = f"{sample.table.path} has no column of dates and times"
        raise TableError(message, f"name one of {listed(sample.names)} with `--time`")
    steps = {name: _step(periods) for name, periods in found.items()}
    names = narrowed(list(found), lambda n: steps[n][0] < np.inf, lambda n: steps[n][0] < DAY_S)
    names = narrowed(names, lambda name: steps[name][1] > 0.5)
    step_s = min(steps[name][0] for name in names)
    names = narrowed(
        names,
        lambda name: steps[name][0] == step_s,
        lambda name: not sample.matching(r"\b(utc|gmt)\b", [name]),
        lambda name: not found[name].is_open,
        lambda name: len(found[name].columns) == 1,
    )
    first = min(names, key=lambda name: found[name].clock_s.min())
    later_s = {name: np.median(found[name].clock_s - found[first].clock_s) for name in names}
    others = [name for name in names if min(abs(later_s[name]), abs(later_s[name] - step_s)) > 1]
    only_column(sample.table, "the period's time", [first, *others], "`--time`")
    return found[first]
