"""The RRC study's day: power and states by time of day."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from greenctl.reporting.chart import BLUE, GREY, RED, WIDE, Chart, columns, legend, name_rows
from greenctl.studies.rrc.report import RrcDay


def power_chart(day: RrcDay) -> Chart:
    names = "start", "power_w", "no_sleep_power_w", "met"
    data = columns(names, ([getattr(period, name) for name in names] for period in day.periods))
    edges = np.linspace(0, 24, len(day.periods) + 1)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        keys = [
            (axes.stairs(data[name], edges, baseline=None, color=colour, lw=1.6), label)
            for name, colour, label in (
                ("no_sleep_power_w", GREY, "everything on"),
                ("power_w", BLUE, "this policy"),
            )
        ]
        missed = [
            axes.axvspan(*edges[period : period + 2], color=RED, alpha=0.15, lw=0)
            for period, met in enumerate(data["met"])
            if not met
        ]
        axes.set(xlabel="Time of day (h)", xticks=range(0, 25, 3), xlim=(0, 24), ylim=(0, None))
        axes.set_ylabel("Power (relative units)" if day.kwh is None else "Power (W)")
        legend(figure, [*keys, *((span, "QoS missed") for span in missed[:1])])

    return Chart("day-power", "Power over the day", "All cells together.", data, draw)


def states_chart(day: RrcDay, cells: Sequence[str]) -> Chart:
    rows = ((cell, period.start, period.states[cell]) for cell in cells for period in day.periods)
    period_h = 24 / len(day.periods)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for row, cell in enumerate(cells):
            states = [period.states[cell] for period in day.periods]
            starts = [n for n, state in enumerate(states) if not n or state != states[n - 1]]
            for start, end in zip(starts, [*starts[1:], len(states)], strict=True):
                left_h, length_h = start * period_h, (end - start) * period_h
                axes.barh(row, length_h, 0.8, left_h, color=BLUE, alpha=0.25, ec="white", lw=2)
                if length_h >= 1:
                    middle_h = left_h + length_h / 2
                    axes.text(middle_h, row, states[start], ha="center", va="center", size=7.5)
        name_rows(axes, cells)
        axes.set(xlabel="Time of day (h)", xticks=range(0, 25, 3), xlim=(0, 24))
        axes.grid(False)

    caption = "LxSy has x - 1 layers fully on, and one in state y. states.csv lists every cell."
    data, size = columns(("cell", "start", "state"), rows), (WIDE[0], 1 + 0.4 * len(cells))
    return Chart("day-states", "States over the day", caption, data, draw, size)
