"""The cells of an export as flat arrays: ladders, power, and who covers whom."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.radio.ladders import Ladder, compile_ladders
from greenctl.scenario.models.counters import Counters, names_in
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.ingest.export import read_export
from greenctl.studies.counters.ingest.inventory import Inventory
from greenctl.studies.counters.ingest.readings import Readings

OFF = -1
"""The step of a carrier that is shut down. Other steps count up from the least capacity."""
_OCCUPIED_SHARE = 0.9
"""Of a carrier's width, where its RBs are not known."""


class Lists(NamedTuple):
    """A list of cells for each entry: `items[starts[entry] : starts[entry + 1]]`."""

    starts: NDArray[np.int64]
    items: NDArray[np.int64]


class Hardware(NamedTuple):
    """What the compiled code reads. Arrays are [cell] or [cell, step]."""

    top: NDArray[np.int64]
    capacity: NDArray[np.float64]
    awake_w: NDArray[np.float64]
    load_w: NDArray[np.float64]
    """What full load adds."""
    muted_w: NDArray[np.float64]
    """Power with the carrier off while another keeps its radio unit on."""
    off_w: NDArray[np.float64]
    size: NDArray[np.float64]
    """The traffic that fills the cell, in a unit that all cells share."""
    covers: Lists
    dependants: Lists
    unit: Lists
    """The cells on the same radio unit, the cell itself among them."""
    moves: Lists
    """The sets of carriers to try shutting down, the most rewarding first."""
    max_load: float


@dataclass(frozen=True, eq=False)
class Fleet:
    """A scenario's cells and their readings."""

    scenario: Scenario
    counters: Counters
    readings: Readings
    inventory: Inventory
    ladders: list[Ladder]
    states: list[NDArray[np.int64]]
    """Each cell's ladder state at each step."""
    hardware: Hardware
    protected: NDArray[np.bool_]
    """By period."""

    @cached_property
    def names(self) -> list[str]:
        return list(self.inventory.cells)

    @property
    def dwell(self) -> int:
        """The minimum dwell time, in periods."""
        return max(self.readings.clock.count(self.counters.min_dwell_min * 60), 1)

    @cached_property
    def is_rest_day(self) -> NDArray[np.bool_]:
        """By period: whether it is on a weekend or a holiday."""
        return self.readings.clock.on_rest_days(self.counters.holidays, weekends=True)

    @cached_property
    def converts_by_volume(self) -> bool:
        return bool(_volume_per_load(self.readings).any())

    def traffic(self, start: int, stop: int) -> NDArray[np.float32]:
        """Return what each cell would hand over if it were off, as a share of its own `size`."""
        load, volume = self.readings.load[:, start:stop], self.readings.volume
        if volume is None or not self.converts_by_volume:
            return load
        measured = volume[:, start:stop] / self.hardware.size[:, None].astype(np.float32)
        return np.where(np.isnan(measured), load, measured)


def compile_fleet(scenario: Scenario) -> Fleet:
    """Read a scenario's counters and describe their cells. Raises ProblemsFound."""
    counters = scenario.counters
    assert counters is not None
    readings, inventory = read_export(scenario)
    ladders = list(compile_ladders(scenario, inventory.cells).values())
    useful = {
        ladder: ladder.steps_by_share[ladder.capacity_share[ladder.steps_by_share] > 0]
        for ladder in set(ladders)
    }
    states = [useful[ladder] for ladder in ladders]
    protected = readings.clock.overlapping(names_in(counters.protected_hours))
    hardware = _hardware(scenario, readings, inventory, ladders, states)
    protected |= not scenario.control.sleep
    return Fleet(scenario, counters, readings, inventory, ladders, states, hardware, protected)


def _hardware(
    scenario: Scenario,
    readings: Readings,
    inventory: Inventory,
    ladders: list[Ladder],
    states: list[NDArray[np.int64]],
) -> Hardware:
    cells = list(inventory.cells.values())
    capacity, awake_w = np.ones((2, len(cells), max(map(len, states))))
    for row, (ladder, steps) in enumerate(zip(ladders, states, strict=True)):
        capacity[row, : len(steps)] = ladder.capacity_share[steps]
        awake_w[row, : len(steps)] = ladder.power_w(steps)
    muted_w = np.array([ladder.muted_w for ladder in ladders], dtype=np.float64)
    stated_off_w = np.array([scenario.radios[cell.radio].off_w for cell in cells], dtype=np.float64)
    off_w = np.where(np.isnan(stated_off_w), muted_w, stated_off_w)

    index = {name: number for number, name in enumerate(inventory.cells)}
    covers = [sorted({index[n] for n in cell.covered_by} - {own}) for own, cell in enumerate(cells)]
    dependants: list[list[int]] = [[] for _ in cells]
    units: dict[str | int, list[int]] = {}
    for own, cell in enumerate(cells):
        units.setdefault(cell.radio_unit or own, []).append(own)
        for cover in covers[own]:
            dependants[cover].append(own)
    moves = [[own] for own in range(len(cells)) if covers[own]]
    moves += [unit for unit in units.values() if len(unit) > 1 and all(covers[c] for c in unit)]
    moves.sort(key=lambda move: -(awake_w[move, 0] - off_w[move]).sum())
    return Hardware(
        top=np.array([len(steps) - 1 for steps in states]),
        capacity=capacity,
        awake_w=awake_w,
        load_w=np.array([ladder.active_w - ladder.idle_w for ladder in ladders], dtype=np.float64),
        muted_w=muted_w,
        off_w=off_w,
        size=_sizes(readings, ladders),
        covers=_lists(covers),
        dependants=_lists(dependants),
        unit=_lists([units[cell.radio_unit or own] for own, cell in enumerate(cells)]),
        moves=_lists(moves),
        max_load=scenario.qos.max_load_pct / 100,
    )


def _lists(lists: list[list[int]]) -> Lists:
    items = np.array([item for entry in lists for item in entry], dtype=np.int64)
    return Lists(np.cumsum([0, *map(len, lists)], dtype=np.int64), items)


def _sizes(readings: Readings, ladders: list[Ladder]) -> NDArray[np.float64]:
    """Return the volume at full load on the training days, or else downlink RBs per second."""
    carriers = [ladder.carrier for ladder in ladders]
    spectrum_hz = np.array(
        [
            (c.occupied_hz(c.rbs or 0) or c.bandwidth_hz * _OCCUPIED_SHARE) * c.downlink_share
            for c in carriers
        ],
        dtype=np.float64,
    )
    measured = _volume_per_load(readings)
    if not measured.any():
        return spectrum_hz
    typical = np.median((measured / spectrum_hz)[measured > 0])
    return np.where(measured > 0, measured, typical * spectrum_hz)


def _volume_per_load(readings: Readings) -> NDArray[np.float64]:
    """Return 0 for a cell whose training days do not tell."""
    load = readings.load[:, : readings.holdout_start]
    if readings.volume is None:
        return np.zeros(len(load))
    volume = readings.volume[:, : readings.holdout_start]
    both = ~np.isnan(load + volume)
    loads, volumes = (part.sum(axis=1, where=both, dtype=np.float64) for part in (load, volume))
    return np.divide(volumes, loads, out=np.zeros(len(load)), where=loads > 0)
