"""The one way in for users' tables: delimited text, workbooks and Parquet."""

import gzip
import io
import zlib
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from greenctl.tables.delimited import read_delimited
from greenctl.tables.errors import TableError
from greenctl.tables.layout import ROW, Header, Wanted, data_rows
from greenctl.tables.table import Table

MAX_FILE_BYTES = 4 << 30
MAX_ROWS = 100_000_000
_SPLIT = "split it, or leave out columns that are not needed"


def read_table(
    path: Path,
    columns: Iterable[str] | None = None,
    optional: Iterable[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read `columns` (by default all) and those of `optional` that exist."""
    wanted = Wanted(None if columns is None else list(columns), list(optional))
    data = _file_bytes(path)
    if data.startswith(b"PAR1"):
        header, frame = _read_parquet(path, data, wanted)
    else:
        if data.startswith(b"PK\x03\x04"):
            from greenctl.tables.workbooks import read_workbook

            header, frame = read_workbook(path, data, wanted, sheet)
        else:
            header, frame = read_delimited(path, data, wanted, encoding)
        del data
        frame = data_rows(frame, header)
    if frame.is_empty():
        raise TableError(f"{path} has a header but no rows", code="table-file")
    return Table(path, header.names, header.positions(path, wanted), frame)


def _file_bytes(path: Path) -> bytes:
    too_large = TableError(f"{path} is larger than the limit of 4 GiB", _SPLIT, "table-size")
    try:
        if path.exists() and not path.is_file():
            raise TableError(f"{path} is not a file", code="table-file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(data)) as packed, io.BytesIO() as unpacked:
                while block := packed.read(1 << 24):
                    if unpacked.write(block) and unpacked.tell() > MAX_FILE_BYTES:
                        raise too_large
                data = unpacked.getvalue()
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise TableError(f"cannot read {path}: {cause}", code="table-file") from error
    if not data:
        raise TableError(f"{path} is empty", code="table-file")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        message = f"{path} is an .xls workbook or has a password"
        raise TableError(message, "save it as .xlsx or CSV, without a password", "table-file")
    return data


def _read_parquet(path: Path, data: bytes, wanted: Wanted) -> tuple[Header, pl.DataFrame]:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        if scan.select(pl.len()).collect().item() > MAX_ROWS:
            raise TableError(f"{path} has more than {MAX_ROWS:,} rows", _SPLIT, "table-size")
        header = Header(0, scan.collect_schema().names(), (0, 0))
        places = header.positions(path, wanted).values()
        frame = scan.select(pl.nth(place).alias(str(place)) for place in places).collect()
    except pl.exceptions.PolarsError as error:
        raise TableError(f"{path} is a damaged Parquet file", code="table-file") from error
    for place, kind in frame.schema.items():
        if wanted.required is not None and (kind.is_nested() or kind == pl.Binary):
            message = f"{path}, column {header.names[int(place)]} holds {kind}, not plain values"
            raise TableError(message, code="table-column")
    return header, frame.with_row_index(ROW, 1)
