"""Compiled rules for one period: where an off carrier's traffic goes, and what a cell draws."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.planning.hardware import OFF, Hardware, Plan
from greenctl.studies.counters.planning.sectors import Lists
from greenctl.support.jit import compiled, inlined, inner

TOLERANCE = 1e-6
"""Loads are single precision, so one that just fills a step may lie a little above it."""


class Need(NamedTuple):
    """The load that each cell must be ready for with every carrier on, as [cell, period]."""

    load: NDArray[np.float32]
    """NaN keeps the cell at full capacity, and moves no traffic to it."""
    traffic: NDArray[np.float32]
    """What it hands over if it is off."""
    uplink: NDArray[np.float32]
    """NaN sets no limit. Without the column, this has no rows."""
    held_off: NDArray[np.bool_]
    """Carriers that are off whatever the plan: out of service, or in a routine that is kept."""
    held_on: NDArray[np.bool_]
    """Cells that keep everything on. They may still take on traffic."""

    @classmethod
    def of(
        cls,
        load: NDArray,
        uplink: NDArray | None,
        held_off: NDArray,
        held_on: NDArray,
        traffic: NDArray | None = None,
    ) -> "Need":
        """Return the arrays in the one layout that is compiled."""
        load = np.ascontiguousarray(load, np.float32)
        return cls(
            load,
            load if traffic is None else np.ascontiguousarray(traffic, np.float32),
            load[:0] if uplink is None else np.ascontiguousarray(uplink, np.float32),
            np.ascontiguousarray(held_off),
            np.ascontiguousarray(held_on),
        )


@compiled(inline="always")
def members(lists: Lists, entry: int) -> NDArray[np.int64]:
    return lists.items[lists.starts[entry] : lists.starts[entry + 1]]


@inlined
def is_covered(hardware: Hardware, plan: Plan, cell: int, period: int) -> bool:
    """Tell whether any of a cell's covering cells is on."""
    covers = hardware.covers
    for link in range(covers.starts[cell], covers.starts[cell + 1]):
        if plan[covers.items[link], period] != OFF:
            return True
    return False


@inlined
def taken_on(
    hardware: Hardware, need: Need, plan: Plan, cell: int, period: int
) -> tuple[float, float, bool]:
    """Return the downlink and uplink load that off carriers add, and whether a plan chose that.

    added = sum over off carriers c of traffic[c] x size[c] / (size of c's covers that are on)
    """
    downlink, uplink, chosen = 0.0, 0.0, False
    covers, dependants = hardware.covers, hardware.dependants
    for link in range(dependants.starts[cell], dependants.starts[cell + 1]):
        other = dependants.items[link]
        if plan[other, period] != OFF:
            continue
        chosen |= not need.held_off[other, period]
        room = uplink_room = 0.0
        for place in range(covers.starts[other], covers.starts[other + 1]):
            cover = covers.items[place]
            if plan[cover, period] != OFF:
                room += hardware.size[cover]
                uplink_room += hardware.uplink_size[cover]
            else:
                chosen |= not need.held_off[cover, period]
        if need.traffic[other, period] > 0:
            downlink += need.traffic[other, period] * hardware.size[other] / room
        if len(need.uplink) and need.uplink[other, period] > 0:
            uplink += need.uplink[other, period] * hardware.uplink_size[other] / uplink_room
    return downlink, uplink, chosen


@inlined
def uplink_fits(
    hardware: Hardware, need: Need, cell: int, period: int, step: int, added: float
) -> bool:
    """An uplink that the plan leaves as it was always fits."""
    most = hardware.most_uplink[cell, step]
    if not len(need.uplink) or (added == 0 and most >= hardware.max_load):
        return True
    own = need.uplink[cell, period]
    return added + (own if own > 0 else 0.0) <= most + TOLERANCE


@inlined
def off_power_w(hardware: Hardware, plan: Plan, cell: int, period: int) -> float:
    """Return what an off carrier draws: `off_w` only once its whole radio unit is off."""
    watts, unit = hardware.off_w[cell], hardware.unit
    for link in range(unit.starts[cell], unit.starts[cell + 1]):
        if plan[unit.items[link], period] != OFF:
            watts = max(hardware.muted_w[cell], watts)
    return watts


@inner
def try_shutdown(
    hardware: Hardware, need: Need, plan: Plan, block: int, period: int, mask: int, least: NDArray
) -> float:
    """Turn off those of a block's carriers whose bit is in `mask`, and the others on.

    Write the least step that each cell in its reach then needs to `least`, and return their power
    apart from `awake_w`. That is infinite where the traffic does not fit.
    """
    first = hardware.carriers.starts[block]
    possible = True
    for bit in range(hardware.carriers.starts[block + 1] - first):
        cell, is_off = hardware.carriers.items[first + bit], mask >> bit & 1 == 1
        plan[cell, period] = OFF if is_off else hardware.top[cell]
        if need.held_off[cell, period]:
            possible &= is_off
        elif is_off:
            possible &= need.load[cell, period] >= 0 and not need.held_on[cell, period]
    if not possible:
        return np.inf
    watts, first = 0.0, hardware.reach.starts[block]
    for place in range(hardware.reach.starts[block + 1] - first):
        cell = hardware.reach.items[first + place]
        if plan[cell, period] == OFF:
            if _is_stranded(hardware, need, plan, cell, period):
                return np.inf
            least[place] = OFF
            watts += off_power_w(hardware, plan, cell, period)
            continue
        added, uplink, chosen = taken_on(hardware, need, plan, cell, period)
        load, top = need.load[cell, period] + added, hardware.top[cell]
        step = top if need.held_on[cell, period] else 0
        while step <= top and not (
            load <= hardware.most_load[cell, step] + TOLERANCE
            and uplink_fits(hardware, need, cell, period, step, uplink)
        ):
            step += 1
        if step > top and chosen:
            return np.inf
        least[place] = min(step, top)
        if load > 0:
            watts += min(load, 1.0) * hardware.load_w[cell]
    return watts


@inlined
def _is_stranded(hardware: Hardware, need: Need, plan: Plan, cell: int, period: int) -> bool:
    """Tell whether a plan leaves an off carrier's users without a cell."""
    chosen, covers = not need.held_off[cell, period], hardware.covers
    for link in range(covers.starts[cell], covers.starts[cell + 1]):
        chosen |= not need.held_off[covers.items[link], period]
    return chosen and not is_covered(hardware, plan, cell, period)
