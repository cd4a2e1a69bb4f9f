"""Rows, in any order and with repeats and gaps, laid out as [entity, period] arrays."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import (
    DAY_S,
    Clock,
    periods_per_day,
    step_text,
    wall_text,
    zone_offsets,
)
from greenctl.studies.counters.ingest.rows import Rows
from greenctl.support.wording import quoted
from greenctl.tables.errors import TableError

MAX_CELL_PERIODS = 100_000_000
MAX_PERIODS = 3_000_000
MIXED_STEPS, SHARED_NAME = "mixed-steps", "shared-name"
_SAMPLED_ROWS = 500_000
_LATE_SHARE = 0.1
"""How far from its period's start a time may be, as a share of the step."""


@dataclass(frozen=True)
class Grid:
    """An export's values by entity and period."""

    clock: Clock
    row_step_s: int
    """The export's own step, before any averaging. The longest, where it has several."""
    values: dict[str, NDArray[np.float32]]
    has_row: NDArray[np.bool_]
    unsorted_rows: int
    repeated_rows: int
    conflicts: int
    """Periods whose repeated rows differ in the first column. The highest value is kept."""


def to_grid(rows: Rows, zone: str | None, marks_ends: bool, period_s: int | None = None) -> Grid:
    """Lay rows out at their own step, or averaged over `period_s`. Raises TableError."""
    steps = _steps(rows, period_s)
    step_s = int(steps.min())
    if period_s is None and steps.max() > step_s:
        message = f"the export mixes steps of {step_text(step_s)} and {step_text(steps.max())}"
        raise TableError(message, f"state `counters.period_min: {steps.max() / 60:g}`", MIXED_STEPS)
    if period_s is not None and (period_s % steps).any():
        odd = steps[period_s % steps > 0][0]
        raise TableError(f"{step_text(period_s)} is no multiple of a step of {step_text(odd)}")
    if marks_ends and steps.max() > step_s:
        raise TableError("times that end their periods need one step", "export the start times")
    rows = _without_partial_end(rows, step_s) if marks_ends else rows
    start_s, period = _periods(rows, step_s)
    start_s -= step_s * marks_ends
    factor = (period_s or step_s) // step_s
    lead = 0
    if factor > 1:
        offset_s = _offsets(rows, zone, period, np.array([start_s]))[0]
        lead = int((start_s + offset_s) % (step_s * factor) // step_s)
        start_s, period = start_s - lead * step_s, period + lead
    periods = -(-(int(period.max()) + 1) // factor) * factor
    _check_size(rows, start_s, step_s, periods)

    place = rows.entity.astype(np.int64) * periods + period
    has_row = np.zeros((len(rows.names), periods), dtype=bool)
    has_row.flat[place] = True
    repeated = len(place) - int(has_row.sum())
    values = {key: _laid_out(v, place, has_row.shape, repeated) for key, v in rows.values.items()}
    conflicts = _conflicts(rows, place, values, has_row) if repeated else 0
    if factor > 1:
        values = {key: averaged(grid, factor) for key, grid in values.items()}
        has_row = has_row.reshape(len(has_row), -1, factor).max(axis=2)
        step_s, periods, period = step_s * factor, periods // factor, period // factor
    starts_s = start_s + step_s * np.arange(periods + periods_per_day(step_s) + 1)
    zoned = zone is not None or rows.offset_s is not None
    clock = Clock(start_s, step_s, periods, _offsets(rows, zone, period, starts_s), zoned)
    return Grid(clock, int(steps.max()), values, has_row, _unsorted(rows), repeated, conflicts)


def averaged(grid: NDArray[np.float32], factor: int) -> NDArray[np.float32]:
    """Return the mean of the known values in each run of `factor` periods."""
    padded = np.pad(grid, ((0, 0), (0, -grid.shape[1] % factor)), constant_values=np.nan)
    return known_mean(padded.reshape(len(grid), -1, factor), axis=2).astype(np.float32)


def known_mean(values: NDArray, axis: int) -> NDArray[np.float64]:
    """Return the mean of the values that are not NaN, and NaN where there is none."""
    known = ~np.isnan(values)
    count = known.sum(axis)
    total = values.sum(axis, dtype=np.float64, where=known)
    return np.divide(total, count, out=np.full(total.shape, np.nan), where=count > 0)


def _steps(rows: Rows, period_s: int | None) -> NDArray[np.int64]:
    """Return the steps in use: each entity's most common time between rows, for a sample."""
    sample = rows.entity % (len(rows.entity) // _SAMPLED_ROWS + 1) == 0
    gap = pl.col("time").diff().over("entity")
    gaps = (
        pl.DataFrame({"entity": rows.entity[sample], "time": rows.time_s[sample]})
        .unique()
        .sort("entity", "time")
        .select("entity", gap=pl.when(gap > 150).then((gap + 30) // 60 * 60).otherwise(gap))
        .drop_nulls()
    )
    if gaps.is_empty():
        if period_s is None:
            raise TableError("the export has only one period, so its step is not known")
        return np.array([period_s])
    usual = gaps["gap"].mode().min()
    # An entity has a step of its own only if it keeps to it: sparse rows are gaps.
    counts = gaps.group_by("entity", "gap").len()
    steady = counts.filter(
        pl.col("len") >= 24, pl.col("len") > 0.9 * pl.col("len").sum().over("entity")
    )
    return np.unique(np.append(steady["gap"].to_numpy(), np.array(usual))).astype(np.int64)


def _without_partial_end(rows: Rows, step_s: int) -> Rows:
    """Leave out a last period that the export cut short."""
    is_whole = rows.time_s < rows.time_s.max()
    length_s = (rows.time_s.max() - rows.time_s.max(where=is_whole, initial=0)) % step_s
    if not is_whole.any() or min(length_s, step_s - length_s) <= _LATE_SHARE * step_s:
        return rows
    return rows.where(is_whole)


def _periods(rows: Rows, step_s: int) -> tuple[int, NDArray[np.int32]]:
    """Return the first period's start, and each row's period."""
    phases = pl.Series(rows.time_s[:: len(rows.time_s) // _SAMPLED_ROWS + 1] % step_s)
    phase = int(phases.mode().sort()[0])
    if min(phase, step_s - phase) < _LATE_SHARE * step_s:
        phase = 0
    period, late_s = np.divmod(rows.time_s + (step_s // 2 - phase), step_s)
    between = np.abs(late_s - step_s // 2) > _LATE_SHARE * step_s
    if between.any():
        row = int(between.argmax())
        raise TableError(
            f"{quoted(rows.names[rows.entity[row]])} has a row at {wall_text(rows.time_s[row], 1)},"
            f" between the export's steps of {step_text(step_s)}",
            "correct the time, or leave the row out",
        )
    first = int(period.min())
    _check_size(rows, first * step_s + phase, step_s, int(period.max()) - first + 1)
    return first * step_s + phase, (period - first).astype(np.int32)


def _check_size(rows: Rows, start_s: int, step_s: int, periods: int) -> None:
    if len(rows.names) * periods > MAX_CELL_PERIODS or periods + DAY_S // step_s > MAX_PERIODS:
        raise TableError(
            f"{len(rows.names):,} cells from {wall_text(start_s)} to"
            f" {wall_text(start_s + periods * step_s)} in steps of {step_text(step_s)} are past"
            f" the limits of {MAX_CELL_PERIODS:,} cell-periods and {MAX_PERIODS:,} periods",
            "look for a mistyped date, or study fewer cells or days at a time",
            "table-size",
        )


def _laid_out(
    values: NDArray[np.float32], place: NDArray[np.int64], shape: tuple[int, ...], repeated: int
) -> NDArray[np.float32]:
    grid = np.full(shape, np.nan, dtype=values.dtype)
    flat = grid.reshape(-1)
    flat[place] = values
    if repeated:
        lost = ~(flat[place] >= values) & ~np.isnan(values)
        np.fmax.at(flat, place[lost], values[lost])
    return grid


def _conflicts(
    rows: Rows,
    place: NDArray[np.int64],
    grids: dict[str, NDArray[np.float32]],
    has_row: NDArray[np.bool_],
) -> int:
    column = next(iter(grids))
    differing = np.unique(place[grids[column].reshape(-1)[place] > rows.values[column]])
    by_entity = np.bincount(differing // has_row.shape[1], minlength=len(has_row))
    periods = has_row.sum(axis=1)
    shared = (by_entity > 4) & (by_entity > 0.25 * periods)
    if shared.any():
        entity = int(shared.argmax())
        raise TableError(
            f"{quoted(rows.names[entity])} has rows that differ for the same time in"
            f" {by_entity[entity]:,} of its {periods[entity]:,} periods,"
            " so several share this name",
            "under `columns`, list all that tell them apart, as in `cell: [Site, Cell]` or"
            " `time: [Date, Hour, Minute]`",
            SHARED_NAME,
        )
    return len(differing)


def _offsets(
    rows: Rows, zone: str | None, period: NDArray[np.int32], starts_s: NDArray[np.int64]
) -> NDArray[np.int64]:
    if zone is not None:
        return zone_offsets(starts_s, zone)
    if rows.offset_s is None:
        return np.zeros(len(starts_s), dtype=np.int64)
    stated = np.full(max(len(starts_s), int(period.max()) + 1), np.nan)
    np.fmax.at(stated, period, rows.offset_s.astype(np.float64))
    filled = pl.Series(stated, nan_to_null=True).forward_fill().backward_fill()
    return filled.cast(pl.Int64).to_numpy()[: len(starts_s)]


def _unsorted(rows: Rows) -> int:
    """Count the rows that are earlier than the entity's row before them."""
    back = np.diff(rows.time_s) < 0
    if not back.any():
        return 0
    compact = rows.entity.astype(np.uint16) if len(rows.names) < 1 << 16 else rows.entity
    order = np.argsort(compact, kind="stable")
    return int(((np.diff(rows.time_s[order]) < 0) & (np.diff(compact[order]) == 0)).sum())
