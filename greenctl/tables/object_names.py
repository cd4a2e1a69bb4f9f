"""Short names for the objects of performance files, from their distinguished names (TS 32.300)."""

import re
from collections import defaultdict
from typing import NamedTuple

from greenctl.tables.table import Table

_STATION_CLASSES = ("mecontext", "managedelement")
_CELL_CLASS = re.compile(r"(?i)cell?(cu|du|fdd|tdd)?$|^cell ?name$")
_NAMED_CELL = re.compile(r"(?i)\b(?:nr ?(?:du)? ?)?(cell ?name)=([^,]+)")


class MeasuredObject(NamedTuple):
    element: str
    """The distinguished name of its managed element."""
    label: str
    """That element's userLabel."""
    name: str
    """Its measObjLdn."""


def is_cell(one: MeasuredObject) -> bool:
    kind = _last_part(one.name)[0]
    return _CELL_CLASS.search(kind) is not None and not kind.lower().startswith("external")


def with_own_names(table: Table, column: str) -> Table:
    """Return the table with `own_name` of each text in a column."""
    return table.without(column, f"(?s)^.*?(?:{_NAMED_CELL.pattern}).*$", "$2")


def own_name(text: str) -> str:
    """Return the cell's name in a text such as `Local Cell ID=1, Cell Name=Oak1`, or the text."""
    named = _NAMED_CELL.search(text)
    return named[2].strip() if named else text


def station_name(one: MeasuredObject) -> str:
    """Return the managed element's own name. Many are numbered 1, within a named MeContext."""
    parts = {kind.lower(): name for kind, name in _parts(f"{one.element},{one.name}")}
    names = [parts[kind] for kind in _STATION_CLASSES if kind in parts]
    names += [_last_part(one.element)[1], one.label]
    return next((name for name in names if name not in ("", "1")), one.element or "1")


def short_names(objects: list[MeasuredObject]) -> list[str]:
    """Name all objects by their last part, or if that does not tell them apart by more.

    The NRCellCU and the NRCellDU of one name in one station are one cell.
    """
    stations, identities = list(map(station_name, objects)), list(map(_identity, objects))
    names = [_last_part(one.name)[1] or at for one, at in zip(objects, stations, strict=True)]
    cells = [place for place, one in enumerate(objects) if is_cell(one)] or range(len(objects))
    if _shared([names[place] for place in cells], [identities[place] for place in cells]):
        names = [f"{station}/{name}" for station, name in zip(stations, names, strict=True)]
    shared = _shared(names, identities)
    return [
        "/".join(identity) if name in shared else name
        for name, identity in zip(names, identities, strict=True)
    ]


def _identity(one: MeasuredObject) -> tuple[str, str]:
    """Return an object's station, and its name within it."""
    kind, name = _last_part(one.name)
    if re.fullmatch("(?i)nrcell[cd]u", kind):
        return station_name(one), f"NRCell={name}"
    return station_name(one), re.sub(r"(?i)^.*\b(mecontext|managedelement)=[^,]*,", "", one.name)


def _shared(names: list[str], identities: list[tuple[str, str]]) -> set[str]:
    bearers = defaultdict(set)
    for name, identity in zip(names, identities, strict=True):
        bearers[name].add(identity)
    return {name for name, among in bearers.items() if len(among) > 1}


def _parts(name: str) -> list[tuple[str, str]]:
    pairs = (part.partition("=") for part in re.split(r"(?<!\\),", name))
    return [
        (kind.strip(), value.strip().replace("\\,", ","))
        for kind, is_pair, value in pairs
        if is_pair
    ]


def _last_part(name: str) -> tuple[str, str]:
    """Return the class and name of the last part, or the cell's name where a part states it."""
    if named := _NAMED_CELL.search(name):
        return named[1], named[2].strip()
    return (_parts(name) or [("", name.strip())])[-1]
