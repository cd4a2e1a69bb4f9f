"""The charts of a capacity run with RRC demand."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from greenctl.reporting.chart import (
    BLUE,
    GREEN,
    GREY,
    HALF,
    RED,
    SKY,
    WIDE,
    Chart,
    colour,
    columns,
    legend,
    panel_size,
    panels,
    short,
    whole_ticks,
)
from greenctl.reporting.tree_chart import tree_chart
from greenctl.studies.rrc.cart.charts import confusion_matrices, learning_curve
from greenctl.studies.rrc.day_charts import power_chart, states_chart
from greenctl.studies.rrc.plot_data import (
    DemandDistribution,
    LadderPlotData,
    RrcPlotData,
    TreePlotData,
)
from greenctl.studies.rrc.report import RrcReport

MOST_CELLS = 6


def choices(plot_data: RrcPlotData) -> list[str]:
    """Return the cells that can be asked for."""
    return list(plot_data.demand)


def charts(report: RrcReport, plot_data: RrcPlotData, chosen: Sequence[str]) -> Iterator[Chart]:
    """Yield the charts of the `chosen` cells, or else of the busiest."""
    busiest = sorted(plot_data.demand, key=lambda name: -plot_data.demand[name].mean)[:MOST_CELLS]
    wanted = set(chosen or busiest)
    demand = {name: cell for name, cell in plot_data.demand.items() if name in wanted}
    which = (
        "" if chosen or len(demand) == len(report.cells) else f" The {len(demand)} busiest cells."
    )
    if report.day:
        yield power_chart(report.day)
        yield states_chart(report.day, list(demand))
        which += " Each is shown in its hardest period."
    yield _demand(demand, plot_data.quantile_pct, which)
    if len(report.cells) > MOST_CELLS:
        yield _fleet(report)
    yield _simulation(plot_data)
    if ladders := [ladder for ladder in plot_data.ladders if wanted.intersection(ladder.cells)]:
        yield _ladders(ladders, demand)
    if report.training:
        confusions = {n: cell.confusion for n, cell in report.training.cells.items() if n in wanted}
        if confusions:
            yield confusion_matrices(confusions)
        if report.training.studies:
            yield learning_curve(report.training.studies.learning_curve)
    for name in (name for name in demand if name in plot_data.trees):
        yield _tree(name, plot_data.trees[name])


def _tree(cell: str, data: TreePlotData) -> Chart:
    title = f"The tree of {short(cell, 80)}"
    return tree_chart(f"tree-{cell}", title, data.tree, lambda value: data.states[int(value)])


def _demand(cells: Mapping[str, DemandDistribution], quantile_pct: float, which: str) -> Chart:
    def draw(figure: Figure) -> None:
        for axes, (name, cell) in zip(panels(figure, len(cells)), cells.items(), strict=True):
            edges = np.array([cell.bearers[0] - cell.bin_bearers, *cell.bearers]) + 0.5
            axes.stairs(100 * np.array(cell.probability), edges, fill=True, color=SKY)
            axes.axvline(cell.capacity_bearers, color=GREEN, lw=2)
            axes.axvline(cell.demand_bearers, color=RED, ls="--", lw=1.2)
            title = f"{short(name, 16)}: {cell.state} holds {cell.capacity_bearers:,}"
            axes.set(title=title, xlabel="Demand (bearers)", ylabel="Probability (%)")
            whole_ticks(axes.xaxis)
            cumulative = axes.twinx()
            cumulative.plot(cell.bearers, 100 * np.array(cell.cumulative), color=BLUE, lw=1.2)
            cumulative.set(ylim=(0, 105), ylabel="Cumulative (%)")
            cumulative.spines["right"].set_visible(True)
            cumulative.grid(False)
        keys = {
            "probability": Patch(color=SKY),
            "cumulative": Line2D([], [], color=BLUE),
            f"{quantile_pct:g}% of demand": Line2D([], [], color=RED, ls="--"),
            "capacity left on": Line2D([], [], color=GREEN),
        }
        legend(figure, ((key, text) for text, key in keys.items()))

    rows = (
        (name, *point, cell.demand_bearers, cell.capacity_bearers)
        for name, cell in cells.items()
        for point in zip(cell.bearers, cell.probability, cell.cumulative, strict=True)
    )
    names = "cell", "bearers", "probability", "cumulative", "demand_bearers", "capacity_bearers"
    return Chart(
        "demand",
        "Demand and the chosen capacity",
        f"Each cell's exact distribution. Demand beyond the green line is shortfall.{which}",
        columns(names, rows),
        draw,
        panel_size(len(cells)),
    )


def _fleet(report: RrcReport) -> Chart:
    names = "cell", "state", "demand_bearers", "capacity_bearers", "full_capacity_bearers"
    rows = (
        (name, *(getattr(cell, key) for key in names[1:])) for name, cell in report.cells.items()
    )
    data = columns(names, rows)

    def draw(figure: Figure) -> None:
        axes, demand = figure.subplots(), data["demand_bearers"]
        keys = [
            (axes.scatter(demand, data[column], s=12, color=fill, lw=0, rasterized=True), text)
            for column, fill, text in (
                ("full_capacity_bearers", GREY, "full capacity"),
                ("capacity_bearers", GREEN, "capacity left on"),
            )
        ]
        enough = axes.axline((0, 0), slope=1, color=RED, ls="--", lw=1)
        axes.set(xlabel="Demand to be met (bearers)", ylabel="Capacity (bearers)")
        legend(figure, [*keys, (enough, "just enough")])

    caption = "One pair of dots for each cell. A cell below the line misses the limit."
    return Chart("all-cells", "Every cell's capacity against its demand", caption, data, draw)


def _simulation(plot_data: RrcPlotData) -> Chart:
    simulation = plot_data.simulation
    busiest = sorted(simulation.bearers, key=lambda name: -plot_data.demand[name].mean)[:MOST_CELLS]
    cells = {name: bearers for name, bearers in simulation.bearers.items() if name in busiest}

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        keys = [
            (axes.plot(bearers, color=colour(index), lw=1.1)[0], name)
            for index, (name, bearers) in enumerate(cells.items())
        ]
        settling = axes.axvspan(0, simulation.settling_steps, color=GREY, alpha=0.2, lw=0)
        axes.set(xlabel="Time (steps)", ylabel="In use (bearers)", xmargin=0)
        axes.set_ylim(bottom=0)
        legend(figure, [*keys, (settling, "settling")])

    rows = ((name, *point) for name, bearers in cells.items() for point in enumerate(bearers))
    return Chart(
        "bearers-over-time",
        "Bearers in use over time",
        "One simulation of the users' RRC states. The decisions use the exact distribution.",
        columns(("cell", "step", "bearers"), rows),
        draw,
        HALF if len(plot_data.demand) > MOST_CELLS else (WIDE[0], 3.2),
    )


def _ladders(ladders: Sequence[LadderPlotData], demand: Mapping[str, DemandDistribution]) -> Chart:
    def draw(figure: Figure) -> None:
        for axes, ladder in zip(panels(figure, len(ladders)), ladders, strict=True):
            shown = [cell for cell in ladder.cells if cell in demand]
            _draw_ladder(axes, ladder, {demand[cell].state for cell in shown})
            axes.set(title=short(", ".join(shown), 36), xlabel="Capacity (bearers)")
            axes.set_ylabel("Power without traffic (W)")
        keys = (BLUE, "state"), (RED, "chosen")
        legend(figure, ((Line2D([], [], color=c, marker="o", ls=""), text) for c, text in keys))

    rows = (
        (cell, state.name, state.bearers, state.power_w, state.name == demand[cell].state)
        for ladder in ladders
        for cell in ladder.cells
        if cell in demand
        for state in ladder.states
    )
    return Chart(
        "ladders",
        "Sleep ladders",
        "What each state carries and draws. The line is the least power for each capacity.",
        columns(("cell", "state", "bearers", "power_w", "chosen"), rows),
        draw,
        panel_size(len(ladders)),
    )


def _draw_ladder(axes: Axes, ladder: LadderPlotData, chosen: set[str]) -> None:
    states = sorted(ladder.states, key=lambda state: state.bearers or 0)
    bearers, power_w = [s.bearers or 0 for s in states], [s.power_w for s in states]
    least_w = np.minimum.accumulate(power_w[::-1])[::-1]
    axes.step(bearers, least_w, where="pre", color=GREY, lw=1)
    axes.plot(bearers, power_w, "o", color=BLUE, ms=3.5)
    for state in (state for state in states if state.name in chosen):
        place = state.bearers or 0, state.power_w
        axes.plot(*place, "o", color=RED, ms=7)
        axes.annotate(state.name, place, (6, -10), textcoords="offset points", size=8.5, color=RED)
