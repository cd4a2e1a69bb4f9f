"""CSV and its relatives: any common separator, encoding and line end.

The text is parsed a block at a time, so memory follows the rows and columns that are kept.
"""

import codecs
import csv
import io
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import polars as pl

from greenctl.support.decoding import as_utf8
from greenctl.tables.errors import MOST_VALUES_SUGGESTED, TableError
from greenctl.tables.layout import (
    HEAD_ROWS,
    ROW,
    Header,
    Wanted,
    find_header,
    header_key,
    refuse_too_many,
    without_fillers,
)
from greenctl.tables.table import Table, text_table
from greenctl.tables.texts import equal_to

_SEPARATORS = ";\t|,"
_HEAD_BYTES = 1 << 20
_LONGEST_ROW_BYTES = 1 << 20
_VALUES_AT_ONCE = 4_000_000
_ENCODING_HINT = "state its `encoding`, or save it as UTF-8"


def read_delimited(
    source: Path, blocks: Iterator[bytes], wanted: Wanted, encoding: str | None
) -> Table:
    texts = _utf8_lines(source, blocks, encoding)
    first = next(texts, b"")
    head = first[:_HEAD_BYTES].decode(errors="ignore")
    readings = [(separator, *_head_rows(head, separator)) for separator in _SEPARATORS]
    header, separator, line_ends = max(
        ((find_header(rows, wanted), separator, ends) for separator, rows, ends in readings),
        key=lambda reading: reading[0].score,
    )
    if not header.names:
        raise TableError(f"{source} holds no table", code="table-file")
    positions, line = header.positions(source, wanted), line_ends[header.index]
    *above, below = (first + b"\n" * (first.count(b"\n") < line)).split(b"\n", line)
    texts = chain([below], () if wanted.sample else texts)
    if (spaced := f'{separator} "'.encode()) in above[-1]:
        texts = (text.replace(spaced, spaced.replace(b" ", b"")) for text in texts)
    columns = [str(place) for place in sorted({0, *positions.values()})]
    frames = [pl.DataFrame(schema={ROW: pl.UInt32} | dict.fromkeys(columns, pl.String))]
    row, kept = header.index + 2, 0
    for text in _whole_rows(texts, _VALUES_AT_ONCE // len(columns)):
        lines = text.count(b"\n")
        if not text.strip(b" \r\n" + separator.encode()):
            row, line = row + lines, line + lines
            continue
        try:
            frame = _parsed(source, text, separator, header, columns, row)
        except pl.exceptions.PolarsError as error:
            raise _broken_quotes(source, text, line) from error
        row, line = row + len(frame), line + lines
        frame = without_fillers(frame, header)
        for name, value in wanted.where.items():
            frame = _narrowed(frame, str(positions[header_key(name)]), value)
        frames.append(frame)
        refuse_too_many(source, kept := kept + len(frame))
    return text_table(source, header, positions, pl.concat(frames))


def _parsed(
    source: Path, text: bytes, separator: str, header: Header, columns: list[str], first_row: int
) -> pl.DataFrame:
    # One column more than the header has shows rows that a stray separator has shifted.
    surplus = str(len(header.names))
    frame = (
        pl.scan_csv(
            text,
            has_header=False,
            separator=separator,
            schema={str(place): pl.String for place in range(len(header.names) + 1)},
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            raise_if_empty=False,
        )
        .select(*columns, pl.col(surplus).str.strip_chars().fill_null("") != "")
        .with_row_index(ROW, first_row)
        .collect(engine="streaming")
    )
    if frame[surplus].any():
        raise TableError(
            f"{source}, row {frame.filter(surplus)[ROW][0]} has more fields than the header",
            f"put values that hold {separator!r} in double quotes",
            "table-file",
        )
    return frame.drop(surplus)


def _narrowed(frame: pl.DataFrame, column: str, value: object) -> pl.DataFrame:
    """Keep the rows that hold `value`, and a few others to suggest if none does."""
    is_new = frame[column].is_first_distinct()
    examples = is_new & (is_new.cum_sum() <= MOST_VALUES_SUGGESTED)
    return frame.filter(equal_to(frame[column], value) | examples)


def _utf8_lines(source: Path, blocks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
    """Yield the text as UTF-8, in pieces of whole lines that end in a line feed."""
    start = next(blocks)
    if encoding is None and start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    blocks = chain([start], blocks)
    for lines in _whole_lines(source, _recoded(source, blocks, encoding) if encoding else blocks):
        text = lines if encoding or lines.isascii() else as_utf8(lines)
        if text is None:
            message = f"{source} is not text in UTF-8, UTF-16 or cp1252"
            raise TableError(message, _ENCODING_HINT, "table-file")
        if b"\r" in text and text.count(b"\r") > text.count(b"\r\n"):
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield text.removeprefix(codecs.BOM_UTF8)


def _recoded(source: Path, blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        "".encode(encoding)  # Refuses codecs such as `zip`, which are not of text.
        yield from map(str.encode, codecs.iterdecode(blocks, encoding))
    except (LookupError, ValueError) as error:
        message = f"{source} cannot be read as {encoding}: {error}"
        raise TableError(message, _ENCODING_HINT, "table-file") from error


def _whole_lines(source: Path, blocks: Iterator[bytes]) -> Iterator[bytes]:
    text = next(blocks, b"")
    for block in blocks:
        end = text.rfind(b"\n") + 1 or text.rfind(b"\r") + 1
        if len(text) - end > _LONGEST_ROW_BYTES:
            message = f"{source} has a line of more than 1 MiB, so it is not a table"
            raise TableError(message, code="table-file")
        if end:
            yield text[:end]
        text = text[end:] + block
    yield text


def _whole_rows(texts: Iterator[bytes], most_lines: int) -> Iterator[bytes]:
    """Yield pieces of few enough lines, cut nowhere inside a quoted value."""
    begun = b""
    for lines in chain.from_iterable(_halved(text, max(most_lines, 2)) for text in texts):
        text, begun = begun + lines, b""
        if text.count(b'"') % 2:
            tail = text[text.rfind(b"\n", 0, -_LONGEST_ROW_BYTES) + 1 :].splitlines(keepends=True)
            odd = [place for place, line in enumerate(tail) if line.count(b'"') % 2]
            begun = b"".join(tail[odd[-1] :]) if odd else b""
        yield text[: len(text) - len(begun)]
    yield begun


def _halved(text: bytes, most_lines: int) -> Iterator[bytes]:
    if text.count(b"\n") <= most_lines or text.isspace():
        yield text
        return
    middle = text.find(b"\n", len(text) // 2, -1) + 1 or text.rfind(b"\n", 0, -1) + 1
    yield from _halved(text[:middle], most_lines)
    yield from _halved(text[middle:], most_lines)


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


def _broken_quotes(source: Path, text: bytes, lines_above: int) -> TableError:
    lines = enumerate(io.BytesIO(text), lines_above + 1)
    line = next((number for number, line in lines if line.count(b'"') % 2), None)
    place = f"{source}, line {line}" if line else str(source)
    hint = 'write a quote inside a quoted value as ""'
    return TableError(
        f"{place} has a double quote that does not enclose a value", hint, "table-file"
    )
