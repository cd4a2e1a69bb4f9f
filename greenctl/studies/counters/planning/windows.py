"""windows.csv: a standing plan as a vendor's scheduler takes it."""

from pathlib import Path
from typing import NamedTuple

from greenctl.scenario.models.counters import minutes_of_day
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table

WINDOWS = "windows.csv"
_COLUMNS = ("cell", "days", "from", "until", "carrier")


class Window(NamedTuple):
    """A stretch of the day in which a cell is below its full state."""

    cell: str
    days: str
    """`working` or `weekend`."""
    span: str
    """As `22:00-06:00`, which is the first six and the last two hours of each such day."""
    carrier: str
    """`on` or `off`."""
    state: str


def read_windows(path: Path) -> list[Window]:
    """Read a plan, which may have no rows. Raises TableError."""
    try:
        table = read_table(path, _COLUMNS, ("state",))
    except TableError as error:
        if "has a header but no rows" in str(error):
            return []
        raise
    cells, days, starts, ends, carriers = (table.texts(name, required=True) for name in _COLUMNS)
    spans = [f"{start}-{end}" for start, end in zip(starts, ends, strict=True)]
    for row, span in enumerate(spans):
        if minutes_of_day(span) is None:
            raise table.error(row, "from", "and `until` must be times of day, such as 22:00")
    states = table.texts("state") if table.has("state") else carriers
    return list(map(Window, cells, days, spans, carriers, states))
