"""The one way in for users' tables. A file's content decides how it is read."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from pathlib import Path

from greenctl.support.wording import listed
from greenctl.tables.delimited import read_delimited
from greenctl.tables.errors import TableError
from greenctl.tables.layout import Wanted
from greenctl.tables.parquet import read_parquet
from greenctl.tables.sources import Source, sources_in
from greenctl.tables.table import Table
from greenctl.tables.unpacking import contents

_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!|(\w+:)?meas(Collec|Data)File)|\xff\xfe<\0\?\0")
_CAPTURE = re.compile(rb"(\xd4\xc3|\x4d\x3c)\xb2\xa1|\xa1\xb2(\xc3\xd4|\x3c\x4d)|\n\r\r\n")
_OTHER_ARCHIVE = re.compile(
    rb"(?s)7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]"
)


def read_table(
    source: Path | Source,
    columns: Iterable[str] | None = None,
    optional: Iterable[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    *,
    where: Mapping[str, object] | None = None,
    fits: Callable[[list[str]], bool] | None = None,
    sample: bool = False,
) -> Table:
    """Read `columns` (by default all) and those of `optional` that exist.

    `where` keeps the rows that have these values. `fits` tells the right header from those of
    other rows and sheets. With `sample`, the first rows are enough.
    """
    if isinstance(source, Path):
        source, sheet = _only_source(source, sheet)
    where = where or {}
    required = None if columns is None else [*columns, *where]
    wanted = Wanted(required, list(optional), where, fits, sample)
    table = _read(source, wanted, sheet, encoding)
    if not len(table):
        raise TableError(f"{source.path} has a header but no rows", code="table-file")
    return table.where(where)


def _only_source(path: Path, sheet: str | None) -> tuple[Source, str | None]:
    """Return the one table at `path`, and `sheet` unless it served to choose that table."""
    sources = sources_in(path)
    if len(sources) == 1:
        return sources[0], sheet
    names = {source.path.relative_to(path).as_posix(): source for source in sources}
    if sheet not in names:
        message = f"{path} holds several tables: {listed(names)}"
        raise TableError(message, "choose one with `sheet`", "table-file")
    return names[sheet], None


def _read(source: Source, wanted: Wanted, sheet: str | None, encoding: str | None) -> Table:
    files = contents(source.parts)
    path, rest = next(files)
    start = next(rest, b"")
    blocks = chain([start], rest)
    if source.parts[1:] or _XML.match(start):
        from greenctl.tables.performance_table import read_performance_files

        return read_performance_files(source.path, chain([(path, blocks)], files), wanted)
    if not start:
        raise TableError(f"{path} is empty", code="table-file")
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        message = f"{path} is an .xls workbook or has a password"
        raise TableError(message, "save it as .xlsx or CSV, without a password", "table-file")
    if _OTHER_ARCHIVE.match(start):
        message = f"{path} is an archive of a kind that greenctl does not open"
        raise TableError(message, "unpack it, or pack it with zip or gzip", "table-file")
    if start.startswith(b"PAR1"):
        return read_parquet(path, b"".join(blocks), wanted)
    if start.startswith(b"PK\x03\x04"):
        from greenctl.tables.workbooks import read_workbook

        return read_workbook(path, b"".join(blocks), wanted, sheet)
    if _CAPTURE.match(start):
        from greenctl.tables.captures import read_capture

        return read_capture(path, blocks, wanted)
    return read_delimited(path, blocks, wanted, encoding)
