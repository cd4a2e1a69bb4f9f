"""Telling a carrier that the operator switches off each day from one that is out of service."""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import HOUR_S
from greenctl.studies.counters.planning.fleet import Fleet

SILENT_H = 2
_IN_USE = 0.05
_ROUTINE_DAYS, _LEAST_ROUTINE_DAYS = 14, 3


def silent_covers(fleet: Fleet, origins: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark, as [cell, origin], the covering cells with no sign of life just before each origin."""
    readings, clock = fleet.readings, fleet.readings.clock
    silent = np.zeros((len(readings.load), len(origins)), dtype=bool)
    covers = np.unique(fleet.hardware.covers.items)
    load, off = readings.load[covers], readings.already_off[covers]
    alive = load >= 0 if fleet.counters.zero == "idle" else load > 0
    index = np.arange(clock.periods, dtype=np.int32)
    newest = np.maximum.accumulate(np.where(alive, index, -2 * clock.per_day), axis=1)
    last = (origins - 1).clip(0, clock.periods - 1)
    age = last.astype(np.int32) - newest[:, last]
    # One that is off at this time every day comes back, and the plan knows when.
    routine = off[:, last] & off[:, clock.day_before[last].clip(0)] & (age < clock.per_day)
    silent[covers] = (age >= clock.count(SILENT_H * HOUR_S)) & ~routine
    return silent


def silent_at_end(fleet: Fleet) -> NDArray[np.bool_]:
    """Mark the covering cells that the next day's schedule cannot count on."""
    return silent_covers(fleet, np.array([fleet.readings.clock.periods]))[:, 0]


def _uncovered_at_end(fleet: Fleet) -> NDArray[np.bool_]:
    """Mark the carriers that one of those covers."""
    covers, cells = fleet.hardware.covers, len(fleet.names)
    carrier = np.repeat(np.arange(cells), np.diff(covers.starts))
    return np.bincount(carrier, silent_at_end(fleet)[covers.items], cells) > 0


def operator_off(fleet: Fleet, periods: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark the carriers that are off already. Past the export's end, only a routine goes on."""
    ahead = periods >= fleet.readings.clock.periods
    off = fleet.readings.already_off[:, np.where(ahead, 0, periods)]
    if ahead.any():
        off[:, ahead] = _routinely_off(fleet, periods[ahead]) & ~_uncovered_at_end(fleet)[:, None]
    return off


def _routinely_off(fleet: Fleet, periods: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark where a carrier was off at this time on the last day of the same kind, and on most.

    A day counts only if the carrier also reported in it: otherwise it was out of service.
    """
    readings, clock, rest = fleet.readings, fleet.readings.clock, fleet.is_rest_day
    latest = np.zeros((len(readings.load), len(periods)), dtype=bool)
    any_days, like_days_off = np.zeros((2, *latest.shape), dtype=np.int64)
    like_days, earlier = np.zeros(len(periods), dtype=np.int64), periods
    for _ in range(min(clock.periods // clock.per_day, _ROUTINE_DAYS)):
        earlier = clock.day_before[earlier].clip(0, clock.periods - 1)
        day = readings.load[:, earlier[0] : earlier[0] + clock.per_day]
        off = readings.already_off[:, earlier] & (day >= 0).any(axis=1, keepdims=True)
        is_like = rest[earlier] == rest[periods]
        latest |= off & is_like & (like_days == 0)
        any_days, like_days_off = any_days + off, like_days_off + (off & is_like)
        like_days += is_like
    return latest & (2 * like_days_off > like_days) & (any_days >= _LEAST_ROUTINE_DAYS)


def without_dropouts(fleet: Fleet) -> NDArray[np.float32]:
    """Return the load with no reading where it is exactly 0, a day after it was in use."""
    load, before = fleet.readings.load, fleet.readings.clock.day_before
    cell, period = np.nonzero(load == 0)
    dropped = (before[period] >= 0) & (load[cell, before[period]] > _IN_USE)
    if fleet.counters.zero == "idle" or not dropped.any():
        return load
    load = load.copy()
    load[cell[dropped], period[dropped]] = np.nan
    return load
