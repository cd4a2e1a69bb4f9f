"""The figures of a comparison or a sweep."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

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
from greenctl.runs.sweeps.curves import MISSED, MOST_LINES, curves, interval_note, row_data
from greenctl.runs.sweeps.labels import baseline_of, label, shares_no_sleep, value_text
from greenctl.runs.sweeps.report import COSTS, POWER, Row, Sweep
from greenctl.studies import STUDIES

MOST_BARS = 40
POWER_LABEL = "Mean power (W)"


def charts(sweep: Sweep, overlaid: Sequence[tuple[Row, RunView]]) -> Iterator[Chart]:
    costed = [row for row in sweep.rows if row.at(sweep.against) is not None]
    if costed and sweep.front_asked:
        yield _trade_off(sweep, costed)
    if sweep.paths and sweep.rows:
        yield curves(sweep, "power", "Power", POWER, POWER_LABEL)
        if shares_no_sleep(sweep):
            yield curves(sweep, "saving", "Saving", "energy.saving_pct", _saving_label(sweep))
        if costed:
            cost = COSTS[sweep.against].label
            yield curves(sweep, "qos", cost.capitalize(), sweep.against, _cost_label(sweep))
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


def _saving_label(sweep: Sweep) -> str:
    return f"Saving against {baseline_of(sweep.rows[0])} (%)"


def _cost_label(sweep: Sweep) -> str:
    cost = COSTS[sweep.against]
    return f"{cost.label[0].upper()}{cost.label[1:]} ({cost.unit})"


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
        axes.set(xlabel=POWER_LABEL, ylabel="Policy", xmargin=0.14)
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
        axes.set(xlabel=f"Power above {short(str(rows[0].best))} (W)", ylabel="Policy")

    caption = "Paired on the same traffic. A 95% interval that crosses 0 is within sampling noise."
    return Chart("differences", "The best one's close rivals", caption, data, draw)


def _trade_off(sweep: Sweep, rows: Sequence[Row]) -> Chart:
    cost = sweep.against
    by_name: dict[str, list[Row]] = {}
    for row in rows:
        by_name.setdefault(row.name, []).append(row)
    front = sorted((row for row in rows if row.pareto), key=lambda row: row.at(cost))

    def points(some: Sequence[Row]) -> tuple[list[float], list[float]]:
        return [row.at(cost) for row in some], [row.power_w for row in some]

    def draw(figure: Figure) -> None:
        axes, keys = figure.subplots(), []
        for index, (name, own) in enumerate(by_name.items()):
            x_width, y_width = ([row.ci95.get(p, 0) for row in own] for p in (cost, POWER))
            axes.errorbar(*points(own), y_width, x_width, ls="", color=colour(index), lw=1)
            marker = MARKERS[index % len(MARKERS)]
            keys.append((axes.plot(*points(own), marker, color=colour(index), ms=6)[0], name))
        del keys[MOST_LINES:]
        if len(front) > 1:
            keys.append(
                (axes.step(*points(front), where="post", color=GREY, zorder=1)[0], "Pareto front")
            )
        if missing := [row for row in rows if not row.met]:
            keys.append((axes.plot(*points(missing), **MISSED)[0], "misses QoS"))
        for place, text in _front_labels(sweep, front).items():
            axes.annotate(text, place, (4, 5), textcoords="offset points", size=8, color=INK)
        axes.set(xlabel=_cost_label(sweep), ylabel=POWER_LABEL)
        axes.margins(0.08)
        plain_ticks(axes.yaxis)
        legend(figure, keys)

    is_labelled = bool(_front_labels(sweep, front))
    caption = "Lower and further left is better. " + interval_note(sweep, rows, POWER, "Whiskers")
    caption += f" Labels give {sweep.paths[0]}." if is_labelled else ""
    data = {**row_data(rows, [POWER, cost]), "pareto": [row.pareto for row in rows]}
    return Chart("pareto", f"Power against {COSTS[cost].label}", caption, data, draw)


def _front_labels(sweep: Sweep, front: Sequence[Row]) -> Mapping[tuple[float, float], str]:
    """Return the varied value at each point of the front that has room for it."""
    if not sweep.front_asked or len(sweep.paths) != 1 or not front:
        return {}
    places = np.array([(row.at(sweep.against), row.power_w) for row in front])
    room, labels, last = np.ptp(places, axis=0) / 25, {}, None
    for row, place in zip(front, places, strict=True):
        if last is None or (abs(place - last) > room).any():
            labels[place[0], place[1]], last = short(value_text(*row.values.values()), 12), place
    return labels
