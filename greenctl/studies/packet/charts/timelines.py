"""Policies over the same stretch of traffic, for a single run and for a comparison."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from greenctl.reporting.chart import (
    HALF,
    WIDE,
    Chart,
    colour,
    columns,
    legend,
    plain_ticks,
    short,
    whole_ticks,
)
from greenctl.reporting.saved_run import SavedRun
from greenctl.studies.packet.charts.throughput import user_throughputs
from greenctl.studies.packet.plot_data import PacketPlotData, Timeline
from greenctl.studies.packet.report import CurvePoint

_DASHES = "-", "--", "-."
"""Lines that lie on each other still show."""


@dataclass(frozen=True)
class Track:
    """One policy of a timeline."""

    timeline: Timeline
    policy: str

    @property
    def energy_j(self) -> list[float]:
        return self.timeline.energy_j[self.policy]

    @property
    def active_cells(self) -> list[int]:
        return self.timeline.active_cells[self.policy]

    @property
    def awake_cells(self) -> list[int]:
        return self.timeline.awake_cells[self.policy]

    @property
    def edges_ms(self) -> list[float]:
        return (np.arange(len(self.energy_j) + 1) * self.timeline.slot_ms).round(9).tolist()


def overlays(runs: Mapping[str, tuple[SavedRun, PacketPlotData]]) -> Iterator[Chart]:
    """Yield the charts that set several runs on the same axes."""
    tracks = {name: Track(data.timeline, run.report.policy) for name, (run, data) in runs.items()}
    unit = next(iter(runs.values()))[0].report.energy.unit
    speeds = {
        name: speed
        for name, (run, data) in runs.items()
        if (speed := data.user_throughput_mbps.get(run.report.policy))
    }
    if speeds:
        yield user_throughputs(speeds)
    yield cumulative_energy(tracks, unit)
    yield active_cells(tracks)
    trainings = {name: getattr(run.report, "training", None) for name, (run, _) in runs.items()}
    curves: dict[str, list[CurvePoint]] = {
        name: training.curve if training else [] for name, training in trainings.items()
    }
    if any(curves.values()):
        yield learning_curves(curves, unit=unit)


def cumulative_energy(tracks: Mapping[str, Track], unit: str) -> Chart:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        lines = [
            axes.plot(
                track.edges_ms, [0, *track.energy_j], color=colour(index), ls=_DASHES[index % 3]
            )[0]
            for index, track in enumerate(tracks.values())
        ]
        joules = "J" if unit == "W" else f"{unit} x s"
        axes.set(xlabel="Time (ms)", ylabel=f"Cumulative energy ({joules})", xmargin=0)
        axes.set_ylim(bottom=0)
        legend(figure, zip(lines, tracks, strict=True))

    rows = (
        (name, time_ms, energy_j)
        for name, track in tracks.items()
        for time_ms, energy_j in zip(track.edges_ms[1:], track.energy_j, strict=True)
    )
    return Chart(
        "cumulative-energy",
        "Cumulative energy",
        "The whole network, over the start of the first replication.",
        columns(("policy", "time_ms", "energy_j"), rows),
        draw,
        HALF,
    )


def active_cells(tracks: Mapping[str, Track]) -> Chart:
    def draw(figure: Figure) -> None:
        rows = figure.subplots(len(tracks), sharex=True, sharey=True, squeeze=False)[:, 0]
        for index, (axes, (name, track)) in enumerate(zip(rows, tracks.items(), strict=True)):
            for counts, alpha in ((track.awake_cells, 0.3), (track.active_cells, 1)):
                axes.stairs(counts, track.edges_ms, fill=True, color=colour(index), alpha=alpha)
            means = (
                f"{np.mean(track.awake_cells):.2f} awake, {np.mean(track.active_cells):.2f} sending"
            )
            axes.set_title(f"{short(name, 80)}: on average {means}", pad=3)
            axes.margins(x=0)
            whole_ticks(axes.yaxis)
        rows[-1].set_xlabel("Time (ms)")
        rows[-1].set_ylim(0, max(max(track.awake_cells) for track in tracks.values()) * 1.05 or 1)
        figure.supylabel("Active cells (count)", size=9.5)

    rows = (
        (name, *slot)
        for name, track in tracks.items()
        for slot in zip(track.edges_ms[:-1], track.awake_cells, track.active_cells, strict=True)
    )
    return Chart(
        "active-cells",
        "Active cells over time",
        "In each slot: the cells that are awake (pale), and those of them that send (dark).",
        columns(("policy", "time_ms", "awake_cells", "sending_cells"), rows),
        draw,
        (WIDE[0], 0.85 * len(tracks) + 0.7),
    )


def learning_curves(
    curves: Mapping[str, list[CurvePoint]],
    rule_w: float | None = None,
    limit_pct: float | None = None,
    unit: str = "W",
) -> Chart:
    """Return the learners' checkpoints, with the paper's own reward where they have it."""
    points = [point for curve in curves.values() for point in curve]
    has_reward = any(point.reward is not None for point in points)
    labels = {"power_w": f"Mean power ({unit})", "late_pct": "Late packets (%)"}
    if any(point.throughput_loss_pct is not None for point in points):
        labels["throughput_loss_pct"] = "Throughput loss (%)"
    labels |= {"reward": "Reward (per slot)"} if has_reward else {}

    def draw(figure: Figure) -> None:
        power, late, *_ = row = figure.subplots(1, len(labels))
        keys = {}
        for axes, (field, label) in zip(row, labels.items(), strict=True):
            for index, (name, curve) in enumerate(curves.items()):
                values = np.array([getattr(point, field) for point in curve], dtype=float)
                steps = [point.steps / 1000 for point in curve]
                keys[name] = axes.plot(steps, values, color=colour(index), marker=".")[0]
            axes.set(xlabel="Training steps (thousands)", ylabel=label)
            plain_ticks(axes.xaxis)
        entries = [(line, name) for name, line in keys.items() if curves[name]]
        if rule_w is not None:
            entries.append((power.axhline(rule_w, color="k", ls="--", lw=1), "tuned, as evaluated"))
        if limit_pct is not None:
            entries.append((late.axhline(limit_pct, color="k", ls=":", lw=1), "QoS limit"))
        late.set_ylim(bottom=0)
        legend(figure, entries)

    fields = ("steps", *labels)
    rows = (
        (name, *(getattr(point, field) for field in fields))
        for name, curve in curves.items()
        for point in curve
    )
    return Chart(
        "learning-curve",
        "Learning curve",
        f"Checkpoints on {'training' if has_reward else 'validation'} traffic, "
        "which the reported figures do not use.",
        columns(("policy", *fields), rows),
        draw,
        (WIDE[0], 3.3),
    )
