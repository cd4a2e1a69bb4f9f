"""One moment of a run as a map, for the environments' `render`."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Wedge
from numpy.typing import NDArray

from greenctl.reporting.chart import BLUE, GREEN, GREY, INK, RED, SKY
from greenctl.studies.packet.network.packet_network import Cells
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Ints

STATES = {"sending": RED, "awake": GREEN, "changing level": SKY, "asleep": BLUE}
SECTOR_DEG = 100


def picture(runs: Runs, index: int) -> NDArray[np.uint8]:
    """Return [height, width, 3]: the cells by state, and the users for whom packets wait."""
    network, sim, now = runs.initial.network, runs.sim, runs.sim.run["now"][index]
    cells, users, places = sim.cells[index], sim.users[index], network.users.position_m
    is_sending = (cells["sending_slot"] == now - 1) & (now > 0)
    states = np.select([is_sending, cells["arrive"] > now, cells["level"] == 0], [0, 2, 1], 3)
    states[(states == 2) & (cells["level"] == 0) & (cells["ready"] <= now)] = 1
    figure = Figure((6.4, 6.4), dpi=100)
    axes = figure.add_axes((0.13, 0.16, 0.82, 0.78))
    waiting = np.flatnonzero(users["link"] >= 0)
    serving = network.cells.position_m[sim.links["cell"][waiting, users["link"][waiting]]]
    axes.scatter(places[:, 0], places[:, 1], s=8, color=GREY, linewidths=0)
    axes.scatter(places[waiting, 0], places[waiting, 1], s=26, color=INK, linewidths=0, zorder=3)
    lines: Any = np.stack([serving, places[waiting]], axis=1)
    axes.add_collection(LineCollection(lines, colors=INK, linewidths=0.7))
    span_m = max(np.ptp(np.vstack([places, network.cells.position_m]), axis=0).max(), 1)
    _draw_cells(axes, network.cells, states, span_m)
    axes.set_aspect("equal", "datalim")
    axes.autoscale_view()
    axes.set(xlabel="east (m)", ylabel="north (m)")
    axes.set_title(
        f"{now * network.slot_s:.4f} s, packets queued: {users['queued'].sum():,}", loc="left"
    )
    handles = [
        *(Patch(color=colour, label=label) for label, colour in STATES.items()),
        Line2D([], [], color=INK, marker="o", label="user with packets waiting"),
        Line2D([], [], color=GREY, marker=".", linestyle="", label="idle user"),
    ]
    figure.legend(handles=handles, loc="lower center", ncols=3, frameon=False)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()


def _draw_cells(axes: Axes, cells: Cells, states: Ints, span_m: float) -> None:
    """A sector is a wedge, and each further carrier in it a ring around that."""
    width = span_m * min(0.04, 0.2 / np.sqrt(len(states)))
    drawn: dict[bytes, int] = {}
    wedges = []
    for place, azimuth in zip(cells.position_m, cells.azimuth_deg, strict=True):
        sector = np.append(place, azimuth).tobytes()
        ring = drawn[sector] = drawn.get(sector, -1) + 1
        first = 0 if np.isnan(azimuth) else 90 - azimuth - SECTOR_DEG / 2
        last = 360 if np.isnan(azimuth) else first + SECTOR_DEG
        thickness = width / 2 if ring else None
        wedges.append(Wedge(place, width * (1 + ring / 2), first, last, width=thickness))
    colours = np.array(list(STATES.values()))[states].tolist()
    axes.add_collection(PatchCollection(wedges, facecolors=colours, edgecolors="white"))
