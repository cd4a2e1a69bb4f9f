"""CSV that is safe to open in a spreadsheet."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from greenctl.tables.layout import TOTAL

GUARDED = rf"'*(?:\s*[=+\-@]|[\t\r]|{TOTAL}$)"
"""Text that gets a leading apostrophe: a spreadsheet would run it, or take it for a footer."""


def csv_bytes(columns: Mapping[str, Any]) -> bytes:
    """Return the columns (lists, arrays or series) as UTF-8 CSV. None and NaN are left blank."""
    names = _guard(pl.Series(list(columns), dtype=pl.String))
    frame = pl.DataFrame(dict(zip(names, columns.values(), strict=True)), strict=False)
    frame = frame.with_columns(
        _guard(column) if column.dtype == pl.String else column.fill_nan(None)
        for column in frame
        if column.dtype == pl.String or column.dtype.is_float()
    )
    text = frame.write_csv()
    # Excel reads UTF-8 only after a byte-order mark.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _guard(text: pl.Series) -> pl.Series:
    return text.str.replace(f"^({GUARDED})", "'$1").replace("", None)
