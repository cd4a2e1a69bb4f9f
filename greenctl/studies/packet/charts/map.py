"""The map of a packet run: cells, their coverage, and the cell that serves each user."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Wedge

from greenctl.reporting.chart import (
    AMBER,
    COLOURS,
    GREY,
    HALF,
    INK,
    WIDE,
    Chart,
    columns,
    legend,
    short,
)
from greenctl.studies.packet.plot_data import PacketPlotData

MOST_NAMED = 12
MOST_IN_A_COLUMN = 100
MOST_VECTOR_USERS = 1000
SECTOR_DEG = 100


def network_map(figures: PacketPlotData) -> Chart:
    cells = figures.cells
    rows = [
        *(("cell", cell.name, *cell.position_m, None) for cell in cells),
        *(("surface", name, *place, None) for name, place in figures.surfaces.items()),
        *(
            ("user", str(user + 1), *place, cells[cell].name if cell >= 0 else None)
            for user, (place, cell) in enumerate(
                zip(figures.user_positions_m, figures.user_cells, strict=True)
            )
        ),
    ]
    notes = ["Each user has the colour of the cell that last served it."]
    if any(cell.radii_m for cell in cells):
        notes.append("Rings are the zoom levels' coverage.")
    if any(cell.azimuth_deg is not None and not cell.radii_m for cell in cells):
        notes.append("Wedges show where sectors point, not how far they reach.")
    return Chart(
        "map",
        "Coverage and association",
        " ".join(notes),
        columns(("kind", "name", "x_m", "y_m", "serving_cell"), rows),
        lambda figure: _draw(figure, figures),
        (HALF[0], 4.6) if len(cells) <= MOST_IN_A_COLUMN else (WIDE[0], 9),
    )


def _draw(figure: Figure, figures: PacketPlotData) -> None:
    axes, cells = figure.subplots(), figures.cells
    sites = np.array([cell.position_m for cell in cells])
    users = np.array(figures.user_positions_m).reshape(-1, 2)
    serving = np.array(figures.user_cells, dtype=int)
    served, cell = users[serving >= 0], serving[serving >= 0]
    colours = to_rgba_array(COLOURS)[np.arange(len(cells)) % len(COLOURS)]
    is_dense = len(users) > MOST_VECTOR_USERS
    distance_m = np.hypot(*(served - sites[cell]).T)
    # Under wrap-around a user may be served from the far side, and its line would cross the map.
    is_near = distance_m <= 3 * np.median(distance_m) if len(cell) else slice(0)
    _draw_coverage(axes, figures, float(np.median(distance_m)) / 2 if len(cell) else 1, colours)
    links = np.stack([served, sites[cell]], axis=1)[is_near]
    width = 1.1 if len(cells) <= MOST_NAMED else 0.3 if is_dense else 0.5
    line_colours = colours[cell][is_near]
    axes.add_collection(
        LineCollection(list(links), colors=line_colours, lw=width, alpha=0.55, rasterized=is_dense)
    )
    area = float(np.clip(3000 / max(len(users), 1), 3, 30))
    _dots(axes, served, s=area, c=colours[cell], lw=0, rasterized=is_dense)
    mast = float(np.clip(1500 / len(cells), 9, 80))
    _dots(axes, np.unique(sites, axis=0), s=mast, marker="^", c="#202124", lw=0)
    keys = [(_key("^", "#202124"), "site"), (_key("o", GREY), "user")]
    if (serving < 0).any():
        _dots(axes, users[serving < 0], s=20, marker="x", c="red", rasterized=is_dense)
        keys.append((_key("x", "red"), "user without coverage"))
    if figures.surfaces:
        _dots(axes, np.array(list(figures.surfaces.values())), marker="s", c=AMBER, ec=INK)
        keys.append((_key("s", AMBER), "surface"))
    for place, text in _names(figures):
        axes.annotate(
            text, place, (0, 7), textcoords="offset points", ha="center", size=8.5, zorder=6
        )
    axes.set(xlabel="East (m)", ylabel="North (m)")
    axes.autoscale_view()
    axes.set_aspect("equal", "datalim")
    legend(figure, keys)


def _dots(axes: Axes, places: Any, **style: Any) -> None:
    axes.scatter(places[:, 0], places[:, 1], zorder=3, **style)


def _key(marker: str, colour: str) -> Line2D:
    return Line2D([], [], marker=marker, color=colour, linestyle="", markersize=6)


def _names(figures: PacketPlotData) -> Iterator[tuple[tuple[float, float], str]]:
    if len(figures.cells) > MOST_NAMED:
        return
    by_place: dict[tuple[float, float], list[str]] = {}
    for cell in figures.cells:
        by_place.setdefault(cell.position_m, []).append(short(cell.name, 16))
    yield from ((place, "\n".join(names)) for place, names in by_place.items())


def _draw_coverage(axes: Axes, figures: PacketPlotData, wedge_m: float, colours: Any) -> None:
    shapes, owners = [], []
    for index, cell in enumerate(figures.cells):
        for radius_m in cell.radii_m or [wedge_m] * (cell.azimuth_deg is not None):
            shapes.append(_footprint(cell.position_m, radius_m, cell.azimuth_deg))
            owners.append(index)
    fill, edge = colours[owners].copy(), colours[owners].copy()
    fill[:, 3] = [0.06 if figures.cells[index].radii_m else 0.16 for index in owners]
    edge[:, 3] = 0.45
    axes.add_collection(
        PatchCollection(
            shapes, fc=fill, ec=edge, lw=0.6, rasterized=len(shapes) > MOST_VECTOR_USERS
        )
    )


def _footprint(place: tuple[float, float], radius_m: float, azimuth_deg: float | None) -> Any:
    if azimuth_deg is None:
        return Circle(place, radius_m)
    facing_deg = 90 - azimuth_deg  # from a compass bearing
    return Wedge(place, radius_m, facing_deg - SECTOR_DEG / 2, facing_deg + SECTOR_DEG / 2)
