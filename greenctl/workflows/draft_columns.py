"""Guessing what an export's columns hold, from their names and values."""

import re
from typing import Any

import numpy as np

from greenctl.scenario.wording import listed
from greenctl.tables.errors import TableError
from greenctl.tables.table import Table

_TIME = (
    r"(start|begin).*(time|date)|(time|date).*(start|begin)",
    r"^(date ?)?time(stamp)?$",
    r"date|time|period|fecha|zeit|datum|hora",
)
_TIME_OF_DAY = (r"^(time|hour|hora|uhrzeit|stunde)$|(start|begin).*(time|hour)",)
_CELL = (
    r"cell.?name",
    r"^(e?utran|nr|ln)?.?cell?(du|fdd|tdd)?(.?id)?$",
    r"cell|celda|zelle",
    r"object|^(e?cgi|eci|nci)$",
)
_SITE = (r"site|station|[eg]?node.?b|^(ln)?bts|^bs$|^[eg]nb",)
_DOWNLINK = r"(?=.*(\bdl|dl\b|_dl|down))"
_SHARE = r"(?=.*(%|usage|util|rate|pct|percent|tot))"
_LOAD = (_DOWNLINK + _SHARE + ".*prb", _SHARE + ".*prb", r"\bload|_load|util|auslastung|carga")
_USERS = (r"rrc.?conn.?mean", r"(conn|active|avg|mean).*(users|\bues?\b)|^users$")
_VOLUME = (_DOWNLINK + ".*(volume|traffic|payload)", r"volume|payload")
_UPLINK = re.compile(r"(?i)(\b|_)ul(\b|_)|ul$|uplink")


def guess_columns(table: Table) -> dict[str, Any]:
    """Return `counters.columns`. Raises TableError if there is no time or no number."""
    names = [name for name in table.header if name]
    time = _time_columns(table, names)
    names = [name for name in names if name not in time]
    measures = [name for name in names if not _UPLINK.search(name)]
    load = _first(table, measures, _LOAD, numeric=True)
    users = _first(table, [name for name in measures if name != load], _USERS, numeric=True)
    volume = _first(table, [name for name in measures if name != load], _VOLUME, numeric=True)
    cell = _cell_columns(table, [n for n in names if n not in (load, users, volume)], time)
    if load is None:
        others = [n for n in measures if n not in cell and not re.search(r"(?i)id$|time", n)]
        load, volume = volume or _first(table, others, (".",), numeric=True), None
    if load is None:
        hint = f"it has {listed(table.header)}"
        raise TableError(f"{table.path} has no column that looks like a load", hint)
    columns: dict[str, Any] = {"time": _one_or_list(time), "cell": _one_or_list(cell), "load": load}
    columns |= {"users": users, "volume": volume if cell else None}
    return {key: value for key, value in columns.items() if value}


def guess_unit(table: Table, load: str) -> str:
    highest = np.fmax.reduce(table.numbers(load, required=False), initial=0)
    if table.has_percent_signs(load):
        return "percent"
    if highest > 102 or not any(re.search(pattern, load, re.IGNORECASE) for pattern in _LOAD):
        return "peak"
    return "percent" if highest > 1.02 else "fraction"


def site_column(table: Table) -> str | None:
    return _first(table, table.header, _SITE)


def named_column(table: Table, word: str) -> str | None:
    return _first(table, table.header, (rf"^(freq(uency)?.?)?{word}(.?(id|name))?$",))


def _first(
    table: Table, names: list[str], patterns: tuple[str, ...], numeric: bool = False
) -> str | None:
    matches = (name for p in patterns for name in names if re.search(p, name, re.IGNORECASE))
    return next((name for name in matches if not numeric or _holds_numbers(table, name)), None)


def _holds_numbers(table: Table, name: str) -> bool:
    try:
        return not np.isnan(table.numbers(name, required=False)).all()
    except TableError:
        return False


def _clock_s(table: Table, *names: str) -> np.ndarray | None:
    """Read times with either order of day and month: the draft leaves that choice open."""
    for time_format in (None, "%d/%m/%Y"):
        try:
            return table.times(*names, time_format=time_format).clock_s
        except TableError:
            continue
    return None


def _time_columns(table: Table, names: list[str]) -> list[str]:
    named = [name for p in _TIME for name in names if re.search(p, name, re.IGNORECASE)]
    for name in dict.fromkeys([*named, *names[:3]]):
        clock_s = _clock_s(table, name)
        if clock_s is None or not np.ptp(clock_s):
            continue
        hour = _first(table, [other for other in names if other != name], _TIME_OF_DAY)
        if hour and not (clock_s % 86400).any() and _clock_s(table, name, hour) is not None:
            return [name, hour]
        return [name]
    hint = f"it has {listed(table.header)}"
    raise TableError(f"{table.path} has no column of dates and times", hint)


def _cell_columns(table: Table, names: list[str], time: list[str]) -> list[str]:
    """Return the cell's column, after the site's where cell ids repeat across sites."""
    clock_s = _clock_s(table, *time)
    assert clock_s is not None
    cell, site = _first(table, names, _CELL), _first(table, names, _SITE)
    if cell is None and len(np.unique(clock_s)) < 0.75 * len(table):
        cell = site or next((n for n in names if not _holds_numbers(table, n)), None)
        cell = cell or _first(table, names, ("id$",))
    if cell is None:
        return []
    if site in (None, cell) or len(table.labels(str(site), cell)[0]) == len(table.labels(cell)[0]):
        return [cell]
    return [str(site), cell]


def _one_or_list(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names
