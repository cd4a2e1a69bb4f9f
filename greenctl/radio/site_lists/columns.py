"""Which column of a site list holds what."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

import numpy as np

from greenctl.radio.site_lists.positions import degrees_in, holds_pairs
from greenctl.scenario.models.counters import names_in
from greenctl.scenario.models.layout import SiteList
from greenctl.tables.choice import only_column, unused_columns, words
from greenctl.tables.errors import TableError
from greenctl.tables.layout import header_key
from greenctl.tables.read import read_table
from greenctl.tables.table import Table

Columns = dict[str, list[str]]
"""Headers by the keys of `site_list.columns`, and by OpenCelliD's own."""
CARRIER_KEYS = ("band", "earfcn", "rat", "cell")
"""The columns that make a row one cell."""

# Patterns of a header's words. The first that any column matches gives the candidates.
_POSITION = {
    "latitude": (r"^lat(itude)?$", r"\blat(itud(e|ine)?)?\b", r"^(y|northing)\b|\b(y|northing)$"),
    "longitude": (
        r"^(longitude|lon|lng|long)$",
        r"\b(longitud(e|ine)?|lon|lng|long)\b",
        r"^(x|easting)\b|\b(x|easting)$",
    ),
}
_ANTENNA = {
    "azimuth_deg": (
        r"^(?!.*(width|bw\b)).*(azimuth|bearing)"
        r"|^(ant\w*\W*)?(azi?|dir|direction|orientation)( ?[(\[].*)?$",
    ),
    "height_m": (r"^((ant\w*\W*)?h(eigh)?t(?![a-z])|hba|agl|rad\w*\W*cent)(?!.*(amsl|asl|sea))",),
    "tilt_deg": (r"tilt|^([me]dt|ret)( ?[(\[].*)?$",),
}
_CARRIER = {
    "band": (r"^((freq\w*|operating|lte|nr|cell) ?)?band( ?[(\[].*| ?(id|name|ind\w*|no))?$",
             r"^((dl|downlink|carrier|cent\w+) )?freq(uency)?( ?[(\[]?[mg] ?hz.?)?$"),
    "rat": (r"^(rat|tech(nology)?|radio|system)$",),
}  # fmt: skip
_CHANNEL = r"(e|nr)\W?arfcn|arfcn\W*(dl|nr)|^(dl\W*)?arfcn$"
_UPLINK = r"\bul\b|ul$|^ul|uplink|ssb"
# Any of these names a site or a cell well enough, so the first that is there is taken.
_SITE_NAMES = (
    r"^site ?id$",
    r"^site$",
    r"^site ?name$",
    r"^[eg] ?(node ?b|nb) ?name$",
    r"^name$",
    r"^id$",
    r"^(site ?(code|no|number|ref)|code site|[eg] ?(node ?b|nb) ?id)$",
)
_CELL_NAMES = (r"^((lte|nr) )?cell ?name$", r"^(e ?utran|nr) ?cell ?(fdd|tdd|du|cu)?( ?id)?$")
_CELL_IDS = (r"^cell$", r"^transmitter$", r"^cell ?id$", r"^(e?cgi|eci|nci)$")
_TILT_PARTS = (r"\bm\W?(tilt|dt)|^m |mech", r"\be\W?(tilt|dt)|^e |elec|\bret\b")
_OPENCELLID = {
    "radio": ("radio",),
    "mcc": ("mcc",),
    "net": ("net", "mnc"),
    "area": ("area", "lac", "tac"),
    "id": ("cell", "cellid", "cell_id", "cid", "ci"),
}


def open_site_list(sites: SiteList) -> tuple[Table, Columns, Table]:
    """Return the rows to use, the headers of what they hold, and a sample of all columns."""
    stated = {key: names_in(names) for key, names in sites.columns if names is not None}
    named = [*chain(*stated.values()), *sites.where]

    def fits(header: list[str]) -> bool:
        has_all = set(map(header_key, named)) <= set(map(header_key, header))
        return has_all and bool(named or _matching(header, _POSITION["latitude"]))

    sample = read_table(sites.file, None, (), sites.sheet, sites.encoding, fits=fits, sample=True)
    if missing := [name for name in named if not sample.has(name)]:
        read_table(sites.file, missing, (), sites.sheet, sites.encoding, sample=True)
    columns = _find_columns(sample, stated, sites)
    needed = chain(*columns.values())
    table = read_table(
        sites.file, needed, (), sites.sheet, sites.encoding, where=sites.where, fits=fits
    )
    return table, columns, sample


def _find_columns(table: Table, stated: Columns, sites: SiteList) -> Columns:
    columns = dict(stated)

    def free() -> list[str]:
        return unused_columns(table, chain(*columns.values()))

    def take(key: str, candidates: list[str], required: bool = False) -> None:
        if key not in stated:
            what = f"`{key}`" if key not in _POSITION else f"the {key}s"
            columns[key] = names_in(
                only_column(table, what, candidates, f"`columns.{key}`", required)
            )

    apart = {key: _matching(free(), patterns) for key, patterns in _POSITION.items()}
    if not stated.keys() & _POSITION.keys() and not _are_apart(table, apart, sites):
        pairs = [name for name in free() if holds_pairs(table, name)]
        take("position", _unless_alike(table, pairs, pair=True))
    if not columns.get("position"):
        for key, candidates in apart.items():
            take(key, _unless_alike(table, candidates), required=True)
        _refuse_unknown_axes(table, [columns[key][0] for key in apart if key not in stated], sites)
    take("name", _matching(free(), _SITE_NAMES)[:1])
    for key, patterns in _ANTENNA.items():
        candidates = _matching(free(), patterns)
        if key == "tilt_deg" and key not in stated and (parts := _tilt_parts(candidates)):
            columns[key] = parts
        else:
            take(key, candidates)
    identity = {key: table.find(*names) for key, names in _OPENCELLID.items()}
    if not columns["name"] and all(name for key, name in identity.items() if key != "area"):
        columns |= {f"opencellid {key}": names_in(name) for key, name in identity.items()}
    if sites.carriers == "by-row":
        if not stated.keys() & {"band", "earfcn"}:
            columns["earfcn"] = _channel_columns(table, free())
        if "earfcn" not in stated:
            candidates = _matching(free(), _CARRIER["band"])
            take("band", [] if candidates[1:] and columns.get("earfcn") else candidates)
        has_bands = bool(columns.get("band") or columns.get("earfcn"))
        take("rat", _matching(table.header, _CARRIER["rat"])[:1] if has_bands else [])
        take("cell", _matching(free(), _CELL_NAMES + (_CELL_IDS if has_bands else ()))[:1])
    else:
        columns |= {key: [] for key in CARRIER_KEYS}
    return {key: headers for key, headers in columns.items() if headers}


def _matching(names: list[str], patterns: Iterable[str]) -> list[str]:
    for pattern in patterns:
        if found := [name for name in names if re.search(pattern, words(name))]:
            return found
    return []


def _are_apart(table: Table, apart: Columns, sites: SiteList) -> bool:
    """Tell whether the two coordinates have a column each, which can be read as they are."""
    latitudes, longitudes = apart.values()
    in_degrees = sites.epsg is not None or bool(_matching(latitudes, _POSITION["latitude"][:2]))
    return in_degrees and bool(longitudes) and not set(latitudes) & set(longitudes)


def _refuse_unknown_axes(table: Table, found: list[str], sites: SiteList) -> None:
    axes = [name for name in found if not re.search("lat|lon|lng", words(name))]
    if axes and sites.epsg is None:
        message = f"{table.path} has positions under `{'` and `'.join(axes)}`, in an unknown system"
        hint = "state the projection's code as `epsg`: 4326 for longitudes and latitudes"
        raise TableError(message, hint, "table-column")


def _unless_alike(table: Table, candidates: list[str], pair: bool = False) -> list[str]:
    """Return one of several columns if all give the same degrees, each in its own notation."""
    with suppress(TableError):
        values = [degrees_in(table, name, pair) for name in candidates if candidates[1:]]
        if all(np.allclose(one, values[0], rtol=0, atol=1e-3) for one in values):
            return candidates[:1]
    return candidates


def _tilt_parts(candidates: list[str]) -> list[str]:
    """Return a mechanical and an electrical tilt, if there is no other but their total."""
    parts = [name for part in _TILT_PARTS for name in _matching(candidates, [part])[:1]]
    others = [name for name in candidates if name not in parts and "total" not in words(name)]
    return parts if len(set(parts)) == len(_TILT_PARTS) and not others else []


def _channel_columns(table: Table, names: list[str]) -> list[str]:
    """Return the column of downlink channel numbers, or one for LTE and one for NR."""
    found = [name for name in _matching(names, [_CHANNEL]) if not re.search(_UPLINK, words(name))]
    of_lte = [name for name in found if re.search(r"e\W?arfcn", words(name))]
    of_nr = [name for name in found if name not in of_lte]
    chosen = (only_column(table, "`earfcn`", c, "`columns.earfcn`", False) for c in (of_lte, of_nr))
    return [name for name in chosen if name]
