"""A first scenario for an operator's export, with an inventory table to edit."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from greenctl.studies.counters.ingest.draft.notes import draft_notes
from greenctl.studies.counters.ingest.draft.proposal import Proposal, propose
from greenctl.studies.counters.ingest.draft.sample import Choices
from greenctl.studies.counters.ingest.draft.survey import Survey, read_whole, survey_export
from greenctl.studies.counters.ingest.readings import Readings
from greenctl.support.wording import visible
from greenctl.tables.write import csv_bytes

_RADIO = "rru"
_PLAIN = re.compile(r"(?i)(?!(null|true|false|yes|no|on|y|n)$)[a-z][\w.-]*", re.ASCII)
_TEMPLATE = """\
# Drafted from an export. Put your own values in place of the assumed ones, and delete their marks.
version: 1
name: {name}

radios:                        # assumed; `greenctl calibrate` fits them to measured energy
  rru: {{active_w: 550, idle_w: 200, muted_w: 100, off_w: 50}}

bands:                         # widths weigh the traffic that carriers hand over
{bands}

{sleep_table}
counters:
{counters}

# tariff: {{price_per_kwh: 0.20, currency: EUR, co2_g_per_kwh: 250}}
qos: {{max_shortfall_pct: 1, max_load_pct: 70}}
"""
_SLEEP_TABLE = """\
sleep_tables:
  layer:                       # assumed: the radio can mute each MIMO layer
    period_slots: 1
    states: [{dl_slots: 0}, {dl_slots: 1}]
"""
_NO_SLEEP_TABLE = """\
# If your radios can mute MIMO layers, add this, and `sleep_table: layer` and `layers` under `cell`:
# sleep_tables: {layer: {period_slots: 1, states: [{dl_slots: 0}, {dl_slots: 1}]}}
"""
_EXAMPLES = {
    "timezone": ("Europe/Rome", "where the export's clock follows summer time"),
    "blank": ("off", "or unknown: what it means that a period has no value"),
    "zero": ("off", "or idle: what a load of exactly 0 means, where it recurs"),
    "holidays": ("[2026-04-06]", "planned as weekend days"),
    "protected_hours": ("[07:00-09:00]", "everything stays on"),
}


@dataclass(frozen=True)
class Draft:
    """Files that are yet to be written, and what their reader should know."""

    files: dict[Path, bytes]
    notes: list[str]


def draft_scenario(export: Path, scenario_file: Path, choices: Choices) -> Draft:
    """Draft a scenario for a table, or a folder of tables. Raises InputError."""
    survey = survey_export(export, choices)
    readings = read_whole(survey)
    proposal = propose(survey, readings)
    inventory_file = scenario_file.with_name(f"{scenario_file.stem}-cells.csv")
    file = Path(os.path.relpath(export.resolve(), scenario_file.parent.resolve())).as_posix()
    counters = _counters(survey, readings, proposal, file, inventory_file.name)
    text = _TEMPLATE.format(
        name=_yaml(scenario_file.stem),
        bands="\n".join(
            f"  {_yaml(n)}: {_yaml(entry.keys)}" for n, entry in proposal.entries.items()
        ),
        sleep_table=_SLEEP_TABLE if proposal.mutes_layers else _NO_SLEEP_TABLE,
        counters="\n".join(f"  {line}" for line in counters),
    )
    files = {scenario_file: text.encode(), inventory_file: _inventory(readings.names, proposal)}
    return Draft(files, list(draft_notes(survey, readings, proposal, inventory_file)))


def _counters(
    survey: Survey, readings: Readings, proposal: Proposal, file: str, inventory: str
) -> Iterator[str]:
    """Yield the lines of the `counters` section."""
    columns = survey.columns
    if any(proposal.band_of[name] != band for name, band in readings.bands.items()):
        del columns["band"]  # The inventory has the entries, which are finer than its values.
    if proposal.is_by_numbering or "sector" in proposal.from_names:
        columns.pop("sector", None)  # It gave each cell a sector of its own.
    keys = survey.keys | {"file": file} | proposal.gaps
    keys.pop("column_aliases", None)
    if readings.aliases:
        keys["column_aliases"] = readings.aliases
    for key, value in keys.items():
        if key == "columns":
            yield "columns:"
            yield from (f"  {role}: {_yaml(names)}" for role, names in columns.items())
        else:
            yield f"{key}: {_yaml(value)}"
    for key, (example, meaning) in _EXAMPLES.items():
        if key not in keys:
            yield f"{f'# {key}: {example}':<34}# {meaning}"
    cell: dict[str, Any] = {"band": Counter(proposal.band_of.values()).most_common(1)[0][0]}
    cell |= {"radio": _RADIO} | ({"sleep_table": "layer"} if proposal.mutes_layers else {})
    if proposal.layers:
        cell["layers"] = min(proposal.layers.values())
    yield f"cell: {_yaml(cell)}"
    if proposal.covered_by:
        yield "# Assumed: in each sector, lower bands take a carrier's traffic while it is off."
        yield f"covered_by: {_yaml(proposal.covered_by)}"
    yield "# In the inventory, `covered_by` names the cells that take a carrier's traffic, with `;`"
    yield "# between. A `keep_on` column with a reason keeps a carrier on."
    yield f"inventory: {_yaml(inventory)}"
    assumed = {
        "watts": True,
        "load_unit": survey.measures.is_unit_assumed,
        "layers": proposal.mutes_layers and len(proposal.layers) < len(readings.names),
        "sleep_table": proposal.mutes_layers,
        "covered_by": proposal.covered_by,
        "blank": proposal.gaps,
    }
    yield f"assumed: {_yaml([kind for kind, applies in assumed.items() if applies])}"


def _inventory(names: list[str], proposal: Proposal) -> bytes:
    columns: dict[str, list[Any]] = {
        "cell": names,
        "sector": list(map(proposal.sectors.get, names)),
        "band": list(map(proposal.band_of.get, names)),
        "radio": [_RADIO] * len(names),
    }
    if proposal.layers:
        columns["layers"] = list(map(proposal.layers.get, names))
    return csv_bytes(columns | {"covered_by": [None] * len(names)})


def _yaml(value: Any) -> str:
    """Write a value on one line. Users' text is quoted unless it is one plain word."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_yaml(key)}: {_yaml(item)}' for key, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    return visible(json.dumps(value, ensure_ascii=False), "\\u{:04x}")
