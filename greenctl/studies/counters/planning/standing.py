"""The best standing plan for one kind of day: a state for each cell, and a few windows below it.

A *pattern* is the hours of a carrier's windows, as bits. Each sector's carriers take every
combination of patterns in turn, by branch and bound; a combination then fixes the best windows of
the ladders. The bound is the cost if each hour could be planned by itself.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF, Hardware, Plan
from greenctl.studies.counters.planning.offload import Need, members, try_shutdown
from greenctl.studies.counters.planning.planner import SAME_W
from greenctl.studies.counters.planning.sectors import MOST_EXACT_CARRIERS
from greenctl.studies.counters.planning.slots import Slots
from greenctl.support.jit import entry, inner
from greenctl.support.jit.references import by_reference

MOST_TRIES = 2_000_000
"""Combinations for the whole fleet. A sector that needs more than its share keeps its best."""
_LEAST_TRIES = 100


class _Search(NamedTuple):
    """The limits on windows, and room for one block's search."""

    patterns: NDArray[np.int64]
    weights: NDArray[np.float64]
    """[slot]: what a watt counts for."""
    most_windows: int
    shortest: int
    """The least length of a window, in slots."""
    dwell: int
    """The least time between two, in slots."""
    tries: int
    least: NDArray[np.int64]
    """[slot, mask, cell in reach]: the least step that can be configured."""
    other_w: NDArray[np.float64]
    """[slot, mask]: the power apart from `awake_w`."""
    bound: NDArray[np.float64]
    """[slot, 2^n + mask of the first n carriers]: the least cost of any mask that begins so."""
    mask: NDArray[np.int64]
    """[slot]: the combination being tried."""
    best_mask: NDArray[np.int64]
    turn: NDArray[np.int64]
    """[carrier]: the next of its patterns."""
    first_choice: NDArray[np.int64]
    steps: NDArray[np.int64]
    """[2, slot]: what one cell needs, and what it is given."""
    gain: NDArray[np.float64]
    """[slot]: the weight of the stretch that starts there."""


def standing_plan(
    fleet: Fleet, slots: Slots, need: Need, weights: NDArray[np.float64], effort: float = 1
) -> Plan:
    """Plan one day, as [cell, slot]. `effort` is the share of `MOST_TRIES` to spend."""
    hardware, stated, count = fleet.hardware, fleet.counters.windows, slots.count
    dwell = max(slots.covering(fleet.counters.min_dwell_min * 60), 1)
    shortest = min(max(slots.covering(stated.min_length_h * 3600), dwell), count)
    patterns = allowed_patterns(count, stated.max_count, shortest, dwell)
    need = need._replace(held_off=_within(need.held_off, patterns))
    masks = 1 << hardware.carriers.lengths().max(initial=0)
    blocks = max(int(np.count_nonzero(hardware.carriers.lengths())), 1)
    mask, best_mask = np.zeros((2, count), dtype=np.int64)
    turn, first_choice = np.zeros((2, MOST_EXACT_CARRIERS), dtype=np.int64)
    search = _Search(
        patterns,
        np.ascontiguousarray(weights),
        stated.max_count,
        shortest,
        dwell,
        max(int(effort * MOST_TRIES / blocks), _LEAST_TRIES),
        np.zeros((count, masks, hardware.reach.lengths().max(initial=0)), dtype=np.int64),
        np.empty((count, masks)),
        np.empty((count, 2 * masks)),
        mask,
        best_mask,
        turn,
        first_choice,
        np.empty((2, count), dtype=np.int64),
        np.empty(count),
    )
    plan = fleet.all_on(count)
    plan[need.held_off] = OFF
    _plan_blocks(hardware, need, search, plan)
    return plan


@cache
def allowed_patterns(slots: int, most: int, shortest: int, gap: int) -> NDArray[np.int64]:
    """Return every way to lay up to `most` windows round the clock, the most hours first."""
    whole = (1 << slots) - 1
    from_midnight, growing = [], [(0, 0)]
    for _ in range(most):
        growing = [
            (bits | ((1 << length) - 1) << start, start + length + gap)
            for bits, free in growing
            for start in range(free, slots if bits else 1)
            for length in range(shortest, slots - gap - start + 1)
        ]
        from_midnight += [bits for bits, _ in growing]
    bits, shift = np.array(from_midnight, dtype=np.int64)[:, None], np.arange(slots)
    patterns = np.union1d((bits << shift | bits >> slots - shift) & whole, [0, whole])
    return patterns[np.argsort(-np.bitwise_count(patterns).astype(int), kind="stable")]


def _within(held_off: NDArray[np.bool_], patterns: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Cut each routine down to the most of it that the limits on windows allow."""
    bit = 1 << np.arange(held_off.shape[1])
    routines, which = np.unique(held_off @ bit, return_inverse=True)
    kept = np.array([patterns[((patterns & ~routine) == 0).argmax()] for routine in routines])
    return kept[which, None] & bit > 0


@entry
def _plan_blocks(arrays: Hardware, loads: Need, room: _Search, plan: Plan) -> None:
    hardware, need, search = by_reference(arrays), by_reference(loads), by_reference(room)
    for block in range(len(hardware.carriers.starts) - 1):
        carriers, reach = members(hardware.carriers, block), members(hardware.reach, block)
        masks = 1 << len(carriers)
        for slot in range(plan.shape[1]):
            for mask in range(masks):
                least = search.least[slot, mask]
                watts = try_shutdown(hardware, need, plan, block, slot, mask, least)
                search.other_w[slot, mask] = watts
                for place in range(len(reach) if watts < np.inf else 0):
                    if least[place] != OFF:
                        while not hardware.configurable[reach[place], least[place]]:
                            least[place] += 1
                        watts += hardware.awake_w[reach[place], least[place]]
                search.bound[slot, masks + mask] = watts * search.weights[slot]
            for decided in range(len(carriers) - 1, 0, -1):
                half = 1 << decided
                for at in range(2 * half, 3 * half):
                    lower = min(search.bound[slot, at], search.bound[slot, at + half])
                    search.bound[slot, at - half] = lower
            # To begin with, only the carriers that are held off are off.
            search.best_mask[slot] = 0
            for bit in range(len(carriers)):
                search.best_mask[slot] |= need.held_off[carriers[bit], slot] << bit
        if len(carriers):
            _branch_and_bound(hardware, search, reach, len(carriers))
        for place in range(len(reach)):
            _ladder_cost(hardware, search, search.best_mask, reach[place], place)
            for slot in range(plan.shape[1]):
                plan[reach[place], slot] = search.steps[1, slot]


@inner
def _branch_and_bound(hardware: Hardware, search: _Search, reach: NDArray, carriers: int) -> None:
    """Improve on `best_mask`. A carrier first tries the pattern with the least bound."""
    mask, turn, patterns = search.mask, search.turn, search.patterns
    best = _cost(hardware, search, search.best_mask, reach)
    tries = search.tries
    depth, turn[0] = 0, -1
    while depth >= 0 and tries > 0:
        bit, never, always = 1 << depth, 0, 0
        for slot in range(len(mask)):
            mask[slot] &= bit - 1
            always |= (search.bound[slot, 2 * bit + mask[slot]] == np.inf) << slot
            never |= (search.bound[slot, 3 * bit + mask[slot]] == np.inf) << slot
        found, is_first, to_beat = -1, turn[depth] < 0, best - SAME_W
        for number in range(max(turn[depth], 0), len(patterns)):
            pattern = patterns[number]
            if pattern & never or always & ~pattern:
                continue
            if not is_first and number == search.first_choice[depth]:
                continue
            bound = 0.0
            for slot in range(len(mask)):
                bound += search.bound[slot, (2 + (pattern >> slot & 1)) * bit + mask[slot]]
            if bound < to_beat:
                found, to_beat = number, bound - SAME_W
                if not is_first:
                    break
        if found < 0:
            depth -= 1
            continue
        tries -= 1
        turn[depth] = 0 if is_first else found + 1
        if is_first:
            search.first_choice[depth] = found
        for slot in range(len(mask)):
            mask[slot] |= (patterns[found] >> slot & 1) * bit
        if depth + 1 < carriers:
            depth += 1
            turn[depth] = -1
            continue
        cost = _cost(hardware, search, mask, reach)
        if cost < best - SAME_W:
            best = cost
            for slot in range(len(mask)):
                search.best_mask[slot] = mask[slot]


@inner
def _cost(hardware: Hardware, search: _Search, mask: NDArray, reach: NDArray) -> float:
    cost = 0.0
    for slot in range(len(mask)):
        cost += search.weights[slot] * search.other_w[slot, mask[slot]]
    for place in range(len(reach)):
        cost += _ladder_cost(hardware, search, mask, reach[place], place)
    return cost


@inner
def _ladder_cost(
    hardware: Hardware, search: _Search, mask: NDArray, cell: int, place: int
) -> float:
    """Write a cell's best day to `steps[1]`, and return its weighted `awake_w`.

    Its state for the day is the most that it needs. Unless it has windows in which it is off, it
    takes the one lower state whose longest stretches save the most.
    """
    needed, given, slots = search.steps[0], search.steps[1], len(mask)
    base, lowest, peak, cost = OFF, hardware.top[cell], 0, 0.0
    for slot in range(slots):
        needed[slot] = search.least[slot, mask[slot], place]
        lowest = min(lowest, needed[slot])
        if needed[slot] > base:
            base, peak = needed[slot], slot
    for slot in range(slots):
        given[slot] = OFF if needed[slot] == OFF else base
        if needed[slot] != OFF:
            cost += search.weights[slot] * hardware.awake_w[cell, base]
    best_step, best_saving = base, 0.0
    for step in range(lowest, base if lowest != OFF else lowest):
        if hardware.configurable[cell, step]:
            gain_w = hardware.awake_w[cell, base] - hardware.awake_w[cell, step]
            saving = gain_w * _windows(search, step, peak, False)
            if saving > best_saving + SAME_W:
                best_step, best_saving = step, saving
    if best_saving > 0:
        _windows(search, best_step, peak, True)
    return cost - best_saving


@inner
def _windows(search: _Search, step: int, peak: int, writes: bool) -> float:
    """Return the weight of the best stretches in which `step` is enough. Slots start at `peak`."""
    needed, gain, slots = search.steps[0], search.gain, len(search.gain)
    start, weight = search.dwell, 0.0
    for later in range(slots):
        gain[later] = 0.0
    for later in range(1, slots + 1):
        slot = peak + later - (slots if peak + later >= slots else 0)
        if needed[slot] > step:
            if later - start >= search.shortest:
                gain[start] = weight
            start, weight = later + search.dwell, 0.0
        elif later >= start:
            weight += search.weights[slot]
    total = 0.0
    for _ in range(search.most_windows):
        start = 0
        for later in range(slots):
            start = later if gain[later] > gain[start] else start
        total += gain[start]
        if writes and gain[start] > 0:
            later = start
            while needed[(peak + later) % slots] <= step:
                search.steps[1, (peak + later) % slots] = step
                later += 1
        gain[start] = 0.0
    return total
