"""Loads and interference, solved together, and what users get at those loads.

A cell's load is the sum over its places of offered rate over link rate. It disturbs others for
that share of the time, which lowers their rates and raises their loads (Siomina and Yuan, 2012).
A cell shares its time equally, so its queue is M/G/1 with processor sharing.
"""

import math
from typing import Any

from greenctl.studies.packet.day.coupled.state import (
    BIN_EFFICIENCY,
    BINS,
    BINS_PER_OCTAVE,
    BY_TYPE,
    FILES,
    LATE,
    LOWEST_LOG_SINR,
    LOWEST_OCTAVE,
    OFF,
    OVERLOAD,
    PER_TYPE,
    POINTS_PER_NEPER,
    POWER,
    SINR_POINTS,
    SLOW,
    THROUGHPUT,
    UNCOVERED,
    USERS,
    Model,
)
from greenctl.support.jit import entry, inlined, inner
from greenctl.support.jit.references import by_reference

ROUNDS = 4
FIRST_BUSY = 0.25
LEAST_SPARE = 0.02
"""Stands in for the free time of an overloaded cell, so that cells can still be told apart."""
SAFE_LOAD, LOAD_DEVIATIONS = 0.8, 3.0
"""A cell counts as near overload if its load plus these deviations is above the safe load. The
count rises steeply, so that many cells may be rather full, but none very full."""
SLOW_POWER = 5
"""A user with x times the least throughput on average is slow with chance 1 / (1 + x ^ this)."""


@inlined
def _efficiency(model: Model, sinr: float) -> float:
    at = (math.log(max(sinr, 1e-30)) - LOWEST_LOG_SINR) * POINTS_PER_NEPER
    at = min(max(at, 0.0), SINR_POINTS - 1.001)
    low = int(at)
    return model.efficiency[low] + (at - low) * (model.efficiency[low + 1] - model.efficiency[low])


@inlined
def best_column(model: Model, place: int, carrier: int) -> int:
    """Return the column of the cell that would serve a place on a carrier, or -1."""
    for column in range(model.carrier_starts[carrier], model.carrier_starts[carrier + 1]):
        heard = model.heard[place, column]
        if heard.can_serve and model.radiated[heard.cell] >= 0:
            return column
    return -1


@inlined
def _link(model: Model, place: int, carrier: int, own: int) -> tuple[float, float, float]:
    """Return a link's SINR without and with its strongest interferer, and how busy that is."""
    link = model.heard[place, own]
    step = model.steps[link.cell, model.cells[link.cell].step]
    signal_w, steady_w, strongest_w, busy = link.power_w * step.signal_gain, step.noise_w, 0.0, 0.0
    left, rest_w = model.settings[0].interferers, 0.0
    for column in range(model.carrier_starts[carrier], model.carrier_starts[carrier + 1]):
        if not left:
            break
        heard = model.heard[place, column]
        radiated, rest_w = model.radiated[heard.cell], heard.rest_w
        if column != own and radiated > 0:
            left -= 1
            if busy:
                steady_w += heard.power_w * radiated
            else:
                busy = model.cells[heard.cell].busy
                strongest_w = heard.power_w * radiated / busy
    steady_w += rest_w * model.carrier_radiated[carrier]
    return signal_w / steady_w, signal_w / (steady_w + strongest_w), busy


@inlined
def mark_stale(model: Model, index: int) -> None:
    if not model.cells[index].is_stale:
        model.cells[index].is_stale = True
        model.stale[model.settings[0].stale] = index
        model.settings[0].stale += 1


@inlined
def _add_load(model: Model, place: Any, sign: float) -> None:
    cell = model.cells[place.cell]
    cell.load += sign * place.share
    cell.variance += sign * place.share**2 / place.users


@inner
def count(model: Model, index: int, sign: float) -> None:
    """Add a place to its cell's histogram, or with a sign of -1 take it out."""
    place = model.places[index]
    at = (math.log2(max(place.efficiency, 1e-30)) - LOWEST_OCTAVE) * BINS_PER_OCTAVE
    at = min(max(at, 0.0), BINS - 1.001)
    low = int(at)
    for slot, weight in ((low, sign * (1 + low - at)), (low + 1, sign * (at - low))):
        model.histograms[place.cell, place.type, slot, USERS] += weight * place.users
        model.histograms[place.cell, place.type, slot, FILES] += weight * place.files
    mark_stale(model, place.cell)


@inner
def attach(model: Model, index: int, cell: int, efficiency: float) -> None:
    """Move a place's load to a cell."""
    place = model.places[index]
    _add_load(model, place, -1.0)
    rate_bps = efficiency * model.steps[cell, model.cells[cell].step].rate_hz
    place.cell, place.efficiency = cell, efficiency
    place.share = place.files * model.types[place.type].size_bits / rate_bps if rate_bps else 0.0
    _add_load(model, place, 1.0)


@inner
def choose_cell(model: Model, index: int) -> tuple[int, float]:
    """Return the cell that leaves a place most, as `balance_load` finds it, and its bit/s/Hz."""
    place = model.places[index]
    best, best_link, best_bps = len(model.cells) - 1, (0.0, 0.0, 0.0), 0.0
    for carrier in range(len(model.carrier_radiated)):
        column = best_column(model, index, carrier)
        if column < 0:
            continue
        number = model.heard[index, column].cell
        cell = model.cells[number]
        quiet, disturbed, busy = link = _link(model, index, carrier, column)
        sinr = 1 / ((1 - busy) / quiet + busy / disturbed)
        others = 0.0 if cell.per_link else cell.load - place.share * (number == place.cell)
        spare = max(1 - others, LEAST_SPARE / (1 + others))
        rate_bps = math.log(1 + cell.bias * sinr) * model.steps[number, cell.step].rate_hz * spare
        if rate_bps > best_bps:
            best, best_link, best_bps = number, link, rate_bps
    quiet, disturbed, busy = best_link
    efficiency = (1 - busy) * _efficiency(model, quiet) + busy * _efficiency(model, disturbed)
    return best, efficiency if best_bps else 0.0


@inlined
def _busy(cell: Any) -> float:
    load = max(cell.load, 0.0)
    return 1 - math.exp(-load) if cell.per_link else min(load, 1.0)


@inner
def _measure(model: Model, index: int) -> None:
    """Write a cell's row of metrics."""
    cell, settings = model.cells[index], model.settings[0]
    step = model.steps[index, cell.step]
    model.metrics[index, POWER] = step.idle_w + _busy(cell) * step.load_w
    deviation = math.sqrt(max(cell.variance, 0.0)) * settings.is_sampled
    load, deviation = (0.0, 0.0) if cell.per_link else (cell.load, deviation)
    excess = max(load + LOAD_DEVIATIONS * deviation - SAFE_LOAD, 0.0)
    model.metrics[index, OVERLOAD] = (excess / (1 - SAFE_LOAD)) ** 3
    # A cell that happens to get more users harms more of them, so the load is taken on the high
    # side. A file finds n others with chance (1 - load) x load ^ n, and gets 1 / (n + 1) of the
    # rate.
    load = min(max(load + deviation, 1e-9), 1 - LEAST_SPARE)
    share, log_load = -(1 - load) * math.log1p(-load) / load, math.log(load)
    for number in range(len(model.types)):
        kind, slow, late, throughput = model.types[number], 0.0, 0.0, 0.0
        for slot in range(BINS):
            users = model.histograms[index, number, slot, USERS]
            files = model.histograms[index, number, slot, FILES]
            if users < 1e-9:
                continue
            alone_s = kind.size_bits / max(BIN_EFFICIENCY[slot] * step.rate_hz, 1e-9)
            speed_bps = kind.size_bits / (settings.wait_s + alone_s / share)
            others_allowed = max((kind.deadline_s - settings.wait_s) / alone_s - 1, 0.0)
            slow += users / (1 + (speed_bps / settings.least_bps) ** SLOW_POWER)
            late += files * math.exp(log_load * others_allowed)
            throughput += files * speed_bps
        first = BY_TYPE + PER_TYPE * number
        model.metrics[index, first + SLOW] = slow
        model.metrics[index, first + LATE] = late
        model.metrics[index, first + THROUGHPUT] = throughput


@inner
def update_totals(model: Model) -> None:
    """Measure the cells that have changed."""
    for position in range(model.settings[0].stale):
        index = model.stale[position]
        for metric in range(len(model.totals)):
            model.totals[metric] -= model.metrics[index, metric]
        _measure(model, index)
        for metric in range(len(model.totals)):
            model.totals[metric] += model.metrics[index, metric]
        model.cells[index].is_stale = False
    model.settings[0].stale = 0


@inlined
def set_radiated(model: Model, index: int) -> None:
    cell = model.cells[index]
    tx_ratio = model.steps[index, cell.step].tx_ratio
    model.radiated[index] = -1.0 if cell.step == OFF else cell.busy * tx_ratio


@inner
def _update_interference(model: Model, is_first: bool) -> None:
    """A cell that is off gets its carrier's mean, for a trial that switches it on.

    As in `balance_load`, a cell's share of busy time falls only half way in a round.
    """
    for carrier in range(len(model.carrier_radiated)):
        cells, on, busy, radiated = 0, 0, 0.0, 0.0
        for index in range(len(model.radiated)):
            cell = model.cells[index]
            if cell.carrier == carrier:
                now = _busy(cell)
                cell.busy = FIRST_BUSY if is_first else max(now, (cell.busy + now) / 2)
                set_radiated(model, index)
                cells += 1
                if cell.step != OFF:
                    on, busy, radiated = on + 1, busy + cell.busy, radiated + model.radiated[index]
        model.carrier_radiated[carrier] = radiated / cells
        for index in range(len(model.radiated)):
            cell = model.cells[index]
            if cell.carrier == carrier and cell.step == OFF:
                cell.busy = busy / on if on else FIRST_BUSY


@entry
def solve(whole: Model, rounds: int) -> None:
    """Fill in the loads and totals of the cells' steps. Takes a model that has been cleared."""
    model = by_reference(whole)
    for number in range(rounds):
        _update_interference(model, number == 0)
        for place in range(len(model.places)):
            if model.places[place].files:
                cell, efficiency = choose_cell(model, place)
                attach(model, place, cell, efficiency)
    for place in range(len(model.places)):
        if model.places[place].files:
            count(model, place, 1.0)
    for index in range(len(model.radiated)):
        mark_stale(model, index)
        if model.cells[index].step != OFF:
            model.units[model.cells[index].unit].cells_on += 1
            for position in range(model.reach_starts[index], model.reach_starts[index + 1]):
                model.reach_count[model.reach[position]] += 1
    for place in range(len(model.reach_count)):
        model.totals[UNCOVERED] += model.reach_weight[place] * (model.reach_count[place] == 0)
    for unit in range(len(model.units)):
        model.totals[POWER] -= model.units[unit].off_saving_w * (model.units[unit].cells_on == 0)
    update_totals(model)
