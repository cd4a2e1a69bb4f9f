"""The figures of a day: power and QoS by the hour, the plan, and maps of what is off."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Wedge

from greenctl.radio.geometry import Neighbours, length
from greenctl.radio.profiles import clock_label
from greenctl.reporting.chart import (
    BLUE,
    GREY,
    RED,
    SKY,
    WIDE,
    Chart,
    colour,
    columns,
    legend,
    name_rows,
    panel_size,
    panels,
    short,
)
from greenctl.studies.packet.charts.timelines import learning_curves
from greenctl.studies.packet.day.plot_data import CoverageMap, DayPlotData, PlannedCell
from greenctl.studies.packet.day.report import DayReport
from greenctl.studies.packet.report import PacketReport

STATES = {"-": ("off", "#e8eaed"), "r": ("reduced", SKY), "+": ("on", BLUE)}
MOST_NAMED_ROWS = 30
SECTOR_DEG = 100


def charts(report: PacketReport, data: DayPlotData) -> Iterator[Chart]:
    assert report.day is not None
    yield power_by_hour(data.power_w)
    if report.day.levers:
        yield _levers(report.day)
    yield _qos_by_hour(report, report.day)
    if data.maps:
        yield _plan(data.planned_cells)
        yield _maps(report.day, data)
    if report.training and report.training.curve:
        yield learning_curves({report.policy: report.training.curve}, None, report.qos.max_late_pct)


def _stairs(axes: Axes, values: Sequence[float | None], shade: str) -> Patch:
    hours = np.linspace(0, 24, len(values) + 1)
    axes.set(xlim=(0, 24), xticks=range(0, 25, 6), xlabel="Hour of the day")
    return axes.stairs(np.array(values, dtype=float), hours, baseline=None, color=shade, lw=1.6)


def power_by_hour(power_w: Mapping[str, Sequence[float]]) -> Chart:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        entries = [
            (_stairs(axes, values, GREY if name == "no-sleep" else colour(index)), name)
            for index, (name, values) in enumerate(power_w.items())
        ]
        axes.set(ylabel="Power (W)", ylim=(0, None))
        legend(figure, entries)

    rows = (
        (name, clock_label(period, len(values)), value)
        for name, values in power_w.items()
        for period, value in enumerate(values)
    )
    caption = "The whole network's mean power in each period."
    data = columns(("policy", "from", "power_w"), rows)
    return Chart("day-power", "Power over the day", caption, data, draw)


def _levers(day: DayReport) -> Chart:
    adds = np.array([lever.adds_pct for lever in day.levers])

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        bars = axes.barh(range(len(adds)), adds, 0.5, left=adds.cumsum() - adds, color=BLUE)
        axes.bar_label(bars, [f"{pct:+.1f}" for pct in adds], padding=3)
        name_rows(axes, [lever.name for lever in day.levers])
        axes.set(xlabel="Saving against no-sleep (%)")
        axes.use_sticky_edges = False
        axes.margins(x=0.12)

    rows = ((lever.name, lever.adds_pct, lever.kwh) for lever in day.levers)
    caption = "Each lever is added to those above it, and measured on the same traffic."
    data = columns(("lever", "adds_pct", "kwh"), rows)
    return Chart("day-levers", "What each lever adds", caption, data, draw)


def _qos_by_hour(report: PacketReport, day: DayReport) -> Chart:
    qos = report.qos
    shown = {
        "load_pct": ("Load (% of stated)", None),
        "throughput_mbps": ("Mean UPT (Mbit/s)", None),
        "throughput_loss_pct": ("UPT loss (%)", qos.max_throughput_loss_pct),
        "user_throughput_p5_mbps": ("UPT of the slowest 5% (Mbit/s)", qos.min_throughput_mbps),
        "late_pct": ("Late packets (%)", qos.max_late_pct),
        "coverage_loss_pct": ("Coverage lost (%)", day.max_coverage_loss_pct),
    }
    values = {field: [getattr(period, field) for period in day.periods] for field in shown}

    def draw(figure: Figure) -> None:
        for axes, (field, (title, limit)) in zip(panels(figure, 6), shown.items(), strict=True):
            _stairs(axes, values[field], BLUE)
            if limit is not None:
                axes.axhline(limit, color="k", ls=":", lw=1)
            axes.update_datalim([(0, 0)])
            axes.set_title(title)

    caption = "UPT is user-perceived throughput. Dotted lines are the limits."
    data = {"from": [period.start for period in day.periods], **values}
    return Chart("day-qos", "Load and QoS over the day", caption, data, draw, panel_size(6))


def _state_keys(cells: Sequence[PlannedCell]) -> list[tuple[Patch | Line2D, str]]:
    used = set("".join(cell.states for cell in cells))
    return [(Patch(fc=fill, ec=GREY), name) for key, (name, fill) in STATES.items() if key in used]


def _plan(planned: Sequence[PlannedCell]) -> Chart:
    cells = sorted(planned, key=lambda cell: (cell.band, cell.states.count("-"), cell.states))
    grid = np.array([[list(STATES).index(state) for state in cell.states] for cell in cells])

    def draw(figure: Figure) -> None:
        axes, shades = figure.subplots(), ListedColormap([fill for _, fill in STATES.values()])
        extent = (0, 24, len(cells) - 0.5, -0.5)
        axes.imshow(
            grid, shades, vmin=0, vmax=2, aspect="auto", extent=extent, interpolation="none"
        )
        axes.set(xticks=range(0, 25, 3), xlabel="Hour of the day")
        if len(cells) <= MOST_NAMED_ROWS:
            name_rows(axes, [cell.name for cell in cells])
        else:
            bands, first, count = np.unique([c.band for c in cells], True, return_counts=True)
            axes.set_yticks(first + count / 2, [short(band) for band in bands])
            axes.hlines(first[1:] - 0.5, 0, 24, color="k", lw=0.8)
        axes.grid(False)
        legend(figure, _state_keys(cells))

    rows = (
        (cell.name, clock_label(period, len(cell.states)), STATES[state][0])
        for cell in cells
        for period, state in enumerate(cell.states)
    )
    caption = "One row for each cell, band by band. The run's windows.csv lists the same plan."
    data = columns(("cell", "from", "state"), rows)
    return Chart("day-plan", "The plan", caption, data, draw, (WIDE[0], 4.6))


def _maps(day: DayReport, data: DayPlotData) -> Chart:
    cells = data.planned_cells
    bands = list(dict.fromkeys(cell.band for cell in cells))
    sites = np.unique([cell.position_m for cell in cells], axis=0)
    spacing_m = length(sites[:, None] - sites[Neighbours(sites, 2).of(sites)]).max(axis=1)
    ring_m = 0.45 * (float(np.median(spacing_m)) or 100) / len(bands)

    def draw_one(axes: Axes, shown: CoverageMap) -> None:
        shapes = [_ring(cell, ring_m * (1 + bands.index(cell.band)), ring_m) for cell in cells]
        fills = [STATES[cell.states[shown.period]][1] for cell in cells]
        axes.add_collection(PatchCollection(shapes, fc=fills, ec="white", lw=0.4))
        east_m, north_m = np.reshape(shown.lost_m, (-1, 2)).T
        axes.scatter(east_m, north_m, s=5, c=RED, lw=0, zorder=3)
        period = day.periods[shown.period]
        off, lost = f"{period.cells_off:,} of {len(cells):,} off", period.coverage_loss_pct
        axes.set_title(f"{period.start}: {off}, {lost:.2f}% of the coverage lost")
        axes.set(xlabel="East (m)", ylabel="North (m)")
        axes.set_aspect("equal", "datalim")
        axes.autoscale_view()

    def draw(figure: Figure) -> None:
        for axes, shown in zip(panels(figure, len(data.maps)), data.maps, strict=True):
            draw_one(axes, shown)
        dot = Line2D([], [], marker="o", color=RED, linestyle="", markersize=4)
        legend(figure, [*_state_keys(cells), (dot, "place that loses coverage")])

    rows: list[tuple[str, str | None, float, float, str]] = []
    for shown in data.maps:
        start = day.periods[shown.period].start
        rows += [(start, c.name, *c.position_m, STATES[c.states[shown.period]][0]) for c in cells]
        rows += [(start, None, *place, "coverage lost") for place in shown.lost_m]
    order = f" From the mast outward, the rings are {', '.join(map(short, bands))}."
    caption = "The quietest and the busiest period. No search saw the places that are marked."
    return Chart(
        "day-map",
        "Cells on and off, and the coverage that is lost",
        caption + order * (len(bands) > 1),
        columns(("from", "cell", "x_m", "y_m", "state"), rows),
        draw,
        (WIDE[0], 5.6),
    )


def _ring(cell: PlannedCell, radius_m: float, width_m: float) -> Wedge:
    facing_deg = 90 - (cell.azimuth_deg or 0)  # from a compass bearing
    half_deg = 180 if cell.azimuth_deg is None else SECTOR_DEG / 2
    return Wedge(
        cell.position_m, radius_m, facing_deg - half_deg, facing_deg + half_deg, width=width_m
    )
