"""Where the table is in a file: its header, and the rows around it that are not data."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from greenctl.scenario.wording import quoted
from greenctl.tables.errors import TableError, nearest_or_all

ROW = "row"
"""The frame column that holds row numbers. The others are named by their position in the file."""
HEAD_ROWS = 100
"""How far down the header may be."""
TOTAL = r"(?i:(?:grand |sub)?totals?|sum|summe|gesamt|average|合计|总计|итого):?"
_FOOTER_ROWS = 20
_FOOTNOTE = re.compile(r"(?i)```|#|(total|end of|generated|exported|source)\b.|.*\b(record|row)s\b")
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|%|-|#|°|units?|text|count|percent|deg(rees)?|dbm?|bytes|[ymdhs:/. -]{5,}"
    r"|[kmgµu]?(s|m|w|wh|hz|b|bit|bps|bit/s)"
)


def header_key(name: str) -> str:
    """Return what stays of a column's name when case and spacing are ignored."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).lstrip("'")


@dataclass(frozen=True)
class Wanted:
    """The columns that a caller asks for. Without `required`, all of them."""

    required: Sequence[str] | None
    optional: Sequence[str] = ()


@dataclass(frozen=True)
class Header:
    """A row that may be the header."""

    index: int
    names: list[str]
    score: tuple[int, int]
    """Required columns found, then columns named: the best of several readings scores highest."""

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
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    found = [len(required & set(map(header_key, row))) if required else 0 for row in rows]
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
    words = sum(bool(name) and not name[0].isdigit() for name in names)
    return Header(index, names, (found[index], words))


def data_rows(frame: pl.DataFrame, header: Header) -> pl.DataFrame:
    """Drop empty rows, repeats of the header, a row of units and footers from a frame of text."""
    columns = [name for name in frame.columns if name != ROW]
    blank = pl.all_horizontal(
        pl.col(name).str.strip_chars().fill_null("") == "" for name in columns
    )
    repeat = pl.all_horizontal(
        pl.col(name).str.strip_chars(" \ufeff").fill_null("") == header.names[int(name)]
        for name in columns
    )
    dropped = frame.select(blank | repeat).to_series()
    if dropped.any():
        frame = frame.filter(~dropped)
    cells = frame.select(columns)
    start = int(len(frame) > 1 and _is_units_row(_filled(cells, 0), _filled(cells, 1)))
    end = len(frame)
    while end > max(start + 1, len(frame) - _FOOTER_ROWS) and _is_footer(cells, start, end - 1):
        end -= 1
    return frame[start:end]


def _filled(cells: pl.DataFrame, index: int) -> dict[str, str]:
    row = cells.row(index, named=True)
    return {column: text.strip() for column, text in row.items() if text and text.strip()}


def _is_units_row(row: dict[str, str], below: dict[str, str]) -> bool:
    over_numbers = any(below.get(column, "").lstrip("-")[:1].isdigit() for column in row)
    return over_numbers and all(_UNIT.fullmatch(text) for text in row.values())


def _is_footer(cells: pl.DataFrame, first: int, index: int) -> bool:
    row, top = _filled(cells, index), _filled(cells, first)
    for column, text in row.items():
        if re.fullmatch(TOTAL, text) and not (cells[column][:index] == text).any():
            return True
    if len(top) < 2 or list(row) != cells.columns[:1]:
        return False
    text, above = row[cells.columns[0]], top.get(cells.columns[0], "")
    return bool(_FOOTNOTE.match(text)) or (
        above[:1].isdigit() and " " in text and text[0].isalpha()
    )
