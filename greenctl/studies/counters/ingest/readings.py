"""A scenario's counters as arrays of load by cell and period."""

from dataclasses import dataclass, replace
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.counters import CounterColumns, Counters, names_in
from greenctl.studies.counters.ingest.blanks import already_off, recurring_hours
from greenctl.studies.counters.ingest.clock import DAY_S, HOUR_S, Clock
from greenctl.studies.counters.ingest.grid import Grid, to_grid
from greenctl.studies.counters.ingest.loads import ROUNDING, LoadReader, amounts
from greenctl.studies.counters.ingest.measures import MeasureReader, setting
from greenctl.studies.counters.ingest.rows import (
    ColumnReader,
    Layout,
    Rows,
    blamed_on,
    marks_ends,
    read_rows,
)
from greenctl.studies.counters.report import ExportQuality
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import counted, quoted
from greenctl.tables.errors import TableError
from greenctl.tables.sources import files_in
from greenctl.tables.stamps import Stamps, stamps_of

_READING_KEYS = {"file", "pivot", "columns", "load_unit", "time_format", "timezone", "period_min"}
_READING_KEYS |= {"short_names"}
_READING_KEYS |= {"sheet", "encoding", "time_marks", "blank", "holdout_days", "column_aliases"}

MAX_STEP_H = 2
_LEAST_PERIOD_S = 60
_ENOUGH = "export a week or more in periods of an hour or less"
_OFF_AVAILABILITY, _WHOLE_AVAILABILITY = 0.1, 0.9
"""Between the two, a period is partly off, and its mean load says little."""


@dataclass(frozen=True, eq=False)
class Readings:
    """What the export says, as [cell, period]. NaN is a period without a reading."""

    names: list[str]
    clock: Clock
    holdout_start: int
    """The first held-out period. Those before it are the training days."""
    load: NDArray[np.float32]
    """As a share of the cell's full capacity."""
    has_row: NDArray[np.bool_]
    already_off: NDArray[np.bool_]
    """Switched off or out of service. The load is NaN there."""
    availability: NDArray[np.float32] | None
    """The share of the period in service."""
    uplink_load: NDArray[np.float32] | None
    throughput_mbps: NDArray[np.float32] | None
    users: NDArray[np.float32] | None
    volume: NDArray[np.float32] | None
    saving_modes: dict[str, NDArray[np.float32]]
    """The share of the period spent in each."""
    stations: dict[str, str]
    """By cell, like the next three, as far as the export says."""
    sectors: dict[str, str]
    bands: dict[str, str]
    file_sets: dict[str, str]
    """Where files tell cells apart: what sets the name of the cell's file apart."""
    settings: dict[str, NDArray[np.float32]]
    """By column, each cell's highest value."""
    aliases: dict[str, list[str]]
    quality: ExportQuality
    warnings: list[Problem]


def read_counters(counters: Counters, settings: tuple[str, ...] = ()) -> Readings:
    """Read the export, and any columns of cells' `settings`. Raises ProblemsFound."""
    with blamed_on("counters", "file"):
        stamps = stamps_of(files_in(counters.file))
        return _read(counters.model_dump_json(include=_READING_KEYS), settings, stamps)


@lru_cache(maxsize=1)  # The checks, the run and each point of a sweep all ask for the same export.
def _read(stated: str, settings: tuple[str, ...], stamps: Stamps) -> Readings:
    counters = Counters.model_validate_json(stated)
    columns = counters.columns
    loads, measures = LoadReader(counters), _measure_readers(columns)
    layout = replace(_layout(columns, loads, measures, settings), short_names=counters.short_names)
    rows = read_rows(counters, layout, counters.timezone)
    grid = _grid(rows, counters)
    load, clock = grid.values[loads.columns[0]], grid.clock
    if np.isnan(load).all():
        message = f"the column {quoted(loads.columns[0])} holds no number"
        raise ProblemsFound(Problem("no-load", ("counters", "columns", "load"), message))
    blank, holdout_start = np.isnan(load), _holdout_start(counters, clock)
    off = np.zeros_like(blank)
    if counters.blank == "off":
        off = already_off(blank, grid.has_row, clock, holdout_start)
    availability, unexplained = _availability(columns, measures, grid, load), blank
    if availability is not None:
        off |= availability <= _OFF_AVAILABILITY
        load[availability < _WHOLE_AVAILABILITY] = np.nan
        unexplained = blank & ~(availability < _WHOLE_AVAILABILITY)
    if counters.load_unit == "peak":
        load = _over_peak(load, holdout_start)
    loads.check(load)
    sets = rows.attributes.get("file", {})
    for of_set in set(sets.values()):  # One band's file may have a unit of its own.
        loads.check(load[[sets[name] == of_set for name in rows.names]])
    if counters.blank is None:
        _check_blanks_do_not_recur(rows.names, unexplained, clock)
    rate = columns.throughput_mbps
    return Readings(
        names=rows.names,
        clock=clock,
        holdout_start=holdout_start,
        load=load,
        has_row=grid.has_row,
        already_off=off,
        availability=availability,
        uplink_load=_uplink_load(columns, measures, grid),
        throughput_mbps=measures[rate].mbps(grid.values[rate]) if rate else None,
        users=grid.values.get(columns.users or ""),
        volume=grid.values.get(columns.volume or ""),
        saving_modes={
            mode: measures[mode].share_of_time(grid.values[mode], grid.row_step_s)
            for mode in columns.saving_modes
        },
        stations=rows.attributes.get("station", {}),
        sectors=rows.attributes.get("sector", {}),
        bands=rows.attributes.get("band", {}),
        file_sets=sets,
        settings={name: np.fmax.reduce(grid.values[name], axis=1) for name in settings},
        aliases=rows.aliases,
        quality=_quality(len(rows.entity), grid, blank, off),
        warnings=[note.problem(("counters", "file")) for note in rows.warnings],
    )


def _measure_readers(columns: CounterColumns) -> dict[str, MeasureReader]:
    keys = ("availability", "downtime", "uplink_load", "throughput_mbps", "saving_modes")
    return {
        column: MeasureReader(key, column)
        for key in keys
        for column in names_in(getattr(columns, key))
    }


def _layout(
    columns: CounterColumns,
    loads: LoadReader,
    measures: dict[str, MeasureReader],
    settings: tuple[str, ...],
) -> Layout:
    readers: dict[str, ColumnReader] = {loads.columns[0]: loads}
    for column in filter(
        None, (*measures, columns.users, columns.volume, columns.uplink_available)
    ):
        readers.setdefault(column, measures.get(column, amounts))
    readers |= {column: setting for column in settings if column not in readers}
    attributes = {key: names_in(getattr(columns, key)) for key in ("station", "sector", "band")}
    stated = {key: names for key, names in attributes.items() if names}
    return Layout(names_in(columns.time), names_in(columns.cell), readers, stated, loads.columns)


def require_a_period(time_s: NDArray) -> None:
    """Refuse samples that were taken within a minute. Raises TableError."""
    if 0 < (span_s := float(np.ptp(time_s))) < _LEAST_PERIOD_S:
        message = f"the export covers {span_s:.2g} s, so it is shorter than one period"
        raise TableError(message, _ENOUGH)


def _grid(rows: Rows, counters: Counters) -> Grid:
    """Lay the rows out, if their periods can show a day's load."""
    require_a_period(rows.time_s)
    period_s = None if counters.period_min is None else round(counters.period_min * 60)
    ends = marks_ends(counters, names_in(counters.columns.time), rows)
    grid = to_grid(rows, counters.timezone, ends, period_s)
    if grid.clock.step_s > MAX_STEP_H * HOUR_S:
        message = (
            f"periods of {grid.clock.step_s / HOUR_S:g} hours hide the busy hour,"
            f" and the limit is {MAX_STEP_H} hours"
        )
        hint = f"{_ENOUGH}; if the hour has a column of its own, list both under `columns.time`"
        raise TableError(message, hint, "no-busy-hour")
    return grid


def _availability(
    columns: CounterColumns,
    measures: dict[str, MeasureReader],
    grid: Grid,
    load: NDArray[np.float32],
) -> NDArray[np.float32] | None:
    """Return the share of each period in service. Where two columns disagree, the lower counts."""
    in_use, shares = load > 0, []

    def is_off_while_in_use(share: NDArray[np.float32]) -> bool:
        return bool((in_use & (share <= _OFF_AVAILABILITY)).sum() > 0.5 * in_use.sum())

    if name := columns.availability:
        shares.append(measures[name].share_of_time(grid.values[name], grid.row_step_s))
        if is_off_while_in_use(shares[0]):
            cause = "is about 0 while cells carry load, so it is not their availability"
            raise measures[name].refusal(cause, "name time out of service as `downtime`")
    down = []
    for name in names_in(columns.downtime):
        down.append(measures[name].share_of_downtime(grid.values[name], grid.row_step_s, in_use))
        if is_off_while_in_use(1 - down[-1]):
            cause = "fills the periods in which cells carry load, so it is not their downtime"
            raise measures[name].refusal(cause, "name time in service as `availability`")
    if down:
        total = reduce(lambda a, b: np.where(np.isnan(a + b), np.fmax(a, b), a + b), down)
        shares.append(np.maximum(1 - total, 0))
    return reduce(np.fmin, shares) if shares else None


def _uplink_load(
    columns: CounterColumns, measures: dict[str, MeasureReader], grid: Grid
) -> NDArray[np.float32] | None:
    if columns.uplink_load is None:
        return None
    reader, values = measures[columns.uplink_load], grid.values[columns.uplink_load]
    if columns.uplink_available is None:
        return reader.share_of_capacity(values, counts_prbs=columns.available is not None)
    available = grid.values[columns.uplink_available]
    if (values > available * ROUNDING).any():
        cause = f"is at times more than {quoted(columns.uplink_available)}"
        raise reader.refusal(cause, "both must count PRBs over the same time")
    return np.minimum(values / np.where(available > 0, available, np.float32(np.nan)), 1)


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
    whole_days = clock.periods // clock.per_day
    days = counters.holdout_days or min(max(whole_days // 4, 1 + (whole_days >= 6)), 7)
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
