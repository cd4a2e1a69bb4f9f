"""How CART's trees did on populations that they never saw."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from greenctl.reporting.chart import (
    GREY,
    RED,
    Chart,
    columns,
    legend,
    panel_size,
    panels,
    plain_ticks,
    short,
)
from greenctl.studies.rrc.report import Confusion, CurvePoint

MOST_COUNTED_STATES = 12


def confusion_matrices(cells: Mapping[str, Confusion]) -> Chart:
    def draw(figure: Figure) -> None:
        grid = panels(figure, len(cells))
        for axes, (name, confusion) in zip(grid, cells.items(), strict=True):
            image = _draw_confusion(axes, confusion)
            axes.set(title=short(name), xlabel="State chosen", ylabel="State needed")
        figure.colorbar(image, ax=grid, label="Share of the row (%)", shrink=0.6, aspect=30)

    rows = (
        (name, needed, given, count)
        for name, confusion in cells.items()
        for needed, counts in zip(confusion.states, confusion.counts, strict=True)
        for given, count in zip(confusion.states, counts, strict=True)
    )
    return Chart(
        "confusion",
        "Confusion matrices",
        "The trees alone, on populations never trained on. Left of the diagonal is too little.",
        columns(("cell", "state_needed", "state_chosen", "populations"), rows),
        draw,
        panel_size(len(cells), height=3.4),
    )


def _draw_confusion(axes: Axes, confusion: Confusion) -> AxesImage:
    counts, size = np.array(confusion.counts), len(confusion.states)
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="none", aspect="auto")
    ticks = range(0, size, -(-size // 16))
    names = [confusion.states[tick] for tick in ticks]
    axes.set_xticks(ticks, names, rotation=90, size=7.5)
    axes.set_yticks(ticks, names, size=7.5)
    axes.grid(False)
    axes.axline((0, 0), slope=1, color=GREY, lw=0.5, alpha=0.6)
    for row, column in np.argwhere(counts):
        if size <= MOST_COUNTED_STATES or (row != column and size <= 2 * MOST_COUNTED_STATES):
            ink = "white" if shares[row, column] > 55 else "black" if row == column else RED
            text = str(counts[row, column])
            points = min(8, 190 / size / max(len(text), 2) * 1.3)
            axes.text(column, row, text, ha="center", va="center", size=points, color=ink)
    return image


def learning_curve(curve: Sequence[CurvePoint]) -> Chart:
    rows = ((point.value, point.training_accuracy_pct, point.accuracy_pct) for point in curve)
    data = columns(("data_set_pct", "training_accuracy_pct", "accuracy_pct"), rows)

    def draw(figure: Figure) -> None:
        axes, (shares, *accuracies) = figure.subplots(), data.values()
        lines = [axes.plot(shares, accuracy, marker="o")[0] for accuracy in accuracies]
        axes.set(xlabel="Share of the data set (%)", ylabel="Accuracy (%)")
        plain_ticks(axes.yaxis)
        legend(figure, zip(lines, ("training", "held out"), strict=True))

    caption = "The mean over cells, with new trees for each share."
    return Chart("learning-curve", "Learning curve", caption, data, draw)
