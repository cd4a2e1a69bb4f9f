"""Compiled rules for one period: where an off carrier's traffic goes, and what a cell draws."""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.planning.fleet import Hardware, Lists
from greenctl.support.jit import compiled, inlined

TOLERANCE = 1e-6
"""Loads are single precision, so one that just fills a step may lie a little above it."""


@compiled(inline="always")
def members(lists: Lists, entry: int) -> NDArray[np.int64]:
    return lists.items[lists.starts[entry] : lists.starts[entry + 1]]


@inlined
def room_for(hardware: Hardware, off: NDArray, cell: int) -> float:
    """Return the size of those of a cell's covering cells that are on."""
    room, covers = 0.0, hardware.covers
    for link in range(covers.starts[cell], covers.starts[cell + 1]):
        if not off[covers.items[link]]:
            room += hardware.size[covers.items[link]]
    return room


@inlined
def taken_on(hardware: Hardware, off: NDArray, traffic: NDArray, cell: int) -> float:
    """Return the load that off carriers add to `cell`. Each splits its traffic by size.

    added = sum over off carriers c of traffic[c] x size[c] / (size of c's covers that are on)
    """
    added, dependants = 0.0, hardware.dependants
    for link in range(dependants.starts[cell], dependants.starts[cell + 1]):
        other = dependants.items[link]
        if off[other] and traffic[other] > 0:
            added += traffic[other] * hardware.size[other] / room_for(hardware, off, other)
    return added


@inlined
def off_power_w(hardware: Hardware, off: NDArray, cell: int) -> float:
    """Return what an off carrier draws: `off_w` only once its whole radio unit is off."""
    watts = hardware.off_w[cell]
    for other in members(hardware.unit, cell):
        if not off[other]:
            watts = max(hardware.muted_w[cell], watts)
    return watts
