"""Parquet files, whose columns keep their types."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zoneinfo import ZoneInfo

import polars as pl

from greenctl.support.wording import quoted
from greenctl.tables.errors import TableError
from greenctl.tables.layout import HEAD_ROWS, ROW, Header, Wanted, refuse_too_many
from greenctl.tables.table import Table

_ANY_ZONE = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"


def read_parquet(source: Path, data: bytes, wanted: Wanted) -> Table:
    try:
        with _any_zone():
            scan = pl.scan_parquet(io.BytesIO(data), n_rows=HEAD_ROWS if wanted.sample else None)
            refuse_too_many(source, scan.select(pl.len()).collect().item())
            header = Header(0, scan.collect_schema().names(), (0, 0))
            positions = header.positions(source, wanted)
            places = sorted(set(positions.values()) or {0})
            frame = scan.select(pl.nth(place).alias(str(place)) for place in places).collect()
            columns = {place: _plain(frame[str(place)]) for place in places}
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise TableError(f"{source} is a damaged Parquet file", code="table-file") from error
    unreadable = {
        place: TableError(
            f"{source}, column {quoted(header.names[place])} holds {frame[str(place)].dtype}, "
            "not plain values",
            code="table-column",
        )
        for place, column in columns.items()
        if column is None
    }
    frame = frame.with_columns(column for column in columns.values() if column is not None)
    return Table(source, header.names, positions, frame.with_row_index(ROW, 1), {}, unreadable)


@contextmanager
def _any_zone() -> Iterator[None]:
    """Let polars open a column whose zone is an offset such as +05:30. It has no other switch."""
    was_set = _ANY_ZONE in os.environ
    os.environ.setdefault(_ANY_ZONE, "1")
    try:
        yield
    finally:
        if not was_set:
            del os.environ[_ANY_ZONE]


def _plain(column: pl.Series) -> pl.Series | None:
    """Return a column in a type that can be shown as text, or None if it has none."""
    kind = column.dtype
    if isinstance(kind, pl.Datetime) and (
        offset := re.fullmatch(r"(?:UTC|GMT)?([+-]\d\d):?(\d\d)", kind.time_zone or "")
    ):
        hours, minutes = offset.groups()
        ahead = f"{hours[0].strip('+')}{hours[1:]}h{minutes}m"
        clock = column.to_physical().cast(pl.Datetime(kind.time_unit)).dt.offset_by(ahead)
        return clock.dt.to_string(f"%F %T%.f{hours}:{minutes}")
    if isinstance(kind, pl.Datetime) and kind.time_zone and not _is_known(kind.time_zone):
        return column.to_physical().cast(pl.Datetime(kind.time_unit, "UTC"))
    if kind.is_numeric() or kind.is_temporal():
        return column
    try:
        return None if kind.is_nested() else column.cast(pl.String)
    except pl.exceptions.PolarsError:
        return None


def _is_known(zone: str) -> bool:
    try:
        ZoneInfo(zone)
    except (KeyError, ValueError, OSError):
        return False
    return True
