"""The cells that a layout makes, from a grid or a site list."""

from dataclasses import dataclass

from greenctl.radio import geometry
from greenctl.radio.sectors import Sector, even_sectors
from greenctl.scenario import limits
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.layout import Layout
from greenctl.support.problems import KeyPath


@dataclass(frozen=True)
class PlacedCell:
    """One cell, and the key of the file that describes it."""

    name: str
    path: KeyPath
    template: CellTemplate
    sector: Sector


def layout_cells(layout: Layout) -> list[PlacedCell]:
    if grid := layout.hex:
        sectors = [
            sector
            for number, (x, y) in enumerate(geometry.hex_sites(grid.rings, grid.isd_m).tolist(), 1)
            for sector in even_sectors(Sector("", f"site{number}", x, y), grid.sectors)
        ]
    else:
        from greenctl.radio.site_lists import read_sectors

        assert layout.site_list is not None
        sectors = read_sectors(layout.site_list, limits.CELLS // len(layout.templates))
    templates = layout.templates
    return [
        PlacedCell("-".join([sector.name, *map(str, path[2:])]), path, template, sector)
        for sector in sectors
        for path, template in templates.items()
    ]
