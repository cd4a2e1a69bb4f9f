"""A scenario's export, read and described: what the rest of the study starts from."""

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.ingest.assumed import linked_cells
from greenctl.studies.counters.ingest.inventory import Inventory, resolve_cells
from greenctl.studies.counters.ingest.readings import Readings, read_counters
from greenctl.studies.counters.ingest.zeros import settle_absences, settle_zeros


def read_export(scenario: Scenario) -> tuple[Readings, Inventory]:
    """Read a scenario's counters, and say what each of their cells is. Raises ProblemsFound."""
    counters = scenario.counters
    assert counters is not None
    readings = read_counters(counters)
    inventory = resolve_cells(scenario, counters, readings)
    linked = linked_cells(inventory.cells)
    covered = np.array([bool(cell.covered_by) for cell in inventory.cells.values()])
    readings = settle_zeros(readings, counters, np.array([n in linked for n in inventory.cells]))
    return settle_absences(readings, counters, covered), inventory
