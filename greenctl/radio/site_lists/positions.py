"""Positions as site lists write them, and their projection onto a flat map."""

import re

import numpy as np
import pyproj

from greenctl.radio.geometry import toward
from greenctl.scenario.models.layout import Origin, SiteList
from greenctl.support.arrays import Floats
from greenctl.tables.choice import words
from greenctl.tables.errors import TableError
from greenctl.tables.table import Table

FARTHEST_SITE_M = 1_000_000
"""Up to here a flat map errs by less than 0.5%."""
NARROW_HINT = "keep fewer with `where`, or with `origin` and `within_m`"
_WGS_84 = 4326
_FARTHEST_NORTHING_M = 20_000_000
_BEYOND_AREA_DEG = 3
"""Operators use one UTM zone a good way into the next."""
_NUMBER = r"\d+(?:[.,]\d+)?"
_MARKS = "\\s°º'\"\u2019\u201d\u2032\u2033:-"
_ANGLE = re.compile(
    rf"(?i)([NSEW+-]?)\s*({_NUMBER})(?:[{_MARKS}]+({_NUMBER}))?(?:[{_MARKS}]+({_NUMBER}))?"
    rf"[{_MARKS}]*([NSEW]?)"
)
_DECIMAL = r"[+-]?\d+(?:\.\d+)?"
_X_THEN_Y = re.compile(
    rf"(?i)(?:(?:SRID=\d+;)?(?:MULTI)?POINT ?Z? ?\(+|\{{.*Point.*?\[|\{{.*?\[(?=.*Point))\s*"
    rf"({_DECIMAL})[\s,]+({_DECIMAL})(?:[\s,]+{_DECIMAL})?\s*[)\]].*"
)
_PAIRS = (
    re.compile(rf"[(\[]?\s*({_DECIMAL})°?\s*[,;/\s]\s*({_DECIMAL})°?\s*[)\]]?"),
    re.compile(rf"\(?([+-]?{_NUMBER})\s*(?:[;/\s]|,\s)\s*([+-]?{_NUMBER})\)?"),
)
_WITH_HEMISPHERES = re.compile(r"(?i)(\d[^NS]*[NS]|[NS][^EW]*?)[\s,;/]*(\d[^EW]*[EW]|[EW].*)")


def holds_pairs(table: Table, name: str) -> bool:
    """Tell whether a column's values are positions, with the precision that a site needs."""
    try:
        texts = [text for text in table.head(100).texts(name) if text]
    except TableError:
        return False
    is_precise = any(re.search(r"\d[.,]\d+\D+\d+[.,]\d|°|POINT", text) for text in texts)
    return is_precise and all(_pair(text, False) is not None for text in texts)


def degrees_in(table: Table, name: str, pair: bool) -> Floats:
    """Return [rows] angles, or [rows, 2] latitudes and longitudes from a column of pairs."""
    return _pairs(table, name, False) if pair else _angles(table, [name])


def is_x_first(header: str, projected: bool) -> bool:
    """Tell the order of two bare numbers: latitude first, as in ISO 6709, unless a header says."""
    first = re.search(r"lon|lng|\bx|east|(lat|\by|north)", words(header))
    return projected if first is None else not first[1]


def positions_m(table: Table, columns: dict[str, list[str]], sites: SiteList) -> Floats:
    """Return [rows, 2] metres east and north of the origin (azimuthal equidistant projection)."""
    is_projected = sites.epsg not in (None, _WGS_84)
    if "position" in columns:
        north_in = east_in = columns["position"][0]
        north, east = _pairs(table, north_in, is_projected).T
    else:
        north_in, east_in = columns["latitude"][0], columns["longitude"][0]
        north, east = (_angles(table, columns[key]) for key in ("latitude", "longitude"))
    if sites.epsg is not None and is_projected:
        north, east = _unprojected(table, north_in, north, east, sites.epsg)
    hint = "if the columns are not swapped and hold metres, state their projection's code as `epsg`"
    for name, values, most in ((north_in, north, 90), (east_in, east, 180)):
        if abs(values[row := int(np.argmax(np.abs(values) > most))]) > most:
            cause = f"is above {most}" if values[row] > 0 else f"is below -{most}"
            if abs(values[row]) > _FARTHEST_NORTHING_M:
                hint = "if these are millionths of a degree, divide them by 1,000,000"
            raise table.error(row, name, cause, hint)
    origin, everywhere = sites.origin or _middle(north, east), np.ones(len(table))
    bearing, _, distance = pyproj.Geod(ellps="WGS84").inv(
        (origin.longitude * everywhere).tolist(),
        (origin.latitude * everywhere).tolist(),
        east.tolist(),
        north.tolist(),
    )
    distance_m = np.array(distance)
    if sites.within_m is None and distance_m[far := int(distance_m.argmax())] > FARTHEST_SITE_M:
        centre = "`origin`" if sites.origin else "the middle of the sites"
        cause = f"with longitude {east[far]:g} is {distance_m[far] / 1000:,.0f} km from {centre}"
        raise table.error(far, north_in, cause, f"correct the row, or {NARROW_HINT}")
    return (distance_m[:, None] * toward(np.array(bearing))).round(2) + 0.0


def _angles(table: Table, names: list[str]) -> Floats:
    """Read decimal numbers, or degrees, minutes and seconds in one column or several."""
    texts = [" ".join(parts) for parts in zip(*map(table.texts, names), strict=True)]
    if not names[1:] and not any(re.search(r"(?i)[NSW°º:]|E$|^E|\d[ -]\d\d?\b", t) for t in texts):
        return table.numbers(names[0])
    angles = list(map(_angle, texts))
    if None in angles:
        hint = "write 48.1025, or 48°06'09\"N"
        raise table.error(angles.index(None), names[0], "is not a coordinate", hint)
    return np.array(angles)


def _angle(text: str) -> float | None:
    match = _ANGLE.fullmatch(text.replace("\u2212", "-").strip())
    if match is None:
        return None
    degrees, minutes, seconds = (float((n or "0").replace(",", ".")) for n in match.group(2, 3, 4))
    if minutes >= 60 or seconds > 60:
        return None
    is_negative = {match[1].upper(), match[5].upper()} & {"S", "W", "-"}
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if is_negative else 1)


def _pairs(table: Table, name: str, projected: bool) -> Floats:
    x_first = is_x_first(name, projected)
    pairs = [_pair(text, x_first) for text in table.texts(name)]
    if None in pairs:
        hint = "write `48.1, 11.5` or `POINT (11.5 48.1)`"
        raise table.error(pairs.index(None), name, "is not a position", hint)
    return np.array(pairs)


def _pair(text: str, x_first: bool) -> tuple[float, float] | None:
    """Return the northing or latitude, and then the easting or longitude."""
    text = text.replace("\u2212", "-")
    if match := _X_THEN_Y.fullmatch(text):  # Well-known text and GeoJSON
        return float(match[2]), float(match[1])
    if match := next(filter(None, (pattern.fullmatch(text) for pattern in _PAIRS)), None):
        first, second = (float(part.replace(",", ".")) for part in match.groups())
        return (second, first) if x_first else (first, second)
    if match := _WITH_HEMISPHERES.fullmatch(text):
        north, east = map(_angle, match.groups())
        return None if north is None or east is None else (north, east)
    return None


def _unprojected(
    table: Table, name: str, north: Floats, east: Floats, epsg: int
) -> tuple[Floats, Floats]:
    """Return WGS 84 latitudes and longitudes, which must lie about where the system is used."""
    try:
        system = pyproj.CRS.from_epsg(epsg)
        if not (system.is_projected or system.is_geographic):
            raise pyproj.exceptions.CRSError(system.name)
        transformer = pyproj.Transformer.from_crs(system, _WGS_84, always_xy=True)
    except pyproj.exceptions.ProjError:
        hint = "look `epsg` up at epsg.org: UTM zone 32N is 32632, and Lambert-93 is 2154"
        raise TableError(f"EPSG:{epsg} is not a known system of map coordinates", hint) from None
    longitude, latitude = map(np.array, transformer.transform(east.tolist(), north.tolist()))
    inside = np.isfinite(latitude)
    if (area := system.area_of_use) and inside.all():
        width = (area.east - area.west) % 360 or 360
        inside = (longitude - area.west + _BEYOND_AREA_DEG) % 360 <= width + 2 * _BEYOND_AREA_DEG
        inside &= abs(latitude - latitude.clip(area.south, area.north)) <= _BEYOND_AREA_DEG
        inside |= inside.mean() > 0.5  # A country may stretch one zone further still.
    if not inside.all():
        row = int(inside.argmin())
        cause = f"with easting {east[row]:.10g} lies outside the area of {system.name}"
        raise table.error(
            row, name, cause, "check `epsg`, and that `columns.latitude` is northings"
        )
    return latitude, longitude


def _middle(latitude: Floats, longitude: Floats) -> Origin:
    """Return the median position, which a stray row does not move."""
    angle = np.radians(longitude)
    east = np.degrees(np.arctan2(np.median(np.sin(angle)), np.median(np.cos(angle))))
    return Origin(latitude=float(np.median(latitude)), longitude=float(east))
