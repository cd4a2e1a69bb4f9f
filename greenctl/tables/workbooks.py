"""Excel workbooks, read as the text that their cells show."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import polars as pl
from openpyxl.utils import get_column_letter

from greenctl.support.wording import counted, listed, quoted
from greenctl.tables.errors import TableError, nearest_or_all
from greenctl.tables.layout import (
    HEAD_ROWS,
    ROW,
    Header,
    Wanted,
    find_header,
    header_key,
    without_fillers,
)
from greenctl.tables.sheet_markup import Markup, read_markup
from greenctl.tables.table import Table, text_table

MAX_UNPACKED_BYTES = 1 << 30
_LAST_ROW = 1 << 20
_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    LookupError,
    OSError,
    SyntaxError,
    TypeError,
    ValueError,
)


def read_workbook(source: Path, data: bytes, wanted: Wanted, name: str | None) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                message = f"{source} unpacks to more than the limit of 1 GiB"
                raise TableError(message, "save it as CSV or Parquet", "table-size")
            warnings.simplefilter("ignore")  # About styles and extensions, never about values.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheet = _choose_sheet(source, book, wanted, name)
            return _read_sheet(source, sheet, read_markup(archive, sheet.title), wanted)
    except _DAMAGED as error:
        message = f"{source} is a damaged workbook or another kind of archive"
        raise TableError(message, "save the table as .xlsx or CSV", "table-file") from error


def _choose_sheet(source: Path, book: Any, wanted: Wanted, name: str | None) -> Any:
    """Return the named sheet, or else the one visible sheet that has the table."""
    if name is not None:
        for sheet in book.worksheets:
            if header_key(sheet.title) == header_key(name):
                return sheet
        message = f"{source} has no sheet {quoted(name)}"
        raise TableError(message, nearest_or_all(name, book.sheetnames), "table-file")
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if not sheets:
        raise TableError(f"{source} has no visible sheet", "name one with `sheet`", "table-file")
    heads = [list(islice(_shown_rows(sheet, Markup()), HEAD_ROWS)) for sheet in sheets]
    headers = [find_header(head, wanted) for head in heads]
    met = [header.score[0] for header in headers]
    sizes = [_rows_of_data(head, header) for head, header in zip(heads, headers, strict=True)]
    best = [place for place in range(len(sheets)) if met[place] == max(met)]
    # With no columns to go by, notes and legends are told from the table by their few numbers.
    fewest = 1 if max(met) > 0 else max(1, max(sizes) / 4)
    fitting = [sheets[place] for place in best if sizes[place] >= fewest]
    if len(fitting) > 1 and max(met) >= len(set(map(header_key, wanted.required or ()))):
        message = f"{source} has such a table on the sheets {listed([s.title for s in fitting])}"
        raise TableError(message, "choose one with `sheet`, or `--sheet` for `init`", "table-file")
    return fitting[0] if fitting else sheets[max(best, key=lambda place: headers[place].score)]


def _rows_of_data(head: list[list[str]], header: Header) -> int:
    below = head[header.index + 1 :]
    if header.score[0] > 0:
        return sum(map(any, below))
    return sum(sum(map(bool, row)) > 1 and any(c[:1].isdigit() for c in row) for row in below)


def _read_sheet(source: Path, sheet: Any, markup: Markup, wanted: Wanted) -> Table:
    header = find_header(list(islice(_shown_rows(sheet, markup), HEAD_ROWS)), wanted)
    if not header.names:
        raise TableError(f"{source} holds no table", code="table-file")
    positions = header.positions(source, wanted)
    places, first = sorted({0, *positions.values()}), header.index + 2
    last = 2 * HEAD_ROWS if wanted.sample else _LAST_ROW
    numbered = enumerate(islice(_shown_rows(sheet, markup, places), first - 1, last), first)
    rows = [[number, *row] for number, row in numbered if any(row)]
    schema = {ROW: pl.UInt32} | {str(place): pl.String for place in places}
    frame = without_fillers(pl.DataFrame(rows, schema, orient="row"), header)
    table = text_table(source, header, positions, frame)
    footer = frame[ROW].filter(frame[ROW] > (table.row_number(-1) if len(table) else 0))
    last = footer[0] - 1 if len(footer) else last
    unreadable = {
        place: _unsaved_formula(source, sheet.title, row, place)
        for row, place in reversed(markup.unsaved)
        if first <= row <= last
    }
    if unreadable and not len(table):
        raise next(iter(unreadable.values()))
    hidden = int(table.frame[ROW].is_in(markup.hidden_rows).sum())
    doubt = f"{source} has {counted(hidden, 'row')} hidden or filtered out, read like any other"
    return replace(table, unreadable=unreadable, doubts=[doubt] * bool(hidden))


def _unsaved_formula(source: Path, sheet: str, row: int, place: int) -> TableError:
    cell = f"{source}, sheet {quoted(sheet)}, cell {get_column_letter(place + 1)}{row}"
    hint = "open the workbook in a spreadsheet program and save it again"
    return TableError(f"{cell} has a formula whose value was not saved", hint)


def _shown_rows(sheet: Any, markup: Markup, places: list[int] | None = None) -> Iterator[list[str]]:
    """Yield each row's text, in all columns or at `places`. A merged cell fills its rows."""
    sheet.reset_dimensions()  # Some exporters state a size of one cell.
    merged: dict[int, tuple[int, str]] = {}
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = []
        for place in places or range(max(len(cells), max(merged, default=-1) + 1)):
            text = _shown(cells[place], sheet.parent.epoch) if place < len(cells) else ""
            if (number, place) in markup.merged:
                merged[place] = markup.merged[number, place], text
            elif place in merged and number <= merged[place][0]:
                text = merged[place][1]
            row.append(text)
        yield row


def _shown(cell: Any, epoch: datetime) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        # The end of a day, 24:00, is stored as the calendar's first day.
        if value.year <= epoch.year + 1 and not re.search("(?i)[dy]", cell.number_format):
            return _clock(timedelta(days=1) + (value - datetime.combine(value, time())))
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, timedelta):
        return _clock(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    number_format = cell.number_format or ""
    if "%" in number_format and '"%' not in number_format and "\\%" not in number_format:
        return f"{value * 100:.13g}%"
    if set(number_format) == {"0"} and value == int(value):
        return str(int(value)).zfill(len(number_format))
    return f"{value:.15g}"


def _clock(span: timedelta) -> str:
    hours, rest = divmod(span, timedelta(hours=1))
    return f"{hours:02}:{str(rest).partition(':')[2]}"
