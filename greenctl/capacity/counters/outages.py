"""Covering cells that have stopped reporting, which may be out of service."""

import numpy as np
from numpy.typing import NDArray

from greenctl.capacity.counters.clock import HOUR_S
from greenctl.capacity.counters.fleet import Fleet

SILENT_H = 2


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


def uncovered_at_end(fleet: Fleet) -> NDArray[np.bool_]:
    """Mark the carriers that one of those covers."""
    covers, cells = fleet.hardware.covers, len(fleet.names)
    carrier = np.repeat(np.arange(cells), np.diff(covers.starts))
    return np.bincount(carrier, silent_at_end(fleet)[covers.items], cells) > 0
