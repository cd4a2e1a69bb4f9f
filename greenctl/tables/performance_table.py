"""Any number of 3GPP performance files as one table, with a row for each cell and period."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from greenctl.support.wording import quoted
from greenctl.tables.errors import TableError
from greenctl.tables.layout import ROW, Header, Wanted, header_key, refuse_too_many
from greenctl.tables.object_names import MeasuredObject, is_cell, short_names, station_name
from greenctl.tables.performance_xml import Group, measured_values, results
from greenctl.tables.table import Table

SAMPLE_VALUES = 3_000_000
"""Where no columns are named, reading stops with the file that brings this many values."""
_BATCH_ROWS = 100_000
_SHOWN = ("time", "cell", "station")
_ON_REQUEST = ("beginTime", "endTime", "duration", "measObjLdn", "localDn", "userLabel")
_KEYS = {"period": pl.UInt32, "object": pl.UInt32, ROW: pl.UInt32}


@dataclass
class _Batch:
    """The rows of groups that have the same counters."""

    places: list[int]
    """Where the wanted counters are among the group's."""
    columns: list[str]
    rows: list[list[object]] = field(default_factory=list)


class _Collector:
    """Gathers the wanted counters. Periods, objects and files are kept as numbers."""

    def __init__(self, wanted: Wanted) -> None:
        names = [*(wanted.required or ()), *wanted.optional]
        self.keys = None if wanted.required is None else set(map(header_key, names))
        self.counters: dict[str, int] = {}
        self.periods: dict[tuple[str, str, int], int] = {}
        self.objects: dict[tuple[str, str, str], int] = {}
        self.batches: dict[tuple[str, ...], _Batch] = {}
        self.frames: list[pl.DataFrame] = []
        self.files: list[Path] = []
        self.rows = self.values = 0

    def read(self, path: Path, blocks: Iterator[bytes], most_values: float) -> None:
        current, batch, period = None, _Batch([], []), 0
        for group, value in measured_values(path, blocks):
            if group is not current:
                if self.values > most_values:
                    break
                current, batch = group, self._batch(group)
                key = (group.start, group.end, group.duration_s)
                period = self.periods.setdefault(key, len(self.periods))
            if batch.places:
                name = (group.element, group.label, value.get("measObjLdn", ""))
                keys = [period, self.objects.setdefault(name, len(self.objects)), len(self.files)]
                batch.rows.append([*keys, *results(path, group, value, batch.places)])
                self.values += len(batch.places)
                if len(batch.rows) >= _BATCH_ROWS:
                    self.flush(path, batch)
        self.files.append(path)

    def flush(self, source: Path, batch: _Batch) -> None:
        schema = _KEYS | dict.fromkeys(batch.columns, pl.String)
        # A comma parts the bins of a distribution, and must not pass for a decimal comma.
        texts = pl.col(batch.columns).replace("NIL", None).str.replace_all(",", ", ", literal=True)
        self.frames.append(pl.DataFrame(batch.rows, schema, orient="row").with_columns(texts))
        self.rows += len(batch.rows)
        refuse_too_many(source, self.rows)
        batch.rows.clear()

    def _batch(self, group: Group) -> _Batch:
        if group.counters not in self.batches:
            places = {}
            for place, name in enumerate(map(str.strip, group.counters)):
                number = self.counters.setdefault(name, len(self.counters))
                if self.keys is None or header_key(name) in self.keys:
                    places[str(len(_SHOWN) + number)] = place
            self.batches[group.counters] = _Batch(list(places.values()), list(places))
        return self.batches[group.counters]


def read_performance_files(
    source: Path, files: Iterator[tuple[Path, Iterator[bytes]]], wanted: Wanted
) -> Table:
    found = _Collector(wanted)
    most_values = SAMPLE_VALUES if wanted.required is None or wanted.sample else float("inf")
    for path, blocks in files:
        found.read(path, blocks, most_values)
        if found.values > most_values:
            break
    for batch in found.batches.values():
        found.flush(source, batch)
    if not found.counters:
        raise TableError(f"{source} holds no measured values", code="table-file")
    names = [*_SHOWN, *found.counters]
    asked = [name for name in _ON_REQUEST if header_key(name) in (found.keys or ())]
    positions = Header(0, [*names, *asked], (0, 0)).positions(source, wanted)
    rows = pl.concat(found.frames, how="diagonal")
    if rows.is_empty():
        message = f"none of the columns asked of {source} is one of its counters"
        raise TableError(message, code="table-column")
    objects = _objects([MeasuredObject(*key) for key in found.objects])
    periods = pl.DataFrame(list(found.periods), ["time", "endTime", "duration"], orient="row")
    periods = periods.with_columns(beginTime="time")
    if wanted.required is None and objects["is_cell"].any():
        rows = rows.filter(objects["is_cell"].gather(rows["object"]))
    rows = _one_for_each_period(source, rows, objects["cell"], periods, names)
    described = dict.fromkeys(objects.columns, (objects, "object"))
    described |= dict.fromkeys(periods.columns, (periods, "period"))
    for place, name in [*enumerate(_SHOWN), *enumerate(asked, len(names))]:
        if place in positions.values():
            frame, key = described[name]
            rows = rows.with_columns(frame[name].gather(rows[key]).alias(str(place)))
    return Table(source, names, positions, rows.drop("period", "object"), origins=found.files)


def _objects(objects: list[MeasuredObject]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "cell": short_names(objects),
            "station": list(map(station_name, objects)),
            "measObjLdn": [one.name for one in objects],
            "localDn": [one.element for one in objects],
            "userLabel": [one.label for one in objects],
            "is_cell": list(map(is_cell, objects)),
        }
    )


def _one_for_each_period(
    source: Path, rows: pl.DataFrame, cells: pl.Series, periods: pl.DataFrame, names: list[str]
) -> pl.DataFrame:
    """Join what several groups or files say of one cell in one period.

    Where jobs report a counter over periods of several lengths, the shortest counts.
    """
    counters = [name for name in rows.columns if name not in _KEYS]
    rows = rows.with_columns(
        cell=cells.rank("dense").gather(rows["object"]),
        duration=periods["duration"].gather(rows["period"]),
    )
    if rows["duration"].n_unique() > 1:
        day = periods["time"].str.head(10).rank("dense").gather(rows["period"])
        rows = _shortest(rows.with_columns(day=day), counters).drop("day")
    if rows.select(pl.struct("period", "cell").n_unique()).item() < len(rows):
        joined = rows.group_by("period", "cell", maintain_order=True).agg(
            pl.col("object", ROW).first(),
            pl.col(counters).min(),
            pl.col(counters).max().name.suffix(" again"),
        )
        for column in counters:
            if len(twice := joined.filter(pl.col(column) != pl.col(f"{column} again"))):
                message = (
                    f"{source} gives {quoted(names[int(column)])} of "
                    f"{quoted(cells[twice['object'][0]])} at {periods['time'][twice['period'][0]]} "
                    f"as both {quoted(twice[column][0])} and {quoted(twice[f'{column} again'][0])}"
                )
                raise TableError(message, "remove the files that were superseded")
        rows = joined
    return rows.select(*_KEYS, *counters)


def _shortest(rows: pl.DataFrame, counters: list[str]) -> pl.DataFrame:
    """Drop a cell's longer periods on the days on which it has shorter ones with all counters."""
    counts = pl.sum_horizontal(pl.col(counters).is_not_null().any().over("cell", "day", "duration"))
    rows = rows.with_columns(counts=counts)
    rows = rows.filter(pl.col("counts") == pl.col("counts").max().over("cell", "day"))
    return rows.filter(pl.col("duration") == pl.col("duration").min().over("cell", "day"))
