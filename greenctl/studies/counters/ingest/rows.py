"""The rows of an export, from one file or many: whose they are, when, and their values."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.scenario.models.counters import Export, names_in
from greenctl.studies.counters.ingest.clock import utc_of, wall_text
from greenctl.studies.counters.ingest.file_sets import counterpart, joined
from greenctl.studies.counters.ingest.strays import dates_in_use
from greenctl.support.problems import KeyPath, Problem, ProblemsFound
from greenctl.support.wording import counted, listed, quoted
from greenctl.tables.errors import TableError, nearest_or_all
from greenctl.tables.layout import header_key
from greenctl.tables.object_names import with_own_names
from greenctl.tables.pivot import pivoted
from greenctl.tables.read import read_table
from greenctl.tables.sources import Source, sources_in
from greenctl.tables.table import Table
from greenctl.tables.times import OpenDate, shows_order

_ENDING = re.compile(r"(?<![A-Za-z])(?i:end|stop)|(?<=[a-z])(End|Stop)")
_MIDNIGHT = re.compile(r"(24|00?)(:00){0,2}")

ColumnReader = Callable[[Table, str], NDArray[np.float64]]


@dataclass(frozen=True)
class Note:
    """Something that the reader did, and that its user should check."""

    code: str
    message: str
    hint: str

    def problem(self, path: KeyPath) -> Problem:
        return Problem(self.code, path, self.message, self.hint, "warning")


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
    attributes: dict[str, dict[str, str]]
    """By key of `Layout.attributes`, then by entity. `file` is there where files tell it apart."""
    end_rows: dict[int, str]
    """For messages: the file and row of each table's first and last time."""
    aliases: dict[str, list[str]]
    """What the files that lack a column call it."""
    runs_to_24: bool
    """Whether a column of hours has 24 and no 0, so that it counts the periods' ends."""
    warnings: list[Note] = field(default_factory=list)

    def where(self, kept: NDArray[np.bool_]) -> "Rows":
        """Return these rows alone."""
        return replace(
            self,
            entity=self.entity[kept],
            time_s=self.time_s[kept],
            offset_s=None if self.offset_s is None else self.offset_s[kept],
            values={name: values[kept] for name, values in self.values.items()},
        )


@dataclass(frozen=True)
class Layout:
    """The columns to read."""

    time: Sequence[str]
    entity: Sequence[str]
    values: Mapping[str, ColumnReader]
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Columns that say the same in all rows of an entity, such as its station."""
    also: Sequence[str] = ()
    """Further columns that the readers need."""
    precision: type[np.floating] = np.float32
    short_names: bool = False

    @property
    def columns(self) -> list[str]:
        described = (column for columns in self.attributes.values() for column in columns)
        return list(dict.fromkeys([*self.time, *self.entity, *self.values, *described, *self.also]))


@contextmanager
def blamed_on(*path: str | int) -> Iterator[None]:
    """Report an error in a table at the scenario value that names the table."""
    key_path: KeyPath = path
    try:
        yield
    except TableError as error:
        raise ProblemsFound(error.problem(key_path)) from None


def marks_ends(export: Export, time_columns: Sequence[str], rows: Rows | None = None) -> bool:
    """Tell whether an export's times are those at which its periods end."""
    if export.time_marks is not None:
        return export.time_marks == "end"
    return any(map(_ENDING.search, time_columns)) or (rows is not None and rows.runs_to_24)


def read_rows(export: Export, layout: Layout, zone: str | None) -> Rows:
    """Read every file of an export. Raises TableError."""
    sources = sources_in(export.file)
    parts = _parts(sources, export, layout, zone)
    if zone is None and len({part.offset_s is None for part in parts}) > 1:
        message = "some of the files give their times with an offset from UTC, and some without"
        raise TableError(message, "state `counters.timezone`")
    paths = [source.path for source in sources]
    rows = joined(paths, parts, bool(layout.entity)) if parts[1:] else parts[0]
    stated = set(map(header_key, export.column_aliases))
    for name in (name for name in rows.aliases if header_key(name) not in stated):
        message = f"{listed(rows.aliases[name])} is taken for {quoted(name)} in files that lack it"
        rows.warnings.append(Note("column-alias", message, "confirm it under `column_aliases`"))
    return _without_strays(rows)


def _without_strays(rows: Rows) -> Rows:
    first, last = dates_in_use(rows.time_s)
    ends = [time for time in sorted(rows.end_rows) if not first <= time <= last]
    if not ends:
        return rows
    kept = (rows.time_s >= first) & (rows.time_s <= last)
    message = (
        f"{counted(int((~kept).sum()), 'row')} left out, far from the export's other dates:"
        f" {rows.end_rows[ends[0]]} is dated {wall_text(ends[0])}"
    )
    note = Note("stray-rows", message, "correct the date, or delete the row")
    rows = rows.where(kept)
    is_left = np.bincount(rows.entity, minlength=len(rows.names)) > 0
    return replace(
        rows,
        names=list(compress(rows.names, is_left)),
        entity=(np.cumsum(is_left, dtype=np.int32) - 1)[rows.entity],
        warnings=[*rows.warnings, note],
    )


def _parts(sources: list[Source], export: Export, layout: Layout, zone: str | None) -> list[Rows]:
    """Read each file. One that does not show whether the day is first waits for the others."""
    many = len(sources) > 1
    parts: dict[Source, Rows] = {}
    dates: set[OpenDate] = set()
    for source in sources:
        table, aliases = _read_part(source, export, layout, many)
        own = table.open_dates(*layout.time) if many and not export.time_format else set()
        dates |= own
        if not own or shows_order(own):
            parts[source] = _rows_of(table, aliases, layout, export.time_format, zone, set())
    return [
        parts.get(source)
        or _rows_of(*_read_part(source, export, layout, many), layout, None, zone, dates)
        for source in sources
    ]


def _read_part(
    source: Source, export: Export, layout: Layout, is_one_of_many: bool
) -> tuple[Table, dict[str, str]]:
    """Read one file, and say which columns it has under names of its own."""
    read = partial(read_table, source, sheet=export.sheet, encoding=export.encoding)
    if pivot := export.pivot:
        table = read([pivot.name, pivot.value], layout.columns)
        present = list(filter(table.has, layout.columns))
        counters = [name for name in layout.columns if name not in present]
        return pivoted(table, present, pivot.name, pivot.value, counters), {}
    try:
        return read(layout.columns), {}
    except TableError as error:
        if error.code != "table-column" or not (is_one_of_many or export.column_aliases):
            raise
    header = read(sample=True).header
    stated = {header_key(name): names_in(other) for name, other in export.column_aliases.items()}
    keys, aliases = set(map(header_key, header)), {}
    for name in (name for name in layout.columns if header_key(name) not in keys):
        if (other := counterpart(name, header, stated)) is None:
            hint = f"{nearest_or_all(name, header)}; `column_aliases` gives a file's own name"
            raise TableError(f"{source.path} has no column {quoted(name)}", hint, "table-column")
        aliases[name] = other
    table = read([aliases.get(name, name) for name in layout.columns])
    places = {header_key(name): table.positions[header_key(aliases[name])] for name in aliases}
    return replace(table, positions={**table.positions, **places}), aliases


def _rows_of(
    table: Table,
    aliases: dict[str, str],
    layout: Layout,
    time_format: str | None,
    zone: str | None,
    dates: set[OpenDate],
) -> Rows:
    if layout.entity:
        named = reduce(with_own_names, layout.entity, table) if layout.short_names else table
        names, entity = named.labels(*layout.entity)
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
    attributes = {
        key: _attribute(table, key, columns, names, entity)
        for key, columns in layout.attributes.items()
    }
    end_rows = {
        int(time_s[row]): _place(table, int(row)) for row in (time_s.argmin(), time_s.argmax())
    }
    own = {name: [alias] for name, alias in aliases.items()}
    hours = table.labels(layout.time[1])[0] if len(layout.time) == 2 else []
    midnights = {match[1] for match in map(_MIDNIGHT.fullmatch, hours) if match}
    runs_to_24, notes = midnights == {"24"}, notes_on(table)
    return Rows(
        names, entity, time_s, offset_s, values, attributes, end_rows, own, runs_to_24, notes
    )


def notes_on(table: Table) -> list[Note]:
    return [Note("table-rows", text, "delete the rows that do not belong") for text in table.doubts]


def _place(table: Table, index: int) -> str:
    row = table.row_number(index)
    return f"a row of {table.origins[row]}" if table.origins else f"row {row} of {table.path}"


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


def _attribute(
    table: Table, key: str, columns: Sequence[str], names: list[str], entity: NDArray[np.int32]
) -> dict[str, str]:
    """Return what these columns, joined by `/`, say of each entity. Blank rows say nothing."""
    rows = _distinct_rows(table, columns, entity)
    few = replace(table, frame=table.frame[rows])
    said: dict[str, str] = {}
    for index, parts in enumerate(zip(*map(few.texts, columns), strict=True)):
        text, name = "/".join(parts), names[entity[rows[index]]]
        if all(parts) and said.setdefault(name, text) != text:
            hint = f"if cell names repeat across {key}s, list both columns under `columns.cell`"
            raise few.error(index, columns[-1], f"is not the only {key} of this row's cell", hint)
    return said


def _distinct_rows(table: Table, columns: Sequence[str], entity: NDArray[np.int32]) -> pl.Series:
    """Return the first row of each entity, and those in which these columns say something new."""
    texts = table.frame.select(str(table.positions[header_key(name)]) for name in set(columns))
    return texts.with_columns(entity=entity).hash_rows().is_first_distinct().arg_true()
