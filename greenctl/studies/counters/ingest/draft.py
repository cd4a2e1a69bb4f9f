"""A first scenario for an operator's export, with an inventory table to edit."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from greenctl.scenario.models.counters import Counters, names_in
from greenctl.studies.counters.ingest.draft_bands import draft_bands
from greenctl.studies.counters.ingest.draft_columns import (
    guess_columns,
    guess_unit,
    named_column,
    site_column,
)
from greenctl.studies.counters.ingest.readings import Readings, read_counters
from greenctl.studies.counters.ingest.rows import files_in
from greenctl.studies.counters.ingest.zeros import settle_zeros
from greenctl.support.problems import ProblemsFound
from greenctl.support.wording import counted, listed, quoted, visible
from greenctl.tables.read import read_table
from greenctl.tables.table import Table
from greenctl.tables.write import csv_bytes

_RADIO = "rru"
_TEMPLATE = """\
# Drafted from an export. Replace the assumed values with your own before you trust a kWh.
version: 1
name: {name}

radios:                        # assumed; `greenctl calibrate` fits them to measured energy
  rru: {{active_w: 550, idle_w: 200, muted_w: 100, off_w: 50}}

bands:                         # widths weigh the traffic that carriers hand over
{bands}

sleep_tables:
  layer:                       # assumed: a MIMO layer is either on or off
    period_slots: 1
    states: [{{dl_slots: 0}}, {{dl_slots: 1}}]

counters:
  file: {file}
  columns:
{columns}
  load_unit: {unit}
  # time_format: "%d/%m/%Y %H:%M"   # where day and month cannot be told apart
  # timezone: Europe/Rome           # where the export's clock follows summer time
  # blank: off                      # or unknown: what it means that a period has no value
  # zero: off                       # or idle: what a load of exactly 0 means, where it recurs
  # holidays: [2026-04-06]          # forecast as weekend days
  # protected_hours: [07:00-09:00]  # everything stays on
  cell: {{band: {band}, radio: rru, layers: 4, sleep_table: layer}}
  # A carrier may be shut down once its row has `covered_by`: the cells that take its traffic,
  # separated by `;`, or just their band if they are in the same `sector`.
  inventory: {inventory}

# tariff: {{price_per_kwh: 0.20, currency: EUR, co2_g_per_kwh: 250}}
qos: {{max_shortfall_pct: 1, max_load_pct: 70}}
"""


@dataclass(frozen=True)
class Draft:
    """Files that are yet to be written, and what their reader should know."""

    files: dict[Path, bytes]
    notes: list[str]


def draft_scenario(export: Path, scenario_file: Path) -> Draft:
    """Draft a scenario for a table, or a folder of tables. Raises InputError."""
    table = read_table(files_in(export)[0])
    columns = guess_columns(table)
    unit = guess_unit(table, columns)
    cell_columns = names_in(columns.get("cell"))
    notes = [_about_load(columns, unit)]
    names = table.labels(*cell_columns)[0] if cell_columns else [table.path.stem]
    try:
        stated = {"file": export, "columns": columns, "load_unit": unit}
        counters = Counters.model_validate(stated)
        readings = read_counters(counters)
        names = readings.names
        notes += _about_silent_cells(readings)
        settle_zeros(readings, counters, np.zeros(len(names), dtype=bool))
    except ProblemsFound as found:
        notes += [f"To settle first: {p.message} ({p.hint})." for p in found.problems]

    band_of = _by_cell(table, cell_columns, named_column(table, "band"))
    sector = named_column(table, "sector")
    sector_of = _by_cell(table, cell_columns, sector and site_column(table), sector)
    entry_of, bands = draft_bands(names, band_of, _available(table, columns))
    inventory = {
        "cell": names,
        "sector": [sector_of.get(name) for name in names],
        "band": entry_of,
        "radio": [_RADIO] * len(names),
        "covered_by": [None] * len(names),
    }
    inventory_file = scenario_file.with_name(f"{scenario_file.stem}-cells.csv")
    text = _TEMPLATE.format(
        name=_yaml(scenario_file.stem),
        bands="\n".join(f"  {_yaml(band)}: {{{keys}}}" for band, keys in bands.items()),
        file=_yaml(
            Path(os.path.relpath(export.resolve(), scenario_file.parent.resolve())).as_posix()
        ),
        columns="\n".join(f"    {key}: {_yaml(value)}" for key, value in columns.items()),
        unit=unit,
        band=_yaml(next(iter(bands))),
        inventory=_yaml(inventory_file.name),
    )
    notes.append(
        f"{inventory_file} lists {counted(len(names), 'cell')}. Fill in `covered_by` for the"
        " carriers that may be shut down, and correct the assumed radios and bands."
    )
    return Draft({scenario_file: text.encode(), inventory_file: csv_bytes(inventory)}, notes)


def _about_load(columns: dict[str, Any], unit: str) -> str:
    load = " + ".join(map(quoted, names_in(columns["load"])))
    if "available" in columns:
        return f"The load is {load} over {quoted(columns['available'])}."
    if unit != "peak":
        return f"The load is taken from {load}, with `load_unit: {unit}`."
    return (
        f"No column gives the share of PRBs in use, so {load} stands in, with `load_unit: peak`:"
        " each cell's busiest training period counts as full. For true loads, export PRB usage,"
        " or the PRBs used and available."
    )


def _about_silent_cells(readings: Readings) -> list[str]:
    silent = [readings.names[cell] for cell in np.flatnonzero(np.isnan(readings.load).all(axis=1))]
    note = (
        f"That column is empty for {counted(len(silent), 'cell')} ({listed(silent[:3])}). If their"
        " load is in another one, as with LTE and NR, export both in one column."
    )
    return [note] * bool(silent)


def _available(table: Table, columns: dict[str, Any]) -> dict[str, float]:
    """Return the most PRBs that each cell has."""
    if not {"available", "cell"} <= columns.keys():
        return {}
    names, entity = table.labels(*names_in(columns["cell"]))
    most = np.zeros(len(names))
    np.fmax.at(most, entity, table.numbers(columns["available"], required=False))
    return dict(zip(names, most.tolist(), strict=True))


def _by_cell(table: Table, cell_columns: list[str], *columns: str | None) -> dict[str, str]:
    """Return what these columns say in each cell's first row."""
    texts = [table.texts(column) for column in columns if column]
    if not cell_columns or not texts:
        return {}
    names, codes = table.labels(*cell_columns)
    rows = zip(names, np.unique(codes, return_index=True)[1], strict=True)
    return {name: "/".join(text[row] for text in texts) for name, row in rows if texts[-1][row]}


def _yaml(value: Any) -> str:
    return visible(json.dumps(value, ensure_ascii=False), "\\u{:04x}")
