"""The inventory: a table with a row for each cell."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from greenctl.scenario.models.counters import InventoryColumns, InventoryTable, names_in
from greenctl.studies.counters.ingest.rows import Note, notes_on
from greenctl.support.wording import closest, counted, listed, quoted, suggestion
from greenctl.tables.errors import TableError
from greenctl.tables.layout import header_key
from greenctl.tables.numbers import is_missing
from greenctl.tables.read import read_table
from greenctl.tables.table import Table

MAX_LAYERS = 64
NO_SLEEP_TABLE = "none"
_KEYS = tuple(InventoryColumns.model_fields)
_ANTENNAS = r"(?i)\s*(tx?\s*(\d+\s*rx?)?|x\s*\d+)\s*$"
"""What follows the transmitters in `4T4R` and `4x4`."""
_HARDWARE = ("band", "radio", "layers")


@dataclass(frozen=True)
class InventoryRows:
    """What the table says of the export's cells."""

    table: Table
    columns: dict[str, list[str]]
    """By key, those that the table has."""
    row_of: dict[str, int]
    values: dict[str, dict[str, str]]
    """By cell and key. Blanks are left out."""
    warnings: list[Note]

    def error(self, cell: str, key: str, cause: str, hint: str | None = None) -> TableError:
        column = self.columns[key if key in self.values[cell] else "cell"][-1]
        return self.table.error(self.row_of[cell], column, cause, hint)


def read_inventory(
    stated: Path | InventoryTable, known: Collection[str], defined: Collection[str]
) -> InventoryRows:
    """Read the rows of the `known` cells. A `defined` name, such as `NA`, is never a blank."""
    is_mapped = isinstance(stated, InventoryTable)
    source = stated if isinstance(stated, InventoryTable) else InventoryTable(file=stated)
    mapped = {key: names_in(names) for key, names in source.columns if names}
    spellings = {key: [key.replace("_", mark) for mark in "_ -"] for key in _KEYS}
    required = [name for names in mapped.values() for name in names]
    optional = [name for key in _KEYS if key not in mapped for name in spellings[key]]
    table = read_table(source.file, required, optional, source.sheet, source.encoding)
    found = {key: names_in(table.find(*spellings[key])) for key in _KEYS if key not in mapped}
    columns = mapped | {key: names for key, names in found.items() if names}
    warnings = notes_on(table) + _unused_columns(table, columns, is_mapped)
    texts = {key: _texts(table, key, columns[key], defined) for key in columns if key != "cell"}
    row_of, unknown = _rows_by_cell(table, columns["cell"], known, is_mapped, list(texts.values()))
    if unknown:
        message = f"the export lacks {counted(len(unknown), 'cell')} of the inventory"
        warnings.append(
            Note("cell-without-rows", f"{message}: {listed(unknown)}", "they are left out")
        )
    values = {
        name: {key: column[row] for key, column in texts.items() if column[row]}
        for name, row in row_of.items()
    }
    return InventoryRows(table, columns, row_of, values, warnings)


def _texts(table: Table, key: str, columns: list[str], defined: Collection[str]) -> list[str]:
    if key == "layers":
        layers = table.without(columns[0], _ANTENNAS).numbers(
            columns[0], required=False, whole=True, minimum=1, maximum=MAX_LAYERS
        )
        return ["" if np.isnan(count) else f"{count:.0f}" for count in layers]
    texts = [
        "/".join(parts) if all(parts) else ""
        for parts in zip(*map(table.texts, columns), strict=True)
    ]
    read = {text: "" if is_missing(text) and text not in defined else text for text in set(texts)}
    if key == "sleep_table":
        read |= {text: NO_SLEEP_TABLE for text in read if text.lower() == NO_SLEEP_TABLE}
    return [read[text] for text in texts]


def _unused_columns(table: Table, columns: dict[str, list[str]], is_mapped: bool) -> list[Note]:
    """Refuse a slip in a column's name, and name the columns that a default may have displaced."""
    absent = [key for key in _KEYS if key not in columns]
    unused = [name for name in table.header if name and not table.has(name)]
    for name in unused if not is_mapped else ():
        if near := closest(header_key(name), absent):
            message = f"{table.path} has an unknown column {quoted(name)}"
            hint = f"did you mean {quoted(near)}? Rename it, or map it under `inventory.columns`"
            raise TableError(message, hint, "table-column")
    defaults = [key for key in _HARDWARE if key in absent]
    if is_mapped or not unused or not defaults:
        return []
    message = f"the inventory gives no {listed(defaults)}, and leaves {listed(unused)} unused"
    return [Note("unused-columns", message, "`inventory.columns` says which column holds what")]


def _rows_by_cell(
    table: Table,
    columns: list[str],
    known: Collection[str],
    may_have_more: bool,
    texts: list[list[str]],
) -> tuple[dict[str, int], list[str]]:
    """Return the row of each known cell, and the names of the others."""
    spelled = Spellings(known)
    rows: dict[str, int] = {}
    unknown = []
    parts = (table.texts(column, required=True) for column in columns)
    for row, name in enumerate(map(spelled, map("/".join, zip(*parts, strict=True)))):
        if name in rows and any(column[row] != column[rows[name]] for column in texts):
            cause = f"is also in row {table.row_number(rows[name])}, with other values"
            raise table.error(row, columns[-1], cause)
        if name in known:
            rows.setdefault(name, row)
        else:
            unknown.append((row, name))
    if unknown and not (may_have_more and rows):
        row, name = unknown[0]
        raise table.error(row, columns[-1], "has no rows in the export", suggestion(name, known))
    return rows, [name for _, name in unknown]


def _plain(name: str) -> str:
    """A spreadsheet turns 007 into 7, and another system may write names in another case."""
    parts = name.casefold().split("/")
    return "/".join(p.lstrip("0") or "0" if p.isdecimal() else p for p in parts)


class Spellings:
    """Finds the one of some names that a text stands for."""

    def __init__(self, names: Iterable[str]) -> None:
        self._alike: dict[str, list[str]] = {}
        for name in names:
            self._alike.setdefault(_plain(name), []).append(name)

    def __call__(self, text: str) -> str:
        """Return the text itself if it stands for none of them, or for several."""
        alike = self._alike.get(_plain(text), [])
        return alike[0] if len(alike) == 1 else text
