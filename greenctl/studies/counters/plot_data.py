"""What the pictures of a counters run show. Loads and capacities are in % of full capacity."""

from typing import Literal

from greenctl.support.documents import Part

Values = list[float | None]
"""None is a period, or an hour, without a reading or a forecast."""


class LoadSeries(Part):
    """The held-out days of one cell, or the mean over the cells scored in each period."""

    load_pct: Values
    """With the traffic taken on from carriers that are off."""
    forecast_pct: Values | None = None
    """The cell's own load that the forecast was ready for. A fixed policy has none."""
    capacity_pct: Values
    limit_pct: Values | None = None
    """The most load that keeps the limits on load and on throughput."""
    why: str | None = None
    """Why this cell is shown."""


class HourMap(Part):
    """Means over the held-out days, as [cell][hour of the day]."""

    cells: list[str]
    """The quietest first. Of a very large fleet, an even sample."""
    load_pct: list[Values]
    capacity_pct: list[Values]
    shortfall_pct: list[Values]


class CounterPlotData(Part):
    """The contents of figures.json."""

    version: Literal[1] = 1
    start: str
    """The first held-out period, on the export's clock."""
    step_s: int
    """Between points. Where that is several periods, a point is their mean."""
    max_load_pct: float
    fleet: LoadSeries
    cells: dict[str, LoadSeries]
    hours: HourMap
