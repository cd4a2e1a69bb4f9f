"""Loads of exactly zero, which some vendors export for a carrier that is off."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.counters import Counters
from greenctl.studies.counters.ingest.blanks import recurring_hours
from greenctl.studies.counters.ingest.clock import HOUR_S, Clock
from greenctl.studies.counters.ingest.readings import Readings
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import counted, quoted

_LEAST_RUN_H, _LEAST_TOTAL_H = 2, 6


def settle_zeros(readings: Readings, counters: Counters, linked: NDArray[np.bool_]) -> Readings:
    """Read zeros that recur or last as the scenario says. Raises ProblemsFound if it does not.

    `linked` marks the cells that may be shut down or that cover one.
    """
    meaning, clock = counters.zero or counters.blank, readings.clock
    if meaning == "idle":
        return readings
    zero = readings.load == 0
    cells = np.flatnonzero(zero.any(axis=1))
    if len(cells):
        recur = recurring_hours(zero[cells], clock).any(axis=1)
        cells = cells[recur | (linked[cells] & _has_long_runs(zero[cells], clock))]
    if not len(cells):
        return readings
    if meaning is None:
        raise ProblemsFound(_unexplained(readings, cells, zero[cells[0]]))
    marked = np.zeros_like(zero)
    marked[cells] = zero[cells]
    off = readings.already_off | marked if meaning == "off" else readings.already_off
    counts = {"zero_periods": int(marked.sum()), "already_off_periods": int(off.sum())}
    return replace(
        readings,
        load=np.where(marked, np.float32(np.nan), readings.load),
        already_off=off,
        quality=readings.quality.model_copy(update=counts),
    )


def _has_long_runs(zero: NDArray[np.bool_], clock: Clock) -> NDArray[np.bool_]:
    """Mark the cells with long runs of zeros: an outage, or shutdowns that follow no timetable."""
    cell, edge = np.nonzero(np.diff(zero, axis=1, prepend=False, append=False))
    lengths = edge[1::2] - edge[::2]
    lengths[lengths < clock.count(_LEAST_RUN_H * HOUR_S)] = 0
    return np.bincount(cell[::2], lengths, len(zero)) >= clock.count(_LEAST_TOTAL_H * HOUR_S)


def _unexplained(readings: Readings, cells: NDArray[np.int64], zero: NDArray[np.bool_]) -> Problem:
    message = (
        f"a load of exactly 0 recurs or lasts in {counted(len(cells), 'cell')},"
        f" as in {counted(int(zero.sum()), 'period')} of {quoted(readings.names[cells[0]])}"
        f" from {readings.clock.label(int(zero.argmax()))}"
    )
    hint = (
        "state `zero: off` if the carriers were switched off then, `zero: idle` if they were on"
        " without traffic, or `zero: unknown`"
    )
    return Problem("recurring-zeros", ("counters",), message, hint)
