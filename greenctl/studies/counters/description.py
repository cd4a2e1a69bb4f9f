"""What `show` tells of an export: each cell as the study takes it."""

from collections import Counter
from functools import partial

import numpy as np
from rich.console import RenderableType

from greenctl.reporting.console import plain, table
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.ingest.clock import step_text
from greenctl.studies.counters.ingest.export import read_export
from greenctl.studies.counters.ingest.grid import known_mean
from greenctl.studies.counters.report import ExportQuality
from greenctl.study import Description
from greenctl.support.documents import Part
from greenctl.support.wording import counted, few, how_many_named

_MOST_ROWS = 30


class CellView(Part):
    """One cell of the export."""

    site: str | None
    sector: str | None
    band: str
    radio: str
    covered_by: list[str]
    keep_on: str | None
    mean_load_pct: float | None
    off_pct: float
    """The share of the export's periods in which it was off already."""


class FleetView(Part):
    """An export and its cells."""

    export: ExportQuality
    cells: dict[str, CellView]


def describe(scenario: Scenario) -> Description:
    readings, inventory = read_export(scenario)
    loads, off = 100 * known_mean(readings.load, axis=1), 100 * readings.already_off.mean(axis=1)
    cells = {
        name: CellView(
            site=inventory.sites.get(name),
            sector=inventory.sectors.get(name),
            band=cell.band,
            radio=cell.radio,
            covered_by=cell.covered_by,
            keep_on=inventory.keep_on.get(name),
            mean_load_pct=None if np.isnan(load) else load,
            off_pct=share,
        )
        for (name, cell), load, share in zip(inventory.cells.items(), loads, off, strict=True)
    }
    export = readings.quality
    headline = (
        f"counters of {counted(len(cells), 'cell')} from {export.start} to {export.end},"
        f" in periods of {step_text(export.step_s)}"
    )
    bands = Counter(cell.band for cell in cells.values())
    covered = sum(bool(cell.covered_by) for cell in cells.values())
    facts = [
        f"Cells by band: {few([f'{count:,} on {band}' for band, count in bands.items()], 8)}.",
        f"Cells that others cover, so that they may be shut down: {covered:,}.",
    ]
    view = FleetView(export=export, cells=cells)
    return Description(view, plain(headline), list(map(plain, facts)), partial(_tables, cells))


def _tables(cells: dict[str, CellView], everything: bool) -> list[RenderableType]:
    rows = table("Cell", "Band", "Radio", "Covered by", "Mean load", "Off", text_columns=4)
    most = len(cells) if everything else how_many_named(len(cells), _MOST_ROWS)
    for name in sorted(cells, key=lambda name: (cells[name].sector or name, name))[:most]:
        cell = cells[name]
        covers = f"kept on: {cell.keep_on}" if cell.keep_on else ", ".join(cell.covered_by)
        load = "" if cell.mean_load_pct is None else f"{cell.mean_load_pct:.1f}%"
        off = f"{cell.off_pct:.1f}%" if cell.off_pct else ""
        rows.add_row(*map(plain, (name, cell.band, cell.radio, covers, load, off)))
    more = len(cells) - most
    return [rows, *([plain(f"{more:,} more cells: see --all.")] if more > 0 else [])]
