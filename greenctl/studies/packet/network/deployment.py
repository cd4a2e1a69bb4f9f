"""Every cell in its place: those that the file lists, and those of its layout."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from greenctl.radio import geometry
from greenctl.radio.layout import PlacedCell, layout_cells
from greenctl.radio.sectors import Sector
from greenctl.scenario.models.channel import Channel
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.antennas import DIPOLE_GAIN_DBI, SECTOR_GAIN_DBI, Antennas
from greenctl.studies.packet.network.propagation import MODELS, Propagation
from greenctl.support.arrays import Floats, Ints
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import quoted


@dataclass(frozen=True)
class Deployment:
    """The C cells of the packet study."""

    cells: tuple[PlacedCell, ...]
    channel: Channel
    shifts_m: Floats
    """[copies, 2] where the network repeats under wrap-around; the first shift is none."""

    @cached_property
    def position_m(self) -> Floats:
        """[C, 2]."""
        return np.array([(cell.sector.x_m, cell.sector.y_m) for cell in self.cells], dtype=float)

    def propagation(self, cell: PlacedCell) -> Propagation:
        """Return the channel model of a cell."""
        return MODELS[cell.template.channel or self.channel.model]

    @cached_property
    def antennas(self) -> Antennas:
        """The cells' antennas, with their channel model's defaults filled in."""
        *angles_and_heights, elements = np.array(
            [_antenna_row(cell, self.propagation(cell)) for cell in self.cells], dtype=float
        ).T
        azimuth, beamwidth, gain, height, tilt = angles_and_heights
        return Antennas(azimuth, beamwidth, gain, height, tilt, elements.astype(np.int64))

    def offsets_m(self, cell: Ints, points_m: Floats) -> Floats:
        """Return [..., 2] vectors from the nearest copy of `cell` to points. These broadcast."""
        return geometry.wrapped(points_m - self.position_m[cell], self.shifts_m)


def _first(*values: float | None) -> float | None:
    return next((value for value in values if value is not None), None)


def _antenna_row(cell: PlacedCell, model: Propagation) -> tuple[float | None, ...]:
    antenna, sector = cell.template.antenna, cell.sector
    if model.height_m is None:
        return sector.azimuth_deg, antenna.beamwidth_deg, antenna.gain_dbi or 0, None, 0, 1
    element_dbi = DIPOLE_GAIN_DBI if sector.azimuth_deg is None else SECTOR_GAIN_DBI
    return (
        sector.azimuth_deg,
        antenna.beamwidth_deg,
        _first(antenna.gain_dbi, element_dbi),
        _first(sector.height_m, antenna.height_m, model.height_m),
        _first(sector.tilt_deg, antenna.tilt_deg, model.tilt_deg),
        antenna.elements,
    )


def deploy(scenario: Scenario) -> Deployment:
    """Place the cells of a scenario whose packet study has passed the language's checks."""
    assert scenario.channel is not None
    cells = []
    for name, cell in scenario.cells.items():
        assert cell.site is not None
        site = scenario.sites[cell.site]
        sector = Sector(name, cell.site, site.x_m, site.y_m, cell.azimuth_deg)
        cells.append(PlacedCell(name, ("cells", name), cell, sector))
    shifts = geometry.NO_WRAP
    if layout := scenario.layout:
        cells += layout_cells(layout, scenario.bands)
        if layout.hex and layout.hex.wrap_around:
            shifts = geometry.hex_shifts(layout.hex.rings, layout.hex.isd_m)
    _refuse_shared_names(cells)
    return Deployment(tuple(cells), scenario.channel, shifts)


def _refuse_shared_names(cells: list[PlacedCell]) -> None:
    uses = Counter(cell.name for cell in cells)
    for cell in cells:
        if uses[cell.name] > 1:
            message = f"the layout makes a second cell named {quoted(cell.name)}"
            raise ProblemsFound(Problem("duplicate-cell", cell.path, message, "rename one of them"))
