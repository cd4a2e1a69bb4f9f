"""Zeros and missing rows, which some vendors export for a carrier that is off."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.counters import Counters
from greenctl.studies.counters.ingest.blanks import export_gaps, recurring_hours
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
    cells = np.flatnonzero((readings.load == 0).any(axis=1))
    if not len(cells):
        return readings
    zero, linked = readings.load[cells] == 0, linked[cells]
    if meaning is None:
        if (unexplained := recur_or_last(zero, linked, clock)).any():
            raise ProblemsFound(_unexplained(readings, cells[unexplained], zero[unexplained][0]))
        return readings
    marked = np.zeros_like(readings.already_off)
    marked[cells] = zero & _known_to_recur(zero, linked, clock, readings.holdout_start)
    if not marked.any():
        return readings
    quality = readings.quality.model_copy(update={"zero_periods": int(marked.sum())})
    load = np.where(marked, np.float32(np.nan), readings.load)
    readings = replace(readings, load=load, quality=quality)
    return _with_off(readings, marked) if meaning == "off" else readings


def settle_absences(readings: Readings, counters: Counters, covered: NDArray[np.bool_]) -> Readings:
    """Under `blank: off`, keep a `covered` carrier off for as long as it has no rows.

    A plan may leave it off for days. Any other cell that goes missing for a day is not known.
    """
    has_row = readings.has_row
    cells = np.flatnonzero(covered & ~has_row.all(axis=1))
    if counters.blank != "off" or not len(cells):
        return readings
    absent = np.zeros_like(has_row)
    absent[cells] = np.maximum.accumulate(has_row[cells], axis=1) & ~has_row[cells]
    absent &= ~export_gaps(has_row, readings.clock, readings.holdout_start)
    return _with_off(readings, absent)


def _with_off(readings: Readings, more: NDArray[np.bool_]) -> Readings:
    off = readings.already_off | more
    quality = readings.quality.model_copy(update={"already_off_periods": int(off.sum())})
    return replace(readings, already_off=off, quality=quality)


def _known_to_recur(
    zero: NDArray[np.bool_], linked: NDArray[np.bool_], clock: Clock, holdout_start: int
) -> NDArray[np.bool_]:
    """Mark, as [cell, period], where a zero is no mere reading, without a look at later periods.

    The training days are judged as a whole, and each held-out day by the days before it. A
    shutdown that begins among those counts as soon as it has lasted.
    """
    known = np.zeros_like(zero)
    open_cells = np.flatnonzero(zero.sum(axis=1) >= clock.count(_LEAST_RUN_H * HOUR_S))
    for start in range(holdout_start, clock.periods, clock.per_day):
        if not len(open_cells):
            break
        found = recur_or_last(zero[open_cells, :start], linked[open_cells], clock)
        known[open_cells[found], 0 if start == holdout_start else start :] = True
        open_cells = open_cells[~found]
    run = zero & linked[:, None]
    for lag in range(1, max(clock.count(_LEAST_RUN_H * HOUR_S), 2)):
        run[:, lag:] &= zero[:, :-lag]
    known[:, holdout_start:] |= np.maximum.accumulate(run[:, holdout_start:], axis=1)
    return known


def recur_or_last(
    zero: NDArray[np.bool_], linked: NDArray[np.bool_], clock: Clock
) -> NDArray[np.bool_]:
    """Mark the cells whose zeros follow a timetable, and `linked` ones with long runs of them."""
    cell, edge = np.nonzero(np.diff(zero, axis=1, prepend=False, append=False))
    lengths = edge[1::2] - edge[::2]
    lengths[lengths < clock.count(_LEAST_RUN_H * HOUR_S)] = 0
    last = np.bincount(cell[::2], lengths, len(zero)) >= clock.count(_LEAST_TOTAL_H * HOUR_S)
    return recurring_hours(zero, clock).any(axis=1) | (linked & last)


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
