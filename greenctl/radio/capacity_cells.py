"""The cells of the RRC study: those that the file lists, and those of its layout."""

from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import quoted, suggestion


def capacity_cells(scenario: Scenario) -> dict[str, CellTemplate]:
    """Return every cell by name. Raises ProblemsFound for bearers on a cell that is not there."""
    cells: dict[str, CellTemplate] = dict(scenario.cells)
    if scenario.layout is None:
        return cells
    from greenctl.radio.layout import layout_cells

    cells |= {cell.name: cell.template for cell in layout_cells(scenario.layout, scenario.bands)}
    for group_name, group in scenario.ue_groups.items():
        for state, held in enumerate(group.bearers or ()):
            for name in (name for name in held if name not in cells):
                path = ("ue_groups", group_name, "bearers", state, name)
                message = f"{quoted(name)} is neither in `cells` nor made by the layout"
                raise ProblemsFound(Problem("unknown-name", path, message, suggestion(name, cells)))
    return cells
