"""A scenario's cells with their readings: what every plan is made for and scored on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenctl.radio.ladders import Ladder, compile_ladders
from greenctl.radio.tariffs import Rates, dated_rates
from greenctl.scenario.models.counters import Counters, names_in
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.ingest.clock import DAY_S
from greenctl.studies.counters.ingest.export import read_export
from greenctl.studies.counters.ingest.inventory import Inventory
from greenctl.studies.counters.ingest.readings import Readings
from greenctl.studies.counters.planning.demand import Demand, recover_demand
from greenctl.studies.counters.planning.hardware import OFF, Hardware, Plan, compile_hardware
from greenctl.studies.counters.planning.throughput import Throughput, fit_throughput

_LEAST_WEIGHT = 0.01
"""Of the mean price. Energy is still not wasted while it is free, or its price is negative."""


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
    throughput: Throughput | None
    """From the training days, where the export has the column."""

    @cached_property
    def names(self) -> list[str]:
        return list(self.inventory.cells)

    @cached_property
    def demand(self) -> Demand:
        return recover_demand(self.readings, self.hardware)

    @cached_property
    def switchable(self) -> NDArray[np.int64]:
        """The cells that have a ladder, may be shut down, or cover one that may."""
        hardware = self.hardware
        return np.flatnonzero(
            hardware.top + hardware.covers.lengths() + hardware.dependants.lengths()
        )

    @property
    def dwell(self) -> int:
        """The minimum dwell time, in periods."""
        return max(self.readings.clock.count(self.counters.min_dwell_min * 60), 1)

    @property
    def limit(self) -> float:
        """The share of periods that may be short."""
        return self.scenario.qos.max_shortfall_pct / 100

    @cached_property
    def is_rest_day(self) -> NDArray[np.bool_]:
        """By period: whether it is on a weekend or a holiday."""
        return self.readings.clock.on_rest_days(self.counters.holidays, weekends=True)

    @cached_property
    def time_of_day(self) -> NDArray[np.int64]:
        """By period: its number within its day on the wall clock."""
        clock = self.readings.clock
        return np.minimum(clock.wall_s % DAY_S // clock.step_s, clock.per_day - 1)

    @cached_property
    def rates(self) -> Rates:
        """Raises ProblemsFound if the tariff's tables lack the held-out days."""
        clock, start = self.readings.clock, self.readings.holdout_start
        return dated_rates(self.scenario.tariff, clock, np.s_[start : clock.periods])

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """By period: what a watt counts for when plans are chosen."""
        price = self.rates.price_per_kwh if self.counters.minimize == "cost" else None
        if price is None or not price.any():
            return np.ones(len(self.is_rest_day))
        return np.maximum(price / np.abs(price).mean(), _LEAST_WEIGHT)

    def protected_hours(self, cell: int) -> tuple[str, ...]:
        """Return the spans of the day in which a cell keeps everything on."""
        name = self.names[cell]
        if name in self.inventory.keep_on or not self.scenario.control.sleep:
            return ("00:00-24:00",)
        own = self.inventory.protected_hours.get(name, ())
        return (*names_in(self.counters.protected_hours), *own)

    def protected(self, periods: slice | NDArray) -> NDArray[np.bool_]:
        """Mark those hours, as [cell, period]."""
        table, row = self._protected
        return table[:, periods][row]

    @cached_property
    def _protected(self) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
        rows: dict[tuple[str, ...], int] = {}
        row = [rows.setdefault(self.protected_hours(c), len(rows)) for c in range(len(self.names))]
        table = [self.readings.clock.overlapping(list(spans)) for spans in rows]
        return np.array(table), np.array(row)

    def all_on(self, periods: int) -> Plan:
        return np.repeat(self.hardware.top.astype(np.int16)[:, None], periods, axis=1)

    def as_operated(self, start: int, stop: int) -> Plan:
        was_off = self.demand.was_off[:, start:stop]
        return np.where(was_off, np.int16(OFF), self.all_on(stop - start))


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
    throughput, training = None, np.s_[:, : readings.holdout_start]
    if readings.throughput_mbps is not None:
        throughput = fit_throughput(readings.load[training], readings.throughput_mbps[training])
    hardware = compile_hardware(scenario, readings, inventory, ladders, states, throughput)
    return Fleet(scenario, counters, readings, inventory, ladders, states, hardware, throughput)
