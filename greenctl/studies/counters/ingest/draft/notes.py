"""What a draft tells its user: the columns taken and left, and what is assumed."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from greenctl.scenario.models.counters import names_in
from greenctl.studies.counters.ingest.clock import step_text
from greenctl.studies.counters.ingest.draft.names import share_sectors
from greenctl.studies.counters.ingest.draft.proposal import Proposal
from greenctl.studies.counters.ingest.draft.survey import Survey
from greenctl.studies.counters.ingest.readings import Readings
from greenctl.support.wording import counted, listed, quoted

_SETTINGS = {"channel": "channel", "width": "width", "antennas": "layers", "prbs": "width in PRBs"}
_METERED = re.compile(r"(?i)(power|energy).*(consum|\(k?wh?\))|PEE\.(AvgPower|Energy)")
_GAPS = {
    "off": "carriers that were switched off",
    "unknown": "not measured",
    "idle": "carriers that were on without traffic",
}


def draft_notes(
    survey: Survey, readings: Readings, proposal: Proposal, inventory_file: Path
) -> Iterator[str]:
    quality = readings.quality
    yield ""
    yield (
        f"The export has {counted(quality.cells, 'cell')} from {quality.start} to {quality.end},"
        f" in periods of {step_text(quality.step_s)}. These columns were taken:"
    )
    taken = {f"counter {key}s": name for key, name in survey.keys.get("pivot", {}).items()}
    taken |= survey.columns | {_SETTINGS[key]: name for key, name in survey.settings.items()}
    yield from (f"  {key:<17}{listed(names_in(names))}" for key, names in taken.items())
    used = {name for names in taken.values() for name in names_in(names)}
    if unused := [name for name in survey.header if name and name not in used]:
        yield f"Left unused: {listed(unused)}."
    if metered := list(filter(_METERED.search, unused)):
        yield f"As `measured_energy`, {listed(metered)} may let `greenctl calibrate` fit the watts."
    for key, names in survey.measures.open.items():
        yield f"Any of {listed(names)} may be `columns.{key}`, so none was taken."
    yield from survey.notes
    if "throughput_mbps" not in taken:
        yield "No column is taken as users' throughput, so a plan is judged by load alone."
    yield from _about_reading(readings)
    yield ""
    yield "Assumed, until you state your own values and delete the marks:"
    yield from (f"  - {text}" for text in _assumptions(survey, proposal))
    if not proposal.covered_by:
        yield f"No carrier can be shut down yet{_obstacle(proposal)}."
        yield (
            f"In {inventory_file}, fill in `covered_by` for those whose traffic other cells can"
            " take."
        )
    if not proposal.mutes_layers:
        yield "No MIMO layers are muted. If your radios can, a comment in the draft says how."
    yield ""


def _obstacle(proposal: Proposal) -> str:
    if not any(entry.carrier.mhz for entry in proposal.entries.values()):
        return ", since the export does not show the cells' bands"
    if not share_sectors(proposal.sectors):
        return ", since the export does not show which cells share a sector"
    return ", since no sector has a lower band that can cover a higher one"


def _about_reading(readings: Readings) -> Iterator[str]:
    for name, others in readings.aliases.items():
        yield f"In files that lack {quoted(name)}, it is {listed(others)}."
    if readings.file_sets:
        yield f"The files tell cells apart: {listed(sorted(set(readings.file_sets.values())))}."
    if readings.clock.zoned and not readings.clock.offset_s.any():
        yield "The times are in UTC, and so is the plan until you state `timezone`."
    for problem in (problem for problem in readings.warnings if problem.code != "column-alias"):
        yield f"{problem.message} ({problem.hint})."
    if silent := [readings.names[c] for c in np.flatnonzero(np.isnan(readings.load).all(axis=1))]:
        yield (
            f"The load is empty for {counted(len(silent), 'cell')} ({listed(silent[:3])}). If it"
            " is in another column, as with LTE and NR, list both under `columns.load`."
        )


def _assumptions(survey: Survey, proposal: Proposal) -> Iterator[str]:
    yield "the radios' watts"
    load, unit = quoted(survey.measures.load[0]), survey.keys["load_unit"]
    if unit == "peak":
        yield (
            f"each cell's busiest training period is full load. {load} stands in, with"
            " `load_unit: peak`; for true loads, export PRB usage, or the PRBs used and available"
        )
    elif survey.measures.is_unit_assumed:
        yield f"{load} is a share of the PRBs. If it counts them, state `columns.available`"
    if widths := [
        name
        for name, entry in proposal.entries.items()
        if "width_assumed" in entry.keys and proposal.covered_by
    ]:
        yield f"the width of {listed(widths)}"
    if proposal.mutes_layers:
        yield "the radios can mute MIMO layers"
    if proposal.covered_by:
        pairs = (f"{quoted(band)} by {listed(low)}" for band, low in proposal.covered_by.items())
        source = f", with {' and '.join(proposal.from_names)} read from the cells' names"
        source *= bool(proposal.from_names)
        yield f"in each sector, lower bands cover higher ones{source}: {'; '.join(pairs)}"
    if proposal.is_by_numbering:
        first = next(iter(proposal.sectors.values()))
        cells = [name for name, sector in proposal.sectors.items() if sector == first]
        yield (
            f"a site's carriers number their sectors alike, so that {listed(cells)} are one"
            " sector. Check the inventory's `sector` column"
        )
    for key, meaning in proposal.gaps.items():
        yield f"the {key}s that recur are {_GAPS[meaning]}"
