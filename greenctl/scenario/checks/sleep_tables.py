"""Checks of sleep tables, and of the cells that use them."""

from collections.abc import Iterator

from greenctl.scenario import spectrum
from greenctl.scenario.models.bands import Band
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.sleep_tables import SleepTable
from greenctl.scenario.parts import cell_templates, has_rrc_demand
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import counted, quoted, suggestion

MOST_STATES = 10_000


def check(scenario: Scenario) -> Iterator[Problem]:
    for name, table in scenario.sleep_tables.items():
        yield from _table(("sleep_tables", name), table)
    loaded = {
        ("cells", cell)
        for group in scenario.ue_groups.values()
        for held in group.bearers or ()
        for cell in held
    }
    has_rrc, seen = has_rrc_demand(scenario), set()
    for path, cell in cell_templates(scenario).items():
        if cell.state is not None and cell.sleep_table is None:
            message = "a cell without a `sleep_table` has no state to be held at"
            yield Problem("unknown-state", (*path, "state"), message, "give it a sleep table")
        if (band := scenario.bands.get(cell.band)) is None:
            continue
        yield from _bwp_names((*path, "bwps"), cell.bwps, cell.band, band)
        if cell.bwps == []:
            hint = "leave `bwps` out for the whole carrier"
            yield Problem("no-capacity", (*path, "bwps"), "this cell has no BWP", hint)
        in_study = cell.sleep_table is not None or path in loaded or path[0] == "layout"
        counts_bearers = has_rrc and in_study and path[0] != "counters"
        kind = (cell.band, cell.radio, cell.layers, cell.sleep_table, counts_bearers)
        if (*kind, *(cell.bwps or ())) not in seen:
            seen.add((*kind, *(cell.bwps or ())))
            yield from _cell(path, cell, scenario)
            if counts_bearers:
                yield from _bearers_known(cell, scenario)


def _table(path: KeyPath, table: SleepTable) -> Iterator[Problem]:
    if not table.states:
        yield Problem("no-capacity", (*path, "states"), "the table has no states")
        return
    for y, state in enumerate(table.states):
        for key, slots in (("dl_slots", state.dl_slots), ("ul_slots", state.ul_slots)):
            if slots > table.period_slots:
                message = f"{slots:,} slots do not fit in a period of {table.period_slots:,}"
                hint = "use fewer, or raise `period_slots`"
                yield Problem("slots-overflow", (*path, "states", y, key), message, hint)
        if state.bearers_per_layer and (state.dl_slots == 0 or state.bwps == []):
            message = "a state with no downlink left on provides no bearers"
            yield Problem("no-capacity", (*path, "states", y, "bearers_per_layer"), message)
    top = table.states[-1]
    if top.dl_slots == 0 or top.bwps == [] or top.bearers_per_layer == 0:
        message = "the last state is the top one, and this one carries nothing"
        hint = "list the states from the deepest sleep up to everything on"
        yield Problem("state-order", (*path, "states", len(table.states) - 1), message, hint)


def _bwp_names(
    path: KeyPath, names: list[str] | None, band_name: str, band: Band
) -> Iterator[Problem]:
    seen = set()
    for index, name in enumerate(names or ()):
        if name not in band.bwps:
            message = f"band {quoted(band_name)} has no BWP {quoted(name)}"
            hint = suggestion(name, band.bwps) or "add it under the band's `bwps`"
            yield Problem("unknown-name", (*path, index), message, hint)
        elif name in seen:
            yield Problem("repeated-name", (*path, index), f"BWP {quoted(name)} is listed twice")
        seen.add(name)


def _cell(path: KeyPath, cell: CellTemplate, scenario: Scenario) -> Iterator[Problem]:
    """Check that a cell's sleep table suits its radio and carrier."""
    table = None if cell.sleep_table is None else scenario.sleep_tables.get(cell.sleep_table)
    if cell.layers * (len(table.states) if table else 1) > MOST_STATES:
        message = f"layers times states are more than the limit of {MOST_STATES:,}"
        yield Problem("limit", (*path, "layers"), message)
    if table is None or cell.sleep_table is None:
        return
    if (radio := scenario.radios.get(cell.radio)) and radio.muted_w is None:
        message = f"radio {quoted(cell.radio)} is used with a sleep table, and has no `muted_w`"
        hint = "state what it draws when awake with everything in the table off"
        yield Problem("missing-key", ("radios", cell.radio, "muted_w"), message, hint)
    band = scenario.bands[cell.band]
    duplex, on_band = spectrum.duplex(cell.band, band), f"on {quoted(cell.band)}"
    for y, state in enumerate(table.states):
        at = ("sleep_tables", cell.sleep_table, "states", y)
        yield from _bwp_names((*at, "bwps"), state.bwps, cell.band, band)
        named, own = (band.bwps.keys() & set(names or ()) for names in (state.bwps, cell.bwps))
        if state.dl_slots and named and own and named.isdisjoint(own):
            message = f"this state leaves on none of the BWPs of {quoted(path[-1])}"
            yield Problem("no-capacity", (*at, "bwps"), message, "give that cell its own table")
        slots = (state.dl_slots, state.ul_slots)
        if duplex == "sdl" and state.ul_slots:
            message = f"there is no uplink {on_band}, which is a supplementary downlink"
            yield Problem("slots-overflow", (*at, "ul_slots"), message, "remove `ul_slots`")
        elif duplex != "fdd" and max(slots) <= table.period_slots < sum(slots):
            message = (
                f"{state.dl_slots} downlink and {counted(state.ul_slots, 'uplink slot')} "
                f"do not fit in a period of {table.period_slots} {on_band}"
            )
            hint = "in TDD they share the period" if duplex else "for FDD, state `duplex: fdd`"
            yield Problem("slots-overflow", at, message, hint)


def _bearers_known(cell: CellTemplate, scenario: Scenario) -> Iterator[Problem]:
    """Check that the bearers that a cell provides are stated, or can be derived."""
    band, path = scenario.bands[cell.band], ("bands", cell.band)
    if cell.sleep_table is not None:
        table = scenario.sleep_tables.get(cell.sleep_table)
        if not table or all(
            s.bearers_per_layer is not None or not s.dl_slots for s in table.states
        ):
            return
    if spectrum.spacing_khz(band) is None:
        message = f"band {quoted(cell.band)} needs `scs_khz`, to derive the bearers of its cells"
        hint = "or state `bearers_per_layer` in each state of the sleep table"
        yield Problem("missing-key", (*path, "scs_khz"), message, hint)
