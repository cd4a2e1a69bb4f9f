"""Ladders and their slot grids, for the terminal."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.console import FAINT, plain, table
from greenctl.reporting.ladder_report import CarrierView, LadderView, TableStateView
from greenctl.support.wording import counted, few

MOST_LADDERS = 12
MOST_NAMES = 6
WIDEST_GRID = 20
DOWNLINK, UPLINK, BOTH, OFF = ("D", "green"), ("U", "cyan"), ("B", "yellow"), (".", FAINT)


def render(views: Sequence[LadderView]) -> RenderableType:
    """Return a table for each ladder, with the slots and BWPs that its last layer leaves on."""
    parts: list[RenderableType] = []
    for view in views[:MOST_LADDERS]:
        parts += [_heading(view), _ladder(view), Text()]
    if len(views) > MOST_LADDERS:
        more = counted(len(views) - MOST_LADDERS, "more ladder")
        parts.append(plain(f"{more}: see --format json."))
    if views:
        legend = (
            "LxSy: x - 1 layers fully on, and one as drawn. "
            "D downlink, U uplink, B both, # BWP on, . off."
        )
        parts.append(plain(legend, FAINT))
    return Group(*parts)


def _heading(view: LadderView) -> Text:
    names = few(view.cells, MOST_NAMES)
    return Text.assemble(plain(names, "bold"), plain(f"  {_carrier(view.carrier)}"))


def _carrier(carrier: CarrierView) -> str:
    facts = [
        carrier.band or carrier.name,
        carrier.frequency_range,
        carrier.duplex and carrier.duplex.upper(),
        f"{carrier.bandwidth_mhz:g} MHz",
        carrier.scs_khz and f"{carrier.scs_khz:g} kHz (numerology {carrier.numerology})",
        carrier.rbs and f"{carrier.rbs} RBs",
    ]
    return ", ".join(str(fact) for fact in facts if fact)


def _ladder(view: LadderView) -> RenderableType:
    grids = ["Slots", "BWPs"] if view.bwps else ["Slots"]
    columns = ["DL", "UL", "MHz", "Power (W)", "Capacity", "Bearers"]
    rows = table("State", *grids, *columns, text_columns=1 + len(grids))
    for state in view.states:
        layer = view.table[state.table_state]
        power = f"{state.power_w:.2f}"
        if state.full_power_w > state.power_w:
            power += f" to {state.full_power_w:.2f}"
        rows.add_row(
            state.name,
            *[_slot_grid(layer, view), _bwp_grid(layer, view)][: len(grids)],
            str(layer.dl_slots),
            str(layer.ul_slots),
            f"{layer.bandwidth_mhz:.1f}",
            power,
            f"{state.capacity_pct:.0f}%",
            "-" if state.bearers is None else f"{state.bearers:,}",
        )
    return rows


def _slot_grid(layer: TableStateView, view: LadderView) -> Text:
    """Draw the period, squeezed if it is long. In TDD the uplink follows the longest downlink."""
    period = view.period_slots
    uplink_from = 0
    if view.carrier.duplex != "fdd":
        uplink_from = min(max(state.dl_slots for state in view.table), period - layer.ul_slots)
    columns = min(period, WIDEST_GRID)
    grid = Text()
    for slot in (column * period // columns for column in range(columns)):
        down, up = slot < layer.dl_slots, 0 <= slot - uplink_from < layer.ul_slots
        grid.append(*(BOTH if down and up else DOWNLINK if down else UPLINK if up else OFF))
    return grid


def _bwp_grid(layer: TableStateView, view: LadderView) -> Text:
    on = [] if not layer.bandwidth_mhz else view.bwps if layer.bwps is None else layer.bwps
    return Text.assemble(*(("#", "green") if name in on else OFF for name in view.bwps))
