"""A sweep's figures against the path that it varies, with confidence bands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from greenctl.reporting.chart import (
    MARKERS,
    Chart,
    Columns,
    colour,
    legend,
    panel_size,
    panels,
    plain_ticks,
    short,
    whole_ticks,
)
from greenctl.runs.sweeps.labels import label, value_text
from greenctl.runs.sweeps.report import Row, Sweep
from greenctl.scenario.changes import split_path

MOST_LINES = 12
MOST_PANELS = 12
_UNITS = {
    **{
        unit.lower(): unit
        for unit in ("ms", "s", "m", "km", "bytes", "W", "mW", "dB", "dBm", "dBi")
    },
    **{unit.lower(): unit for unit in ("kHz", "MHz", "GHz")},
    **{"pct": "%", "deg": "degrees", "mbps": "Mbit/s", "kbps": "kbit/s"},
}
MISSED: dict[str, Any] = {
    "marker": "x",
    "color": "black",
    "ls": "",
    "ms": 10,
    "mew": 1,
    "zorder": 5,
}


@dataclass(frozen=True)
class Arrangement:
    """Which path runs along the x axis, and which tell lines and panels apart."""

    x: str
    by_line: list[str]
    by_panel: list[str]
    is_named: bool

    @classmethod
    def of(cls, sweep: Sweep) -> "Arrangement":
        values = {path: {row.values[path] for row in sweep.rows} for path in sweep.paths}
        x, *others = sorted(values, key=lambda p: (not _are_numbers(values[p]), -len(values[p])))
        names = len({row.name for row in sweep.rows})
        fits = bool(others) and names * len(values[others[0]]) <= (6 if names > 1 else MOST_LINES)
        return cls(x, others[:fits], others[fits:], names > 1 or not fits)

    def line(self, row: Row) -> str:
        return label(row, self.by_line, self.is_named)


def row_data(rows: Sequence[Row], paths: Sequence[str]) -> Columns:
    """Return some metrics of each row, with their intervals."""
    return {
        "variant": [row.name for row in rows],
        **{path: [row.values[path] for row in rows] for path in rows[0].values},
        **{path: [row.at(path) for row in rows] for path in paths},
        **{f"ci95.{path}": [row.ci95.get(path) for row in rows] for path in paths},
        "qos.met": [row.met for row in rows],
    }


def interval_note(sweep: Sweep, rows: Sequence[Row], path: str, marks: str) -> str:
    if not any(path in row.ci95 for row in rows):
        return "One seed, so no interval."
    over = f"{len(sweep.seeds):,} seeds" if len(sweep.seeds) > 1 else "replications"
    return f"{marks} are 95% confidence intervals over {over}."


def curves(sweep: Sweep, name: str, title: str, path: str, y_label: str) -> Chart:
    arrangement = Arrangement.of(sweep)
    rows = [row for row in sweep.rows if row.at(path) is not None]
    groups: dict[str, dict[str, list[Row]]] = {}
    for row in rows:
        panel = label(row, arrangement.by_panel, named=False)
        groups.setdefault(panel, {}).setdefault(arrangement.line(row), []).append(row)
    lines = list(dict.fromkeys(map(arrangement.line, rows)))
    shown = dict(list(groups.items())[:MOST_PANELS])
    xs = list(dict.fromkeys(row.values[arrangement.x] for row in rows))
    places = {x: x if _are_numbers(xs) else index for index, x in enumerate(xs)}

    def draw(figure: Figure) -> None:
        keys = {}
        grid = panels(figure, len(shown), sharey=True)
        for axes, (panel, by_line) in zip(grid, shown.items(), strict=True):
            for index, line in enumerate(lines[:MOST_LINES]):
                points = [(places[row.values[arrangement.x]], row) for row in by_line.get(line, ())]
                keys[line] = _draw_line(axes, sorted(points, key=lambda pair: pair[0]), path, index)
            axes.set(title=short(panel, 44), xlabel=axis_label(arrangement.x))
            _scale_x(axes, xs)
        for axes in grid[::3]:
            axes.set_ylabel(y_label)
        top = grid[0].get_ylim()[1]
        grid[0].set_ylim(min(0, *(row.at(path) for row in rows)), top + abs(top) / 30)
        plain_ticks(grid[0].yaxis)
        entries = [(key, line) for line, key in keys.items()]
        if not all(row.met for row in rows):
            entries.append((grid[0].plot([], [], **MISSED)[0], "misses QoS"))
        legend(figure, entries)

    is_cut = len(groups) > MOST_PANELS or len(lines) > MOST_LINES
    caption = interval_note(sweep, rows, path, "Bands") + " Not all fit: see the data." * is_cut
    return Chart(name, title, caption, row_data(rows, [path]), draw, panel_size(len(shown)))


def _draw_line(axes: Axes, points: Sequence[tuple[Any, Row]], path: str, index: int) -> object:
    x = np.array([place for place, _ in points], dtype=float)
    y = np.array([row.at(path) for _, row in points], dtype=float)
    width = np.array([row.ci95.get(path, np.nan) for _, row in points], dtype=float)
    missed = np.array([not row.met for _, row in points], dtype=bool)
    axes.fill_between(x, y - width, y + width, color=colour(index), alpha=0.2, lw=0)
    axes.plot(x[missed], y[missed], **MISSED)
    marker = MARKERS[index] if len(points) <= 40 else ""
    return axes.plot(x, y, color=colour(index), marker=marker, clip_on=False)[0]


def _are_numbers(values: Iterable[object]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _scale_x(axes: Axes, xs: Sequence[Any]) -> None:
    if not _are_numbers(xs):
        names = [short(value_text(x), 20) for x in xs]
        slant: Any = {"rotation": 30, "ha": "right"} if sum(map(len, names)) > 40 else {}
        axes.set_xticks(range(len(xs)), names, **slant)
        return
    gaps = np.diff(sorted(xs))
    if min(xs) > 0 and max(xs) >= 50 * min(xs) and gaps.max() > 5 * gaps.min():
        axes.set_xscale("log")
        if max(xs) <= 1000 * min(xs):
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    elif all(isinstance(x, int) for x in xs):
        whole_ticks(axes.xaxis)
    plain_ticks(axes.xaxis)


def axis_label(path: str) -> str:
    """Return `Deadline (ms), downloader` for ue_types.downloader.deadline_ms."""
    *above, key = split_path(path) or (path,)
    stem, _, ending = key.rpartition("_")
    name, unit = (stem, f" ({_UNITS[ending]})") if stem and ending in _UNITS else (key, "")
    owner = f", {short(above[1])}" if len(above) > 1 else ""
    return short(name.replace("_", " ").capitalize()) + unit + owner
