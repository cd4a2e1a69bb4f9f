"""What a figure is, how all of them look, and turning one into a file."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from greenctl.support.wording import visible

Columns = Mapping[str, Sequence[Any]]

# The first seven stay apart for readers with colour blindness (Okabe and Ito).
COLOURS = [
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#4d4d4d"),
    *("#882255", "#999933", "#332288", "#44aa99", "#a6761d"),
]
BLUE, RED, GREEN, PINK, AMBER, SKY, INK = COLOURS[:7]
GREY = "#9aa0a6"
MARKERS = "osD^vP<>Xph*"
HALF, WIDE = (5.4, 3.7), (11.2, 3.7)
"""Sizes in inches: one of the page's two columns, and both."""
LONGEST_LABEL = 28

_STYLE: Any = {
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#6b7178",
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-6, 9),
    "grid.color": "#e8eaed",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.columnspacing": 1.3,
    "legend.handlelength": 1.6,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
}
FORMATS: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "pdf": {"CreationDate": None},
    "png": {},
}
"""Each with the metadata to leave out, so that the same run gives the same file."""


@dataclass(frozen=True)
class Chart:
    """One figure. `data` is what it shows, and is exported beside it."""

    name: str
    title: str
    caption: str
    data: Columns
    draw: Callable[[Figure], None]
    size: tuple[float, float] = HALF

    @property
    def is_wide(self) -> bool:
        return self.size[0] > HALF[0]

    def images(self, formats: Iterable[str], salt: str = "") -> dict[str, bytes]:
        """Draw it once, and return a file in each format. `salt` keeps a page's SVG ids apart."""
        style = {**mpl.rcParamsDefault, **_STYLE, "svg.hashsalt": salt + self.name}
        del style["backend"]
        files: dict[str, bytes] = {}
        with mpl.rc_context(style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            figure = Figure(self.size, layout="constrained")
            self.draw(figure)
            for kind in dict.fromkeys(formats):
                file = io.BytesIO()
                dpi = 150 if kind == "svg" else 200
                figure.savefig(file, format=kind, dpi=dpi, metadata=FORMATS[kind])
                figure.set_layout_engine("none")
                files[kind] = file.getvalue()
        return files


def columns(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Columns:
    """Return rows as named columns."""
    transposed = list(zip(*rows, strict=True)) or [()] * len(names)
    return dict(zip(names, map(list, transposed), strict=True))


def short(text: str, longest: int = LONGEST_LABEL) -> str:
    """Return a user's name as a label. A long one loses its middle, as numbers come last."""
    text, head = visible(text), longest // 2
    return text if len(text) <= longest else f"{text[:head]}…{text[head + 1 - longest :]}"


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def legend(figure: Figure, entries: Iterable[tuple[Any, str]]) -> None:
    """Put a legend under the axes, in as many columns as fit."""
    pairs = [(handle, short(text, 44)) for handle, text in entries]
    if not pairs:
        return
    handles, labels = zip(*pairs, strict=True)
    entry_in = 0.42 + 0.068 * max(map(len, labels))
    fitting = max(int(figure.get_figwidth() / entry_in), 1)
    lines = -(-len(labels) // fitting)
    figure.legend(handles, labels, loc="outside lower center", ncols=-(-len(labels) // lines))
    figure.set_figheight(figure.get_figheight() + 0.18 * (lines - 1))


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label rows 0, 1, 2... from the top."""
    axes.set_yticks(range(len(names)), [short(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")


def whole_ticks(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def plain_ticks(axis: Any) -> None:
    """Label an axis 0.1, 1, 1,000, also where it is logarithmic."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def panels(figure: Figure, count: int, across: int = 3, **shared: Any) -> list[Axes]:
    """Return `count` axes in rows."""
    across = min(across, count)
    grid = list(figure.subplots(-(-count // across), across, squeeze=False, **shared).flat)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def panel_size(count: int, across: int = 3, height: float = 2.5) -> tuple[float, float]:
    return HALF if count == 1 else (WIDE[0], height * -(-count // across) + 0.5)
