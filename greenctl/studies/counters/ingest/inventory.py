"""What each cell of an export is: from `cells`, the inventory table or the default cell."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from greenctl.scenario import limits
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.counters import Counters
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.ingest.rows import blamed_on
from greenctl.support.problems import KeyPath, Problem, ProblemsFound
from greenctl.support.wording import counted, listed, quoted, suggestion
from greenctl.tables.errors import TableError
from greenctl.tables.layout import header_key
from greenctl.tables.read import read_table
from greenctl.tables.table import Table

COLUMNS = ("cell", "sector", "band", "radio", "layers", "sleep_table", "radio_unit", "covered_by")
_NO_SLEEP_TABLE = "none"


@dataclass(frozen=True)
class Inventory:
    """The export's cells, in its order."""

    cells: dict[str, CellTemplate]
    defaulted: list[str]
    """Those that neither `cells` nor the inventory lists."""


def resolve_cells(scenario: Scenario, counters: Counters, names: list[str]) -> Inventory:
    """Describe every cell in `names`. Raises ProblemsFound."""
    if counters.columns.cell is None and len(names) == 1 and len(scenario.cells) == 1:
        names = list(scenario.cells)
    known = dict.fromkeys(names)
    described: dict[str, CellTemplate] = {}
    if counters.inventory is not None:
        with blamed_on("counters", "inventory"):
            described |= _read_inventory(scenario, counters, counters.inventory, known)
    described |= scenario.cells
    defaulted = [name for name in names if name not in described]
    stated: dict[KeyPath, CellTemplate] = {("cells", n): cell for n, cell in scenario.cells.items()}
    if counters.cell is not None:
        stated["counters", "cell"] = counters.cell
        described |= dict.fromkeys(defaulted, counters.cell)
    found = zip(range(limits.DIAGNOSTICS), _problems(scenario, stated, known), strict=False)
    problems = [problem for _, problem in found]
    if counters.cell is None and defaulted:
        message = f"nothing describes {counted(len(defaulted), 'cell')}: {listed(defaulted)}"
        hint = "state a default under `counters.cell`, or list them in `cells` or an inventory"
        problems.append(Problem("undescribed-cells", ("counters",), message, hint))
    if problems:
        raise ProblemsFound(*problems)
    return Inventory({name: described[name] for name in names}, defaulted)


def _problems(
    scenario: Scenario, stated: dict[KeyPath, CellTemplate], known: Collection[str]
) -> Iterator[Problem]:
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


def _read_inventory(
    scenario: Scenario, counters: Counters, path: Path, known: Collection[str]
) -> dict[str, CellTemplate]:
    table = read_table(path, COLUMNS[:1], COLUMNS[1:])
    _check_header(table)
    names = _cell_names(table, known)
    blank = [""] * len(table)
    texts = {column: table.texts(column) if table.has(column) else blank for column in COLUMNS}
    layers = np.full(len(table), np.nan)
    if table.has("layers"):
        layers = table.numbers("layers", required=False, whole=True, minimum=1, maximum=64)
    default = counters.cell.model_dump(exclude_unset=True) if counters.cell else {}
    stated = []
    for row in range(len(table)):
        values: dict[str, Any] = {key: texts[key][row] for key in COLUMNS[2:-1] if texts[key][row]}
        values = default | values | ({} if np.isnan(layers[row]) else {"layers": int(layers[row])})
        stated.append(_checked(scenario, table, row, values, default))
    in_sector: dict[tuple[str, str], list[str]] = {}
    for name, sector, values in zip(names, texts["sector"], stated, strict=True):
        if sector:
            in_sector.setdefault((sector, values["band"]), []).append(name)
    for row, (text, values) in enumerate(zip(texts["covered_by"], stated, strict=True)):
        parts = [text] if text in known else re.split(r"\s*[;,|]\s*", text)
        covers: list[str] = []
        for part in filter(None, parts):
            found = [part] if part in known else in_sector.get((texts["sector"][row], part))
            if not found:
                cause = "names neither a cell of the export nor a band in this cell's sector"
                raise table.error(row, "covered_by", cause, suggestion(part, known))
            covers += found
        if covers:
            values["covered_by"] = [cover for cover in covers if cover != names[row]]
        if values.get("covered_by") and scenario.radios[values["radio"]].off_w is None:
            raise table.error(row, "cell", f"needs `off_w` in its radio {quoted(values['radio'])}")
    return {name: CellTemplate(**values) for name, values in zip(names, stated, strict=True)}


def _check_header(table: Table) -> None:
    """Refuse a slip in a column's name, which would silently leave its values out."""
    absent = [column for column in COLUMNS if not table.has(column)]
    for name in table.header:
        hint = suggestion(header_key(name), absent) or ""
        if not table.has(name) and hint.startswith("did"):
            message = f"{table.path} has an unknown column {quoted(name)}"
            raise TableError(message, hint, "table-column")


def _cell_names(table: Table, known: Collection[str]) -> list[str]:
    # A spreadsheet that saves the inventory turns 007 into 7.
    unpadded: dict[str, list[str]] = {}
    for name in filter(str.isdecimal, known):
        unpadded.setdefault(name.lstrip("0") or "0", []).append(name)
    rows: dict[str, int] = {}
    for row, name in enumerate(table.texts("cell", required=True)):
        if name not in known and len(unpadded.get(name, ())) == 1:
            name = unpadded[name][0]
        if name not in known:
            raise table.error(row, "cell", "has no rows in the export", suggestion(name, known))
        if name in rows:
            raise table.error(row, "cell", f"is also in row {table.row_number(rows[name])}")
        rows[name] = row
    return list(rows)


def _checked(
    scenario: Scenario, table: Table, row: int, values: dict[str, Any], default: dict[str, Any]
) -> dict[str, Any]:
    sections: dict[str, Collection[str]] = {"band": scenario.bands, "radio": scenario.radios}
    if (
        values.get("sleep_table") == _NO_SLEEP_TABLE
        and _NO_SLEEP_TABLE not in scenario.sleep_tables
    ):
        values["sleep_table"] = None
    if values.get("sleep_table") is not None:
        sections["sleep_table"] = scenario.sleep_tables
    for key, defined in sections.items():
        if key not in values:
            raise table.error(row, "cell", f"has no {key}", "give it one, or state `counters.cell`")
        if values[key] not in defined:
            hint = suggestion(values[key], defined)
            raise table.error(row, key, f"is not defined in `{key}s`", hint)
    if values["band"] != default.get("band"):
        values["bwps"] = None
    if values.get("sleep_table") is not None:
        if scenario.radios[values["radio"]].muted_w is None:
            raise table.error(row, "cell", f"needs `muted_w` in radio {quoted(values['radio'])}")
        states = scenario.sleep_tables[values["sleep_table"]].states
        parts = {part for state in states for part in state.bwps or ()}
        if lacking := parts - scenario.bands[values["band"]].bwps.keys():
            cause = f"has a sleep table with {listed(sorted(lacking))}, which its band lacks"
            raise table.error(row, "cell", cause)
    return values
