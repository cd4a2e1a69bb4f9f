"""The best plan for loads that are known in advance, by dynamic programming in each sector.

A cell's state is its step and the periods for which it has held it, up to the dwell time. A
sector's state is the product of its cells'. With V the least cost from a period on,

    V_t(state) = weight_t x power_t(steps) + min over allowed next states of V_t+1.

The minimum is taken one cell at a time, since the dwell time binds each cell by itself.
"""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF, Hardware, Plan
from greenctl.studies.counters.planning.offload import Need, members, try_shutdown
from greenctl.studies.counters.planning.planner import SAME_W, Planner
from greenctl.support.jit import entry, inner
from greenctl.support.jit.references import by_reference

MOST_STATES = 1024
"""A sector with more is planned without its dwell time, which leaves a bound on the saving."""


def best_plan(fleet: Fleet, need: Need, weights: NDArray[np.float64]) -> Plan:
    """Return the plan with the least weighted power that keeps the dwell time."""
    hardware, dwell = fleet.hardware, fleet.dwell
    plan = Planner(fleet, 1).plan(need)
    if dwell == 1:
        return plan
    may_be_off = (hardware.covers.lengths() > 0) | need.held_off.any(axis=1)
    levels = hardware.top + 1 + may_be_off
    too_soon = _falls_too_soon(np.hstack([fleet.all_on(1), plan]), dwell)
    for sector in np.flatnonzero(hardware.blocks.lengths() == 1).tolist():
        cells = hardware.sectors.at(sector)
        shape = np.where(levels[cells] > 1, levels[cells] * dwell, 1)
        if not too_soon[cells].any() or shape.prod(dtype=float) > MOST_STATES:
            continue
        values = np.empty((plan.shape[1] + 1, shape.prod()))
        steps = np.indices(levels[cells].tolist()).reshape(len(cells), -1).T - may_be_off[cells]
        awake_w = (hardware.awake_w[cells, steps] * (steps != OFF)).sum(axis=1)
        masks = (steps[:, hardware.covers.lengths()[cells] > 0] == OFF).astype(np.int64)
        options = steps.copy(), masks @ (1 << np.arange(masks.shape[1])), awake_w
        level = np.indices(shape.tolist()).reshape(len(cells), -1) // dwell
        option_of = np.asarray(np.ravel_multi_index(tuple(level), levels[cells]))
        least = np.empty((1 << masks.shape[1], len(cells)), dtype=np.int64)
        power_w = np.empty((plan.shape[1], len(steps)))
        block = int(hardware.blocks.at(sector)[0])
        _fill_power(hardware, need, plan, block, *options, least, np.empty(len(least)), power_w)
        power_w *= weights[:, None]
        held, chosen = np.empty((2, len(cells)), dtype=np.int64), np.empty(len(weights), np.int64)
        _backward(power_w, option_of, shape, dwell, values, np.empty(shape.max()))
        if _forward(values, options[0], may_be_off[cells], shape, dwell, held, chosen):
            plan[cells] = steps[chosen].T
        else:  # Outages leave no plan that keeps the dwell time.
            plan[cells] = steps[power_w.argmin(axis=1)].T
    return plan


def _falls_too_soon(plan: Plan, dwell: int) -> NDArray[np.bool_]:
    change = np.diff(plan, axis=1)
    soon = np.zeros(len(plan), dtype=bool)
    for lag in range(1, min(dwell, change.shape[1])):
        soon |= ((change[:, lag:] < 0) & (change[:, :-lag] != 0)).any(axis=1)
    return soon


@entry
def _fill_power(
    arrays: Hardware,
    loads: Need,
    plan: Plan,
    block: int,
    steps: NDArray,
    masks: NDArray,
    awake_w: NDArray,
    least: NDArray,
    other_w: NDArray,
    power_w: NDArray,
) -> None:
    """Write the power of each option, a row of `steps`, to `power_w` as [period, option]."""
    hardware, need = by_reference(arrays), by_reference(loads)
    cells = len(members(hardware.reach, block))
    for period in range(len(power_w)):
        for mask in range(len(other_w)):
            other_w[mask] = try_shutdown(hardware, need, plan, block, period, mask, least[mask])
        for option in range(len(steps)):
            mask, fits = masks[option], True
            for place in range(cells):
                step, needed = steps[option, place], least[mask, place]
                fits &= step == OFF if needed == OFF else step >= needed
            power_w[period, option] = other_w[mask] + awake_w[option] if fits else np.inf


@entry
def _backward(
    power_w: NDArray, option_of: NDArray, shape: NDArray, dwell: int, values: NDArray, room: NDArray
) -> None:
    """Write V as [period, state]. A cell's state is level x dwell + (periods held - 1)."""
    periods, states = power_w.shape[0], values.shape[1]
    for state in range(states):
        values[periods, state] = 0.0
    for period in range(periods - 1, -1, -1):
        row = values[period]
        for state in range(states):
            row[state] = values[period + 1, state]
        stride = states
        for length in shape:
            stride //= length
            for outer in range(0, states if length > 1 else 0, stride * length):
                for first in range(outer, outer + stride):
                    _best_next(row, first, stride, length // dwell, dwell, room)
        for state in range(states):
            row[state] += power_w[period, option_of[state]]


@inner
def _best_next(
    row: NDArray, first: int, stride: int, levels: int, dwell: int, below: NDArray
) -> None:
    """Replace the values along one cell's states by the least of those that may follow."""
    least = np.inf
    for level in range(levels):
        below[level] = least
        least = min(least, row[first + level * dwell * stride])
    above = np.inf
    for level in range(levels - 1, -1, -1):
        at = first + level * dwell * stride
        entered = row[at]
        for _ in range(dwell - 1):
            row[at] = min(row[at + stride], above)
            at += stride
        row[at] = min(row[at], above, below[level])
        above = min(above, entered)


@entry
def _forward(
    values: NDArray,
    steps: NDArray,
    may_be_off: NDArray,
    shape: NDArray,
    dwell: int,
    held: NDArray,
    chosen: NDArray,
) -> bool:
    """Follow V from everything on, and write each period's option. Tell whether there is one."""
    cells, last = len(shape), len(steps) - 1
    for place in range(cells):
        held[0, place], held[1, place] = steps[last, place], dwell
    for period in range(len(chosen)):
        least = np.inf
        for option in range(last, -1, -1):
            state, allowed = 0, True
            for place in range(cells):
                step, state = steps[option, place], state * shape[place]
                allowed &= step >= held[0, place] or held[1, place] >= dwell
                if shape[place] > 1:
                    since = min(held[1, place], dwell - 1) if step == held[0, place] else 0
                    state += (step + may_be_off[place]) * dwell + since
            if allowed and values[period, state] < least - SAME_W:
                least, chosen[period] = values[period, state], option
        if least == np.inf:
            return False
        for place in range(cells):
            step = steps[chosen[period], place]
            held[1, place] = held[1, place] + 1 if step == held[0, place] else 1
            held[0, place] = step
    return True
