"""Sectors from a table of sites with latitudes and longitudes."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain

import numpy as np
from pyproj import Geod

from greenctl.radio.geometry import length, toward
from greenctl.radio.sectors import Sector, even_sectors
from greenctl.scenario.models.counters import names_in
from greenctl.scenario.models.layout import Origin, SiteList
from greenctl.support.arrays import Floats
from greenctl.support.problems import ProblemsFound
from greenctl.support.wording import listed
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table
from greenctl.tables.stamps import Stamps, stamps_of
from greenctl.tables.table import Table


def _in_degrees(*names: str) -> tuple[str, ...]:
    return tuple(name + unit for name in names for unit in ("", "_deg", "(deg)", "[deg]", "(°)"))


_NODE_NAMES = tuple(
    f"{g}{node}{end}" for g in "eg" for node in ("nodeb", "nb") for end in (" name", "_name")
)
USUAL_HEADERS = {
    "name": ("site_id", "site id", "site", "site_name", "site name", *_NODE_NAMES, "name", "id"),
    "latitude": _in_degrees("latitude", "lat"),
    "longitude": _in_degrees("longitude", "lon", "lng", "long"),
}
ANTENNA_HEADERS = {
    "azimuth_deg": r"azimuth|bearing|^(ant\w*\W*)?(azi?|dir|direction|orientation)$",
    "height_m": r"^((ant\w*\W*)?h(eigh)?t(?![a-z])|hba|agl|rad\w*\W*cent)(?!.*(amsl|asl|sea))",
    "tilt_deg": r"tilt|^[me]dt$",
}
_TILT_PARTS = (r"^m\W?(tilt|dt)|^m_|mech", r"^e\W?(tilt|dt)|^e_|elec|\bret\b")
_STEEPEST_USUAL_DEG = 20
_IN_FEET = re.compile(r"(?i)(?<![a-z])(ft|feet)\b")
OPENCELLID_HEADERS = ("radio", "mcc", "net", "cell")
_CELLS_PER_ENODEB = 256
FARTHEST_SITE_M = 1_000_000
"""Up to here a flat map errs by less than 0.5%."""
_NARROW = "keep fewer with `where`, or with `origin` and `within_m`"


def read_sectors(sites: SiteList, most: int) -> list[Sector]:
    """Return up to `most` sectors, in the table's order. Raises ProblemsFound."""
    try:
        return list(_read_once(sites.model_dump_json(), stamps_of([sites.file]), most))
    except TableError as error:
        raise ProblemsFound(error.problem(("layout", "site_list", "file"))) from error


@lru_cache(maxsize=8)  # for the same reasons as a trace
def _read_once(settings: str, stamps: Stamps, most: int) -> list[Sector]:
    return _read_sectors(SiteList.model_validate_json(settings), most)


def _read_sectors(sites: SiteList, most: int) -> list[Sector]:
    table, column = _open(sites)
    position = _positions(table, column["latitude"][0], column["longitude"][0], sites)
    inside = length(position) <= (sites.within_m or math.inf)
    if not inside.any():
        nearest = f"the nearest is {length(position).min():,.0f} m from the origin"
        raise TableError(f"{table.path} has no site within {sites.within_m:,g} m", nearest)
    table, position = replace(table, frame=table.frame.filter(inside)), position[inside]
    if "name" in column:
        names = table.texts(column["name"][0])
    elif all(map(table.has, OPENCELLID_HEADERS)):
        names, position = _opencellid_sites(table, position)
    else:
        names = [""] * len(table)

    def optional(key: str, low: float, high: float) -> Floats:
        if key not in column:
            return np.full(len(table), np.nan)
        return np.sum(
            [
                table.numbers(header, required=False, minimum=low, maximum=high)
                * (0.3048 if _IN_FEET.search(header) else 1)
                for header in column[key]
            ],
            axis=0,
        )

    azimuth = optional("azimuth_deg", -360, 360) % 360
    height, tilt = optional("height_m", 1.5, 1000), optional("tilt_deg", -90, 90)
    if (np.abs(tilt) > _STEEPEST_USUAL_DEG).mean() > 0.5 and sites.columns.tilt_deg is None:
        message = f"{table.path} has tilts of up to {np.nanmax(np.abs(tilt)):g} degrees"
        hint = "divide tenths of a degree by 10; if these are right, name `columns.tilt_deg`"
        raise TableError(message, hint)
    # An export has a row for each carrier or technology, and those are one sector.
    places = np.column_stack([position, np.nan_to_num(azimuth, nan=-1)])
    rows = np.sort(np.unique(places, axis=0, return_index=True)[1])
    count = len(rows) * (1 if "azimuth_deg" in column else sites.sectors)
    if count > most:
        message = f"{table.path} gives {count:,} sectors, more than the limit of {most:,}"
        raise TableError(message, _NARROW, "limit")

    by_site: dict[object, list[Sector]] = {}
    for row in rows.tolist():
        x, y = position[row].tolist()
        given = (None if math.isnan(v[row]) else float(v[row]) for v in (azimuth, height, tilt))
        # A site's sectors may stand at different corners of its roof.
        site = names[row] if names[row] and "azimuth_deg" in column else (x, y)
        by_site.setdefault(site, []).append(Sector("", names[row], x, y, *given))
    sectors = []
    for name, listed_sectors in zip(_site_names(by_site.values()), by_site.values(), strict=True):
        if "azimuth_deg" in column:
            numbered = enumerate(listed_sectors, 1)
            sectors += [replace(one, name=f"{name}-{n}", site=name) for n, one in numbered]
        else:
            sectors += even_sectors(replace(listed_sectors[0], site=name), sites.sectors)
    return sectors


def _open(sites: SiteList) -> tuple[Table, dict[str, list[str]]]:
    """Return the rows to use, and the headers of each kind of column that they have."""
    stated = {key: names_in(names) for key, names in sites.columns if names is not None}
    usual = {key: headers for key, headers in USUAL_HEADERS.items() if key not in stated}
    optional = [*chain(*usual.values()), *OPENCELLID_HEADERS]
    read = partial(read_table, sites.file, sheet=sites.sheet, encoding=sites.encoding)
    table = read([*chain(*stated.values()), *sites.where], optional)
    found = {key: [header] for key, headers in usual.items() if (header := table.find(*headers))}
    for key in ("latitude", "longitude"):
        if key not in stated | found:
            hint = f"name one of {listed(table.header)} as `columns.{key}`"
            raise TableError(f"{table.path} has no column of {key}s", hint, "table-column")
    found |= {key: _antenna_headers(table, key) for key in ANTENNA_HEADERS if key not in stated}
    columns = {key: headers for key, headers in (stated | found).items() if headers}
    return read([*chain(*columns.values()), *sites.where], optional).where(sites.where), columns


def _antenna_headers(table: Table, key: str) -> list[str]:
    """Return the one column that looks right, or a mechanical and an electrical tilt."""
    headers = [name for name in table.header if re.search(ANTENNA_HEADERS[key], name, re.I)]
    parts = [[name for name in headers if re.search(part, name, re.I)] for part in _TILT_PARTS]
    is_tilt_in_parts = key == "tilt_deg" and len(headers) == 2 and all(len(p) == 1 for p in parts)
    if len(headers) > 1 and not is_tilt_in_parts:
        message = f"{table.path} has several columns that may be `{key}`: {listed(headers)}"
        raise TableError(message, f"name the right one as `columns.{key}`", "table-column")
    return headers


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


def _opencellid_sites(table: Table, position: Floats) -> tuple[list[str], Floats]:
    """Name each row's site, and move the cells of an eNodeB to the mean of their estimates."""
    identity = table.numbers("cell", whole=True).astype(np.int64).tolist()
    rows = zip(*map(table.texts, ("radio", "mcc", "net")), identity, strict=True)
    names = [
        f"{mcc}-{net}-enb{cell // _CELLS_PER_ENODEB}" if radio == "LTE" else f"{mcc}-{net}-{cell}"
        for radio, mcc, net, cell in rows
    ]
    site = np.unique(names, return_inverse=True)[1]
    mean = np.stack([np.bincount(site, axis) / np.bincount(site) for axis in position.T], axis=1)
    return names, mean[site].round(2)


def _site_names(sites: Iterable[list[Sector]]) -> list[str]:
    """Return the table's names, numbering the sites that have none or share one."""
    uses: Counter[str] = Counter()
    names = []
    for number, sectors in enumerate(sites, 1):
        name = sectors[0].site or f"site{number}"
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name}#{uses[name]}")
    return names
