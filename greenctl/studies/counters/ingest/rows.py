"""The rows of an export, from one file or many: whose they are, when, and their values."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.scenario.models.counters import Export
from greenctl.studies.counters.ingest.clock import utc_of
from greenctl.support.problems import KeyPath, ProblemsFound
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table
from greenctl.tables.table import Table
from greenctl.tables.times import OpenDate, shows_order

_SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xlsm", ".parquet"}
_ENDING = re.compile(r"(?<![A-Za-z])(?i:end|stop)|(?<=[a-z])(End|Stop)")

ColumnReader = Callable[[Table, str], NDArray[np.float64]]


@dataclass(frozen=True)
class Rows:
    """One entry for each row. An entity is a cell or a station."""

    names: list[str]
    entity: NDArray[np.int32]
    time_s: NDArray[np.int64]
    """UTC where the zone or the offset is known, and otherwise as written."""
    offset_s: NDArray[np.int32] | None
    """As the times state it."""
    values: dict[str, NDArray[np.float32]]
    """By column name. NaN is missing."""
    groups: dict[str, str]
    """The group that each entity is in, if a column says."""


@dataclass(frozen=True)
class Layout:
    """The columns to read."""

    time: Sequence[str]
    entity: Sequence[str]
    values: Mapping[str, ColumnReader]
    group: Sequence[str] = ()
    also: Sequence[str] = ()
    """Further columns that the readers need."""
    precision: type[np.floating] = np.float32


@contextmanager
def blamed_on(*path: str | int) -> Iterator[None]:
    """Report an error in a table at the scenario value that names the table."""
    key_path: KeyPath = path
    try:
        yield
    except TableError as error:
        raise ProblemsFound(error.problem(key_path)) from None


def marks_ends(export: Export, time_columns: Sequence[str]) -> bool:
    """Tell whether an export's times are those at which its periods end."""
    by_header = export.time_marks is None and any(map(_ENDING.search, time_columns))
    return by_header or export.time_marks == "end"


def files_in(stated: Path | list[Path]) -> list[Path]:
    """Return the stated files, and the tables in the stated folders."""
    files = []
    for path in stated if isinstance(stated, list) else [stated]:
        inside = sorted(filter(_is_table, path.iterdir())) if path.is_dir() else [path]
        if not inside:
            raise TableError(f"the folder {path} holds no table", code="table-file")
        files += inside
    return list(dict.fromkeys(files))


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "~$"))


def read_rows(export: Export, layout: Layout, zone: str | None) -> Rows:
    """Read every file of an export. Raises TableError."""
    files = files_in(export.file)
    parts = _parts(files, export, layout, zone)
    if len(parts) == 1:
        return parts[0]
    if zone is None and len({part.offset_s is None for part in parts}) > 1:
        message = "some of the files give their times with an offset from UTC, and some without"
        raise TableError(message, "state `counters.timezone`")
    spans = sorted((part.time_s.min(), part.time_s.max()) for part in parts)
    if not layout.entity and all(earlier[1] < later[0] for earlier, later in pairwise(spans)):
        entities = [parts[0].names] * len(parts)  # Files that follow one another are one cell.
    elif not layout.entity and len({file.stem for file in files}) < len(files):
        entities = [[f"{file.parent.name}/{file.name}"] for file in files]
    else:
        entities = [part.names for part in parts]
    return _joined(parts, entities)


def _parts(files: list[Path], export: Export, layout: Layout, zone: str | None) -> list[Rows]:
    """Read each file. One that does not show whether the day is first waits for the others."""
    columns = [*layout.time, *layout.entity, *layout.values, *layout.group, *layout.also]
    read = partial(read_table, columns=columns, sheet=export.sheet, encoding=export.encoding)
    parts: dict[Path, Rows] = {}
    dates: set[OpenDate] = set()
    for file in files:
        table = read(file)
        own = table.open_dates(*layout.time) if files[1:] and not export.time_format else set()
        dates |= own
        if not own or shows_order(own):
            parts[file] = _rows_of(table, layout, export.time_format, zone, set())
    return [parts.get(file) or _rows_of(read(file), layout, None, zone, dates) for file in files]


def _joined(parts: list[Rows], entities: list[list[str]]) -> Rows:
    names = sorted({name for part_names in entities for name in part_names})
    index = {name: number for number, name in enumerate(names)}
    renumbered = (np.array([index[name] for name in own], dtype=np.int32) for own in entities)
    offsets = [part.offset_s for part in parts if part.offset_s is not None]
    return Rows(
        names,
        np.concatenate([new[part.entity] for new, part in zip(renumbered, parts, strict=True)]),
        np.concatenate([part.time_s for part in parts]),
        np.concatenate(offsets) if len(offsets) == len(parts) else None,
        {key: np.concatenate([part.values[key] for part in parts]) for key in parts[0].values},
        {entity: group for part in parts for entity, group in part.groups.items()},
    )


def _rows_of(
    table: Table, layout: Layout, time_format: str | None, zone: str | None, dates: set[OpenDate]
) -> Rows:
    if layout.entity:
        names, entity = table.labels(*layout.entity)
    else:
        names, entity = [table.path.stem], np.zeros(len(table), dtype=np.int32)
    times = table.times(*layout.time, time_format=time_format, other_dates=dates)
    time_s = times.clock_s.round().astype(np.int64)
    offset_s = None if times.offset_s is None else times.offset_s.astype(np.int32)
    if offset_s is not None:
        time_s -= offset_s
    elif zone is not None:
        time_s = _in_utc(table, layout.time[0], entity, time_s, zone)
    values = {
        name: read(table, name).astype(layout.precision) for name, read in layout.values.items()
    }
    return Rows(names, entity, time_s, offset_s, values, _groups(table, layout, names, entity))


def _in_utc(
    table: Table, column: str, entity: NDArray[np.int32], wall_s: NDArray[np.int64], zone: str
) -> NDArray[np.int64]:
    written = pl.Series(wall_s)
    distinct = written.unique().sort()
    first, second = utc_of(distinct, zone, False), utc_of(distinct, zone, True)
    if first.has_nulls():
        row = written.index_of(distinct.filter(first.is_null())[0]) or 0
        hint = "if the export ignores clock changes, leave `timezone` out"
        raise table.error(row, column, f"is a time that clocks in {zone} skipped", hint)
    which = np.searchsorted(distinct.to_numpy(), wall_s)
    utc_s = first.to_numpy()[which]
    # When clocks go back, a cell's second row with the same time belongs to the later hour.
    twice = np.flatnonzero((first != second).to_numpy()[which])
    keys = pl.Series(which[twice] * (int(entity.max()) + 1) + entity[twice])
    later = twice[~keys.is_first_distinct().to_numpy()]
    utc_s[later] = second.to_numpy()[which[later]]
    return utc_s


def _groups(
    table: Table, layout: Layout, names: list[str], entity: NDArray[np.int32]
) -> dict[str, str]:
    if not layout.group:
        return {}
    groups, group = table.labels(*layout.group)
    of_entity = np.zeros(len(names), dtype=np.int32)
    of_entity[entity] = group
    if (differs := of_entity[entity] != group).any():
        hint = "if cell names repeat across stations, list both columns under `columns.cell`"
        cause = "is not the only station of this row's cell"
        raise table.error(int(differs.argmax()), layout.group[0], cause, hint)
    return {name: groups[number] for name, number in zip(names, of_entity, strict=True)}
