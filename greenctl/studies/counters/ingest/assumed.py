"""The values that a scenario marks as guesses, and that its cells rest on."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.counters import AssumedKind, Counters
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import KeyPath
from greenctl.support.wording import quoted


class Assumed(NamedTuple):
    """One guess."""

    kind: AssumedKind | Literal["width"]
    name: str
    """The radio, band or sleep table, where it is about one."""
    path: KeyPath
    """The mark to delete once the value is known."""
    text: str


_TEXTS: dict[AssumedKind, str] = {
    "watts": "the watts of the radio {}",
    "layers": "the number of layers",
    "sleep_table": "that the radios can hold the states of the sleep table {}",
    "covered_by": "which carriers cover which",
    "load_unit": "how full the cells are, which `load_unit` infers from the load column",
    "blank": "what the blanks or zeros that recur mean",
}


def assumed_values(
    scenario: Scenario, counters: Counters, cells: Mapping[str, CellTemplate]
) -> Iterator[Assumed]:
    """Yield the marked values, without those that nothing depends on."""
    tables = {cell.sleep_table for cell in cells.values() if cell.sleep_table}
    linked = linked_cells(cells)
    in_use: dict[AssumedKind, set[str]] = {
        "watts": {cell.radio for cell in cells.values()},
        "layers": {""} if tables else set(),
        "sleep_table": tables,
        "covered_by": {""} if linked else set(),
        "load_unit": {""},
        "blank": {""},
    }
    for kind in dict.fromkeys(counters.assumed):
        path = ("counters", "assumed", counters.assumed.index(kind))
        for name in sorted(in_use[kind]):
            yield Assumed(kind, name, path, _TEXTS[kind].format(quoted(name)))
    for band in sorted({cells[name].band for name in linked}):
        if scenario.bands[band].width_assumed:
            text = f"the width of {quoted(band)}"
            yield Assumed("width", band, ("bands", band, "width_assumed"), text)


def linked_cells(cells: Mapping[str, CellTemplate]) -> set[str]:
    """Return the cells that may be shut down or that cover one."""
    covered = {name for name, cell in cells.items() if cell.covered_by}
    return covered.union(*(cells[name].covered_by for name in covered))
