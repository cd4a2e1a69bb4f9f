"""A scenario's counters as arrays of load by cell and period."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.counters import Counters, names_in
from greenctl.studies.counters.ingest.blanks import already_off, recurring_hours
from greenctl.studies.counters.ingest.clock import DAY_S, Clock
from greenctl.studies.counters.ingest.grid import Grid, to_grid
from greenctl.studies.counters.ingest.loads import LoadReader, amounts
from greenctl.studies.counters.ingest.rows import (
    ColumnReader,
    Layout,
    blamed_on,
    files_in,
    marks_ends,
    read_rows,
)
from greenctl.studies.counters.report import ExportQuality
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import counted, quoted
from greenctl.tables.stamps import Stamps, stamps_of

_READING_KEYS = {"file", "columns", "load_unit", "time_format", "timezone", "period_min"}
_READING_KEYS |= {"sheet", "encoding", "time_marks", "blank", "holdout_days"}


@dataclass(frozen=True, eq=False)
class Readings:
    """What the export says, as [cell, period]. NaN is a period without a reading."""

    names: list[str]
    clock: Clock
    holdout_start: int
    """The first held-out period. Those before it are the training days."""
    load: NDArray[np.float32]
    """As a share of the cell's full capacity."""
    already_off: NDArray[np.bool_]
    users: NDArray[np.float32] | None
    volume: NDArray[np.float32] | None
    saving_modes: dict[str, NDArray[np.float32]]
    stations: dict[str, str]
    quality: ExportQuality


def read_counters(counters: Counters) -> Readings:
    """Read the export. Raises ProblemsFound."""
    with blamed_on("counters", "file"):
        stamps = stamps_of(files_in(counters.file))
        return _read(counters.model_dump_json(include=_READING_KEYS), stamps)


@lru_cache(maxsize=1)  # The checks, the run and each point of a sweep all ask for the same export.
def _read(settings: str, stamps: Stamps) -> Readings:
    counters = Counters.model_validate_json(settings)
    columns = counters.columns
    loads = LoadReader(counters)
    readers: dict[str, ColumnReader] = {loads.columns[0]: loads}
    for column in filter(None, (columns.users, columns.volume, *columns.saving_modes)):
        readers.setdefault(column, amounts)
    layout = Layout(
        names_in(columns.time),
        names_in(columns.cell),
        readers,
        names_in(columns.station),
        loads.columns,
    )
    rows = read_rows(counters, layout, counters.timezone)
    period_s = None if counters.period_min is None else round(counters.period_min * 60)
    grid = to_grid(rows, counters.timezone, marks_ends(counters, layout.time), period_s)
    load, clock = grid.values[loads.columns[0]], grid.clock
    blank = np.isnan(load)
    if blank.all():
        message = f"the column {quoted(loads.columns[0])} holds no number"
        raise ProblemsFound(Problem("no-load", ("counters", "columns", "load"), message))
    holdout_start = _holdout_start(counters, clock)
    if counters.load_unit == "peak":
        load = _over_peak(load, holdout_start)
    loads.check(load)
    if counters.blank is None:
        _check_blanks_do_not_recur(rows.names, blank, clock)
    off = already_off(blank, grid.has_row, clock) if counters.blank == "off" else blank & False
    return Readings(
        names=rows.names,
        clock=clock,
        holdout_start=holdout_start,
        load=load,
        already_off=off,
        users=grid.values.get(columns.users or ""),
        volume=grid.values.get(columns.volume or ""),
        saving_modes={mode: grid.values[mode] for mode in columns.saving_modes},
        stations=rows.groups,
        quality=_quality(len(rows.entity), grid, blank, off),
    )


def _check_blanks_do_not_recur(names: list[str], blank: NDArray[np.bool_], clock: Clock) -> None:
    recurring = recurring_hours(blank, clock)
    cells = np.flatnonzero(recurring.any(axis=1))
    if len(cells):
        hours = ", ".join(f"{hour:02}:00" for hour in np.flatnonzero(recurring[cells[0]]))
        message = (
            f"blanks recur at the same hours in {counted(len(cells), 'cell')},"
            f" as at {hours} in {quoted(names[cells[0]])}"
        )
        hint = "state `blank: off` if the carriers were switched off then, or `blank: unknown`"
        raise ProblemsFound(Problem("recurring-blanks", ("counters",), message, hint))


def _holdout_start(counters: Counters, clock: Clock) -> int:
    days = counters.holdout_days or min(max(clock.periods // clock.per_day // 4, 1), 7)
    return max(clock.periods - clock.count(days * DAY_S), 0)


def _over_peak(load: NDArray[np.float32], holdout_start: int) -> NDArray[np.float32]:
    """Scale by each cell's training maximum. A cell that has none cannot be scored."""
    peak = np.fmax.reduce(load[:, :holdout_start], axis=1, initial=0, keepdims=True)
    peak[peak == 0] = np.nan
    return np.divide(load, peak, dtype=np.float32)


def _quality(
    rows: int, grid: Grid, blank: NDArray[np.bool_], off: NDArray[np.bool_]
) -> ExportQuality:
    clock = grid.clock
    return ExportQuality(
        rows=rows,
        cells=len(blank),
        step_s=clock.step_s,
        start=clock.label(0),
        end=clock.label(clock.periods),
        unsorted_rows=grid.unsorted_rows,
        repeated_rows=grid.repeated_rows,
        conflicting_periods=grid.conflicts,
        blank_periods=int((blank & grid.has_row).sum()),
        periods_without_row=int((~grid.has_row).sum()),
        already_off_periods=int(off.sum()),
        clock_changes=int(np.count_nonzero(np.diff(clock.offset_s[: clock.periods]))),
    )
