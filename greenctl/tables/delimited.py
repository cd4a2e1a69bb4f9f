"""CSV and its relatives: any common separator, encoding and line end."""

import csv
import io
from itertools import islice
from pathlib import Path

import polars as pl

from greenctl.support.decoding import as_utf8
from greenctl.tables.errors import TableError
from greenctl.tables.layout import HEAD_ROWS, ROW, Header, Wanted, find_header

_SEPARATORS = ";\t,|"
_HEAD_BYTES = 1 << 20


def read_delimited(
    source: Path, data: bytes, wanted: Wanted, encoding: str | None
) -> tuple[Header, pl.DataFrame]:
    """Return the header, and the text below it in the first and the wanted columns."""
    data = _decoded(source, data, encoding)
    if data.count(b"\r") > data.count(b"\r\n"):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    readings = [(separator, *_head_rows(head, separator)) for separator in _SEPARATORS]
    header, separator, line_ends = max(
        ((find_header(rows, wanted), separator, ends) for separator, rows, ends in readings),
        key=lambda reading: reading[0].score,
    )
    if not header.names:
        raise TableError(f"{source} holds no table", code="table-file")
    if f'{separator} "' in head.split("\n")[line_ends[header.index] - 1]:
        data = data.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    columns = [str(place) for place in sorted({0, *header.positions(source, wanted).values()})]
    # One column more than the header has shows rows that a stray separator has shifted.
    surplus = str(len(header.names))
    try:
        frame = (
            pl.scan_csv(
                data,
                has_header=False,
                separator=separator,
                skip_lines=line_ends[header.index],
                schema={str(place): pl.String for place in range(len(header.names) + 1)},
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
                raise_if_empty=False,
            )
            .select(*columns, pl.col(surplus).str.strip_chars().fill_null("") != "")
            .with_row_index(ROW, header.index + 2)
            .collect(engine="streaming")
        )
    except pl.exceptions.PolarsError as error:
        raise _broken_quotes(source, data) from error
    if frame[surplus].any():
        raise TableError(
            f"{source}, row {frame.filter(surplus)[ROW][0]} has more fields than the header",
            f"put values that hold {separator!r} in double quotes",
            "table-file",
        )
    return header, frame.drop(surplus)


def _decoded(source: Path, data: bytes, encoding: str | None) -> bytes:
    hint = "state its `encoding`, or save it as UTF-8"
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff").encode()
        except (LookupError, UnicodeError) as error:
            message = f"{source} cannot be read as {encoding}: {error}"
            raise TableError(message, hint, "table-file") from error
    if (text := as_utf8(data)) is None:
        raise TableError(f"{source} is not text in UTF-8, UTF-16 or cp1252", hint, "table-file")
    return text


def _head_rows(head: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the first rows, and the line on which each ends."""
    reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    rows, line_ends = [], []
    try:
        for row in islice(reader, HEAD_ROWS):
            rows.append(row)
            line_ends.append(reader.line_num)
    except csv.Error:
        pass  # An unclosed quote; the full read names its line.
    return rows, line_ends


def _broken_quotes(source: Path, data: bytes) -> TableError:
    odd = (number for number, line in enumerate(io.BytesIO(data), 1) if line.count(b'"') % 2)
    line = next(odd, None)
    place = f"{source}, line {line}" if line else str(source)
    hint = 'write a quote inside a quoted value as ""'
    return TableError(
        f"{place} has a double quote that does not enclose a value", hint, "table-file"
    )
