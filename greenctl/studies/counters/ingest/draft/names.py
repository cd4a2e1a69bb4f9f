"""What the cells' names say of their bands and sectors."""

import re
from collections.abc import Hashable, Mapping

from greenctl.studies.counters.ingest.draft.carriers import carrier_named
from greenctl.tables.object_names import own_name

_APART = re.compile(r"(?i)(?<![a-z0-9])(?:lte|nr|[ft]dd|[lnb])[_-]?\d{1,5}(?![a-z0-9])")
_JOINED = re.compile(
    r"(?i)(?<![a-z])(?:(?:lte|nr|[ln])(?:[6-9]00|[123]\d00)|l(?:0[7-9]|1[89]|2[136])|n(?:28|41|7[78]))"
    r"(?=[_-]?[a-z]?\d?$)"
)
"""A band that touches the site's id or the sector's, as in `OAK12L08A` and `Oak_L181`."""
_MOST = 0.8
"""Indoor cells and test cells are often named in another way."""
_MOST_SECTORS = 6


def bands_in_names(cells: list[str]) -> dict[str, str]:
    """Return the band that each cell's name has after its site, if most names have just one."""
    for pattern in (_APART, _JOINED):
        found = {}
        for cell in cells:
            matches = pattern.finditer(own_name(cell))
            tokens = [m[0] for m in matches if m.start() and carrier_named(m[0])]
            if len(tokens) == 1:
                found[cell] = tokens[0]
        if len(found) >= _MOST * len(cells):
            return found
    return {}


def sectors_in_names(bands: Mapping[str, str]) -> dict[str, str]:
    """Return each cell's name without its band, if that puts several cells in a sector."""
    sectors = {}
    for cell, band in bands.items():
        name, token = own_name(cell), re.escape(band)
        without, count = re.subn(rf"[\W_]{token}(?![^\W_])|^{token}[\W_]", "", name, count=1)
        if not count and (joined := _JOINED.search(name)) and joined[0] == band:
            without, count = name[: joined.start()] + name[joined.end() :], 1
        if count:
            sectors[cell] = without
    return sectors if share_sectors(sectors) else {}


def sectors_by_numbering(
    sites: Mapping[str, str], carriers: Mapping[str, Hashable]
) -> dict[str, str]:
    """Pair the cells of a site's carriers by how their names end, or else by their order."""
    at_site: dict[str, dict[Hashable, list[str]]] = {}
    for cell in sorted(carriers.keys() & sites.keys(), key=_natural_order):
        at_site.setdefault(sites[cell], {}).setdefault(carriers[cell], []).append(cell)
    sectors: dict[str, str] = {}
    for site, by_carrier in at_site.items():
        layers = list(by_carrier.values())
        fullest = max(layers, key=len)
        if len(layers) == 1 or len(fullest) > _MOST_SECTORS:
            continue
        ends = set(map(_end, fullest))
        if all(len(ends.intersection(map(_end, cells))) == len(cells) for cells in layers):
            sectors |= {cell: f"{site}/{_end(cell)}" for cells in layers for cell in cells}
        elif all(len(cells) == len(fullest) for cells in layers):
            sectors |= {c: f"{site}/{n}" for cells in layers for n, c in enumerate(cells, 1)}
    return sectors


def share_sectors(sectors: Mapping[str, str]) -> bool:
    return len(set(sectors.values())) < len(sectors)


def _end(cell: str) -> str:
    return own_name(cell)[-1:]


def _natural_order(cell: str) -> list[str]:
    return [part.zfill(20) for part in re.split(r"(\d+)", own_name(cell))]
