"""Telling the user which columns of a site list were taken, and which defaults stand in."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from greenctl.radio.site_lists.columns import Columns
from greenctl.radio.site_lists.grouping import ListedCell
from greenctl.scenario.models.layout import SiteList
from greenctl.support.problems import Problem
from greenctl.support.wording import counted, listed, quoted
from greenctl.tables.choice import unused_columns, words
from greenctl.tables.errors import TableError
from greenctl.tables.table import Table

_CONTENTS = {
    "name": "site names",
    "latitude": "latitudes",
    "longitude": "longitudes",
    "position": "positions",
    "azimuth_deg": "azimuths",
    "height_m": "heights",
    "tilt_deg": "tilts",
    "cell": "cell names",
    "band": "bands",
    "earfcn": "channel numbers",
    "rat": "technologies",
    "opencellid id": "OpenCelliD's cell ids",
}
_FLAG = r"\b(active|enabled|on ?air|in service)\b"
_STATE = rf"\b(status|state)\b|{_FLAG}"
_NOT_ON_AIR = (
    r"\b(plan|propos|dismantl|decom|remov|cancel|inactiv|deactiv|disabl|locked\b|not\b|off\b)"
)
_NO = r"|^(false|no|n|0)$"


class Defaults(NamedTuple):
    """What the scenario states itself, so that no column is missed for it."""

    sectors: bool
    height: bool
    tilt: bool


def what_was_read(table: Table, columns: Columns, sites: SiteList) -> str:
    taken = [
        f"{content} from {' + '.join(map(quoted, columns[key]))}"
        for key, content in _CONTENTS.items()
        if key in columns
    ]
    system = f" Positions are in EPSG:{sites.epsg}." if sites.epsg else ""
    return f"{table.path.name} gives {_joined(taken)}.{system}"


def defaults_taken(
    table: Table, columns: Columns, sites: SiteList, stated: Defaults, cells: list[ListedCell]
) -> tuple[list[str], list[Problem]]:
    """Return notes on the defaults, and a warning if an unused column may have been meant."""
    unused = unused_columns(table, chain(*columns.values(), sites.where))
    is_opencellid = "opencellid id" in columns
    defaults = {
        "name": "sites are numbered" * (not is_opencellid),
        "azimuth_deg": f"each site has {counted(sites.sectors, 'even sector')}"
        * (not stated.sectors),
        "height_m": "heights are the channel model's" * (not stated.height),
        "tilt_deg": "tilts are the channel model's" * (not stated.tilt),
    }
    taken = {key: text for key, text in defaults.items() if text and key not in columns}
    notes = [f"For want of a column, {_joined(taken.values())}."] if taken else []
    for key, default in (("azimuth_deg", "omnidirectional"), ("height_m", ""), ("tilt_deg", "")):
        blanks = {cell.sector.name for cell in cells if getattr(cell.sector, key) is None}
        if key in columns and blanks:
            notes.append(
                f"{quoted(columns[key][0])} has no value for {counted(len(blanks), 'sector')}, "
                f"taken as {default or 'that of the antenna or the channel model'}."
            )
    notes += [f"Not used: {listed(unused)}."] * bool(unused)
    kinds = {_may_hold(table, name) for name in unused if not is_opencellid}
    doubted = [key for key in taken if ("names" if key == "name" else "numbers") in kinds]
    if not doubted:
        return notes, []
    message = (
        f"{table.path} has no column known as {listed(list(taken))}, so "
        f"{_joined(taken.values())}; not used: {listed(unused)}"
    )
    hint = (
        f"name the column as `columns.{doubted[0]}`; to keep a default, state it as `sectors` or "
        "under the cell's `antenna`"
    )
    return notes, [Problem("site-list-defaults", ("layout", "site_list"), message, hint, "warning")]


def out_of_service(table: Table, columns: Columns, sites: SiteList) -> Iterator[Problem]:
    """Warn of rows that a column marks as not on the air, unless `where` chooses by it."""
    for name in unused_columns(table, chain(*columns.values(), sites.where)):
        if not re.search(_STATE, words(name)):
            continue
        try:
            states = set(table.texts(name)) - {""}
        except TableError:
            continue
        marks = _NOT_ON_AIR + (_NO if re.search(_FLAG, words(name)) else "")
        if off := sorted(state for state in states if re.search(marks, state.lower())):
            message = (
                f"{table.path} has rows with {listed(off)} under {quoted(name)},"
                " and they count as cells on the air"
            )
            hint = f"keep only the others with `where`, or delete the column {quoted(name)}"
            yield Problem("site-list-rows", ("layout", "site_list"), message, hint, "warning")


def _joined(clauses: Iterable[str]) -> str:
    *others, last = clauses
    return f"{', '.join(others)} and {last}" if others else last


def _may_hold(table: Table, name: str) -> str | None:
    """Tell from its values whether a column may hold names, or angles or heights."""
    try:
        texts = table.texts(name)
    except TableError:
        return None
    try:
        numbers = table.without(name, r"\s*(°|m|ft)\s*$").numbers(name, required=False)
    except TableError:
        return "names" if all(texts) and len(set(texts)) > 1 else None
    if (np.abs(numbers) <= 360).any():
        return "numbers"
    return "names" if all(texts) else None
