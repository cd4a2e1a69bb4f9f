"""A cell's ladder: every LxSy state that it can hold, with its capacity and power.

LxSy has x - 1 layers in the sleep table's top state and one in state y.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenctl.radio.carriers import Carrier, compile_carrier
from greenctl.scenario.models.bands import SYMBOLS_PER_SLOT, Band
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.sleep_tables import Bearer, SleepState
from greenctl.scenario.spectrum import SUBCARRIERS_PER_RB

ALWAYS_ON = "on"
"""The only state of a cell without a sleep table."""
REFERENCE_SIGNALS_PER_RB = 6
MOST_BEARERS_PER_LAYER = 10**12
"""More than any users can ask for. It keeps the sums within 64 bits."""

Key = TypeVar("Key")


@dataclass(frozen=True)
class LayerState:
    """What one layer leaves on in one state of the sleep table."""

    dl_slots: int
    ul_slots: int
    bwps: tuple[str, ...] | None
    """None is the whole carrier."""
    rbs: int | None
    bandwidth_share: float
    """Of the whole carrier."""
    capacity_share: float
    """Of the top state's."""
    relative_power: float
    bearers: int | None


@dataclass(frozen=True, eq=False)
class Ladder:
    """A cell's states from L1S0 to the top. Arrays and `names` have one entry for each."""

    carrier: Carrier
    period_slots: int
    layer_states: tuple[LayerState, ...]
    """The sleep table as this cell sees it. Empty without a sleep table."""
    names: tuple[str, ...]
    layers_on: NDArray[np.int64]
    """The x of LxSy."""
    table_state: NDArray[np.int64]
    """The y of LxSy."""
    capacity_share: NDArray[np.float64]
    """Of the cell's full capacity, not rounded to whole bearers."""
    bearers: NDArray[np.int64] | None
    """None where the carrier's RBs or spacing are not known."""
    on_share: NDArray[np.float64]
    muted_w: float
    idle_w: float
    active_w: float

    @property
    def top(self) -> int:
        """The state with everything on."""
        return len(self.names) - 1

    def power_w(self, state: ArrayLike, load: ArrayLike = 0.0) -> NDArray[np.float64]:
        """Return the power in `state`, where `load` is the carried share of full capacity."""
        awake_w = self.on_share[np.asarray(state)] * (self.idle_w - self.muted_w)
        return self.muted_w + awake_w + np.asarray(load) * (self.active_w - self.idle_w)

    @cached_property
    def steps_by_share(self) -> NDArray[np.int64]:
        """The states worth choosing, in order of rising `capacity_share` and power."""
        return _undominated(self.capacity_share, self.on_share)

    @cached_property
    def steps_by_bearers(self) -> NDArray[np.int64]:
        """The states worth choosing, in order of rising `bearers` and power."""
        return _undominated(self.known_bearers, self.on_share)

    @property
    def known_bearers(self) -> NDArray[np.int64]:
        """`bearers`, or none where they are not known: the checks let no user load such a cell."""
        return np.zeros_like(self.layers_on) if self.bearers is None else self.bearers

    def cheapest_for_bearers(self, bearers: ArrayLike) -> NDArray[np.int64]:
        """Return the cheapest state with this many bearers, or else the largest."""
        steps = self.steps_by_bearers
        return steps[np.searchsorted(self.known_bearers[steps[:-1]], np.asarray(bearers))]


def _undominated(capacity: NDArray, on_share: NDArray[np.float64]) -> NDArray[np.int64]:
    cheapest_first = np.lexsort((-capacity, on_share.round(12)))
    best_so_far = np.maximum.accumulate(capacity[cheapest_first])
    return cheapest_first[np.diff(best_so_far, prepend=-1) > 1e-12]


def compile_ladders(scenario: Scenario, cells: Mapping[Key, CellTemplate]) -> dict[Key, Ladder]:
    """Return each cell's ladder. Cells that are alike share one object."""
    by_kind: dict[object, Ladder] = {}
    ladders = {}
    for name, cell in cells.items():
        kind = (cell.band, cell.radio, cell.layers, cell.sleep_table, *(cell.bwps or ()))
        if kind not in by_kind:
            by_kind[kind] = compile_ladder(scenario, cell)
        ladders[name] = by_kind[kind]
    return ladders


def compile_ladder(scenario: Scenario, cell: CellTemplate) -> Ladder:
    """Return the ladder of a cell. Without a sleep table it has the one state `on`."""
    band, radio = scenario.bands[cell.band], scenario.radios[cell.radio]
    carrier = compile_carrier(cell.band, band)
    if cell.sleep_table is None:
        # One slot stands for all of them, of which the band's downlink share counts.
        period, states = 1, [SleepState(dl_slots=1)]
        slot_share = carrier.downlink_share
    else:
        table = scenario.sleep_tables[cell.sleep_table]
        period, states = table.period_slots, table.states
        slot_share = 1 / period
    per_rb_slot = _bearers_per_rb_slot(carrier, band, scenario.bearer, slot_share)
    layer = _layer_states(states, cell, band, carrier, per_rb_slot)

    # A further layer in a state that carries nothing is the same as no further layer.
    full, y = np.divmod(np.arange(cell.layers * len(layer)), len(layer))
    share = np.array([state.capacity_share for state in layer])
    distinct = (full == 0) | (share[y] > 0)
    full, y = full[distinct], y[distinct]
    if cell.sleep_table is None:
        full, y = full[-1:], y[-1:]
    names = tuple(f"L{x + 1}S{state}" for x, state in zip(full, y, strict=True))

    counts = [state.bearers for state in layer]
    bearers = None if None in counts else np.array(counts, dtype=np.int64)
    return Ladder(
        carrier=carrier,
        period_slots=period,
        layer_states=() if cell.sleep_table is None else layer,
        names=(ALWAYS_ON,) if cell.sleep_table is None else names,
        layers_on=full + 1,
        table_state=y,
        capacity_share=(full + share[y]) / cell.layers,
        bearers=None if bearers is None else full * bearers[-1] + bearers[y],
        on_share=(full + np.array([state.relative_power for state in layer])[y]) / cell.layers,
        muted_w=radio.awake_w if radio.muted_w is None else radio.muted_w,
        idle_w=radio.awake_w,
        active_w=radio.active_w,
    )


def _bearers_per_rb_slot(
    carrier: Carrier, band: Band, bearer: Bearer, slot_share: float
) -> float | None:
    """Return the bearers that one RB provides when it is on for `slot_share` of the slots."""
    if carrier.numerology is None:
        return None
    data_symbols = SYMBOLS_PER_SLOT - band.control_symbols
    elements = SUBCARRIERS_PER_RB * data_symbols - REFERENCE_SIGNALS_PER_RB
    slots_in_window = bearer.window_ms * 2**carrier.numerology
    return elements * slots_in_window * slot_share / bearer.resource_elements


def _layer_states(
    states: list[SleepState],
    cell: CellTemplate,
    band: Band,
    carrier: Carrier,
    per_rb_slot: float | None,
) -> tuple[LayerState, ...]:
    bwps = [bwps_left_on(state, cell) for state in states]
    rbs = [carrier.rbs if on is None else sum(band.bwps[n].rbs for n in on) for on in bwps]
    # Where the carrier's RBs are not known, its BWPs are taken to fill it.
    whole = carrier.rbs or sum(bwp.rbs for bwp in band.bwps.values()) or 1
    widths = [1.0 if count is None else count / whole for count in rbs]
    resources = [width * state.dl_slots for width, state in zip(widths, states, strict=True)]

    bearers: list[float | None] = []
    for state, count in zip(states, rbs, strict=True):
        if state.bearers_per_layer is not None or state.dl_slots == 0:
            bearers.append(state.bearers_per_layer or 0)
        elif count is None or per_rb_slot is None:
            bearers.append(None)
        else:
            bearers.append(count * state.dl_slots * per_rb_slot)
    capacity = (
        resources if None in bearers or not bearers[-1] else [count or 0.0 for count in bearers]
    )

    return tuple(
        LayerState(
            dl_slots=state.dl_slots,
            ul_slots=state.ul_slots,
            bwps=bwps[y],
            rbs=rbs[y],
            bandwidth_share=widths[y],
            capacity_share=capacity[y] / capacity[-1],
            relative_power=(
                resources[y] / resources[-1]
                if state.relative_power is None
                else state.relative_power
            ),
            bearers=None
            if count is None
            else math.floor(min(count + 1e-9, MOST_BEARERS_PER_LAYER)),
        )
        for y, (state, count) in enumerate(zip(states, bearers, strict=True))
    )


def bwps_left_on(state: SleepState, cell: CellTemplate) -> tuple[str, ...] | None:
    """Return the cell's BWPs that are on in `state`, or None for the whole carrier."""
    if state.bwps is None:
        return None if cell.bwps is None else tuple(cell.bwps)
    return tuple(name for name in state.bwps if cell.bwps is None or name in cell.bwps)
