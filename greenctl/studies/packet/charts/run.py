"""The figures of a packet run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from greenctl.reporting.chart import (
    AMBER,
    GREY,
    HALF,
    PINK,
    RED,
    WIDE,
    Chart,
    colour,
    columns,
    legend,
    name_rows,
    plain_ticks,
)
from greenctl.studies.packet.charts.map import network_map
from greenctl.studies.packet.charts.throughput import user_throughputs
from greenctl.studies.packet.charts.timelines import (
    Track,
    active_cells,
    cumulative_energy,
    learning_curves,
)
from greenctl.studies.packet.plot_data import DelayCurve, PacketPlotData, Timeline
from greenctl.studies.packet.report import CellUse, PacketReport, Service

MOST_BARS = 10
MOST_CURVES = 12
_AWAKE = {"active": RED, "idle": AMBER, "ssb": PINK, "transition": GREY}


def choices(figures: PacketPlotData) -> list[str]:
    """Return the cells that can be asked for."""
    return list(figures.timeline.cell_states)


def charts(report: PacketReport, figures: PacketPlotData, chosen: Sequence[str]) -> Iterator[Chart]:
    watched = {cell: figures.timeline.cell_states[cell] for cell in chosen or choices(figures)}
    timeline = figures.timeline.model_copy(update={"cell_states": watched})
    known = [*(state for cell in report.cells.values() for state in cell.states), *timeline.states]
    colours = _state_colours(known)
    order = dict.fromkeys([report.policy, *reversed(timeline.energy_j)])
    tracks = {policy: Track(timeline, policy) for policy in order}
    yield network_map(figures)
    unit, speeds = report.energy.unit, figures.user_throughput_mbps
    yield _energy_by_state(report.cells, colours, unit)
    if speeds:
        curves_mbps = {policy: speeds[policy] for policy in order if policy in speeds}
        yield user_throughputs(curves_mbps, report.qos.min_throughput_mbps)
    yield cumulative_energy(tracks, unit)
    if figures.delays and (services := report.qos.by_ue_type):
        yield _delays(
            {name: _resolved(curve, services[name]) for name, curve in figures.delays.items()},
            report.qos.max_late_pct,
        )
    yield _cell_states(timeline, colours, len(report.cells))
    yield active_cells(tracks)
    if report.training and report.training.curve:
        rule = (report.baselines or {}).get("tuned")
        rule_w = rule.energy.mean_power_w if rule else None
        curves = {report.policy: report.training.curve}
        yield learning_curves(curves, rule_w, report.qos.max_late_pct, unit)


def _state_colours(states: Iterable[str]) -> dict[str, str]:
    """Return warm colours for the awake states, and darker blues for deeper sleep."""
    levels = [state for state in dict.fromkeys(states) if state not in _AWAKE]
    blues = colormaps["Blues"](np.linspace(0.3, 0.92, len(levels)))
    return _AWAKE | dict(zip(levels, map(to_hex, blues), strict=True))


def _state_legend(figure: Figure, colours: Mapping[str, str], used: Iterable[str]) -> None:
    shown = set(used)
    legend(figure, ((Patch(color=c), state) for state, c in colours.items() if state in shown))


def _cell_states(timeline: Timeline, colours: Mapping[str, str], cell_count: int) -> Chart:
    rows = [
        (
            cell,
            round(start * timeline.slot_ms, 9),
            round(end * timeline.slot_ms, 9),
            timeline.states[code],
        )
        for cell, codes in timeline.cell_states.items()
        for start, end, code in _stretches(codes)
    ]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for row, name in enumerate(timeline.cell_states):
            own = [stretch[1:] for stretch in rows if stretch[0] == name]
            spans = [(start, end - start) for start, end, _ in own]
            fills = [colours[state] for *_, state in own]
            axes.broken_barh(spans, (row - 0.4, 0.8), facecolors=fills, antialiased=False)
        name_rows(axes, list(timeline.cell_states))
        axes.set(xlabel="Time (ms)", ylabel="Cell", xmargin=0)
        _state_legend(figure, colours, (state for *_, state in rows))

    shown = len(timeline.cell_states)
    which = f" These are {shown} of {cell_count:,} cells." * (shown < cell_count)
    return Chart(
        "cell-states",
        "Each cell's state over time",
        f"A slot with data or an SSB in it shows that, and any other its state at the end.{which}",
        columns(("cell", "start_ms", "end_ms", "state"), rows),
        draw,
        (WIDE[0], 1.1 + shown * (0.4 if shown < 8 else 0.2)),
    )


def _stretches(codes: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    starts = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist()]
    for start, end in zip(starts, [*starts[1:], len(codes)], strict=True):
        yield start, end, codes[start]


def _energy_by_state(cells: Mapping[str, CellUse], colours: Mapping[str, str], unit: str) -> Chart:
    def watts(cell: CellUse) -> list[float]:
        total_j = sum(use.energy_j for use in cell.states.values()) or 1
        uses = (cell.states.get(state) for state in colours)
        return [cell.mean_power_w * use.energy_j / total_j if use else 0 for use in uses]

    names, power_w = list(cells), np.array([watts(cell) for cell in cells.values()])
    is_many = len(cells) > MOST_BARS
    if is_many:
        most = np.argsort(-power_w.sum(axis=1), kind="stable")[:MOST_BARS]
        names = [*(names[row] for row in most), f"mean of all {len(cells):,}"]
        power_w = np.vstack([power_w[most], power_w.mean(axis=0)])

    def draw(figure: Figure) -> None:
        axes, starts = figure.subplots(), power_w.cumsum(axis=1) - power_w
        for column, fill in enumerate(colours.values()):
            axes.barh(range(len(names)), power_w[:, column], 0.6, starts[:, column], color=fill)
        name_rows(axes, names)
        axes.set(xlabel=f"Mean power ({unit})", ylabel="Cell")
        axes.set_xlim(0, power_w.sum(axis=1).max() * 1.04 or 1)
        _state_legend(figure, colours, np.array(list(colours))[power_w.any(axis=0)])

    rows = (
        (name, state, use.time_pct, use.energy_j)
        for name, cell in cells.items()
        for state, use in cell.states.items()
    )
    which = f", for the {MOST_BARS} cells that draw most" * is_many
    return Chart(
        "energy-by-state",
        "Energy by state",
        f"Each state's part of the energy, over all replications{which}.",
        columns(("cell", "state", "time_pct", "energy_j"), rows),
        draw,
        (HALF[0], 4.6),
    )


def _resolved(curve: DelayCurve, service: Service) -> DelayCurve:
    """Return the part of a curve that its packets resolve."""
    points = [
        (delay_ms, share)
        for delay_ms, share in zip(curve.delay_ms, curve.share_pct, strict=True)
        if 100 - share >= 100 / max(service.packets, 1)
    ]
    delay_ms, share_pct = map(list, zip(*points, strict=True))
    return DelayCurve(deadline_ms=curve.deadline_ms, delay_ms=delay_ms, share_pct=share_pct)


def _delays(curves: Mapping[str, DelayCurve], limit_pct: float) -> Chart:
    def draw(figure: Figure) -> None:
        axes, keys = figure.subplots(), []
        for index, (name, curve) in enumerate(list(curves.items())[:MOST_CURVES]):
            slower_pct = 100 - np.array(curve.share_pct)
            keys.append((axes.plot(curve.delay_ms, slower_pct, color=colour(index))[0], name))
            axes.axvline(curve.deadline_ms, color=colour(index), ls="--", lw=1)
        keys.append((axes.plot([], [], color=GREY, ls="--", lw=1)[0], "deadline"))
        if limit_pct:
            keys.append((axes.axhline(limit_pct, color="k", ls=":", lw=1), "QoS limit"))
        axes.set(xlabel="Delay (ms)", ylabel="Packets with a longer delay (%)", yscale="log")
        ends = [ms for curve in curves.values() for ms in (curve.deadline_ms, curve.delay_ms[-1])]
        if max(ends) > 30 * min(
            curve.delay_ms[len(curve.delay_ms) // 2] for curve in curves.values()
        ):
            axes.set_xscale("log")
        else:
            axes.set_xlim(left=0)
        plain_ticks(axes.xaxis)
        plain_ticks(axes.yaxis)
        legend(figure, keys)

    rows = (
        (name, curve.deadline_ms, delay_ms, share_pct)
        for name, curve in curves.items()
        for delay_ms, share_pct in zip(curve.delay_ms, curve.share_pct, strict=True)
    )
    return Chart(
        "delay",
        "Delay against the deadline",
        "Delivered packets, by UE type. Those to the right of their deadline are late.",
        columns(("ue_type", "deadline_ms", "delay_ms", "delivered_within_pct"), rows),
        draw,
    )
