"""Checks that need a cell's compiled ladder."""

from collections.abc import Iterator

from greenctl.radio.capacity_cells import capacity_cells
from greenctl.radio.ladders import Ladder, compile_ladders
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.parts import cell_templates, has_rrc_demand
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import quoted, suggestion


def check(scenario: Scenario) -> Iterator[Problem]:
    cells = {path: cell for path, cell in cell_templates(scenario).items() if cell.sleep_table}
    has_rrc, seen = has_rrc_demand(scenario), set()
    for path, ladder in compile_ladders(scenario, cells).items():
        cell = cells[path]
        if cell.state is not None and cell.state not in ladder.names:
            message = f"{quoted(cell.state)} is not on this cell's ladder"
            hint = suggestion(cell.state, ladder.names)
            yield Problem("unknown-state", (*path, "state"), message, hint)
        if ladder not in seen:
            seen.add(ladder)
            yield from _order(("sleep_tables", cell.sleep_table or "", "states"), ladder)
            if has_rrc and path[0] != "counters" and not ladder.known_bearers[-1]:
                message = "with everything on, this cell has no room for one bearer"
                hint = "make `bearer.resource_elements` smaller, or the cell wider"
                yield Problem("no-capacity", path, message, hint)
    if has_rrc:
        capacity_cells(scenario)


def _order(path: KeyPath, ladder: Ladder) -> Iterator[Problem]:
    """Check that the top state is the largest, and that every other one is worth having."""
    states = ladder.layer_states
    for y, state in enumerate(states):
        if state.capacity_share > 1:
            message = f"state {y} provides more than the last state, which must be the top one"
            hint = "list the states from the deepest sleep up to everything on"
            yield Problem("state-order", (*path, y), message, hint)
            return
    if states[-1].relative_power != 1:
        message = "`relative_power` is a share of the top state's, so the top state has 1"
        yield Problem("state-order", (*path, len(states) - 1, "relative_power"), message)
        return
    cheapest = len(states) - 1
    for y in sorted(range(len(states)), key=lambda y: -states[y].capacity_share):
        state, better = states[y], states[cheapest]
        if state.relative_power <= better.relative_power:
            cheapest = y
        elif state.capacity_share < better.capacity_share:
            message = f"state {y} is never chosen: state {cheapest} provides more for less power"
            hint = "check its `relative_power`, or remove it"
            yield Problem("useless-state", (*path, y), message, hint, "warning")
