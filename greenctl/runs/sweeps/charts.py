"""The figures of a comparison or a sweep."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from greenctl.reporting.chart import (
    GREY,
    HALF,
    INK,
    MARKERS,
    RED,
    Chart,
    colour,
    columns,
    legend,
    name_rows,
    plain_ticks,
    short,
)
from greenctl.runs.page.views import RunView
from greenctl.runs.sweeps.curves import (
    MISSED,
    MOST_LINES,
    axis_label,
    curves,
    interval_note,
    row_data,
)
from greenctl.runs.sweeps.labels import baseline_of, label, shares_no_sleep, value_text
from greenctl.runs.sweeps.report import COSTS, POWER, SAVING, Row, Sweep
from greenctl.studies import STUDIES
from greenctl.study import Cost

MOST_BARS = 40
LOG_AXIS_RATIO = 20
MOST_MARGIN = 0.25
"""The most that an axis reaches beyond its points, as a share of their range."""


def charts(sweep: Sweep, overlaid: Sequence[tuple[Row, RunView]]) -> Iterator[Chart]:
    costed = [row for row in sweep.rows if row.at(sweep.against) is not None]
    if costed and sweep.front_asked:
        yield _trade_off(sweep, costed)
    if sweep.paths and sweep.rows:
        yield curves(sweep, "power", "Power", POWER, _power_label(sweep))
        if shares_no_sleep(sweep):
            yield curves(sweep, "saving", "Saving", SAVING, _saving_label(sweep))
        if costed:
            for index, (path, cost) in enumerate(_costs_drawn(sweep).items()):
                name = path.partition(".")[2].replace("_", "-") if index else "qos"
                yield curves(sweep, name, _capitalized(cost.label), path, _cost_label(path))
    elif sweep.rows:
        yield _bars(sweep, sweep.rows[:MOST_BARS])
        paired = (row for row in sweep.rows if row.excess_power_ci95_w is not None)
        if close := [row for row in paired if abs(row.excess_power_w or 0) < row.power_w / 3]:
            yield _differences(sweep, close[:MOST_BARS])
    if costed and not sweep.front_asked:
        yield _trade_off(sweep, costed)
    if overlaid and (draw := STUDIES[sweep.rows[0].study].overlays()):
        yield from draw({_name(row, sweep): (view.run, view.plot_data) for row, view in overlaid})


def _name(row: Row, sweep: Sweep) -> str:
    return label(row, named=not sweep.paths or len({each.name for each in sweep.rows}) > 1)


def _power_label(sweep: Sweep) -> str:
    return f"Mean power ({sweep.unit})"


def _saving_label(sweep: Sweep) -> str:
    return f"Saving against {baseline_of(sweep.rows[0])} (%)"


def _costs_drawn(sweep: Sweep) -> dict[str, Cost]:
    """Return the cost that the front is against, and those that every page shows."""
    paths = [sweep.against, *(path for path, cost in COSTS.items() if cost.is_always_shown)]
    return {path: COSTS[path] for path in paths if any(r.at(path) is not None for r in sweep.rows)}


def _capitalized(text: str) -> str:
    return text[0].upper() + text[1:]


def _cost_label(path: str) -> str:
    return f"{_capitalized(COSTS[path].label)} ({COSTS[path].unit})"


def _bars(sweep: Sweep, rows: Sequence[Row]) -> Chart:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for index, row in enumerate(rows):
            width = row.ci95.get(POWER)
            style: Any = {} if row.met else {"hatch": "///", "edgecolor": "white", "lw": 0}
            axes.barh(index, row.power_w, 0.6, xerr=width, color=colour(index), capsize=3, **style)
            text = f"{row.power_w:,.{0 if row.power_w >= 1000 else 2}f}" + ", misses QoS" * (
                not row.met
            )
            end = row.power_w + (width or 0), index
            ink = INK if row.met else RED
            axes.annotate(
                text, end, (4, 0), textcoords="offset points", va="center", size=8.5, color=ink
            )
        name_rows(axes, [row.name for row in rows])
        axes.set(xlabel=_power_label(sweep), ylabel="Policy", xmargin=0.14)
        plain_ticks(axes.xaxis)

    caption = interval_note(sweep, rows, POWER, "Whiskers")
    size = HALF[0], max(HALF[1], 0.25 * len(rows))
    return Chart("power", "Power", caption, row_data(rows, [POWER]), draw, size)


def _differences(sweep: Sweep, rows: Sequence[Row]) -> Chart:
    names = "variant", "best", "excess_power_w", "excess_power_ci95_w"
    data = columns(names, ((r.name, r.best, r.excess_power_w, r.excess_power_ci95_w) for r in rows))

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for index, row in enumerate(rows):
            ink, width = colour(sweep.rows.index(row)), row.excess_power_ci95_w
            axes.errorbar(row.excess_power_w or 0, index, xerr=width, fmt="o", color=ink, capsize=5)
        axes.axvline(0, color=INK, lw=1)
        name_rows(axes, [row.name + " (misses QoS)" * (not row.met) for row in rows])
        axes.set(xlabel=f"Power above {short(str(rows[0].best))} ({sweep.unit})", ylabel="Policy")

    caption = "Paired on the same traffic. A 95% interval that crosses 0 is within sampling noise."
    return Chart("differences", "The best one's close rivals", caption, data, draw)


def _trade_off(sweep: Sweep, rows: Sequence[Row]) -> Chart:
    """Return the saving against a QoS cost, with a curve for each policy."""
    cost = sweep.against
    gain, gain_label = (
        (SAVING, _saving_label(sweep)) if shares_no_sleep(sweep) else (POWER, _power_label(sweep))
    )
    lines: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: row.at(cost)):
        lines.setdefault(row.name, []).append(row)
    lines = {name: lines[name] for name in dict.fromkeys(row.name for row in rows)}
    front = sorted((row for row in rows if row.pareto), key=lambda row: row.at(cost))

    # A rule that ignores the varied limit gives one point, which meets some limits and not others.
    meeting = {(row.at(cost), row.at(gain)) for row in rows if row.met}

    def points(some: Sequence[Row]) -> tuple[list[float], list[float]]:
        return [row.at(cost) for row in some], [row.at(gain) for row in some]

    def draw(figure: Figure) -> None:
        axes, keys = figure.subplots(), []
        style = "-" if len(sweep.paths) == 1 else ""
        for index, (name, own) in enumerate(lines.items()):
            x_width, y_width = ([row.ci95.get(p, 0) for row in own] for p in (cost, gain))
            axes.errorbar(*points(own), y_width, x_width, ls="", color=colour(index), lw=0.8)
            marker = MARKERS[index % len(MARKERS)] + style
            keys.append((axes.plot(*points(own), marker, color=colour(index), ms=5)[0], name))
        del keys[MOST_LINES:]
        if len(front) > 1:
            rings = axes.plot(*points(front), "o", ms=10, mfc="none", mec=GREY, zorder=1)
            keys.append((rings[0], "Pareto front"))
        if missing := [row for row in rows if (row.at(cost), row.at(gain)) not in meeting]:
            keys.append((axes.plot(*points(missing), **MISSED)[0], "misses QoS"))
        for place, text in labels.items():
            axes.annotate(text, place, (6, -11), textcoords="offset points", size=8, color=INK)
        axes.set(xlabel=_cost_label(cost), ylabel=gain_label)
        costs = points(rows)[0]
        if min(costs) > 0 and max(costs) > LOG_AXIS_RATIO * min(costs):
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.margins(0.08)
        if axes.get_xscale() == "linear":
            axes.set_xlim(_near(axes.get_xlim(), costs))
        axes.set_ylim(_near(axes.get_ylim(), points(rows)[1]))
        plain_ticks(axes.xaxis)
        plain_ticks(axes.yaxis)
        legend(figure, keys)

    labels = _front_labels(sweep, front, gain)
    caption = f"{'Higher' if gain == SAVING else 'Lower'} and further left is better. "
    caption += interval_note(sweep, rows, gain, "Whiskers")
    caption += f" Labels give: {axis_label(sweep.paths[0])}." if labels else ""
    data = row_data(rows, list(dict.fromkeys([POWER, gain, cost])))
    title = f"{'Saving' if gain == SAVING else 'Power'} against {COSTS[cost].label}"
    return Chart("pareto", title, caption, {**data, "pareto": [row.pareto for row in rows]}, draw)


def _near(limits: tuple[float, float], values: Sequence[float]) -> tuple[float, float]:
    """Return an axis's limits, narrowed so that wide intervals do not squeeze the curves."""
    room = MOST_MARGIN * float(np.ptp(values))
    if not room:
        return limits
    return max(limits[0], min(values) - room), min(limits[1], max(values) + room)


def _front_labels(sweep: Sweep, front: Sequence[Row], gain: str) -> dict[tuple[float, float], str]:
    """Return the varied value at each point of the front that has room for it."""
    if not sweep.front_asked or len(sweep.paths) != 1 or not front:
        return {}
    places = np.array([(row.at(sweep.against), row.at(gain)) for row in front])
    room, labels, last = np.ptp(places, axis=0) / 25, {}, None
    for row, place in zip(front, places, strict=True):
        if last is None or (abs(place - last) > room).any():
            labels[place[0], place[1]], last = short(value_text(*row.values.values()), 12), place
    return labels
