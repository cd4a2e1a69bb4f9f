"""A scenario's counters as arrays of load by cell and period."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from greenctl.capacity.counters.blanks import already_off, recurring_hours
from greenctl.capacity.counters.clock import DAY_S, Clock
from greenctl.capacity.counters.grid import Grid, to_grid
from greenctl.capacity.counters.rows import ColumnReader, Layout, blamed_on, files_in, read_rows
from greenctl.problems import Problem, ProblemsFound
from greenctl.results.counters import ExportQuality
from greenctl.scenario.models.counters import Counters, names_in
from greenctl.scenario.wording import counted, quoted
from greenctl.tables.table import Table

ROUNDING = 1.02
"""Counters overshoot full load slightly."""
_READING_KEYS = {"file", "columns", "load_unit", "time_format", "timezone", "period_min"}
_READING_KEYS |= {"sheet", "encoding", "blank", "holdout_days"}


@dataclass(frozen=True, eq=False)
class Readings:
    """What the export says. NaN is a period without a reading."""

    names: list[str]
    clock: Clock
    holdout_start: int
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
        states = [path.stat() for path in files_in(counters.file) if path.exists()]
        stamps = tuple((state.st_mtime_ns, state.st_ctime_ns, state.st_size) for state in states)
        return _read(counters.model_dump_json(include=_READING_KEYS), stamps)


def amounts(table: Table, column: str) -> NDArray[np.float64]:
    """Read a column of quantities that cannot be negative."""
    return table.numbers(column, required=False, minimum=0, maximum=1e30)


@lru_cache(maxsize=1)  # The checks, the run and each point of a sweep all ask for the same export.
def _read(settings: str, stamps: object) -> Readings:
    counters = Counters.model_validate_json(settings)
    columns = counters.columns
    percent_signs: list[bool] = []
    readers: dict[str, ColumnReader] = {
        columns.load: partial(_loads, counters.load_unit, percent_signs)
    }
    for column in filter(None, (columns.users, columns.volume, *columns.saving_modes)):
        readers.setdefault(column, amounts)
    layout = Layout(
        names_in(columns.time), names_in(columns.cell), readers, names_in(columns.station)
    )
    rows = read_rows(counters, layout, counters.timezone)
    period_s = None if counters.period_min is None else round(counters.period_min * 60)
    grid = to_grid(rows, counters.timezone, period_s)
    load, clock = grid.values[columns.load], grid.clock
    blank = np.isnan(load)
    if blank.all():
        message = f"the column {quoted(columns.load)} holds no number"
        raise ProblemsFound(Problem("no-load", ("counters", "columns", "load"), message))
    if counters.load_unit == "percent" and not any(percent_signs):
        _check_percentages(load)
    if counters.blank is None:
        _check_blanks_do_not_recur(rows.names, blank, clock)
    off = already_off(blank, grid.has_row, clock) if counters.blank == "off" else blank & False
    holdout_start = _holdout_start(counters, clock)
    return Readings(
        names=rows.names,
        clock=clock,
        holdout_start=holdout_start,
        load=_over_peak(load, holdout_start) if counters.load_unit == "peak" else load,
        already_off=off,
        users=grid.values.get(columns.users or ""),
        volume=grid.values.get(columns.volume or ""),
        saving_modes={mode: grid.values[mode] for mode in columns.saving_modes},
        stations=rows.groups,
        quality=_quality(len(rows.owner), grid, blank, off),
    )


def _loads(unit: str, percent_signs: list[bool], table: Table, column: str) -> NDArray[np.float64]:
    values = amounts(table, column)
    if unit == "peak":
        return values
    percent_signs.append(table.has_percent_signs(column))
    if unit == "fraction" and percent_signs[-1]:
        cause = "is a percentage, but `load_unit` is `fraction`"
        raise table.error(int(np.nanargmax(values)), column, cause, "state `load_unit: percent`")
    full = 100 if unit == "percent" else 1
    if (values > full * ROUNDING).any():
        row = int(np.nanargmax(values))
        other = "percent" if values[row] <= 100 * ROUNDING else "peak"
        cause = f"is above {full}, but `load_unit` is `{unit}`"
        raise table.error(row, column, cause, f"correct it, or state `load_unit: {other}`")
    return np.minimum(values / full, 1)


def _check_percentages(load: NDArray[np.float32]) -> None:
    if 0 < (highest := float(np.nanmax(load)) * 100) <= ROUNDING:
        message = f"`load_unit` is `percent`, but the highest load is {highest:.3g}: a fraction"
        hint = "state `load_unit: fraction`, or if the load is that low write it with % signs"
        raise ProblemsFound(Problem("load-unit", ("counters", "load_unit"), message, hint))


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
