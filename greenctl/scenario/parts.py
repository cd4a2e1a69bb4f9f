"""The cells and the users that a study takes from a scenario."""

from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.users import UeGroup
from greenctl.support.problems import KeyPath


def packet_groups(scenario: Scenario) -> dict[str, UeGroup]:
    """Return the groups that have a UE type with traffic."""
    with_traffic = {name for name, kind in scenario.ue_types.items() if kind.traffic}
    return {
        name: group
        for name, group in scenario.ue_groups.items()
        if with_traffic.intersection(group.mix)
    }


def has_rrc_demand(scenario: Scenario) -> bool:
    return any(group.bearers for group in scenario.ue_groups.values())


def packet_cells(scenario: Scenario) -> dict[KeyPath, CellTemplate]:
    """Return the listed cells and the layout's templates, by their place in the file."""
    cells: dict[KeyPath, CellTemplate] = {("cells", n): cell for n, cell in scenario.cells.items()}
    return cells | (scenario.layout.templates if scenario.layout else {})


def cell_templates(scenario: Scenario) -> dict[KeyPath, CellTemplate]:
    """Return everything that describes a cell, by its path."""
    found = packet_cells(scenario)
    if scenario.counters and scenario.counters.cell:
        found["counters", "cell"] = scenario.counters.cell
    return found
