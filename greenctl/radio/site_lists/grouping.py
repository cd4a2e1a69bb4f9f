"""From the rows of a site list to sites, their sectors, and each sector's cells."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from greenctl.radio.sectors import Sector, even_sectors

SAME_ANTENNA_DEG = 10
"""Rows of one carrier whose azimuths differ by no more are one cell."""
SAME_SECTOR_DEG = 30
"""Cells of different carriers whose azimuths differ by no more are in one sector."""
SAME_ROOF_M = 100
"""How far apart the antennas of a named site's sector may stand."""

Cells = dict[str | None, Sector]
"""A sector's antennas by carrier, named as in the table. None stands for every carrier."""


@dataclass(frozen=True)
class ListedCell:
    sector: Sector
    carrier: str | None
    """The key of the carrier that its row picked, or None for every carrier."""
    name: str
    """The operator's name, or an empty one."""


@dataclass
class Sites:
    """Sites in the order in which their rows came."""

    has_azimuths: bool
    sectors: dict[object, list[Cells]] = field(default_factory=lambda: defaultdict(list))
    """By a site's name, or by its position where the name does not make it one site."""
    at_position: dict[object, list[Cells]] = field(default_factory=lambda: defaultdict(list))

    def add(self, antenna: Sector, carrier: str | None) -> Sector | None:
        """Add a row to its sector. If that has the carrier already, return the earlier row."""
        position = (antenna.x_m, antenna.y_m)
        # A site's sectors may stand at different corners of its roof.
        site = antenna.site if antenna.site and self.has_azimuths else position
        near = [*self.at_position.get(position, ()), *self.sectors.get(site, ())]
        turns = [_turn_deg(antenna, next(iter(cells.values()))) for cells in near]
        ordered = [near[place] for place in sorted(range(len(near)), key=turns.__getitem__)]
        for cells in ordered:
            if carrier in cells and _turn_deg(antenna, cells[carrier]) <= SAME_ANTENNA_DEG:
                return cells[carrier]
        for cells, turn in zip(ordered, sorted(turns), strict=True):
            if carrier not in cells and turn <= SAME_SECTOR_DEG:
                cells[carrier] = antenna
                return None
        self.sectors[site].append(cells := {carrier: antenna})
        self.at_position[position].append(cells)
        return None

    def cells(self, sectors_per_site: int) -> list[ListedCell]:
        """Return the cells. Without azimuths, each row stands for even sectors."""
        found = []
        firsts = (next(iter(sectors[0].values())).site for sectors in self.sectors.values())
        for site, sectors in zip(_site_names(firsts), self.sectors.values(), strict=True):
            if self.has_azimuths:
                found += [
                    ListedCell(replace(one, name=f"{site}-{number}", site=site), carrier, one.name)
                    for number, cells in enumerate(sectors, 1)
                    for carrier, one in cells.items()
                ]
                continue
            for place in range(sectors_per_site):
                for carrier, one in sectors[0].items():
                    sector = even_sectors(replace(one, site=site), sectors_per_site)[place]
                    found.append(ListedCell(sector, carrier, one.name * (sectors_per_site == 1)))
        return found


def _turn_deg(one: Sector, other: Sector) -> float:
    """Return the angle between two antennas, or infinity if they cannot share a sector."""
    if math.hypot(one.x_m - other.x_m, one.y_m - other.y_m) > SAME_ROOF_M:
        return math.inf
    if one.azimuth_deg is None or other.azimuth_deg is None:
        return 0 if one.azimuth_deg == other.azimuth_deg else math.inf
    return abs((one.azimuth_deg - other.azimuth_deg + 180) % 360 - 180)


def _site_names(stated: Iterable[str]) -> list[str]:
    """Return the table's names, numbering the sites that have none or share one."""
    uses: Counter[str] = Counter()
    names = []
    for number, given in enumerate(stated, 1):
        name = given or f"site{number}"
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name}#{uses[name]}")
    return names
