"""The data behind the packet study's pictures, saved in a run folder as figures.json."""

from typing import Literal

from greenctl.support.documents import Part

Point = tuple[float, float]


class MapCell(Part):
    name: str
    position_m: Point
    azimuth_deg: float | None = None
    radii_m: list[float] = []
    """One for each zoom level, where the radio states them."""


class Timeline(Part):
    """A stretch of the first replication, slot by slot, after the warm-up."""

    slot_ms: float
    states: list[str]
    cell_states: dict[str, list[int]]
    """For the first few cells: the index into `states` of each slot."""
    active_cells: dict[str, list[int]]
    """By policy: how many cells sent in each slot."""
    awake_cells: dict[str, list[int]]
    """By policy: how many cells were sending, idle or in an SSB."""
    energy_j: dict[str, list[float]]
    """By policy: the network's cumulative energy at the end of each slot."""


class DelayCurve(Part):
    """The distribution of delivered packets' delays."""

    deadline_ms: float
    delay_ms: list[float]
    share_pct: list[float]


class PacketPlotData(Part):
    """The learning curve and the energy by state are in the report."""

    version: Literal[1] = 1
    cells: list[MapCell]
    user_positions_m: list[Point]
    user_cells: list[int]
    """The cell that last served each user, or -1."""
    surfaces: dict[str, Point] = {}
    timeline: Timeline
    delays: dict[str, DelayCurve]
    """By UE type."""
    user_throughput_mbps: dict[str, list[float]] = {}
    """By policy: the users' means at evenly spaced percentiles, from 0 to 100."""
