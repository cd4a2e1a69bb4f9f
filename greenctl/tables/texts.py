"""A column of any type as the text that a user would see in it."""

import polars as pl

from greenctl.tables.write import GUARDED


def as_text(column: pl.Series) -> pl.Series:
    """Return whole numbers without decimals, as ids are written, and durations as H:MM:SS."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Duration:
        micros = column.dt.total_microseconds()
        past_the_hour = (micros % 3_600_000_000 * 1000).cast(pl.Time).dt.to_string(":%M:%S%.f")
        return (micros // 3_600_000_000).cast(pl.String) + past_the_hour
    return column.cast(pl.String)


def clean_text(column: pl.Series) -> pl.Series:
    """Return the text trimmed, in Unicode's composed form, and empty where it is missing."""
    text = as_text(column).fill_null("").str.replace_all("\0", "", literal=True)
    return text.str.strip_chars().str.normalize("NFC").str.replace(f"^'({GUARDED})", "$1")


def equal_to(column: pl.Series, value: object) -> pl.Series:
    """Mark the rows that hold `value`, in either case."""
    text = clean_text(column)
    matches = text.str.to_lowercase() == clean_text(pl.Series([str(value)])).str.to_lowercase()[0]
    if isinstance(value, int | float):
        matches |= text.cast(pl.Float64, strict=False).eq_missing(float(value))
    return matches
