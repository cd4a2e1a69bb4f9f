"""The cells that a layout makes, from a grid or a site list."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from greenctl.radio import geometry
from greenctl.radio.sectors import Sector, even_sectors
from greenctl.scenario import spectrum
from greenctl.scenario.models.bands import Band
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.layout import Layout
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import KeyPath, Problem

if TYPE_CHECKING:
    from greenctl.radio.site_lists.read import Reading

_FIRST = ("layout", "cell")


@dataclass(frozen=True)
class PlacedCell:
    """One cell, and the key of the file that describes it."""

    name: str
    path: KeyPath
    template: CellTemplate
    sector: Sector
    """The cells of a sector share its `name` and `site`. Each may have its own antenna."""


def layout_cells(layout: Layout, bands: Mapping[str, Band]) -> list[PlacedCell]:
    """Return the cells, sector by sector. Raises ProblemsFound."""
    if grid := layout.hex:
        sites = enumerate(geometry.hex_sites(grid.rings, grid.isd_m).tolist(), 1)
        return [
            cell
            for number, (x, y) in sites
            for sector in even_sectors(Sector("", f"site{number}", x, y), grid.sectors)
            for cell in _every_cell(layout, sector)
        ]
    listed, choices = _read(layout, bands).cells, _choices(layout, bands)
    present = {(one.sector.name, one.carrier) for one in listed}
    cells = []
    for one in listed:
        if one.carrier is None:
            made = _every_cell(layout, one.sector)
            cells += [replace(cell, name=one.name or cell.name) for cell in made]
            continue
        path, template = choices[one.carrier]
        absent = {key for key in choices if (one.sector.name, key) not in present}
        if absent.intersection(template.covered_by):
            covers = [key for key in template.covered_by if key not in absent]
            template = template.model_copy(update={"covered_by": covers})
        ending = "" if one.carrier == "cell" and path == _FIRST else f"-{one.carrier}"
        cells.append(PlacedCell(one.name or one.sector.name + ending, path, template, one.sector))
    return cells


def layout_warnings(scenario: Scenario) -> list[Problem]:
    """Return the doubts about how a site list was read. Raises ProblemsFound."""
    layout = scenario.layout
    return _read(layout, scenario.bands).warnings if layout and layout.site_list else []


def layout_notes(scenario: Scenario) -> list[str]:
    """Return sentences on which columns of a site list were taken, and which defaults."""
    layout = scenario.layout
    return _read(layout, scenario.bands).notes if layout and layout.site_list else []


def _every_cell(layout: Layout, sector: Sector) -> list[PlacedCell]:
    return [
        PlacedCell("-".join([sector.name, *map(str, path[2:])]), path, template, sector)
        for path, template in layout.templates.items()
    ]


def _choices(layout: Layout, bands: Mapping[str, Band]) -> dict[str, tuple[KeyPath, CellTemplate]]:
    """Return what a row may pick: a cell of the layout, or a lone `cell` on any other carrier."""
    choices = {str(path[-1]): (path, cell) for path, cell in layout.templates.items()}
    cell = layout.cell
    if cell and not (layout.cells or cell.bwps or cell.sleep_table):
        for name, band in bands.items():
            if name not in (cell.band, "cell") and spectrum.centre_mhz(name, band):
                choices[name] = _FIRST, cell.model_copy(update={"band": name})
    return choices


def _read(layout: Layout, bands: Mapping[str, Band]) -> "Reading":
    from greenctl.radio.site_lists.bands import Carrier
    from greenctl.radio.site_lists.read import Request, read_site_list
    from greenctl.radio.site_lists.remarks import Defaults

    assert layout.site_list is not None
    carriers = tuple(
        Carrier.of(key, cell.band, bands[cell.band])
        for key, (_, cell) in _choices(layout, bands).items()
    )
    antennas = [cell.antenna for cell in layout.templates.values()]
    stated = Defaults(
        sectors="sectors" in layout.site_list.model_fields_set,
        height=all(antenna.height_m is not None for antenna in antennas),
        tilt=all(antenna.tilt_deg is not None for antenna in antennas),
    )
    return read_site_list(layout.site_list, Request(carriers, len(antennas), stated))
