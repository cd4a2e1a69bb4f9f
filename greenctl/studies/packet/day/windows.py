"""A day's plan as windows.csv, in the form of the counters study's standing plan."""

import numpy as np

from greenctl.radio.profiles import clock_label
from greenctl.studies.packet.day.coupled.state import OFF
from greenctl.studies.packet.day.steps import CellSteps
from greenctl.studies.packet.day.switching import stretches
from greenctl.support.arrays import Ints
from greenctl.tables.write import csv_bytes

WINDOWS_FILE = "windows.csv"
_COLUMNS = ("cell", "days", "from", "until", "carrier", "layers_on", "state")


def windows_csv(steps: CellSteps, plan: Ints) -> bytes:
    """Return a row for each stretch of [T, C] `plan` in which a cell is below its full state."""
    rows = [
        (
            steps.cells[cell],
            "all",
            clock_label(int(periods[0]), len(plan)),
            clock_label(int(periods[-1]) + 1, len(plan)),
            "off" if step == OFF else "on",
            steps.layers_on[cell][step],
            steps.names[cell][step],
        )
        for cell in np.flatnonzero((plan != steps.top).any(axis=0))
        for periods in stretches(plan[:, cell])
        if (step := plan[periods[0], cell]) != steps.top[cell]
    ]
    return csv_bytes({name: [row[at] for row in rows] for at, name in enumerate(_COLUMNS)})
