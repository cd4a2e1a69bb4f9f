"""Guessing what an export's columns hold, from their names and values."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.scenario.models.counters import names_in
from greenctl.studies.counters.ingest.loads import ROUNDING
from greenctl.support.wording import listed
from greenctl.tables.errors import TableError
from greenctl.tables.table import Table

_TIME = (
    r"(start|begin).*(time|date)|(time|date).*(start|begin)",
    r"^(date ?)?time(stamp)?$",
    r"date|time|period|fecha|zeit|datum|hora",
)
_TIME_OF_DAY = (
    r"^(time|hour|hr|hh|hora|uhrzeit|stunde)(.?(id|of.?day))?$|(start|begin).*(time|hour)",
)
_MINUTE = (r"^(min|minute|minuto)(.?id)?$",)
_CELL = (
    r"cell?.?name",
    r"^(e?utran|nr|ln|w)?.?cell?(du|cu|fdd|tdd)?(.?id)?$",
    r"cell|celda|zelle|(ln|nr)cel",
    r"object|^(e?cgi|eci|nci|dn)$",
)
_MEASURE = re.compile(
    r"%|\b(un)?avail|\b(prbs?|rate|ratio|util\w*|usage|load|traffic|volume|throughput|thp|users"
    r"|avg|mean|max|downtime|pm|[du]l)\b"
)
_SITE = (r"site|station|[eg]?node.?b|^(ln|nr|mr)?bts|^bs$|^[eg]nb|^erbs$",)
_DOWNLINK = r"(?=.*(\bdl|dl\b|_dl|down))"
_SHARE = r"(?=.*(%|usage|util|rate|ratio|pct|percent|prb.?tot))"
_PRB_SHARE = (_DOWNLINK + _SHARE + ".*prb", _SHARE + ".*prb")
_LOAD = (r"\bload|_load|util|auslastung|carga",)
_PRBS = re.compile(r"prb|\brbs?\b")
_CAPACITY = re.compile(r"avail|integrity")
_USED_BY_CHANNEL = re.compile(r"(?i)pmPrbUsedDl(Dtch|Bcch|Pcch|SrbFirstTrans)")
"""Ericsson counts each channel's PRBs apart."""
_USERS = (r"rrc.?conn.?mean", r"(conn|active|avg|mean).*(users|\bues?\b)|^users$")
_VOLUME = (_DOWNLINK + ".*(volume|traffic|payload)", r"volume|payload")
_UPLINK = re.compile(r"\bul\b|ul$|uplink|pusch")
_NEARLY_ALL = 0.98


def guess_columns(table: Table) -> dict[str, Any]:
    """Return `counters.columns`. Raises TableError if there is no time or no load."""
    names = [name for name in table.header if name]
    time = _time_columns(table, names)
    names = [name for name in names if name not in time]
    cell = _cell_columns(table, [n for n in names if not _MEASURE.search(_words(n))], time)
    entity = table.labels(*cell)[1] if cell else np.zeros(len(table), dtype=np.int32)
    downlink = [name for name in names if name not in cell and not _UPLINK.search(_words(name))]
    measures = [name for name in downlink if not _CAPACITY.search(_words(name))]

    def varying(among: list[str], patterns: tuple[str, ...]) -> str | None:
        return next((n for n in _matching(among, patterns) if _varies(table, n, entity)), None)

    load, available = names_in(varying(measures, _PRB_SHARE)), None
    if not load or not _is_a_share(table, load[0]):
        used, available = _used_and_available(table, downlink)
        load = used if available else load or names_in(varying(measures, _LOAD)) or used
    measures = [name for name in measures if name not in (*load, available)]
    users, volume = varying(measures, _USERS), varying(measures, _VOLUME)
    if not load:
        others = [name for name in measures if not re.search(r"(?i)id$|time", name)]
        load, volume = names_in(volume or varying(others, (".",))), None
    if not load:
        message = f"{table.path} has no column that looks like a load and changes over time"
        raise TableError(message, f"it has {listed(table.header)}")
    columns: dict[str, Any] = {"time": time, "cell": cell, "load": load}
    columns = {key: value[0] if len(value) == 1 else value for key, value in columns.items()}
    columns |= {"available": available, "users": users, "volume": volume if cell else None}
    return {key: value for key, value in columns.items() if value}


def guess_unit(table: Table, columns: dict[str, Any]) -> str:
    load = names_in(columns["load"])[0]
    if "available" in columns:
        return "fraction"
    if table.has_percent_signs(load):
        return "percent"
    if not _is_a_share(table, load) or not _first([load], (*_PRB_SHARE, *_LOAD)):
        return "peak"
    return "percent" if _highest(table, load) > ROUNDING else "fraction"


def site_column(table: Table) -> str | None:
    return _first(table.header, _SITE)


def named_column(table: Table, word: str) -> str | None:
    return _first(table.header, (rf"^(freq(uency)?.?)?{word}(.?(id|name))?$",))


def _matching(names: list[str], patterns: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(n for p in patterns for n in names if re.search(p, n, re.IGNORECASE)))


def _first(names: list[str], patterns: tuple[str, ...]) -> str | None:
    return next(iter(_matching(names, patterns)), None)


def _words(name: str) -> str:
    """Return `pmPrbUsedDl` and `PM_PRB_USED_DL` as `pm prb used dl`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[_.]", " ", name).lower()


def _numbers(table: Table, name: str) -> NDArray[np.float64]:
    """Return a column's numbers, which are all NaN if it holds text."""
    try:
        return table.numbers(name, required=False)
    except TableError:
        return np.full(len(table), np.nan)


def _highest(table: Table, name: str) -> float:
    """Return -1 for a column without numbers."""
    return float(np.fmax.reduce(_numbers(table, name), initial=-1))


def _is_a_share(table: Table, name: str) -> bool:
    return _highest(table, name) <= 100 * ROUNDING


def _varies(table: Table, name: str, entity: NDArray[np.int32]) -> bool:
    """Tell whether a column changes within some cell, as a setting or a capacity does not."""
    values, highest = _numbers(table, name), np.full(entity.max() + 1, np.nan)
    np.fmax.at(highest, entity, values)
    return bool((values < highest[entity]).any())


def _used_and_available(table: Table, names: list[str]) -> tuple[list[str], str | None]:
    """Return the columns that count PRBs. A short name is a whole, and a longer one a part."""
    counts = [n for n in names if _PRBS.search(_words(n)) and _highest(table, n) >= 0]
    counts.sort(key=lambda n: ("dl" not in n.lower(), bool(re.search(r"(?i)max|peak", n)), len(n)))
    used = [*filter(_USED_BY_CHANNEL.fullmatch, names)] or _matching(counts, ("used", "usage"))[:1]
    others = [name for name in counts if not re.search(r"(?i)used|usage", name)]
    return used, _first(others, ("avail", "total")) if used else None


def _clock_s(table: Table, *names: str) -> np.ndarray | None:
    """Read times with either order of day and month: the draft leaves that choice open."""
    for time_format in (None, "%d/%m/%Y"):
        try:
            return table.times(*names, time_format=time_format).clock_s
        except TableError:
            continue
    return None


def _time_columns(table: Table, names: list[str]) -> list[str]:
    for name in dict.fromkeys([*_matching(names, _TIME), *names[:3]]):
        found, clock_s = [name], _clock_s(table, name)
        if clock_s is None:
            continue
        for patterns, whole_s in ((_TIME_OF_DAY, 86400), (_MINUTE, 3600)):
            part = _first([other for other in names if other not in found], patterns)
            if part is None or (clock_s % whole_s).any():
                break
            if (finer := _clock_s(table, *found, part)) is not None:
                found, clock_s = [*found, part], finer
        if np.ptp(clock_s):
            return found
    hint = f"it has {listed(table.header)}"
    raise TableError(f"{table.path} has no column of dates and times", hint)


def _cell_columns(table: Table, names: list[str], time: list[str]) -> list[str]:
    """Return the first likely column that tells a period's rows apart, with the site if needed."""
    clock_s = _clock_s(table, *time)
    assert clock_s is not None
    times, period = np.unique(clock_s, return_inverse=True)
    likely, site = _matching(names, _CELL), _first(names, _SITE)
    if len(times) < 0.75 * len(table):
        texts = [name for name in names if _highest(table, name) < 0]
        likely += [*names_in(site), *texts, *_matching(names, ("id$",))]
    told_apart: dict[tuple[str, ...], int] = {}
    for cell in dict.fromkeys(likely):
        with suppress(TableError):  # A name is never blank.
            columns, (labels, entity) = [cell], table.labels(cell)
            if (
                site
                and site != cell
                and len((at_site := table.labels(site, cell))[0]) > len(labels)
            ):
                columns, (labels, entity) = [site, cell], at_site
            rows = pl.Series(entity.astype(np.int64) * len(times) + period).n_unique()
            if rows >= _NEARLY_ALL * len(table):
                return columns
            told_apart[tuple(columns)] = rows
    most = max(told_apart.values(), default=0)
    return next((list(key) for key, rows in told_apart.items() if rows >= _NEARLY_ALL * most), [])
