"""Excel workbooks, read as the text that their cells show."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import polars as pl

from greenctl.support.wording import quoted
from greenctl.tables.errors import TableError, nearest_or_all
from greenctl.tables.layout import HEAD_ROWS, ROW, Header, Wanted, find_header, header_key

MAX_UNPACKED_BYTES = 1 << 30


def read_workbook(
    source: Path, data: bytes, wanted: Wanted, sheet: str | None
) -> tuple[Header, pl.DataFrame]:
    """Return the header, and the text below it in the first and the wanted columns."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                message = f"{source} unpacks to more than the limit of 1 GiB"
                raise TableError(message, "save it as CSV or Parquet", "table-size")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, never about values.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return _read_sheet(source, book, wanted, sheet)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        message = f"{source} is a damaged workbook or another kind of archive"
        raise TableError(message, "save the table as .xlsx or CSV", "table-file") from error


def _read_sheet(
    source: Path, book: Any, wanted: Wanted, name: str | None
) -> tuple[Header, pl.DataFrame]:
    sheets = [s for s in book.worksheets if name is None or header_key(s.title) == header_key(name)]
    if not sheets:
        message = f"{source} has no sheet {quoted(name or '')}"
        raise TableError(message, nearest_or_all(name or "", book.sheetnames), "table-file")
    headers = [find_header(list(islice(_shown_rows(s), HEAD_ROWS)), wanted) for s in sheets]
    header, sheet = max(zip(headers, sheets, strict=True), key=lambda pair: pair[0].score)
    if not header.names:
        raise TableError(f"{source} holds no table", code="table-file")
    places = sorted({0, *header.positions(source, wanted).values()})
    alike = [s.title for s, h in zip(sheets, headers, strict=True) if h.names == header.names]
    if len(alike) > 1:
        message = f"{source} has this table on the sheets {', '.join(map(quoted, alike))}"
        raise TableError(message, "choose one with `sheet`", "table-file")
    rows = [
        [_shown(row[place]) if place < len(row) else "" for place in places]
        for row in sheet.iter_rows(min_row=header.index + 2)
    ]
    frame = pl.DataFrame(rows, {str(place): pl.String for place in places}, orient="row")
    return header, frame.with_row_index(ROW, header.index + 2)


def _shown_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some exporters state a size of one cell.
    return ([_shown(cell) for cell in row] for row in sheet.iter_rows())


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, timedelta):
        return str((datetime.min + value).time())
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    number_format = cell.number_format or ""
    if "%" in number_format and '"%' not in number_format and "\\%" not in number_format:
        return f"{value * 100:.13g}%"
    if set(number_format) == {"0"} and value == int(value):
        return str(int(value)).zfill(len(number_format))
    return f"{value:.15g}"
