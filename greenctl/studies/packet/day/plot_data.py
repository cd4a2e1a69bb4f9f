"""The data behind a day's pictures, saved in a run folder as figures.json."""

from typing import Literal

from pydantic import RootModel

from greenctl.studies.packet.plot_data import PacketPlotData, Point
from greenctl.support.documents import Part


class PlannedCell(Part):
    name: str
    band: str
    position_m: Point
    azimuth_deg: float | None = None
    states: str
    """A letter for each period: `-` for off, `r` for a reduced state and `+` for fully on."""


class CoverageMap(Part):
    period: int
    lost_m: list[Point]
    """Places that are covered with everything on, but not in this period."""


class DayPlotData(Part):
    """The figures of each period are in the report."""

    version: Literal[1] = 1
    planned_cells: list[PlannedCell]
    maps: list[CoverageMap]
    power_w: dict[str, list[float]]
    """By policy, for each period."""


class PlotData(RootModel[PacketPlotData | DayPlotData], defer_build=True):
    """What a packet run's figures.json holds."""
