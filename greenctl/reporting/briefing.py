"""What a run tells someone who decides, in a form that a page and a workbook both take."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from greenctl.reporting.chart import Chart

Value = str | float | date | timedelta | None
"""A timedelta is a time of day, up to 24:00."""


@dataclass(frozen=True)
class Amount:
    """A headline number, with the range in which it may lie."""

    label: str
    value: float
    unit: str
    low: float | None = None
    high: float | None = None

    @property
    def decimals(self) -> int:
        return int(self.unit == "%" or abs(self.value) < 100)


@dataclass(frozen=True)
class Sheet:
    """A table whose numbers and dates are still such."""

    title: str
    """At most 31 characters, as a workbook's sheet must be."""
    decimals: Mapping[str, int | None]
    """By header. None for a column of text or dates."""
    rows: Sequence[Sequence[Value]]
    note: str = ""

    def without_empty_columns(self) -> Sheet:
        kept = [any(row[at] is not None for row in self.rows) for at in range(len(self.decimals))]
        headers = (item for item, keep in zip(self.decimals.items(), kept, strict=True) if keep)
        rows = [[value for value, keep in zip(row, kept, strict=True) if keep] for row in self.rows]
        return Sheet(self.title, dict(headers), rows, self.note)


@dataclass(frozen=True)
class Briefing:
    """The first screen, and the tables behind it."""

    title: str
    headline: str
    tone: Literal["good", "caution", "bad"]
    amounts: Sequence[Amount]
    facts: Mapping[str, Sequence[str]]
    """Sentences under each heading."""
    sheets: Sequence[Sheet]
    charts: Callable[[], Iterable[Chart]]
    dates: Mapping[str, date]
    """The days that it rests on."""


def shown(value: Value, decimals: int | None) -> str:
    """Return a value as a page shows it."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, timedelta):
        return "{:02.0f}:{:02.0f}".format(*divmod(value.total_seconds() / 60, 60))
    return value.isoformat() if isinstance(value, date) else f"{value:z,.{decimals or 0}f}"
