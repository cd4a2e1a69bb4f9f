"""The arrays of the model of coupled loads.

Axes: C cells, S steps of a cell, P places with traffic, N cells heard at each, K carriers,
Y UE types, B bins of spectral efficiency, Q places for coverage, M metrics.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

OFF = 0
"""The step of a cell that is shut down. Higher steps have more capacity."""

POWER, UNCOVERED, OVERLOAD, BY_TYPE = range(4)
"""The metrics: watts, the share of places without coverage, and how near cells are to overload.
From `BY_TYPE` on, each UE type has the three below."""
SLOW, LATE, THROUGHPUT, PER_TYPE = range(4)
"""Users below the least throughput, late files a second, and files a second times their UPT."""

USERS, FILES = range(2)
"""What the histograms count."""
BINS, BINS_PER_OCTAVE, LOWEST_OCTAVE = 21, 2, -6
BIN_EFFICIENCY = 2.0 ** (LOWEST_OCTAVE + np.arange(BINS) / BINS_PER_OCTAVE)

SINR_POINTS, POINTS_PER_NEPER, LOWEST_LOG_SINR = 640, 16, -12.0
SINR_GRID = np.exp(LOWEST_LOG_SINR + np.arange(SINR_POINTS) / POINTS_PER_NEPER)


def _record(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


STEP = _record(
    idle_w=float,  # for OFF, while another carrier keeps the radio unit on
    load_w=float,  # what sending adds
    rate_hz=float,  # bit/s for each bit/s/Hz
    noise_w=float,  # times the layers that are on
    tx_ratio=float,  # radiated power over the full state's
    signal_gain=float,  # for the user being served: the beam, and what the state loses
)
CELL = _record(
    step=np.int64,
    top=np.int64,  # the step with everything on
    carrier=np.int64,
    unit=np.int64,
    per_link=bool,
    is_stale=bool,  # whether its row of `metrics` is out of date
    bias=float,
    load=float,  # the share of the time that its users need
    variance=float,  # of the load, between drops of users
    busy=float,  # the share of the time in which it disturbs others
)
UNIT = _record(
    cells_on=np.int64,
    off_saving_w=float,  # what it saves beyond its cells' OFF steps, once they are all off
)
HEARD = _record(
    cell=np.int32,
    can_serve=bool,
    power_w=np.float32,
    rest_w=np.float32,  # from all later cells of the carrier, listed or not
)
PLACE = _record(
    type=np.int32,
    cell=np.int32,  # C if nothing serves it
    users=float,  # how many users it stands for
    files=float,  # a second, from all of those
    efficiency=float,  # bit/s/Hz
    share=float,  # of its cell's time
)
TYPE = _record(size_bits=float, deadline_s=float)
SETTINGS = _record(
    wait_s=float,  # before a file's first bit, in an empty cell
    least_bps=float,
    interferers=np.int64,  # how many count one by one; 0 without interference
    is_sampled=bool,  # whether the real users are another drop than the places
    moved=np.int64,  # entries in `journal`
    stale=np.int64,  # entries in `stale`
)
MOVED = _record(place=np.int64, cell=np.int64, efficiency=float)


class Model(NamedTuple):
    """A network's cells and places, under one load and one plan."""

    settings: Array
    """[1] SETTINGS."""
    cells: Array
    """[C + 1] CELL. The last one holds the places that nothing serves."""
    steps: Array
    """[C + 1, S] STEP."""
    units: Array
    """UNIT, for each radio unit."""
    types: Array
    """[Y] TYPE."""
    places: Array
    """[P] PLACE."""
    heard: Array
    """[P, N] HEARD: carrier by carrier, the strongest cells first."""
    carrier_starts: Array
    """[K + 1] the first column of each carrier in `heard`."""
    carrier_radiated: Array
    """[K] the mean of `radiated` over a carrier's cells."""
    radiated: Array
    """[C] the mean share of its full power that each cell radiates; -1 if it is off."""
    efficiency: Array
    """bit/s/Hz at each point of SINR_GRID."""
    histograms: Array
    """[C + 1, Y, B, 2] each cell's USERS and FILES by spectral efficiency."""
    metrics: Array
    """[C + 1, M] each cell's part of `totals`."""
    totals: Array
    """[M]."""
    reach_starts: Array
    """[C + 1] where each cell's entries in `reach` begin."""
    reach: Array
    """The coverage places that each cell reaches."""
    reach_weight: Array
    """[Q] each one's share of the covered area."""
    reach_count: Array
    """[Q] how many cells that are on reach it."""
    near_starts: Array
    """[C + 1] where each cell's entries in `near` begin."""
    near: Array
    """The places with traffic that a change of each cell could move."""
    journal: Array
    """MOVED: where the places that a trial has moved were before."""
    stale: Array
    """[C + 1] the cells that are marked `is_stale`."""


class Prices(NamedTuple):
    """What a search trades power against. Every array is [M].

    A metric uses `offset` + `scale` x total of its limit. It costs
    `price_w` x exp(`steepness` x (use - 1)) / `steepness`, so its price at the limit is `price_w`.
    """

    offset: Array
    scale: Array
    price_w: Array
    steepness: float
    throughput_exponent: float
    """Power counts as power / UPT ^ this, which gives throughput a price where it has no limit."""
    throughput_reference: float
