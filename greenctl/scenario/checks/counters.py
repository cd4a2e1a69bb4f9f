"""What `counters` and `measured_energy` must agree with, before any table is read."""

import codecs
from collections.abc import Iterator
from datetime import date
from graphlib import CycleError, TopologicalSorter
from zoneinfo import ZoneInfo

from greenctl.scenario.models.counters import Counters, InventoryTable, minutes_of_day, names_in
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import quoted, suggestion


def check(scenario: Scenario) -> Iterator[Problem]:
    counters, energy = scenario.counters, scenario.measured_energy
    if counters is None:
        if energy is not None:
            message = "`measured_energy` needs `counters`: the load that it is fitted to"
            yield Problem("needs-counters", ("measured_energy",), message)
        yield from _covering_cells_are_listed(scenario)
        return
    yield from _hours(counters)
    yield from _covering_bands(scenario, counters)
    yield from _holidays(counters)
    yield from _timezone(counters.timezone, "counters")
    if scenario.measured_energy is not None:
        yield from _timezone(scenario.measured_energy.timezone, "measured_energy")
    yield from _encoding(counters.encoding, "counters")
    if isinstance(counters.inventory, InventoryTable):
        yield from _encoding(counters.inventory.encoding, "counters", "inventory")
    if energy is not None:
        yield from _encoding(energy.encoding, "measured_energy")
        if energy.cumulative and energy.unit == "w":
            message = "a running total is energy, and `w` is power"
            yield Problem(
                "energy-unit", ("measured_energy", "unit"), message, "state `wh` or `kwh`"
            )
    if counters.columns.available and counters.load_unit != "fraction":
        message = "with `columns.available`, the load is used over available PRBs: a fraction"
        hint = "leave `load_unit` out, or state `fraction`"
        yield Problem("load-unit", ("counters", "load_unit"), message, hint)
    if counters.columns.uplink_available and not counters.columns.uplink_load:
        path = ("counters", "columns", "uplink_available")
        yield Problem("needs-uplink-load", path, "`uplink_available` needs `uplink_load`")
    if counters.cell and counters.cell.radio_unit is not None:
        message = "a `radio_unit` in the default cell would put the whole fleet on one unit"
        path = ("counters", "cell", "radio_unit")
        yield Problem("default-radio-unit", path, message, "state it per cell, in the inventory")
    if counters.columns.volume and counters.columns.cell is None:
        message = "`volume` converts traffic between cells, and the table has no `cell` column"
        yield Problem("unused-volume", ("counters", "columns", "volume"), message, None, "warning")


def _covering_cells_are_listed(scenario: Scenario) -> Iterator[Problem]:
    """With counters, the export may supply the covering cells. Without, the file must."""
    for name, cell in scenario.cells.items() if scenario.layout is None else ():
        for index, cover in enumerate(cell.covered_by):
            if cover not in scenario.cells:
                path = ("cells", name, "covered_by", index)
                message = f"{quoted(cover)} is not defined in `cells`"
                yield Problem("unknown-name", path, message, suggestion(cover, scenario.cells))


def _covering_bands(scenario: Scenario, counters: Counters) -> Iterator[Problem]:
    covers = {band: names_in(names) for band, names in counters.covered_by.items()}
    for band, names in covers.items():
        for name in (name for name in (band, *names) if name not in scenario.bands):
            message, hint = (
                f"{quoted(name)} is not defined in `bands`",
                suggestion(name, scenario.bands),
            )
            yield Problem("unknown-name", ("counters", "covered_by", band), message, hint)
    try:
        TopologicalSorter(covers).prepare()
    except CycleError as error:
        ring = error.args[1]
        message = f"a band cannot cover itself: {' covers '.join(map(quoted, ring))}"
        yield Problem("covers-itself", ("counters", "covered_by", ring[0]), message)


def _hours(counters: Counters) -> Iterator[Problem]:
    spans: dict[KeyPath, str] = {("night_hours",): counters.night_hours}
    for index, hours in enumerate(names_in(counters.protected_hours)):
        in_list = (index,) if isinstance(counters.protected_hours, list) else ()
        spans[("protected_hours", *in_list)] = hours
    for path, hours in spans.items():
        if minutes_of_day(hours) is None:
            message = f"{quoted(hours)} is not a span of the day"
            yield Problem("bad-hours", ("counters", *path), message, "write it as `22:00-06:30`")


def _holidays(counters: Counters) -> Iterator[Problem]:
    for index, day in enumerate(counters.holidays):
        try:
            date.fromisoformat(day)
        except ValueError:
            path, hint = ("counters", "holidays", index), "write it as `2026-04-06`"
            yield Problem("bad-date", path, f"{quoted(day)} is not a date", hint)


def _timezone(zone: str | None, section: str) -> Iterator[Problem]:
    try:
        ZoneInfo(zone or "UTC")
    except (KeyError, ValueError, OSError):
        message = f"there is no time zone {quoted(zone)}"
        hint = "write it as `Europe/Rome`, `Asia/Kolkata` or `UTC`"
        yield Problem("unknown-timezone", (section, "timezone"), message, hint)


def _encoding(encoding: str | None, *section: str) -> Iterator[Problem]:
    try:
        codecs.lookup(encoding or "utf-8")
    except (LookupError, ValueError):
        message = f"there is no encoding {quoted(encoding)}"
        hint = "write it as `cp1251`, `gb18030` or `shift_jis`"
        yield Problem("unknown-encoding", (*section, "encoding"), message, hint)
