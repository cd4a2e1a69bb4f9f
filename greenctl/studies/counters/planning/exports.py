"""What an engineer takes from a run, as CSV: the next day's schedule and each cell's result."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF, Plan
from greenctl.studies.counters.report import CounterCell
from greenctl.tables.write import csv_bytes

_SETTINGS = (
    "carrier",
    "state",
    "layers_on",
    "last_layer_dl_slots",
    "last_layer_bwps",
    "capacity_pct",
)


def schedule_csv(fleet: Fleet, plan: Plan) -> bytes:
    """Return the day after the export: a row for each stretch in which a cell holds one state."""
    clock = fleet.readings.clock
    cell, first = np.nonzero(np.diff(plan, axis=1, prepend=OFF - 1))
    stop = np.append(first[1:], 0)
    stop[stop == 0] = plan.shape[1]
    labels = [clock.label(clock.periods + period) for period in range(plan.shape[1] + 1)]
    return csv_bytes(
        {
            "cell": [fleet.names[number] for number in cell],
            "from": [labels[period] for period in first],
            "until": [labels[period] for period in stop],
            **settings(fleet, cell.tolist(), plan[cell, first].tolist()),
        }
    )


def cells_csv(cells: Mapping[str, CounterCell]) -> bytes:
    columns = {}
    for name in CounterCell.model_fields:
        values = [getattr(cell, name) for cell in cells.values()]
        if name != "states" and any(value is not None for value in values):
            columns[name] = [round(v, 3) if isinstance(v, float) else v for v in values]
    return csv_bytes({"cell": list(cells), **columns})


def settings(fleet: Fleet, cells: list[int], steps: list[int]) -> dict[str, list[Any]]:
    """Return the columns that say what to configure for each of these cells and steps."""
    described: dict[object, tuple[Any, ...]] = {}
    rows = []
    for cell, step in zip(cells, steps, strict=True):
        key = fleet.ladders[cell], step
        if key not in described:
            described[key] = _setting(fleet, cell, step)
        rows.append(described[key])
    return {name: [row[place] for row in rows] for place, name in enumerate(_SETTINGS)}


def _setting(fleet: Fleet, cell: int, step: int) -> tuple[Any, ...]:
    if step == OFF:
        return "off", "off", 0, None, None, 0.0
    ladder, state = fleet.ladders[cell], fleet.states[cell][step]
    slots = bwps = None
    if ladder.layer_states:
        layer = ladder.layer_states[ladder.table_state[state]]
        slots, bwps = f"{layer.dl_slots} of {ladder.period_slots}", ";".join(layer.bwps or ())
    capacity_pct = round(100 * float(ladder.capacity_share[state]), 1)
    return "on", ladder.names[state], int(ladder.layers_on[state]), slots, bwps, capacity_pct
