"""A table that has been found in a file, and its columns as numbers, names and times."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.support.wording import quoted
from greenctl.tables.errors import MOST_VALUES_SUGGESTED, BadValue, TableError, nearest_or_all
from greenctl.tables.layout import ROW, Header, data_rows, header_key
from greenctl.tables.numbers import parse_numbers
from greenctl.tables.texts import as_text, clean_text, equal_to
from greenctl.tables.times import OpenDate, Times, open_dates, parse_times


@dataclass(frozen=True)
class Table:
    """The data rows of the columns that were asked for. Case and spacing in names do not count."""

    path: Path
    header: list[str]
    positions: Mapping[str, int]
    frame: pl.DataFrame
    units: Mapping[int, str] = field(default_factory=dict)
    """What a row of units under the header says, by position."""
    unreadable: Mapping[int, TableError] = field(default_factory=dict)
    """By position, what is wrong with a column. It is raised only if the column is used."""
    origins: Sequence[Path] = ()
    """Where rows come from many files, these. A row's number then counts among them."""
    doubts: Sequence[str] = ()
    """What the reader did that its user may not expect, for a warning."""

    def __len__(self) -> int:
        return len(self.frame)

    def has(self, name: str) -> bool:
        return header_key(name) in self.positions

    def find(self, *names: str) -> str | None:
        """Return the first of `names` that the table has."""
        return next(filter(self.has, names), None)

    def unit(self, name: str) -> str:
        """Return what a row of units says of a column, or an empty text."""
        return self.units.get(self.positions[header_key(name)], "")

    def row_number(self, index: int) -> int:
        """Return the number that a spreadsheet gives the data row at `index`."""
        return int(self.frame[ROW][int(index)])

    def error(self, index: int, name: str, cause: str, hint: str | None = None) -> TableError:
        """Return an error that names the file, row, column and value. `cause` follows the value."""
        value = str(as_text(self._column(name).slice(int(index), 1))[0] or "").strip()
        row = self.row_number(index)
        place = f"{self.origins[row]}" if self.origins else f"{self.path}, row {row}"
        place += f", column {quoted(name)}"
        return TableError(f"{place}: {quoted(value) if value else 'the value'} {cause}", hint)

    def numbers(
        self,
        name: str,
        required: bool = True,
        whole: bool = False,
        minimum: float | None = None,
        maximum: float | None = None,
    ) -> NDArray[np.float64]:
        """Return a column's numbers. Unless they are `required`, a missing one is NaN."""
        try:
            values = parse_numbers(self._column(name), whole)
        except BadValue as bad:
            raise self.error(bad.index, name, bad.cause, bad.hint) from None
        self._refuse(np.isinf(values), name, "is not a finite number")
        if required:
            self._refuse(np.isnan(values), name, "is missing, and a number is needed")
        if whole:
            self._refuse(values % 1 > 0, name, "is not a whole number")
        if minimum is not None:
            self._refuse(values < minimum, name, f"is below {minimum:g}")
        if maximum is not None:
            self._refuse(values > maximum, name, f"is above {maximum:g}")
        return values

    def has_percent_signs(self, name: str) -> bool:
        return self.has_text(name, "%")

    def has_text(self, name: str, pattern: str) -> bool:
        column = self._column(name)
        return column.dtype == pl.String and column.str.contains(pattern).any()

    def texts(self, name: str, required: bool = False) -> list[str]:
        """Return a column's text, trimmed and in Unicode's composed form."""
        text = clean_text(self._column(name))
        if required:
            self._refuse((text == "").to_numpy(), name, "is missing")
        return text.to_list()

    def labels(self, *names: str) -> tuple[list[str], NDArray[np.int32]]:
        """Return the sorted distinct names in columns joined by `/`, and each row's among them."""
        text, codes = self._distinct(names, "/")
        labels = text.unique().sort()
        return labels.to_list(), labels.search_sorted(text).to_numpy().astype(np.int32)[codes]

    def times(
        self, *names: str, time_format: str | None = None, other_dates: Set[OpenDate] = frozenset()
    ) -> Times:
        """Return the times in one column, or in a date column and those for the time of day."""
        text, codes = self._distinct(names, " ")
        try:
            times = parse_times(text, time_format, other_dates)
        except BadValue as bad:
            row = int(np.argmax(codes == bad.index))
            raise self.error(row, names[0], bad.cause, bad.hint) from None
        return Times(
            times.clock_s[codes], None if times.offset_s is None else times.offset_s[codes]
        )

    def open_dates(self, *names: str) -> set[OpenDate]:
        """Return the dates in these columns that are written as day and month in some order."""
        return open_dates(self._distinct(names, " ")[0])

    def where(self, conditions: Mapping[str, object]) -> "Table":
        """Return the rows in which each column has the given value."""
        table = self
        for name, value in conditions.items():
            matches = equal_to(table._column(name), value)
            if not matches.any():
                counts = clean_text(table._column(name)).value_counts(sort=True)
                common = counts.to_series().head(MOST_VALUES_SUGGESTED)
                message = f"{self.path} has no row with {quoted(str(value))} under {quoted(name)}"
                raise TableError(message, nearest_or_all(str(value), common))
            table = replace(table, frame=table.frame.filter(matches))
        return table

    def head(self, rows: int) -> "Table":
        return replace(self, frame=self.frame.head(rows))

    def without(self, name: str, pattern: str, keep: str = "") -> "Table":
        """Return the table with a pattern, such as a unit, taken out of a column's text."""
        column = self._column(name)
        if column.dtype != pl.String:
            return self
        return replace(self, frame=self.frame.with_columns(column.str.replace(pattern, keep)))

    def indices_of(self, some: "Table") -> NDArray[np.uint32]:
        """Return where the rows that `where` kept are in this table."""
        return self.frame[ROW].search_sorted(some.frame[ROW]).to_numpy()

    def _column(self, name: str) -> pl.Series:
        if not self.has(name):
            message = f"{self.path} has no column {quoted(name)}"
            raise TableError(message, nearest_or_all(name, self.header), "table-column")
        place = self.positions[header_key(name)]
        if place in self.unreadable:
            raise self.unreadable[place]
        return self.frame[str(place)]

    def _distinct(self, names: tuple[str, ...], joint: str) -> tuple[pl.Series, NDArray[np.uint32]]:
        """Return the joined columns' distinct texts and each row's index, to parse each once."""
        text, codes = self._distinct_in(names[0])
        for name in names[1:]:
            more, more_codes = self._distinct_in(name)
            pairs, codes = _factorize(pl.Series(codes.astype(np.int64) * len(more) + more_codes))
            text = text.gather(pairs // len(more)) + joint + more.gather(pairs % len(more))
        return text, codes

    def _distinct_in(self, name: str) -> tuple[pl.Series, NDArray[np.uint32]]:
        column = self._column(name)
        if not (column.dtype.is_integer() or column.dtype.is_temporal()):
            column = as_text(column)
        distinct, codes = _factorize(column)
        text = clean_text(distinct)
        if (text == "").any():
            self._refuse((text == "").to_numpy()[codes], name, "is missing")
        return text, codes

    def _refuse(self, wrong: NDArray[np.bool_], name: str, cause: str) -> None:
        if wrong.any():
            raise self.error(int(wrong.argmax()), name, cause)


def text_table(
    source: Path, header: Header, positions: Mapping[str, int], rows: pl.DataFrame
) -> Table:
    """Return the table in the rows of text below a header."""
    return Table(source, header.names, positions, *data_rows(rows))


def _factorize(column: pl.Series) -> tuple[pl.Series, NDArray[np.uint32]]:
    distinct = column.unique(maintain_order=True)
    indices = pl.int_range(len(distinct), dtype=pl.UInt32, eager=True)
    return distinct, column.replace_strict(distinct, indices, return_dtype=pl.UInt32).to_numpy()
