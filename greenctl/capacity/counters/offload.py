"""Compiled rules for one period: where an off carrier's traffic goes, and what a cell draws."""

import numpy as np
from numpy.typing import NDArray

from greenctl.capacity.counters.fleet import Hardware, Lists
from greenctl.jit import compiled

LEAN = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
"""For inner functions that allocate nothing: counting references to arrays would dominate them."""
TOLERANCE = 1e-6
"""Loads are single precision, so one that just fills a step may lie a little above it."""


@compiled(inline="always")
def members(lists: Lists, entry: int) -> NDArray[np.int64]:
    return lists.items[lists.starts[entry] : lists.starts[entry + 1]]


@compiled(**LEAN)
def room_for(covers: Lists, size: NDArray, off: NDArray, cell: int) -> float:
    """Return the size of those of a cell's covering cells that are on."""
    room = 0.0
    for link in range(covers.starts[cell], covers.starts[cell + 1]):
        if not off[covers.items[link]]:
            room += size[covers.items[link]]
    return room


@compiled(**LEAN)
def taken_on(
    covers: Lists, dependants: Lists, size: NDArray, off: NDArray, traffic: NDArray, cell: int
) -> float:
    """Return the load that off carriers add to `cell`. Each splits its traffic by size."""
    added = 0.0
    for link in range(dependants.starts[cell], dependants.starts[cell + 1]):
        other = dependants.items[link]
        if off[other] and traffic[other] > 0:
            added += traffic[other] * size[other] / room_for(covers, size, off, other)
    return added


@compiled(inline="always")
def off_power_w(hardware: Hardware, off: NDArray, cell: int) -> float:
    """Return what an off carrier draws: `off_w` only once its whole radio unit is off."""
    watts = hardware.off_w[cell]
    for other in members(hardware.unit, cell):
        if not off[other]:
            watts = max(hardware.muted_w[cell], watts)
    return watts


@compiled(inline="always")
def step_for(capacity: NDArray, cell: int, top: int, max_load: float, load: float) -> int:
    """Return the lowest step that `load` fits in, or else the top."""
    step = 0
    while step < top and not load <= capacity[cell, step] * max_load + TOLERANCE:
        step += 1
    return step
