"""Enough of an export, with all its columns, to tell what they hold."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.file_sets import set_names
from greenctl.support.wording import quoted
from greenctl.tables.choice import words
from greenctl.tables.errors import TableError, nearest_or_all
from greenctl.tables.layout import header_key
from greenctl.tables.read import read_table
from greenctl.tables.sources import Source, sources_in
from greenctl.tables.table import Table

_ENOUGH_ROWS, _MOST_FILES, _MOST_SETS = 200_000, 200, 20
_TOP_ROWS = 1000
_GARBLED = re.compile(r"[\x80-\xff\u0152-\u02dc\u2018-\u2122\ufffd]{4}|[\xa4\xa6\xac\xb8]")


@dataclass(frozen=True)
class Choices:
    """What the user says of an export. The rest is found from its headers and values."""

    time: Sequence[str] = ()
    cell: Sequence[str] = ()
    load: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None
    time_format: str | None = None


class Sample:
    """The rows of an export's first files, with each column parsed at most once."""

    def __init__(self, table: Table, file: NDArray[np.int64]) -> None:
        self.table, self.file = table, file
        """`file` numbers the file of each row."""
        self.top = table.head(_TOP_ROWS)
        self.names = [name for name in dict.fromkeys(table.header) if name and table.has(name)]
        self._numbers: dict[str, NDArray[np.float64]] = {}
        self._codes: dict[str, NDArray[np.int64]] = {}

    def numbers(self, name: str) -> NDArray[np.float64]:
        """Return a column's numbers, which are all NaN if it holds text."""
        if name not in self._numbers:
            try:
                self._numbers[name] = self.table.numbers(name, required=False)
            except TableError:
                self._numbers[name] = np.full(len(self.table), np.nan)
        return self._numbers[name]

    def highest(self, name: str) -> float:
        """Return -1 for a column without numbers."""
        return float(np.fmax.reduce(self.numbers(name), initial=-1))

    def texts(self, name: str) -> set[str]:
        """Return what the first rows say."""
        with suppress(TableError):
            return set(self.top.texts(name)) - {""}
        return set()

    def is_text(self, name: str) -> bool:
        """Tell whether most of the first rows' values are not numbers."""
        texts = self.texts(name)
        return 2 * sum(bool(re.search(r"[^\d\s.,%eE+-]", text)) for text in texts) > len(texts)

    def codes(self, name: str) -> NDArray[np.int64]:
        """Return a number for each distinct value, by row. A blank is -1."""
        if name not in self._codes:
            column = self.table.frame[str(self.table.positions[header_key(name)])]
            self._codes[name] = column.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1
        return self._codes[name]

    def label(self, name: str) -> str:
        """Return a header as words, with what a row of units says."""
        return f"{words(name)} {self.table.unit(name).lower()}".strip()

    def matching(self, pattern: str, among: Iterable[str], unless: str = "$^") -> list[str]:
        labels = ((name, self.label(name)) for name in among)
        return [
            n for n, label in labels if re.search(pattern, label) and not re.search(unless, label)
        ]

    def stated(self, names: Sequence[str], option: str) -> list[str]:
        """Return the columns that an option names, one at a time or with commas between."""
        parts = [p for n in names for p in ([n] if self.table.has(n) else n.split(","))]
        for part in (part for part in parts if not self.table.has(part)):
            message = f"{self.table.path} has no column {quoted(part)}, which {option} names"
            raise TableError(message, nearest_or_all(part, self.names), "table-column")
        return [self.table.header[self.table.positions[header_key(part)]] for part in parts]


def read_samples(export: Path, choices: Choices) -> list[Sample]:
    """Return a sample for each header among the export's files, the first file's first."""
    sources = sources_in(export)
    sets = set_names([source.path for source in sources])
    # Each band's files are looked at, however many of the first band's come before them.
    firsts: dict[str, Source] = {}
    for of_set, source in zip(sets, sources, strict=True):
        firsts.setdefault(of_set, source)
    looked_at = dict.fromkeys([*firsts.values(), *sources])
    by_header: dict[tuple[str, ...], list[Table]] = {}
    for source in islice(looked_at, _MOST_FILES):
        has_enough = any(sum(map(len, tables)) >= _ENOUGH_ROWS for tables in by_header.values())
        if has_enough and (len(firsts) > _MOST_SETS or source not in firsts.values()):
            break
        table = read_table(source, None, (), choices.sheet, choices.encoding, sample=has_enough)
        if not choices.encoding and (garbled := next(filter(_GARBLED.search, table.header), None)):
            message = (
                f"{source.path} has the header {quoted(garbled)}, so its encoding is not known"
            )
            raise TableError(message, "state it, as in `--encoding gbk`, `cp1251` or `shift_jis`")
        tables = by_header.setdefault(tuple(table.header), [])
        if not tables or table.frame.schema == tables[0].frame.schema:
            tables.append(table)
    return list(map(sample_of, by_header.values()))


def sample_of(tables: list[Table]) -> Sample:
    """Join files that have the same columns."""
    return Sample(
        replace(tables[0], frame=pl.concat(table.frame for table in tables)),
        np.repeat(np.arange(len(tables)), list(map(len, tables))),
    )


def narrowed(names: list[str], *tests: Callable[[str], object]) -> list[str]:
    """Keep, for each test in turn, the names that pass it, unless none does."""
    for test in tests:
        names = list(filter(test, names)) or names
    return names


def joint(*codes: NDArray[np.integer]) -> NDArray[np.int64]:
    """Return a number from 0 up for each combination of these codes, by row."""
    combined = np.zeros(len(codes[0]), dtype=np.int64)
    for more in codes:
        pairs = pl.Series(combined * (int(more.max()) + 2) + more + 1)
        combined = pairs.rank("dense").to_numpy().astype(np.int64) - 1
    return combined


def follows(values: NDArray, group: NDArray[np.integer]) -> bool:
    """Tell whether the known values are the same within each group of rows."""
    highest = np.full(int(group.max()) + 1, np.nan)
    np.fmax.at(highest, group, values)
    return not (values < highest[group]).any()
