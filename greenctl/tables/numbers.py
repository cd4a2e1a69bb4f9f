"""Numbers as people and spreadsheets write them."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.tables.errors import BadValue

_MISSING = r"(?i)^(|-+|–|—|\?|n[/.]?a\.?|nan|nil|null|none|\\N|(div)?/0!?|#\D.*|err:\d+)$"  # noqa: RUF001
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}}){count}$"


def is_missing(text: str) -> bool:
    """Tell whether a text stands for no value, as `n/a` and `-` do."""
    return re.match(_MISSING, text.strip()) is not None


def parse_numbers(column: pl.Series, whole: bool = False) -> NDArray[np.float64]:
    """Return the column's numbers, NaN where one is missing. `41.2%` is 41.2.

    With `whole`, the values are counts, so `1,324` and `1.324` are both 1324. A duration
    is in seconds.
    """
    if column.dtype == pl.Duration:
        return column.dt.total_nanoseconds().cast(pl.Float64).to_numpy() / 1e9
    if column.dtype == pl.Float32:
        return column.cast(pl.String).cast(pl.Float64).to_numpy(writable=True)
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).to_numpy(writable=True)
    column = column.cast(pl.String)
    values = column.cast(pl.Float64, strict=False)
    plain = values.null_count() == column.null_count()
    if plain and not (whole and column.str.contains(".", literal=True).any()):
        return values.to_numpy(writable=True)
    others = column.filter(values.is_null()).drop_nulls().unique()
    if not whole and others.str.strip_chars().str.contains(_MISSING).all():
        return values.to_numpy(writable=True)
    distinct = column.drop_nulls().unique(maintain_order=True)
    try:
        parsed = _parse_written(distinct, whole)
    except BadValue as bad:
        raise BadValue(column.index_of(distinct[bad.index]) or 0, bad.cause, bad.hint) from None
    return column.replace_strict(distinct, parsed, default=None).to_numpy(writable=True)


def _parse_written(written: pl.Series, whole: bool) -> pl.Series:
    text = written.str.normalize("NFKC").str.strip_chars()
    missing = text.str.contains(_MISSING)
    text = text.str.replace(r"\s*%$", "").str.replace("\u2212", "-").str.strip_chars_start("'")
    text = text.str.replace_all(r"(\d)[ '\u2019](\d{3})\b", "$1$2")
    text = text.str.replace_all(r"(\d)[ '\u2019](\d{3})\b", "$1$2").set(missing, None)
    for mark, other in (",.", ".,"):
        text = _without_thousands(text, mark, other, whole)
    values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    unread = values.is_null() & ~missing
    if unread.any():
        raise BadValue(unread.arg_true()[0], "is not a number", "leave a missing value blank")
    return values


def _without_thousands(text: pl.Series, mark: str, other: str, whole: bool) -> pl.Series:
    """Remove `mark` where the column shows that it groups thousands; refuse where it may."""
    once = text.str.contains(_GROUPED.format(mark=mark, count=""))
    several = text.str.contains(_GROUPED.format(mark=mark, count="{2,}"))
    before_decimals = text.str.contains(_GROUPED.format(mark=mark, count=rf"+\{other}\d+"))
    grouped = (once | several | before_decimals).fill_null(False)
    if not grouped.any():
        return text
    is_decimal = (text.str.contains(mark, literal=True) & ~grouped).any()
    other_is_decimal = (
        text.str.contains(other, literal=True)
        & ~text.str.contains(_GROUPED.format(mark=other, count="+"))
    ).any()
    if not is_decimal and (whole or several.any() or other_is_decimal):
        return text.str.replace_all(mark, "", literal=True)
    if mark == "," and not is_decimal:
        cause = "may have a decimal comma or a thousands mark"
        raise BadValue(
            once.arg_true()[0], cause, "save the column with decimal points and no marks"
        )
    return text
