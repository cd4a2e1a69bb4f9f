"""From the load that each cell must be ready for, to the step that it holds in each period."""

import numpy as np
from numpy.typing import NDArray

from greenctl.capacity.counters.fleet import OFF, Fleet, Hardware
from greenctl.capacity.counters.offload import (
    LEAN,
    TOLERANCE,
    members,
    off_power_w,
    room_for,
    step_for,
    taken_on,
)
from greenctl.capacity.counters.outages import uncovered_at_end
from greenctl.jit import compiled

Plan = NDArray[np.int16]
"""The step of each cell in each period, or OFF."""


class Planner:
    """Plans one stretch of periods after another, and remembers when each cell last changed."""

    def __init__(self, fleet: Fleet, start: int, dwell: int) -> None:
        self._fleet, self._next, self._dwell = fleet, start, dwell
        self._held = fleet.hardware.top.copy()
        self._held_for = np.full(len(self._held), dwell)

    def plan(self, need: NDArray[np.float32], traffic: NDArray[np.float32] | None = None) -> Plan:
        """Plan the next periods. A `need` of NaN keeps the cell at full capacity.

        `traffic` is what a cell hands over while it is off, where that differs from `need`.
        """
        fleet, periods = self._fleet, self._next + np.arange(need.shape[1])
        self._next += len(periods)
        need = np.where(fleet.protected[periods], np.float32(np.nan), need)
        traffic = need if traffic is None else np.where(np.isnan(need), need, traffic)
        by_period = need.T.copy(), traffic.T.copy(), operator_off(fleet, periods).T.copy()
        return _plan(fleet.hardware, *by_period, self._held, self._held_for, self._dwell).T


def operator_off(fleet: Fleet, periods: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark the carriers that are off already. Past the export's end, its last day repeats.

    It does not for a carrier whose covering cell has fallen silent.
    """
    clock = fleet.readings.clock
    repeated = clock.day_before[periods].clip(0, clock.periods - 1)
    ahead = periods >= clock.periods
    off = fleet.readings.already_off[:, np.where(ahead, repeated, periods)]
    return off & ~(uncovered_at_end(fleet)[:, None] & ahead) if ahead.any() else off


@compiled()
def _plan(
    hardware: Hardware,
    need: NDArray,
    traffic: NDArray,
    already_off: NDArray,
    held: NDArray,
    held_for: NDArray,
    dwell: int,
) -> Plan:
    """Arrays are [period, cell]. Carriers go off one move at a time, while each move pays."""
    periods, cells = need.shape
    capacity, top, covers, dependants = (
        hardware.capacity,
        hardware.top,
        hardware.covers,
        hardware.dependants,
    )
    plan = np.empty((periods, cells), dtype=np.int16)
    lowest = np.empty(cells, dtype=np.int64)
    off = np.empty(cells, dtype=np.bool_)
    handed = np.empty(cells)
    touched = np.empty(cells, dtype=np.int64)
    marked = np.zeros(cells, dtype=np.bool_)
    for period in range(periods):
        needs = need[period]
        for cell in range(cells):
            lowest[cell] = held[cell] if held_for[cell] < dwell else OFF
            off[cell] = already_off[period, cell]
            # The export already counts an off carrier's traffic on the cells that took it.
            handed[cell] = 0.0 if off[cell] else traffic[period, cell]
        for move in range(len(hardware.moves.starts) - 1):
            carriers = members(hardware.moves, move)
            _try_move(hardware, carriers, needs, handed, lowest, off, touched, marked)
        for cell in range(cells):
            step = OFF
            if not off[cell]:
                load = np.float64(needs[cell])
                if dependants.starts[cell] < dependants.starts[cell + 1]:
                    load += taken_on(covers, dependants, hardware.size, off, handed, cell)
                step = step_for(capacity, cell, top[cell], hardware.max_load, load)
                step = max(step, lowest[cell])
            held_for[cell] = held_for[cell] + 1 if step == held[cell] else 1
            plan[period, cell] = held[cell] = step
    return plan


@compiled(**LEAN)
def _try_move(
    hardware: Hardware,
    carriers: NDArray,
    need: NDArray,
    handed: NDArray,
    lowest: NDArray,
    off: NDArray,
    touched: NDArray,
    marked: NDArray,
) -> None:
    """Shut `carriers` down if all traffic still fits and the power falls."""
    for cell in carriers:
        if not off[cell] and (lowest[cell] != OFF or np.isnan(handed[cell])):
            return
    count = 0
    for cell in carriers:
        count = _add(members(hardware.unit, cell), touched, marked, count)
        count = _add(members(hardware.covers, cell), touched, marked, count)
        for other in members(hardware.dependants, cell):
            if off[other]:
                count = _add(members(hardware.covers, other), touched, marked, count)
    for cell in touched[:count]:
        marked[cell] = False
    before_w = _power_w(hardware, touched[:count], need, handed, lowest, off)
    for cell in carriers:
        marked[cell], off[cell] = not off[cell], True  # Now marks those that this move turns off.
    after_w = _power_w(hardware, touched[:count], need, handed, lowest, off)
    pays = after_w < before_w - 1e-9
    for cell in carriers:
        if not marked[cell]:
            continue
        pays &= _is_covered(hardware, need, handed, off, cell)
        for other in members(hardware.dependants, cell):
            if off[other] and not np.isnan(need[other]):
                pays &= _is_covered(hardware, need, handed, off, other)
            elif off[other]:
                pays &= room_for(hardware.covers, hardware.size, off, other) > 0
    for cell in carriers:
        off[cell], marked[cell] = pays or not marked[cell], False


@compiled(**LEAN)
def _add(cells: NDArray, touched: NDArray, marked: NDArray, count: int) -> int:
    for cell in cells:
        if not marked[cell]:
            marked[cell], touched[count] = True, cell
            count += 1
    return count


@compiled(**LEAN)
def _is_covered(
    hardware: Hardware, need: NDArray, handed: NDArray, off: NDArray, cell: int
) -> bool:
    """Tell whether some covering cell is on, and each that is has room for all that it takes."""
    covers, size = hardware.covers, hardware.size
    for cover in members(covers, cell):
        if not off[cover]:
            load = need[cover] + taken_on(covers, hardware.dependants, size, off, handed, cover)
            if not load <= hardware.max_load + TOLERANCE:
                return False
    return room_for(covers, size, off, cell) > 0


@compiled(**LEAN)
def _power_w(
    hardware: Hardware,
    cells: NDArray,
    need: NDArray,
    handed: NDArray,
    lowest: NDArray,
    off: NDArray,
) -> float:
    total = 0.0
    for entry in range(len(cells)):
        cell = cells[entry]
        if off[cell]:
            total += off_power_w(hardware, off, cell)
        elif not np.isnan(need[cell]):
            added = taken_on(hardware.covers, hardware.dependants, hardware.size, off, handed, cell)
            load = need[cell] + added
            step = step_for(hardware.capacity, cell, hardware.top[cell], hardware.max_load, load)
            total += hardware.awake_w[cell, max(step, lowest[cell])] + load * hardware.load_w[cell]
    return total
