"""The rows of a site list: each one's site, antenna, band and name."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from greenctl.radio.geometry import length
from greenctl.radio.sectors import Sector
from greenctl.radio.site_lists.bands import RowBand
from greenctl.radio.site_lists.columns import Columns
from greenctl.radio.site_lists.positions import positions_m
from greenctl.scenario.models.layout import SiteList
from greenctl.support.arrays import Floats
from greenctl.support.wording import quoted
from greenctl.tables.choice import words
from greenctl.tables.errors import TableError
from greenctl.tables.layout import header_key
from greenctl.tables.numbers import is_missing
from greenctl.tables.table import Table

_STEEPEST_USUAL_DEG = 20
_LOWEST_ANTENNA_M, _HIGHEST_USUAL_M = 1.5, 200
_M_PER_FOOT = 0.3048
_CELLS_PER_ENODEB = 256
_DEGREES = r"(?i)\s*(°|º|deg(rees)?)\s*$"
_BETWEEN_NUMBERS = r"(?<=[\d°])(?:\s*[/;|]\s*|, )(?=-?\d)"
_TENTHS = r"(?i)(?<!\d)0[.,]1(?!\d)|1/10|tenth"
_OMNI = r"(?i)^\s*(omni\w*|nd)\s*$"
_LENGTH = r"(?i)\s*(m|ft|feet)\s*$"


@dataclass(frozen=True)
class Row:
    antenna: Sector
    """Its `site` is the table's name for the site, and its `name` the table's for the cell."""
    band: RowBand


def read_rows(table: Table, columns: Columns, sites: SiteList) -> Iterator[Row]:
    """Yield the rows within `within_m`, in the table's order."""
    table = _row_for_each_azimuth(table, columns)
    position = positions_m(table, columns, sites)
    inside = length(position) <= (sites.within_m or math.inf)
    if not inside.any():
        nearest = f"the nearest is {length(position).min():,.0f} m from the origin"
        raise TableError(f"{table.path} has no site within {sites.within_m:,g} m", nearest)
    table, position = replace(table, frame=table.frame.filter(inside)), position[inside]

    def texts(key: str, read: Callable[[Table, str], list[str]] = _texts) -> list[str]:
        """Return each row's first text in the key's columns."""
        found = [read(table, name) for name in columns.get(key, ())]
        return [next(filter(None, row), "") for row in zip(*found, [""] * len(table), strict=True)]

    site, cell = (
        table.texts(columns[key][0]) if key in columns else [""] * len(table)
        for key in ("name", "cell")
    )
    # A sheet that was saved from merged cells names a site in its first row only.
    places = list(map(tuple, position.tolist()))
    named = {place: name for place, name in zip(places, site, strict=True) if name}
    site = [name or named.get(place, "") for place, name in zip(places, site, strict=True)]
    if "opencellid id" in columns:
        site, position = _opencellid_sites(table, columns, position)
    bands = map(RowBand, texts("earfcn", _channels), texts("band"), texts("rat"))
    antennas = np.column_stack(
        [
            position,
            _azimuths(table, columns, sites),
            _heights(table, columns, sites),
            _tilts(table, columns, sites),
        ]
    )
    for site_name, name, band, values in zip(site, cell, bands, antennas, strict=True):
        x, y, *rest = values.tolist()
        given = (None if math.isnan(value) else value for value in rest)
        yield Row(Sector(name, site_name, x, y, *given), band)


def _row_for_each_azimuth(table: Table, columns: Columns) -> Table:
    """Repeat a row with azimuths such as `0/120/240`. Its heights and tilts may be listed alike."""
    if "azimuth_deg" not in columns:
        return table
    names = [
        name for key in ("azimuth_deg", "height_m", "tilt_deg") for name in columns.get(key, ())
    ]
    parts = [[re.split(_BETWEEN_NUMBERS, text) for text in table.texts(name)] for name in names]
    counts = list(map(len, parts[0]))
    if max(counts) == 1:
        return table
    frame = table.frame[np.repeat(np.arange(len(table)), counts)]
    for name, rows in zip(names, parts, strict=True):
        values = []
        for row, (listed, count) in enumerate(zip(rows, counts, strict=True)):
            if len(listed) not in (1, count):
                raise table.error(row, name, f"is not a value for each of {count} azimuths")
            values += listed * (count // len(listed))
        frame = frame.with_columns(pl.Series(str(table.positions[header_key(name)]), values))
    return replace(table, frame=frame)


def _texts(table: Table, name: str) -> list[str]:
    return ["" if is_missing(text) else text.removesuffix(".0") for text in table.texts(name)]


def _channels(table: Table, name: str) -> list[str]:
    """Return channel numbers as plain digits. A column with other text is left as it is."""
    try:
        numbers = table.numbers(name, required=False, whole=True).tolist()
    except TableError:
        return _texts(table, name)
    return ["" if math.isnan(number) else f"{number:.0f}" for number in numbers]


def _azimuths(table: Table, columns: Columns, sites: SiteList) -> Floats:
    if "azimuth_deg" not in columns:
        return np.full(len(table), np.nan)
    name, ignored = columns["azimuth_deg"][0], f"{_DEGREES}|{_OMNI}"
    angle = table.without(name, ignored).numbers(name, False, minimum=-360, maximum=360)
    if re.search(r"\brad(ians?)?\b", f"{words(name)} {table.unit(name).lower()}"):
        return np.degrees(angle) % 360
    distinct = np.unique(angle[~np.isnan(angle)])
    if sites.columns.azimuth_deg is None and len(distinct) > 2 and max(abs(distinct)) <= 2 * np.pi:
        message = f"{table.path} has azimuths of at most {distinct.max():g} under {quoted(name)}"
        hint = "for radians, end the header in `(rad)`; for degrees, name `columns.azimuth_deg`"
        raise TableError(message, hint)
    return angle % 360


def _heights(table: Table, columns: Columns, sites: SiteList) -> Floats:
    """Return metres above ground. Registers write 0 for a height that they do not know."""
    if "height_m" not in columns:
        return np.full(len(table), np.nan)
    name = columns["height_m"][0]
    height = table.without(name, _LENGTH).numbers(name, False, minimum=0)
    feet = re.compile(r"(?i)(?<![a-z])(ft|feet)\b")
    in_feet = [feet.search(f"{words(name)} {table.unit(name)} {t}") for t in table.texts(name)]
    height = np.where(height == 0, np.nan, height * [_M_PER_FOOT if ft else 1 for ft in in_feet])
    if (wrong := (height < _LOWEST_ANTENNA_M) | (height > 1000)).any():
        cause = f"is not between {_LOWEST_ANTENNA_M} and 1,000 m above ground"
        raise table.error(int(wrong.argmax()), name, cause, "leave an unknown height blank")
    if (
        sites.columns.height_m is None
        and 2 * (height > _HIGHEST_USUAL_M).sum() > (height > 0).sum()
    ):
        message = f"most heights under {quoted(name)} in {table.path} exceed {_HIGHEST_USUAL_M} m"
        hint = "if they are above the ground and not the sea, name `columns.height_m`"
        raise TableError(message, hint)
    return height


def _tilts(table: Table, columns: Columns, sites: SiteList) -> Floats:
    """Return the sum of a row's tilts. It is missing only if all of them are."""
    if "tilt_deg" not in columns:
        return np.full(len(table), np.nan)
    parts = np.array([_tilt_part(table, name) for name in columns["tilt_deg"]])
    tilt = np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))
    given = np.abs(tilt[np.abs(tilt) > 0])
    if sites.columns.tilt_deg is None and 2 * (given > _STEEPEST_USUAL_DEG).sum() > len(given):
        message = f"{table.path} has tilts of up to {given.max():g} degrees"
        hint = "for tenths, end the header in `(0.1 deg)`; for degrees, name `columns.tilt_deg`"
        raise TableError(message, hint)
    if sites.columns.tilt_deg is None and 2 * (tilt < 0).sum() > len(given):
        message = f"most tilts in {table.path} are negative, which points the antennas upward"
        hint = "write downtilts as positive angles; if they do point up, name `columns.tilt_deg`"
        raise TableError(message, hint)
    if (wrong := np.abs(tilt) > 90).any():
        name = columns["tilt_deg"][int(np.nanargmax(np.abs(parts[:, wrong.argmax()])))]
        raise table.error(int(wrong.argmax()), name, "makes a tilt of more than 90 degrees")
    return tilt


def _tilt_part(table: Table, name: str) -> Floats:
    tilt = table.without(name, _DEGREES).numbers(name, False)
    return tilt / 10 if re.search(_TENTHS, f"{name} {table.unit(name)}") else tilt


def _opencellid_sites(table: Table, columns: Columns, position: Floats) -> tuple[list[str], Floats]:
    """Name each row's site, and move the cells of an eNodeB to the mean of their estimates."""
    radio, mcc, net, area = (
        table.texts(names[0]) if (names := columns.get(f"opencellid {key}")) else [""] * len(table)
        for key in ("radio", "mcc", "net", "area")
    )
    identity = table.numbers(columns["opencellid id"][0], whole=True).astype(np.int64).tolist()
    names = list(map(_opencellid_name, radio, mcc, net, area, identity))
    site = np.unique(names, return_inverse=True)[1]
    mean = np.stack([np.bincount(site, axis) / np.bincount(site) for axis in position.T], axis=1)
    return names, mean[site].round(2)


def _opencellid_name(radio: str, mcc: str, net: str, area: str, cell: int) -> str:
    if radio.upper() == "LTE":
        return f"{mcc}-{net}-enb{cell // _CELLS_PER_ENODEB}"
    # Before LTE, a cell's id is unique only within its location area (TS 23.003, 4.3.1).
    is_unique = radio.upper() == "NR" or not area
    return f"{mcc}-{net}-{cell}" if is_unique else f"{mcc}-{net}-{area}-{cell}"
