"""Names that must be defined elsewhere in the file, cover that must end, and shares of a whole."""

import math
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import islice

from greenctl.scenario import limits
from greenctl.scenario.models.cells import Cell
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.parts import cell_templates, packet_cells
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import quoted, suggestion

_SHARE_TOLERANCE = 1.001e-3  # lets three thirds be written 0.333


def check(scenario: Scenario) -> Iterator[Problem]:
    dangling = (use for use in _references(scenario) if use[1] not in use[3])
    for path, name, section, defined in islice(dangling, limits.DIAGNOSTICS):
        hint = suggestion(name, defined) or f"add it under `{section}`"
        yield Problem("unknown-name", path, f"{quoted(name)} is not defined in `{section}`", hint)
    if scenario.counters is None:  # A plan for counters may switch either of a pair off.
        yield from _cover_cycles(scenario)
    yield from _mixes(scenario)


def _references(scenario: Scenario) -> Iterator[tuple[KeyPath, str, str, Collection[str]]]:
    """Yield each use of a name: its path, the name, and the section that must define it."""
    for path, cell in cell_templates(scenario).items():
        yield (*path, "band"), cell.band, "bands", scenario.bands
        yield (*path, "radio"), cell.radio, "radios", scenario.radios
        if cell.sleep_table is not None:
            yield (*path, "sleep_table"), cell.sleep_table, "sleep_tables", scenario.sleep_tables
        if isinstance(cell, Cell) and cell.site is not None:
            yield (*path, "site"), cell.site, "sites", scenario.sites
    for name, group in scenario.ue_groups.items():
        for kind in group.mix:
            yield ("ue_groups", name, "mix", kind), kind, "ue_types", scenario.ue_types
        for state, held in enumerate(group.bearers or ()):
            for cell_name in held if scenario.layout is None else ():  # else: once it is expanded
                path = ("ue_groups", name, "bearers", state, cell_name)
                yield path, cell_name, "cells", scenario.cells


def _cover_cycles(scenario: Scenario) -> Iterator[Problem]:
    """Find cells that cover themselves, directly or through others."""
    cells = packet_cells(scenario)
    paths = {str(path[-1]): path for path in cells}
    try:
        TopologicalSorter({name: cells[path].covered_by for name, path in paths.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        path, hint = (*paths[cycle[0]], "covered_by"), "one of them must stay on: remove its entry"
        if len(cycle) > 2:
            message = f"the cover runs in a circle: {', '.join(map(quoted, cycle))}"
            yield Problem("cover-cycle", path, message, hint)
        elif path[0] == "cells":  # The layout's check names a template that covers itself.
            yield Problem("covers-itself", path, f"{quoted(cycle[0])} cannot cover itself")


def _mixes(scenario: Scenario) -> Iterator[Problem]:
    for name, group in scenario.ue_groups.items():
        total = math.fsum(group.mix.values())
        if abs(total - 1) > _SHARE_TOLERANCE:
            message = f"the shares of {quoted(name)} sum to {total:.6g}, not to 1"
            inherited = "a mix merges with the one that it extends; `NAME: null` removes a share"
            hint = inherited if total >= 2 - _SHARE_TOLERANCE else None
            yield Problem("mix-sum", ("ue_groups", name, "mix"), message, hint)
