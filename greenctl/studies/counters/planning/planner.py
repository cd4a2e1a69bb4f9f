"""From the load that each cell must be ready for, to the step that it holds in each period."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.outages import operator_off
from greenctl.studies.counters.planning.fleet import OFF, Fleet, Hardware
from greenctl.studies.counters.planning.offload import (
    TOLERANCE,
    members,
    off_power_w,
    room_for,
    taken_on,
)
from greenctl.support.jit import entry, inlined, inner
from greenctl.support.jit.references import by_reference

Plan = NDArray[np.int16]
"""The step of each cell in each period, or OFF."""


class _Cells(NamedTuple):
    """Each cell in the period being planned."""

    held: NDArray[np.int64]
    held_for: NDArray[np.int64]
    lowest: NDArray[np.int64]
    """The least step that the dwell time allows."""
    need: NDArray[np.float32]
    offloaded: NDArray[np.float64]
    """The traffic that it passes on if it is off."""
    off: NDArray[np.bool_]
    marked: NDArray[np.bool_]
    touched: NDArray[np.int64]
    """A list of the cells whose power one move changes."""


class Planner:
    """Plans one stretch of periods after another, and remembers when each cell last changed."""

    def __init__(self, fleet: Fleet, start: int, dwell: int) -> None:
        self._fleet, self._next, self._dwell = fleet, start, dwell
        count = len(fleet.hardware.top)
        self._cells = _Cells(
            held=fleet.hardware.top.copy(),
            held_for=np.full(count, dwell),
            lowest=np.empty(count, dtype=np.int64),
            need=np.empty(count, dtype=np.float32),
            offloaded=np.empty(count),
            off=np.empty(count, dtype=bool),
            marked=np.zeros(count, dtype=bool),
            touched=np.empty(count, dtype=np.int64),
        )

    def plan(self, need: NDArray[np.float32], traffic: NDArray[np.float32] | None = None) -> Plan:
        """Plan the next periods. A `need` of NaN keeps the cell at full capacity.

        `traffic` is what a cell hands over while it is off, where that differs from `need`.
        """
        fleet, periods = self._fleet, self._next + np.arange(need.shape[1])
        self._next += len(periods)
        need = np.where(fleet.protected[periods], np.float32(np.nan), need)
        traffic = need if traffic is None else np.where(np.isnan(need), need, traffic)
        by_period = need.T.copy(), traffic.T.copy(), operator_off(fleet, periods).T.copy()
        plan = np.empty(need.T.shape, dtype=np.int16)
        _plan(fleet.hardware, self._cells, *by_period, self._dwell, plan)
        return plan.T


@entry
def _plan(
    arrays: Hardware,
    state: _Cells,
    need: NDArray,
    traffic: NDArray,
    already_off: NDArray,
    dwell: int,
    plan: Plan,
) -> None:
    """Arrays are [period, cell]. Carriers go off one move at a time, while each move pays."""
    hardware, cells = by_reference(arrays), by_reference(state)
    held, held_for, off = state.held, state.held_for, state.off
    for period in range(len(plan)):
        for cell in range(len(held)):
            cells.lowest[cell] = held[cell] if held_for[cell] < dwell else OFF
            cells.need[cell], off[cell] = need[period, cell], already_off[period, cell]
            # The export already counts an off carrier's traffic on the cells that took it.
            cells.offloaded[cell] = 0.0 if off[cell] else traffic[period, cell]
        for move in range(len(hardware.moves.starts) - 1):
            _try_move(hardware, cells, members(hardware.moves, move))
        for cell in range(len(held)):
            step = OFF
            if not off[cell]:
                step = _step_held(hardware, cells, cell, _load(hardware, cells, cell))
            held_for[cell] = held_for[cell] + 1 if step == held[cell] else 1
            plan[period, cell] = held[cell] = step


@inlined
def _load(hardware: Hardware, cells: _Cells, cell: int) -> float:
    return cells.need[cell] + taken_on(hardware, cells.off, cells.offloaded, cell)


@inlined
def _step_held(hardware: Hardware, cells: _Cells, cell: int, load: float) -> int:
    """Return the lowest step that `load` and the dwell time allow, or else the top."""
    step, top = max(cells.lowest[cell], 0), hardware.top[cell]
    while step < top and not load <= hardware.capacity[cell, step] * hardware.max_load + TOLERANCE:
        step += 1
    return step


@inner
def _try_move(hardware: Hardware, cells: _Cells, carriers: NDArray) -> None:
    """Shut `carriers` down if all traffic still fits and the power falls."""
    off, marked = cells.off, cells.marked
    for cell in carriers:
        if not off[cell] and (cells.lowest[cell] != OFF or np.isnan(cells.offloaded[cell])):
            return
    count: Any = np.int64(0)  # with a literal, its callees would be compiled twice
    for cell in carriers:
        count = _touch(cells, members(hardware.unit, cell), count)
        count = _touch(cells, members(hardware.covers, cell), count)
        for other in members(hardware.dependants, cell):
            if off[other]:
                count = _touch(cells, members(hardware.covers, other), count)
    for place in range(count):
        marked[cells.touched[place]] = False
    before_w = _power_w(hardware, cells, count)
    for cell in carriers:
        marked[cell], off[cell] = not off[cell], True  # Now marks those that this move turns off.
    pays = _power_w(hardware, cells, count) < before_w - 1e-9
    for cell in carriers:
        if not marked[cell]:
            continue
        pays &= _is_covered(hardware, cells, cell)
        for other in members(hardware.dependants, cell):
            if off[other] and not np.isnan(cells.need[other]):
                pays &= _is_covered(hardware, cells, other)
            elif off[other]:
                pays &= room_for(hardware, off, other) > 0
    for cell in carriers:
        off[cell], marked[cell] = pays or not marked[cell], False


@inner
def _touch(cells: _Cells, more: NDArray, count: int) -> int:
    """Add cells to the first `count` of `touched`, and return the new count."""
    for cell in more:
        if not cells.marked[cell]:
            cells.marked[cell], cells.touched[count] = True, cell
            count += 1
    return count


@inner
def _is_covered(hardware: Hardware, cells: _Cells, cell: int) -> bool:
    """Tell whether some covering cell is on, and each that is has room for all that it takes."""
    most = hardware.max_load + TOLERANCE
    for cover in members(hardware.covers, cell):
        if not cells.off[cover] and not _load(hardware, cells, cover) <= most:
            return False
    return room_for(hardware, cells.off, cell) > 0


@inner
def _power_w(hardware: Hardware, cells: _Cells, count: int) -> float:
    """Return what the first `count` touched cells draw."""
    total = 0.0
    for place in range(count):
        cell = cells.touched[place]
        if cells.off[cell]:
            total += off_power_w(hardware, cells.off, cell)
        elif not np.isnan(cells.need[cell]):
            load = _load(hardware, cells, cell)
            awake_w = hardware.awake_w[cell, _step_held(hardware, cells, cell, load)]
            total += awake_w + load * hardware.load_w[cell]
    return total
