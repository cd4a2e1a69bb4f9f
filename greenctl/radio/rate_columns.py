"""Finding the times, the values and their unit in a table of prices or emissions."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.counters import names_in
from greenctl.scenario.models.tariff import CarbonTable, PriceTable
from greenctl.support.wording import listed, quoted
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table
from greenctl.tables.table import Table
from greenctl.tables.times import TIME_OF_DAY

_PRICE_UNITS = {
    "per_mwh": (r"mwh", 1e-3),
    "cents_per_kwh": (r"(?:(?<![a-z])(?:c|ct|p|pence|[oøö]re)|cents?|¢)\W*(?:per\W*)?kwh", 1e-2),
    "per_kwh": (r"kwh", 1.0),
}
_CARBON_UNITS = {
    "lb_per_mwh": (r"(?<![a-z])lb.*mwh", 0.45359237),
    "kg_per_kwh": (r"(?<![a-z])(?:kg.*kwh|(?:t|tonnes?)(?:co2|\b).*mwh)", 1e3),
    "g_per_kwh": (r"(?<![a-z])(?:g(?:co2|\b).*kwh|kg.*mwh)", 1.0),
}
"""Each unit's look in a header, and its size in the unit of the scenario's key."""
_DEAREST_PER_KWH, _CLEANEST_G_PER_KWH = 5, 2
"""Past these, a column that names no unit is more likely in another one."""
_CURRENCY = re.compile(r"\b([A-Z]{3})\s*(?:/|per)\s*(?i:[km]wh)")
_ENDING = re.compile(r"(?i)(?<![a-z])(?:end|stop|until|to)(?![a-z])")


@dataclass(frozen=True)
class RateRows:
    """The rows as they were written, with values in the unit of the scenario's key."""

    clock_s: NDArray[np.int64]
    offset_s: NDArray[np.int64] | None
    values: NDArray[np.float64]
    marks_ends: bool
    currency: str


def read_rows(files: Sequence[Path], stated: PriceTable | CarbonTable) -> RateRows:
    """Read the files as one table. Raises TableError."""
    parts = [_read(file, stated) for file in files]
    if len({(part.offset_s is None, part.marks_ends, part.currency) for part in parts}) > 1:
        raise TableError("the files differ in their currency, or in how they give times")
    offsets = [part.offset_s for part in parts if part.offset_s is not None]
    return replace(
        parts[0],
        clock_s=np.concatenate([part.clock_s for part in parts]),
        offset_s=np.concatenate(offsets) if offsets else None,
        values=np.concatenate([part.values for part in parts]),
    )


def _read(file: Path, stated: PriceTable | CarbonTable) -> RateRows:
    table = read_table(file, sheet=stated.sheet, encoding=stated.encoding)
    time = names_in(stated.columns.time) or _time_columns(table)
    column = stated.columns.value or _value_column(table, time, isinstance(stated, PriceTable))
    least = None if isinstance(stated, PriceTable) else 0
    values = table.numbers(column, required=False, minimum=least)
    if np.isnan(values).all():
        raise TableError(f"{file}, column {quoted(column)} holds no number")
    times = table.times(*time, time_format=stated.time_format)
    offset_s = times.offset_s
    if offset_s is None and (found := re.search(r"(?i)(?:utc|gmt) ?([+-]\d+)?", " ".join(time))):
        offset_s = np.full(len(values), 3600 * int(found[1] or 0))
    currency = _CURRENCY.search(column) if isinstance(stated, PriceTable) else None
    ends = stated.time_marks == "end" if stated.time_marks else any(map(_ENDING.search, time))
    return RateRows(
        times.clock_s.round().astype(np.int64),
        None if offset_s is None else offset_s.astype(np.int64),
        values * _scale(column, values, stated),
        ends,
        currency[1] if currency else "",
    )


def _time_columns(table: Table) -> list[str]:
    """Return the first column of dates, with the next one if that holds the time of day."""
    names = [name for name in table.header if table.has(name)]
    firsts = {name: table.texts(name)[0] for name in names}
    for name, following in zip(names, [*names[1:], None], strict=True):
        if re.search(r"\w+[-/. ]\w+[-/. ]\d+|^\d{8}", firsts[name]):
            is_split = following and TIME_OF_DAY.fullmatch(firsts[following])
            return [name, following] if following and is_split else [name]
    if len(named := [n for n in names if re.search("date|time", _plain(n))]) == 1:
        return named  # A spreadsheet's day numbers, or Unix time.
    hint = f"name it, as in `{{file: ..., columns: {{time: ...}}}}`; it has {listed(names)}"
    raise TableError(f"{table.path} has no column that is clearly one of dates and times", hint)


def _value_column(table: Table, time: list[str], is_price: bool) -> str:
    others = [name for name in table.header if table.has(name) and name not in time]
    words = r"price|preis|prix|cost|tariff" if is_price else r"carbon|co2|emission|intensity"
    named = [name for name in others if re.search(words, _plain(name))]
    with_unit = [name for name in named or others if re.search("[km]wh", _plain(name))]
    candidates = with_unit or named or others
    if len(candidates) != 1:
        what = "price" if is_price else "emissions"
        hint = f"choose from {listed(candidates)}, as in `{{file: ..., columns: {{value: ...}}}}`"
        message = f"{table.path} does not have just one column that may be the {what}"
        raise TableError(message, hint if candidates else None, "table-column")
    return candidates[0]


def _scale(column: str, values: NDArray, stated: PriceTable | CarbonTable) -> float:
    is_price = isinstance(stated, PriceTable)
    units = _PRICE_UNITS if is_price else _CARBON_UNITS
    if stated.unit is not None:
        return units[stated.unit][1]
    for look, scale in units.values():
        if re.search(look, _plain(column)):
            return scale
    usual = float(np.nanmedian(np.abs(values)))
    if usual >= _DEAREST_PER_KWH if is_price else 0 < usual < _CLEANEST_G_PER_KWH:
        message = f"the column {quoted(column)} names no unit, and its values are about {usual:.3g}"
        raise TableError(message, f"write `{{file: ..., unit: ...}}` with one of {listed(units)}")
    return 1.0


def _plain(header: str) -> str:
    return unicodedata.normalize("NFKC", header).lower()
