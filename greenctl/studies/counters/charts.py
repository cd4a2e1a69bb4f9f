"""The charts of a run on an operator's counters."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from greenctl.reporting.chart import (
    AMBER,
    BLUE,
    GREEN,
    INK,
    RED,
    WIDE,
    Chart,
    columns,
    legend,
    name_rows,
    panels,
    short,
    whole_ticks,
)
from greenctl.studies.counters.plot_data import CounterPlotData, HourMap, LoadSeries
from greenctl.studies.counters.report import CounterQos, CounterReport

MOST_CELLS = 6
MOST_NAMED_ROWS = 40
# By the step between ticks, from years to seconds; and for a tick that begins the next larger unit.
_DATES = ["%Y", "%b %Y", "%d %b", "%H:%M", "%H:%M", "%H:%M:%S"]
_DATES_AT_0 = ["%Y", "%b %Y", "%d %b", "%d %b", "%H:%M", "%H:%M:%S"]
_ON: dict[str, Any] = {"color": GREEN, "alpha": 0.16, "lw": 0}
_LINES: dict[str, dict[str, Any]] = {
    "usable": {"color": GREEN, "lw": 1},
    "forecast": {"color": AMBER, "lw": 1.2},
    "load": {"color": BLUE, "lw": 1.5},
}


def choices(plot_data: CounterPlotData) -> list[str]:
    """Return the cells that can be asked for."""
    return list(plot_data.cells)


def charts(
    report: CounterReport, plot_data: CounterPlotData, chosen: Sequence[str]
) -> Iterator[Chart]:
    yield _over_time(
        "fleet-over-time",
        "Load, forecast and capacity of the fleet",
        "Means over the scored cells, on the held-out days.",
        plot_data,
        {"all cells": plot_data.fleet},
    )
    if cells := {name: plot_data.cells[name] for name in chosen or _examples(plot_data.cells)}:
        caption = (
            "A period is short where the load is above the green line and more could be on,"
            " or where the uplink, which is not drawn, does not fit."
        )
        yield _over_time("cells-over-time", "Single cells", caption, plot_data, cells)
    if plot_data.hours.cells:
        yield _heat_map(plot_data.hours)
    yield _shortfall_by_hour(report.qos)
    yield _savings(report)


def _examples(cells: Mapping[str, LoadSeries]) -> list[str]:
    """Return a few cells, taking turns among the reasons for which they were kept."""
    by_reason: dict[str | None, int] = {}
    turns = {}
    for name, series in cells.items():
        turns[name] = by_reason[series.why] = by_reason.get(series.why, 0) + 1
    return sorted(cells, key=turns.__getitem__)[:MOST_CELLS]


def _over_time(
    name: str, title: str, caption: str, plot_data: CounterPlotData, cells: Mapping[str, LoadSeries]
) -> Chart:
    start = datetime.fromisoformat(plot_data.start).replace(tzinfo=None)
    count = len(plot_data.fleet.load_pct)
    edges: Any = [start + timedelta(seconds=index * plot_data.step_s) for index in range(count + 1)]
    labels = {"load": "load, with any taken over", "forecast": "own load to be ready for"}
    labels["usable"] = f"limit: {plot_data.max_load_pct:g}% of what is on"
    if any(series.limit_pct for series in cells.values()):
        labels["usable"] = "most load within the limits"
    if not any(series.forecast_pct for series in cells.values()):
        del labels["forecast"]

    def draw(figure: Figure) -> None:
        grid = panels(figure, len(cells), across=2, sharey=True)
        for axes, (cell, series) in zip(grid, cells.items(), strict=True):
            on, load = _steps(series.capacity_pct), _steps(series.load_pct)
            axes.fill_between(edges, on, step="post", **_ON)
            lines = {"usable": on * plot_data.max_load_pct / 100, "load": load}
            if series.limit_pct:
                lines["usable"] = _steps(series.limit_pct)
            lines["forecast"] = _steps(series.forecast_pct or [None] * count)
            for line, style in _LINES.items():
                axes.step(edges, lines[line], where="post", **style)
            axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=9))
            dates = ConciseDateFormatter(locator, None, _DATES, None, _DATES_AT_0, False)
            axes.xaxis.set_major_formatter(dates)
            axes.set(xlabel="Time (the export's clock)", xlim=(edges[0], edges[-1]))
            if series is not plot_data.fleet:
                axes.set_title(short(cell) + (f": {series.why}" if series.why else ""))
        for axes in grid[::2]:
            axes.set_ylabel("Share of full capacity (%)")
        grid[0].set_ylim(0, max(103, grid[0].get_ylim()[1]))
        keys = [(Line2D([], [], **_LINES[line]), text) for line, text in labels.items()]
        legend(figure, [*keys, (Patch(**_ON), "capacity left on")])

    rows = (
        (cell, time.isoformat(" "), *values)
        for cell, series in cells.items()
        for time, *values in zip(
            edges[:-1],
            series.load_pct,
            series.forecast_pct or [None] * count,
            series.capacity_pct,
            strict=True,
        )
    )
    data = columns(("cell", "time", "load_pct", "forecast_pct", "capacity_pct"), rows)
    return Chart(name, title, caption, data, draw, (WIDE[0], 2.4 * -(-len(cells) // 2) + 0.8))


def _steps(values: Sequence[float | None]) -> Any:
    """Return values with the last repeated, so that its period gets a step too."""
    return np.array([*values, values[-1]], dtype=float)


def _heat_map(hours: HourMap) -> Chart:
    maps = {
        "Load (% of full capacity)": (hours.load_pct, "Blues"),
        "Capacity left on (% of full)": (hours.capacity_pct, "Greens"),
        "Periods short (%)": (hours.shortfall_pct, "Reds"),
    }
    count = len(hours.cells)

    def draw(figure: Figure) -> None:
        grid = panels(figure, len(maps), sharey=True)
        for axes, (label, (values, palette)) in zip(grid, maps.items(), strict=True):
            image = axes.imshow(
                np.array(values, dtype=float),
                colormaps[palette].with_extremes(bad="#c8cbcf"),
                vmin=0,
                vmax=100,
                aspect="auto",
                extent=(0, 24, count - 0.5, -0.5),
                interpolation="none",
            )
            axes.set(xlabel="Hour of the day (h)", xticks=range(0, 25, 6))
            axes.grid(False)
            figure.colorbar(image, ax=axes, location="top", label=label, aspect=30, shrink=0.85)
        if count <= MOST_NAMED_ROWS:
            name_rows(grid[0], hours.cells)
        grid[0].set_ylabel("Cell, the quietest first")

    rows = (
        (cell, hour, *values)
        for cell, *days in zip(hours.cells, *(values for values, _ in maps.values()), strict=True)
        for hour, values in enumerate(zip(*days, strict=True))
    )
    return Chart(
        "cell-by-hour",
        "Cell by hour",
        "Means over the held-out days. Grey has no reading.",
        columns(("cell", "hour", "load_pct", "capacity_pct", "shortfall_pct"), rows),
        draw,
        (WIDE[0], 1.8 + 0.14 * min(count, MOST_NAMED_ROWS)),
    )


def _shortfall_by_hour(qos: CounterQos) -> Chart:
    by_hour = ((int(hour[:2]), pct) for hour, pct in qos.shortfall_by_hour_pct.items())
    data = columns(("hour", "shortfall_pct"), by_hour)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.bar(np.array(data["hour"]) + 0.5, data["shortfall_pct"], color=RED)
        limit = axes.axhline(qos.max_shortfall_pct, color=INK, ls=":", lw=1.2)
        axes.set(xlabel="Hour of the day (h)", ylabel="Periods short (%)", xticks=range(0, 25, 6))
        axes.set(xlim=(0, 24), ylim=(0, None))
        legend(figure, [(limit, "QoS limit, for the whole day")])

    caption = "Over the cells that the plan turns down, switches off or moves traffic to."
    return Chart("shortfall-by-hour", "Shortfall by hour", caption, data, draw)


def _savings(report: CounterReport) -> Chart:
    rows = ((name, cell.saving_pct, cell.shortfall_pct) for name, cell in report.cells.items())
    data = columns(("cell", "saving_pct", "shortfall_pct"), rows)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.hist(np.round(data["saving_pct"], 6), bins=20, color=BLUE, rwidth=0.9)
        axes.set(xlabel="Saving against as-operated (%)", ylabel="Cells (count)")
        whole_ticks(axes.yaxis)

    return Chart("saving-by-cell", "Saving by cell", "On the held-out days.", data, draw)
