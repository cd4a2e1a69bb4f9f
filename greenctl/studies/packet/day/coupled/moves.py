"""Local search on coupled loads. A trial moves only the places around the cell that changes.

So a trial's work does not grow with the network. It leaves other cells' interference as it was,
which the next `solve` corrects.
"""

import math

from greenctl.studies.packet.day.coupled.loads import (
    attach,
    best_column,
    choose_cell,
    count,
    mark_stale,
    set_radiated,
    update_totals,
)
from greenctl.studies.packet.day.coupled.state import (
    BY_TYPE,
    OFF,
    PER_TYPE,
    POWER,
    THROUGHPUT,
    UNCOVERED,
    Array,
    Model,
    Prices,
)
from greenctl.support.jit import entry, inner
from greenctl.support.jit.references import by_reference

NEAR_CELLS = 2
"""A place is near the cells of each carrier up to the one that is on and has this rank."""
NEAR_OFF_CELLS = 12
"""Of those that are off, only this many count, so that trials stay quick on an empty carrier."""
PARTNERS_TRIED = 3
LEAST_GAIN = 1e-7
"""As a share of the power. It keeps rounding errors from counting as gains."""


@inner
def _list_near(model: Model) -> None:
    """Sort the places by the cells that they are near: first count them, then place them."""
    starts = model.near_starts
    for index in range(len(starts)):
        starts[index] = 0
    for is_placing in (False, True):
        for place in range(len(model.places)):
            for carrier in range(len(model.carrier_radiated) * (model.places[place].files > 0)):
                on = off = 0
                for at in range(model.carrier_starts[carrier], model.carrier_starts[carrier + 1]):
                    heard = model.heard[place, at]
                    is_on = model.radiated[heard.cell] >= 0
                    if heard.can_serve and (is_on or off < NEAR_OFF_CELLS):
                        starts[heard.cell] += -1 if is_placing else 1
                        if is_placing:
                            model.near[starts[heard.cell]] = place
                        on, off = on + is_on, off + (not is_on)
                        if on == NEAR_CELLS:
                            break
        for index in range(1, len(starts) * (not is_placing)):
            starts[index] += starts[index - 1]


@inner
def _hold(model: Model, index: int, step: int) -> None:
    """Change a cell's step, its radio unit and its coverage, but move no place."""
    cell = model.cells[index]
    change = int(step != OFF) - int(cell.step != OFF)
    cell.step = step
    set_radiated(model, index)
    mark_stale(model, index)
    if not change:
        return
    unit, edge = model.units[cell.unit], int(change < 0)
    if unit.cells_on == edge:
        model.totals[POWER] += change * unit.off_saving_w
    unit.cells_on += change
    for position in range(model.reach_starts[index], model.reach_starts[index + 1]):
        place = model.reach[position]
        if model.reach_count[place] == edge:
            model.totals[UNCOVERED] -= change * model.reach_weight[place]
        model.reach_count[place] += change


@inner
def _change(model: Model, index: int, step: int) -> None:
    """Change a cell's step, and let its places and those that it could gain choose again."""
    _hold(model, index, step)
    settings, carrier = model.settings[0], model.cells[index].carrier
    for position in range(model.near_starts[index], model.near_starts[index + 1]):
        number = model.near[position]
        place = model.places[number]
        if place.cell != index:
            column = -1 if step == OFF else best_column(model, number, carrier)
            if column < 0 or model.heard[number, column].cell != index:
                continue
        cell, efficiency = choose_cell(model, number)
        if cell == place.cell != index:
            continue
        moved = model.journal[settings.moved]
        moved.place, moved.cell, moved.efficiency = number, place.cell, place.efficiency
        settings.moved += 1
        count(model, number, -1.0)
        attach(model, number, cell, efficiency)
        count(model, number, 1.0)


@inner
def _undo(model: Model, index: int, step: int, moved_before: int) -> None:
    _hold(model, index, step)
    settings = model.settings[0]
    while settings.moved > moved_before:
        settings.moved -= 1
        moved = model.journal[settings.moved]
        count(model, moved.place, -1.0)
        attach(model, moved.place, moved.cell, moved.efficiency)
        count(model, moved.place, 1.0)


@inner
def _cost(model: Model, prices: Prices) -> float:
    update_totals(model)
    throughput = 1e-30
    for number in range(len(model.types)):
        throughput += model.totals[BY_TYPE + PER_TYPE * number + THROUGHPUT]
    slowdown = prices.throughput_reference / max(throughput, 1e-30)
    cost = model.totals[POWER] * slowdown**prices.throughput_exponent
    for metric in range(len(model.totals)):
        if prices.scale[metric]:
            use = prices.offset[metric] + prices.scale[metric] * model.totals[metric]
            excess = prices.steepness * (use - 1)
            # Far beyond the limit it goes on in a straight line, so that it cannot overflow.
            penalty = math.exp(min(excess, 20.0)) * (1 + max(excess - 20, 0.0))
            cost += prices.price_w[metric] * penalty / prices.steepness
    return cost


@inner
def _trial(model: Model, prices: Prices, index: int, step: int) -> float:
    """Return the cost with one cell at another step."""
    before, moved = model.cells[index].step, model.settings[0].moved
    _change(model, index, step)
    cost = _cost(model, prices)
    _undo(model, index, before, moved)
    return cost


@inner
def _best_step(model: Model, prices: Prices, index: int, extra_w: Array, cost: float) -> float:
    """Try a cell off, at the top, and one step up and down. Return the cost after the best."""
    cell = model.cells[index]
    now = cell.step
    best, least = now, cost + extra_w[index, now] - LEAST_GAIN * cost
    for step in range(cell.top + 1):
        is_tried = step in (OFF, cell.top) or abs(step - now) == 1
        if is_tried and step != now and extra_w[index, step] < math.inf:
            trial = _trial(model, prices, index, step) + extra_w[index, step]
            if trial < least:
                best, least = step, trial
    if best == now:
        return cost
    _change(model, index, best)
    model.settings[0].moved = 0
    return _cost(model, prices)


@inner
def _best_pair(
    model: Model, prices: Prices, index: int, partners: Array, extra_w: Array, cost: float
) -> float:
    """Try a cell off, with a neighbour on in its place or another of its radio unit off too."""
    cell = model.cells[index]
    now = cell.step
    if now == OFF or extra_w[index, OFF] == math.inf:
        return cost
    _change(model, index, OFF)
    best, best_step, tried = -1, OFF, 0
    least = cost + extra_w[index, now] - extra_w[index, OFF] - LEAST_GAIN * cost
    for position in range(partners.shape[1]):
        number = partners[index, position]
        if number < 0 or tried == PARTNERS_TRIED:
            continue
        other = model.cells[number]
        step = other.top if other.step == OFF else OFF if other.unit == cell.unit else other.step
        if step != other.step and extra_w[number, step] < math.inf:
            tried += 1
            trial = _trial(model, prices, number, step)
            trial += extra_w[number, step] - extra_w[number, other.step]
            if trial < least:
                best, best_step, least = number, step, trial
    if best < 0:
        _undo(model, index, now, 0)
        return cost
    _change(model, best, best_step)
    model.settings[0].moved = 0
    return _cost(model, prices)


@entry
def sweep(whole: Model, prices: Prices, order: Array, partners: Array, extra_w: Array) -> None:
    """Visit the cells in `order`, and make the best change at each. Takes a solved model.

    `extra_w` [C, S] is added to the cost of each step, and bars those at which it is infinite.
    """
    model = by_reference(whole)
    _list_near(model)
    cost = _cost(model, prices)
    for position in range(len(order)):
        cost = _best_step(model, prices, order[position], extra_w, cost)
        cost = _best_pair(model, prices, order[position], partners, extra_w, cost)
