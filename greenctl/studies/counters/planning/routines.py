"""The shutdowns that an export already shows: which to keep, which do harm, and outages."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import DAY_S, HOUR_S
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.offload import TOLERANCE
from greenctl.studies.counters.planning.risk import beyond_chance
from greenctl.studies.counters.planning.scoring import SHORT, score_plan
from greenctl.studies.counters.planning.slots import Slots
from greenctl.studies.counters.report import Harm

SILENT_H = 2
_IN_USE = 0.05
_ROUTINE_DAYS, _LEAST_ROUTINE_DAYS = 14, 3
_HARM_DAYS = 7
_IN_MODE = 0.5


class Routines:
    """Judges each carrier's shutdowns by the load that they left on its covering cells."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._cells = np.flatnonzero(fleet.demand.was_off.any(axis=1))

    def kept(self, origin: int) -> NDArray[np.bool_]:
        """Mark the harmless routines in the days before `origin`, as [cell, kind of day, time].

        A routine was off at that time on three of the last 14 days. For a covered carrier the last
        two days of the kind are among them. For any other cell, which may be out of service, the
        last and most such days are, and it reported on each.
        """
        fleet, cells, per_day = self._fleet, self._cells, self._fleet.readings.clock.per_day
        kept = np.zeros((len(fleet.names), 2, per_day), dtype=bool)
        is_covered = fleet.hardware.covers.lengths()[cells, None] > 0
        off_days, in_a_row, overloads = np.zeros((3, len(cells), 2, per_day), dtype=np.int16)
        days = np.zeros((2, per_day), dtype=np.int16)
        for stop in range(origin, max(origin - _ROUTINE_DAYS * per_day, 0), -per_day):
            day = np.s_[max(stop - per_day, 0) : stop]
            kind, time = fleet.is_rest_day[day].astype(int), fleet.time_of_day[day]
            reported = (fleet.readings.load[cells, day] >= 0).any(axis=1, keepdims=True)
            off = fleet.demand.was_off[cells, day] & (reported | is_covered)
            in_a_row[:, kind, time] += off & (in_a_row[:, kind, time] == days[kind, time])
            off_days[:, kind, time] += off
            overloads[:, kind, time] += self._overloads[:, day]
            days[kind, time] += 1
        usual = np.where(is_covered[:, None], in_a_row >= 2, (in_a_row > 0) & (2 * off_days > days))
        often = off_days.sum(axis=1, keepdims=True) >= _LEAST_ROUTINE_DAYS
        kept[cells] = usual & often & (overloads == 0)
        return kept

    @cached_property
    def harmful(self) -> dict[str, Harm]:
        """The shutdowns and saving modes that did harm in the held-out days."""
        return {self._fleet.names[cell]: harm for cell, harm, _ in self._harms}

    @cached_property
    def barred(self) -> NDArray[np.bool_]:
        """The times at which they did, as [cell, time of day]. No plan repeats them."""
        fleet = self._fleet
        barred = np.zeros((len(fleet.names), fleet.readings.clock.per_day), dtype=bool)
        for cell, _, periods in self._harms:
            barred[cell, fleet.time_of_day[periods]] = True
        return barred

    @cached_property
    def _short(self) -> NDArray[np.bool_]:
        fleet, periods = self._fleet, self._fleet.readings.clock.periods
        return score_plan(fleet, fleet.as_operated(0, periods), 0).verdict == SHORT

    @cached_property
    def _overloads(self) -> NDArray[np.bool_]:
        """For the cells that were ever off: where a cover was short because of that."""
        overloads = self._fleet.demand.was_off[self._cells]
        for row, cell in enumerate(self._cells):
            overloads[row] &= self._short[self._fleet.hardware.covers.at(cell)].any(axis=0)
        return overloads

    @cached_property
    def _harms(self) -> list[tuple[int, Harm, NDArray[np.int64]]]:
        fleet, hardware, load = self._fleet, self._fleet.hardware, self._fleet.readings.load
        harms = []
        for row, periods in self._recurring(self._overloads):
            cell = int(self._cells[row])
            covers = [c for c in hardware.covers.at(cell) if self._short[c, periods].any()]
            harms.append((cell, self._harm(True, covers, periods), periods))
        if (share := fleet.demand.saving_share) is not None:
            most = hardware.most_load[np.arange(len(load)), hardware.top, None] + TOLERANCE
            strained = (share >= _IN_MODE) & (load > most) & (most > 0) & ~fleet.demand.was_off
            for cell, periods in self._recurring(strained):
                harms.append((cell, self._harm(False, [cell], periods), periods))
        return harms

    def _recurring(self, overloads: NDArray[np.bool_]) -> Iterator[tuple[int, NDArray[np.int64]]]:
        """Yield the rows that break the limit beyond chance, at one hour on two days or more."""
        clock, holdout = self._fleet.readings.clock, self._fleet.readings.holdout_start
        start = max(min(holdout, clock.periods - _HARM_DAYS * clock.per_day), 0)
        often = beyond_chance(overloads[:, start:].sum(1), clock.periods - start, self._fleet.limit)
        for row in np.flatnonzero(often & overloads[:, holdout:].any(axis=1)).tolist():
            periods = start + np.flatnonzero(overloads[row, start:])
            hours = np.unique(clock.wall_s[periods] // HOUR_S) % (DAY_S // HOUR_S)
            if np.bincount(hours).max() >= 2:
                yield row, periods

    def _harm(self, is_shutdown: bool, overloaded: list[int], periods: NDArray[np.int64]) -> Harm:
        fleet, slots = self._fleet, Slots.of(self._fleet.readings.clock)
        hit = np.isin(np.arange(slots.count), slots.at(fleet.readings.clock.wall_s[periods]))
        return Harm(
            kind="shutdown" if is_shutdown else "saving mode",
            overloaded=[fleet.names[cell] for cell in overloaded],
            periods=len(periods),
            hours=[
                "-".join(slots.span(*run)) for run in slots.stretches(hit.tolist()) if hit[run[0]]
            ],
            peak_load_pct=100 * float(np.nanmax(fleet.readings.load[overloaded][:, periods])),
        )


def silent_covers(fleet: Fleet, origins: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark, as [cell, origin], the covering cells with no sign of life just before each origin."""
    clock = fleet.readings.clock
    silent = np.zeros((len(fleet.names), len(origins)), dtype=bool)
    covers = np.unique(fleet.hardware.covers.items)
    first = max(int(origins.min()) - 2 * clock.per_day, 0)
    load, off = fleet.demand.load[covers, first:], fleet.demand.was_off[covers]
    alive = load >= 0 if fleet.counters.zero == "idle" else load > 0
    index = np.arange(first, clock.periods, dtype=np.int32)
    newest = np.maximum.accumulate(np.where(alive, index, -2 * clock.per_day), axis=1)
    last = (origins - 1).clip(0, clock.periods - 1)
    age = last.astype(np.int32) - newest[:, last - first]
    # One that is off at this time every day comes back, and the plan knows when.
    routine = off[:, last] & off[:, clock.day_before[last].clip(0)] & (age < clock.per_day)
    silent[covers] = (age >= clock.count(SILENT_H * HOUR_S)) & ~routine
    return silent


def without_dropouts(fleet: Fleet, cells: NDArray[np.int64]) -> NDArray[np.float32]:
    """Return these cells' load, with no reading where it is exactly 0 a day after it was in use."""
    load, before = fleet.demand.load[cells], fleet.readings.clock.day_before
    if fleet.counters.zero != "idle":
        cell, period = np.nonzero(load == 0)
        dropped = (before[period] >= 0) & (load[cell, before[period]] > _IN_USE)
        load[cell[dropped], period[dropped]] = np.nan
    return load
