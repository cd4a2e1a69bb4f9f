"""What each cell of an export is: from `cells`, the inventory, the export or the default cell."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from greenctl.scenario import limits, spectrum
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.counters import Counters, minutes_of_day, names_in
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.ingest.assumed import Assumed, assumed_values
from greenctl.studies.counters.ingest.inventory_table import (
    NO_SLEEP_TABLE,
    InventoryRows,
    Spellings,
    read_inventory,
)
from greenctl.studies.counters.ingest.readings import Readings
from greenctl.studies.counters.ingest.rows import blamed_on
from greenctl.support.problems import KeyPath, Problem, ProblemsFound
from greenctl.support.wording import counted, listed, quoted, suggestion

_SEPARATOR = re.compile(r"\s*[;,|\n]\s*")
_NO, _YES = ("no", "n", "false", "0"), ("yes", "y", "true", "1", "x")

BySector = dict[tuple[str, str], list[str]]
"""The cells of each sector and band."""


@dataclass(frozen=True)
class Inventory:
    """The export's cells, in its order. The other mappings have the cells that they apply to."""

    cells: dict[str, CellTemplate]
    defaulted: list[str]
    """Those that neither `cells` nor the inventory lists."""
    sites: dict[str, str]
    sectors: dict[str, str]
    keep_on: dict[str, str]
    """Why a carrier is never shut down. Its `covered_by` is empty."""
    protected_hours: dict[str, list[str]]
    """A cell's own, beside `counters.protected_hours`."""
    assumed: list[Assumed]
    warnings: list[Problem]
    """Of all that was read."""


def resolve_cells(scenario: Scenario, counters: Counters, readings: Readings) -> Inventory:
    """Describe every cell of the export. Raises ProblemsFound."""
    names = readings.names
    if counters.columns.cell is None and len(names) == 1 and len(scenario.cells) == 1:
        names = list(scenario.cells)
    known = dict.fromkeys(names)
    if problems := list(islice(_problems(scenario, counters, known), limits.DIAGNOSTICS)):
        raise ProblemsFound(*problems)
    with blamed_on("counters", "inventory"):
        table = None
        if counters.inventory is not None:
            defined = {*known, *scenario.bands, *scenario.radios, *scenario.sleep_tables}
            table = read_inventory(counters.inventory, known, defined)
        rows = table.values if table else {}

        def column(key: str) -> dict[str, str]:
            return {name: row[key] for name, row in rows.items() if key in row}

        cells = _templates(scenario, counters, readings, names, table)
        listed_sites = {name: cell.site for name, cell in scenario.cells.items() if cell.site}
        sites = readings.stations | column("site") | listed_sites
        sectors = within_sites(readings.sectors | column("sector"), sites)
        keep_on = {
            name: "the inventory keeps it on" if reason.lower() in _YES else reason
            for name, reason in column("keep_on").items()
            if reason.lower() not in _NO
        }
        cells = _with_covers(scenario, counters, cells, sectors, sites, keep_on, table)
        hours = {name: _spans(table, name) for name in column("protected_hours") if table}
    warnings = [note.problem(("counters", "inventory")) for note in table.warnings] if table else []
    return Inventory(
        cells=cells,
        defaulted=[name for name in names if name not in rows and name not in scenario.cells],
        sites=sites,
        sectors=sectors,
        keep_on=keep_on,
        protected_hours=hours,
        assumed=list(assumed_values(scenario, counters, cells)),
        warnings=[*readings.warnings, *warnings, *_about_file_sets(scenario, readings, rows)],
    )


def _problems(scenario: Scenario, counters: Counters, known: Collection[str]) -> Iterator[Problem]:
    stated: dict[KeyPath, CellTemplate] = {("cells", n): cell for n, cell in scenario.cells.items()}
    if counters.cell is not None:
        stated["counters", "cell"] = counters.cell
    for path, cell in stated.items():
        name = path[1] if path[0] == "cells" else None
        if name is not None and name not in known:
            message = f"the export has no rows for the cell {quoted(name)}"
            yield Problem("cell-without-rows", path, message, suggestion(str(name), known))
        for index, cover in enumerate(cell.covered_by):
            place = (*path, "covered_by", index)
            if cover == name:
                yield Problem("covers-itself", place, f"{quoted(name)} cannot cover itself")
            elif cover not in known:
                message = f"the export has no rows for the covering cell {quoted(cover)}"
                yield Problem("cell-without-rows", place, message, suggestion(cover, known))
        if cell.covered_by and scenario.radios[cell.radio].off_w is None:
            message = f"a cell with `covered_by` needs `off_w` in its radio {quoted(cell.radio)}"
            yield Problem("needs-off-power", (*path, "covered_by"), message)


def _templates(
    scenario: Scenario,
    counters: Counters,
    readings: Readings,
    names: list[str],
    table: InventoryRows | None,
) -> dict[str, CellTemplate]:
    """Describe each cell but for its covering cells. Cells that are alike share one template."""
    rows = table.values if table else {}
    undescribed = [name for name in names if name not in rows and name not in scenario.cells]
    if counters.cell is None and undescribed:
        message = f"nothing describes {counted(len(undescribed), 'cell')}: {listed(undescribed)}"
        remedy = "state a default under `counters.cell`, or list them in `cells` or an inventory"
        raise ProblemsFound(Problem("undescribed-cells", ("counters",), message, remedy))
    default = counters.cell.model_dump(exclude_unset=True) if counters.cell else {}
    entries = _band_entries(scenario)
    cells: dict[str, CellTemplate] = {}
    shared: dict[tuple[tuple[str, str], ...], CellTemplate] = {}
    for name in names:
        if name in scenario.cells:
            cells[name] = scenario.cells[name]
            continue
        own = {k: text for k, text in rows.get(name, {}).items() if k in CellTemplate.model_fields}
        own.pop("covered_by", None)
        by_file = entries.get(readings.file_sets.get(name, "").casefold(), "")
        band = own.get("band") or readings.bands.get(name) or by_file
        if band:
            own["band"] = band if band in scenario.bands else entries.get(band.casefold()) or band
        if (kind := tuple(own.items())) not in shared:
            values = _overlaid(scenario, default, own)
            for key, cause, hint in _faults(scenario, values):
                if table and name in rows and (key != "band" or name not in readings.bands):
                    raise table.error(name, key, cause, hint)
                path = ("counters", "columns", "band") if name in readings.bands else ("counters",)
                message = f"the band {quoted(band)} of the cell {quoted(name)} {cause}"
                raise ProblemsFound(Problem("unknown-name", path, message, hint))
            shared[kind] = CellTemplate(**values)
        cells[name] = shared[kind]
    return cells


def _band_entries(scenario: Scenario) -> dict[str, str]:
    """Return the entry that each spelling stands for: its name, or a 3GPP band that only it has."""
    pairs = [(name.casefold(), name) for name in scenario.bands]
    for name, band in scenario.bands.items():
        if standard := spectrum.band_name(name, band):
            pairs += [(standard, name), (standard[1:], name), (f"band {standard[1:]}", name)]
    counts = Counter(spelling for spelling, _ in set(pairs))
    return {spelling: name for spelling, name in pairs if counts[spelling] == 1}


def _overlaid(scenario: Scenario, default: dict[str, Any], own: dict[str, str]) -> dict[str, Any]:
    values = default | own
    for key, defined in (("radio", scenario.radios), ("sleep_table", scenario.sleep_tables)):
        if key in own:
            values[key] = Spellings(defined)(own[key])
    if "layers" in own:
        values["layers"] = int(own["layers"])
    if own.get("sleep_table") == NO_SLEEP_TABLE and NO_SLEEP_TABLE not in scenario.sleep_tables:
        values["sleep_table"] = None
    if values.get("band") != default.get("band"):
        values["bwps"] = None
    return values


def _faults(scenario: Scenario, values: dict[str, Any]) -> Iterator[tuple[str, str, str | None]]:
    """Yield the key, cause and hint of what is wrong with a cell. Only the first is reliable."""
    sections: dict[str, Collection[str]] = {"band": scenario.bands, "radio": scenario.radios}
    if values.get("sleep_table") is not None:
        sections["sleep_table"] = scenario.sleep_tables
    for key, defined in sections.items():
        if key not in values:
            yield "cell", f"has no {key}", "give it one, or state `counters.cell`"
        elif values[key] not in defined:
            yield key, f"is not defined in `{key}s`", suggestion(values[key], defined)
    if values.get("sleep_table") is not None:
        if scenario.radios[values["radio"]].muted_w is None:
            yield "cell", f"needs `muted_w` in radio {quoted(values['radio'])}", None
        states = scenario.sleep_tables[values["sleep_table"]].states
        parts = {part for state in states for part in state.bwps or ()}
        if lacking := parts - scenario.bands[values["band"]].bwps.keys():
            cause = f"has a sleep table with {listed(sorted(lacking))}, which its band lacks"
            yield "cell", cause, None


def within_sites(sectors: dict[str, str], sites: Mapping[str, str]) -> dict[str, str]:
    """Put the site before sector ids, if they repeat across sites."""
    pairs = {(sites[name], sector) for name, sector in sectors.items() if name in sites}
    if len(pairs) == len({sector for _, sector in pairs}):
        return sectors
    return {n: f"{sites[n]}/{sector}" if n in sites else sector for n, sector in sectors.items()}


def _with_covers(
    scenario: Scenario,
    counters: Counters,
    cells: dict[str, CellTemplate],
    sectors: Mapping[str, str],
    sites: Mapping[str, str],
    keep_on: Collection[str],
    table: InventoryRows | None,
) -> dict[str, CellTemplate]:
    """Fill in `covered_by` from the inventory, or else by band."""
    in_sector: BySector = {}
    for name, cell in cells.items():
        if name in sectors:
            in_sector.setdefault((sectors[name], cell.band), []).append(name)
    if counters.covered_by:
        _check_sectors(in_sector, sites)
    covered = {}
    spelled = Spellings({*cells, *scenario.bands})
    for name, cell in cells.items():
        is_listed = name in scenario.cells
        if table and not is_listed and "covered_by" in table.values.get(name, ()):
            covers = _named_covers(table, name, cells, sectors.get(name, ""), in_sector, spelled)
        elif cell.covered_by or (is_listed and "covered_by" in cell.model_fields_set):
            covers = cell.covered_by
        else:
            bands = names_in(counters.covered_by.get(cell.band))
            covers = [c for band in bands for c in in_sector.get((sectors.get(name, ""), band), ())]
        covers = [] if name in keep_on else [cover for cover in covers if cover != name]
        if covers and scenario.radios[cell.radio].off_w is None:
            message = f"the covered cell {quoted(name)} needs `off_w` in radio {quoted(cell.radio)}"
            raise ProblemsFound(Problem("needs-off-power", ("radios", cell.radio), message))
        if covers != cell.covered_by:
            covered[name] = cell.model_copy(update={"covered_by": covers})
    return cells | covered


def _check_sectors(in_sector: BySector, sites: Mapping[str, str]) -> None:
    path = ("counters", "covered_by")
    if not in_sector:
        message = "`covered_by` pairs bands in the same sector, and no cell's sector is known"
        hint = "state `columns.sector`, or give the inventory a `sector` column"
        raise ProblemsFound(Problem("needs-sectors", path, message, hint))
    if not sites and min(map(len, in_sector.values())) > 1:
        (sector, band), names = next(iter(in_sector.items()))
        message = f"the sector {quoted(sector)} has {len(names)} cells on {quoted(band)}"
        hint = "if sector ids repeat across sites, state `columns.station` too"
        raise ProblemsFound(Problem("needs-sectors", path, f"{message}: {listed(names)}", hint))


def _named_covers(
    table: InventoryRows,
    name: str,
    known: Collection[str],
    sector: str,
    in_sector: BySector,
    spelled: Spellings,
) -> list[str]:
    text = table.values[name]["covered_by"]
    covers: list[str] = []
    parts = [text] if spelled(text) in known else _SEPARATOR.split(text)
    for part in map(spelled, filter(None, parts)):
        found = [part] if part in known else in_sector.get((sector, part))
        if not found:
            cause = "names neither a cell of the export nor a band in this cell's sector"
            raise table.error(name, "covered_by", cause, suggestion(part, known))
        covers += found
    return covers


def _spans(table: InventoryRows, name: str) -> list[str]:
    spans = list(filter(None, _SEPARATOR.split(table.values[name]["protected_hours"])))
    if not all(map(minutes_of_day, spans)):
        hint = "write it as `22:00-06:30`, with `;` between several"
        raise table.error(name, "protected_hours", "is not a span of the day", hint)
    return spans


def _about_file_sets(
    scenario: Scenario, readings: Readings, rows: Mapping[str, Mapping[str, str]]
) -> Iterator[Problem]:
    """Say that files told cells apart, unless the scenario shows that it expects so."""
    entries = _band_entries(scenario)
    unexpected = {
        of_set: name
        for name, of_set in readings.file_sets.items()
        if of_set.casefold() not in entries and name not in rows and name not in scenario.cells
    }
    if unexpected:
        message = (
            "files give the same cells different loads at the same times, so each file has cells"
            f" of its own, such as {quoted(min(unexpected.values()))}"
        )
        hint = f"entries under `bands` called {listed(sorted(unexpected))} give them their bands"
        yield Problem("cells-by-file", ("counters", "file"), message, hint, "warning")
