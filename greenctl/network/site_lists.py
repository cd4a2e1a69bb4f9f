"""Sectors from a table of sites with latitudes and longitudes."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
from pyproj import Geod

from greenctl.network.geometry import length, toward
from greenctl.network.packet_network import Floats
from greenctl.network.sectors import Sector, even_sectors
from greenctl.problems import ProblemsFound
from greenctl.scenario.models.layout import Origin, SiteList
from greenctl.tables.errors import TableError, listed
from greenctl.tables.read import read_table
from greenctl.tables.table import Table

USUAL_HEADERS = {
    "name": ("site_id", "site", "site_name", "name", "id"),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "lng", "long"),
    "azimuth_deg": ("azimuth", "azimuth_deg"),
    "height_m": (),
    "tilt_deg": (),
}
FARTHEST_SITE_M = 1_000_000
"""Up to here a flat map errs by less than 0.5%."""
_NARROW = "keep fewer with `where`, or with `origin` and `within_m`"


def read_sectors(sites: SiteList, most: int) -> list[Sector]:
    """Return up to `most` sectors, in the table's order. Raises ProblemsFound."""
    try:
        return _read_sectors(sites, most)
    except TableError as error:
        raise ProblemsFound(error.problem(("layout", "site_list", "file"))) from error


def _read_sectors(sites: SiteList, most: int) -> list[Sector]:
    table, column = _open(sites)
    position = _positions(table, column["latitude"], column["longitude"], sites)
    rows = np.flatnonzero(length(position) <= (sites.within_m or math.inf))
    if not len(rows):
        nearest = f"the nearest is {length(position).min():,.0f} m from the origin"
        raise TableError(f"{table.path} has no site within {sites.within_m:,g} m", nearest)

    def optional(key: str, low: float, high: float) -> Floats:
        if key not in column:
            return np.full(len(table), np.nan)
        return table.numbers(column[key], required=False, minimum=low, maximum=high)

    azimuth = optional("azimuth_deg", -360, 360) % 360
    height, tilt = optional("height_m", 1.5, 1000), optional("tilt_deg", -90, 90)
    # An export has a row for each carrier or technology, and those are one sector.
    places = np.column_stack([position, np.nan_to_num(azimuth, nan=-1)])[rows]
    rows = rows[np.sort(np.unique(places, axis=0, return_index=True)[1])]
    count = len(rows) * (1 if "azimuth_deg" in column else sites.sectors)
    if count > most:
        message = f"{table.path} gives {count:,} sectors, more than the limit of {most:,}"
        raise TableError(message, _NARROW, "limit")

    names = table.texts(column["name"]) if "name" in column else [""] * len(table)
    by_site: dict[tuple[float, float], list[Sector]] = {}
    for row in rows.tolist():
        x, y = position[row].tolist()
        given = (None if math.isnan(v[row]) else float(v[row]) for v in (azimuth, height, tilt))
        by_site.setdefault((x, y), []).append(Sector("", names[row], x, y, *given))
    sectors = []
    for name, listed_sectors in zip(_site_names(by_site), by_site.values(), strict=True):
        if "azimuth_deg" in column:
            numbered = enumerate(listed_sectors, 1)
            sectors += [replace(one, name=f"{name}-{n}", site=name) for n, one in numbered]
        else:
            sectors += even_sectors(replace(listed_sectors[0], site=name), sites.sectors)
    return sectors


def _open(sites: SiteList) -> tuple[Table, dict[str, str]]:
    """Return the rows to use, and the header of each kind of column that they have."""
    stated = sites.columns.model_dump(exclude_none=True)
    usual = {key: headers for key, headers in USUAL_HEADERS.items() if key not in stated}
    table = read_table(
        sites.file,
        [*stated.values(), *sites.where],
        optional=[header for headers in usual.values() for header in headers],
        sheet=sites.sheet,
        encoding=sites.encoding,
    ).where(sites.where)
    found = {key: header for key, headers in usual.items() if (header := table.find(*headers))}
    for key in ("latitude", "longitude"):
        if key not in stated | found:
            hint = f"name one of {listed(table.header)} as `columns.{key}`"
            raise TableError(f"{table.path} has no column of {key}s", hint, "table-column")
    return table, stated | found


def _positions(table: Table, latitude_in: str, longitude_in: str, sites: SiteList) -> Floats:
    """Return [rows, 2] metres from the origin, by the azimuthal equidistant projection."""
    latitude = table.numbers(latitude_in, minimum=-90, maximum=90)
    longitude = table.numbers(longitude_in, minimum=-180, maximum=180)
    origin = sites.origin or _middle(latitude, longitude)
    everywhere = np.ones(len(table))
    bearing, _, distance = Geod(ellps="WGS84").inv(
        (origin.longitude * everywhere).tolist(),
        (origin.latitude * everywhere).tolist(),
        longitude.tolist(),
        latitude.tolist(),
    )
    distance_m = np.array(distance)
    if sites.within_m is None and distance_m[far := int(distance_m.argmax())] > FARTHEST_SITE_M:
        centre = "`origin`" if sites.origin else "the middle of the sites"
        cause = (
            f"with longitude {longitude[far]:g} is {distance_m[far] / 1000:,.0f} km from {centre}"
        )
        raise table.error(far, latitude_in, cause, f"correct the row, or {_NARROW}")
    return (distance_m[:, None] * toward(np.array(bearing))).round(2) + 0.0


def _middle(latitude: Floats, longitude: Floats) -> Origin:
    """Return the median position, which a stray row does not move."""
    angle = np.radians(longitude)
    east = np.degrees(np.arctan2(np.median(np.sin(angle)), np.median(np.cos(angle))))
    return Origin(latitude=float(np.median(latitude)), longitude=float(east))


def _site_names(by_site: dict[tuple[float, float], list[Sector]]) -> list[str]:
    """Return the table's names, numbering the sites that have none or share one."""
    names = [sectors[0].site or f"site{n}" for n, sectors in enumerate(by_site.values(), 1)]
    uses: Counter[str] = Counter()
    distinct = []
    for name in names:
        uses[name] += 1
        distinct.append(name if uses[name] == 1 else f"{name}#{uses[name]}")
    return distinct
