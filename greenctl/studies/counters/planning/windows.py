"""windows.csv: a standing plan as a vendor's scheduler takes it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from greenctl.scenario.models.counters import minutes_of_day
from greenctl.studies.counters.ingest.rows import blamed_on
from greenctl.studies.counters.planning.exports import settings
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import Plan
from greenctl.studies.counters.planning.slots import DAY_KINDS, Slots
from greenctl.studies.counters.report import PlanChange
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table
from greenctl.tables.write import csv_bytes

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


def write_windows(fleet: Fleet, plan: Plan) -> tuple[list[Window], bytes]:
    """Return the rows and the file for a plan of a working day's slots, then a weekend day's."""
    slots, top = Slots.of(fleet.readings.clock), fleet.hardware.top
    days = plan.reshape(len(plan), len(DAY_KINDS), slots.count)
    cells, steps, rows = [], [], []
    for cell, kind in np.argwhere((days < top[:, None, None]).any(axis=2)).tolist():
        day = days[cell, kind].tolist()
        for first, stop in slots.stretches(day):
            if day[first] < top[cell]:
                cells.append(cell)
                steps.append(day[first])
                rows.append((fleet.names[cell], DAY_KINDS[kind], *slots.span(first, stop)))
    columns = {name: [row[place] for row in rows] for place, name in enumerate(_COLUMNS[:4])}
    held = settings(fleet, cells, steps)
    columns |= {"carrier": held["carrier"], "layers_on": held["layers_on"]} | held
    windows = [
        Window(cell, kind, f"{start}-{end}", carrier, state)
        for (cell, kind, start, end), carrier, state in zip(
            rows, held["carrier"], held["state"], strict=True
        )
    ]
    return windows, csv_bytes(columns)


def changes(before: Iterable[Window], now: Iterable[Window]) -> list[PlanChange]:
    """Return each cell and kind of day whose windows differ."""
    described: dict[tuple[str, str], tuple[list[str], list[str]]] = {}
    for side, windows in enumerate((before, now)):
        for window in windows:
            lists = described.setdefault((window.cell, window.days), ([], []))
            lists[side].append(f"{window.span} {window.state}")
    return [
        PlanChange(cell=cell, days=days, before=old, now=new)
        for (cell, days), (old, new) in sorted(described.items())
        if sorted(old) != sorted(new)
    ]


def changes_csv(found: list[PlanChange]) -> bytes:
    columns = {"cell": [each.cell for each in found], "days": [each.days for each in found]}
    columns["before"] = ["; ".join(each.before) for each in found]
    return csv_bytes(columns | {"now": ["; ".join(each.now) for each in found]})


def previous_windows(fleet: Fleet) -> list[Window] | None:
    """Return `counters.previous_plan`, which may name a run's folder. Raises ProblemsFound."""
    if (path := fleet.counters.previous_plan) is None:
        return None
    with blamed_on("counters", "previous_plan"):
        return read_windows(path / WINDOWS if path.is_dir() else path)


def read_windows(path: Path) -> list[Window]:
    """Read a plan, which may have no rows. Raises TableError."""
    try:
        table = read_table(path, _COLUMNS, ("state",))
    except TableError as error:
        if "has a header but no rows" in str(error):
            return []
        raise
    cells, days, starts, ends, carriers = (table.texts(name, required=True) for name in _COLUMNS)
    spans = []
    for row, times in enumerate(zip(starts, ends, strict=True)):
        # A spreadsheet that saves the file adds seconds, and may drop a leading zero.
        minutes = minutes_of_day("-".join(":".join(time.split(":")[:2]) for time in times))
        if minutes is None:
            raise table.error(row, "from", "and `until` must be times of day, such as 22:00")
        spans.append("-".join(f"{minute // 60:02}:{minute % 60:02}" for minute in minutes))
    states = table.texts("state") if table.has("state") else carriers
    return list(map(Window, cells, days, spans, carriers, states))
