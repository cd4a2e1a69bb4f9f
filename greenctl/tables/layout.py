"""Where the table is in a file: its header, and the rows around it that are not data."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from greenctl.support.wording import quoted
from greenctl.tables.errors import TableError, nearest_or_all
from greenctl.tables.unpacking import SPLIT_HINT

ROW = "row"
"""The frame column that holds row numbers. The others are named by their position in the file."""
MAX_ROWS = 100_000_000
HEAD_ROWS = 100
"""How far down the header may be."""
TOTAL = r"(?i:(?:grand |sub)?totals?|sum|summe|gesamt|average|合计|总计|итого):?"
_FOOTER_ROWS = 20
_FOOTNOTE = re.compile(r"(?i)```|#|(total|end of|generated|exported|source)\b.|.*\b(record|row)s\b")
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|%|-|#|°|units?|text|count|percent|deg(rees)?|dbm?|bytes|[ymdhs:/. -]{5,}"
    r"|[kmgµu]?(s|m|w|wh|hz|b|bit|bps|bit/s)"
    r"|none|number|integer|float|string|ft|feet|met(er|re)s?|(milli|micro)?sec(ond)?s?"
    r"|min(ute)?s?|h(our)?s?"
)
_DATE = r"^\s*\d{1,4}[-/.]\d\d?[-/.]\d{2,4}\b"
_COUNTER_ID = re.compile(r"(?i)[a-z][a-z_.]*\d[\w.]*")
_SUBHEADER_ROWS = 3


def header_key(name: str) -> str:
    """Return what stays of a column's name when case and spacing are ignored."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).lstrip("'")


@dataclass(frozen=True)
class Wanted:
    """The columns that a caller asks for. Without `required`, all of them."""

    required: Sequence[str] | None
    optional: Sequence[str] = ()
    where: Mapping[str, object] = field(default_factory=dict)
    """A reader may leave out rows that lack these values."""
    fits: Callable[[list[str]], bool] | None = None
    """Tells from a row's names whether it may be the header."""
    sample: bool = False
    """Whether a reader may stop after the first rows."""


@dataclass(frozen=True)
class Header:
    """A row that may be the header."""

    index: int
    names: list[str]
    score: tuple[int, int]
    """Requirements met, then columns named: the best of several readings scores highest."""

    def positions(self, source: Path, wanted: Wanted) -> dict[str, int]:
        """Return the position of each wanted column, by `header_key`."""
        keys = [header_key(name) for name in self.names]
        if wanted.required is None:
            return {key: keys.index(key) for key in keys if key}
        found = {}
        for name in (*wanted.required, *wanted.optional):
            places = [place for place, key in enumerate(keys) if key == header_key(name)]
            if len(places) > 1:
                places = [place for place in places if self.names[place] == name] or places
            if len(places) > 1:
                message = f"{source} has {len(places)} columns named {quoted(name)}"
                raise TableError(message, "rename all but one", "table-column")
            if places:
                found[header_key(name)] = places[0]
            elif name in wanted.required:
                message = f"{source} has no column {quoted(name)}"
                raise TableError(message, nearest_or_all(name, self.names), "table-column")
        return found


def find_header(rows: Sequence[Sequence[str]], wanted: Wanted) -> Header:
    """Return the first row that has the required columns, or else the first of full width."""
    required = {header_key(name) for name in wanted.required or ()}
    fits = wanted.fits or (lambda _: False)
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    found = [len(required.intersection(map(header_key, row))) + fits(list(row)) for row in rows]
    if not any(filled):
        return Header(0, [], (-1, 0))
    if any(found):
        index = max(range(len(rows)), key=lambda row: (found[row], filled[row]))
        index = next(row for row in range(index + 1) if rows[row] == rows[index])
    else:
        # Data frames leave the name of their index column blank.
        widths = [
            count + (count > 1 and not row[0].strip())
            for count, row in zip(filled, rows, strict=True)
        ]
        usual = sorted(count for count in filled if count)[sum(map(bool, filled)) * 3 // 4]
        index = next(row for row, width in enumerate(widths) if width >= usual)
    names = [" ".join(cell.split()) for cell in rows[index]]
    words = sum(bool(name) and not re.match(r"[-+]?\d", name) for name in names)
    return Header(index, names, (found[index], words))


def refuse_too_many(source: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise TableError(f"{source} has more than {MAX_ROWS:,} rows", SPLIT_HINT, "table-size")


def without_fillers(frame: pl.DataFrame, header: Header) -> pl.DataFrame:
    """Drop empty rows and repeats of the header."""
    columns = [name for name in frame.columns if name != ROW]
    if frame[columns[0]].has_nulls():  # Empty lines go quicker without a look at any text.
        frame = frame.filter(pl.any_horizontal(pl.col(columns).is_not_null()))
    blank = pl.all_horizontal(
        pl.col(name).str.strip_chars().fill_null("") == "" for name in columns
    )
    repeat = pl.all_horizontal(
        pl.col(name).str.strip_chars(" \ufeff").fill_null("") == header.names[int(name)]
        for name in columns
    )
    dropped = frame.select(blank | repeat).to_series()
    return frame.filter(~dropped) if dropped.any() else frame


def data_rows(frame: pl.DataFrame) -> tuple[pl.DataFrame, dict[int, str]]:
    """Drop rows of units or ids, and footers. Return also the units, by position."""
    columns = [name for name in frame.columns if name != ROW]
    units: dict[int, str] = {}
    for _ in range(_SUBHEADER_ROWS):
        top = frame.select(columns).head(HEAD_ROWS)
        if len(top) < 2 or not _is_subheader(top):
            break
        # Files that were joined repeat it with the header.
        same = pl.all_horizontal(pl.col(name).eq_missing(top[name][0]) for name in columns)
        units |= {int(name): text for name, text in _filled(top, 0).items() if _is_unit(text)}
        is_missing = all(text == "-" for text in _filled(top, 0).values())
        frame = frame[1:] if is_missing else frame.filter(~same)
    cells, end = frame.select(columns), len(frame)
    while end > max(1, len(frame) - _FOOTER_ROWS) and _is_footer(cells, end - 1):
        end -= 1
    return frame[:end], units


def _filled(cells: pl.DataFrame, index: int) -> dict[str, str]:
    row = cells.row(index, named=True)
    return {column: text.strip() for column, text in row.items() if text and text.strip()}


def _is_unit(text: str) -> bool:
    return text != "-" and _UNIT.fullmatch(text) is not None


def _is_subheader(top: pl.DataFrame) -> bool:
    """Tell whether the first row holds units, or the ids of counters, above columns of numbers."""
    row = _filled(top, 0)
    numeric = {column for column in row if top[column][1:].str.contains(r"^\s*-?\d").any()}
    unlabelled = top.columns[0] not in row
    # Whatever its words, a row is no data if it has neither a number nor the date that all have.
    is_dated = any(column[1:].str.contains(_DATE).fill_null(False).all() for column in top)
    if is_dated and numeric and not any(re.match(r"[-+]?\d", text) for text in row.values()):
        return True
    return bool(numeric) and all(
        _UNIT.fullmatch(text) or (unlabelled and column in numeric and _COUNTER_ID.fullmatch(text))
        for column, text in row.items()
    )


def _is_footer(cells: pl.DataFrame, index: int) -> bool:
    row, top = _filled(cells, index), _filled(cells, 0)
    for column, text in row.items():
        if re.fullmatch(TOTAL, text) and not (cells[column][:index] == text).any():
            return True
    if len(top) < 2 or list(row) != cells.columns[:1]:
        return False
    text, above = row[cells.columns[0]], top.get(cells.columns[0], "")
    return bool(_FOOTNOTE.match(text)) or (
        above[:1].isdigit() and " " in text and text[0].isalpha()
    )
