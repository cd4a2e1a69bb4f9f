"""Compiled ladders as results, for `show` and for charts."""

from collections.abc import Mapping

import numpy as np

from greenctl.radio.carriers import Carrier
from greenctl.radio.ladders import Ladder, LayerState, compile_ladders
from greenctl.reporting.ladder_report import CarrierView, LadderView, StateView, TableStateView
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.scenario import Scenario


def describe_ladders(scenario: Scenario, cells: Mapping[str, CellTemplate]) -> list[LadderView]:
    """Describe the cells that have a sleep table. Cells that are alike share a view."""
    with_table = {name: cell for name, cell in cells.items() if cell.sleep_table is not None}
    users: dict[Ladder, list[str]] = {}
    for name, ladder in compile_ladders(scenario, with_table).items():
        users.setdefault(ladder, []).append(name)
    return [
        LadderView(
            cells=names,
            carrier=_carrier_view(ladder.carrier),
            bwps=list(scenario.bands[ladder.carrier.name].bwps),
            period_slots=ladder.period_slots,
            table=[_table_state_view(state, ladder.carrier) for state in ladder.layer_states],
            states=describe_states(ladder),
        )
        for ladder, names in users.items()
    ]


def describe_states(ladder: Ladder) -> list[StateView]:
    """Describe each state of a ladder."""
    every = np.arange(len(ladder.names))
    idle_w, full_w = ladder.power_w(every), ladder.power_w(every, ladder.capacity_share)
    return [
        StateView(
            name=name,
            layers=ladder.layers_on[state],
            table_state=ladder.table_state[state],
            capacity_pct=100 * ladder.capacity_share[state],
            bearers=None if ladder.bearers is None else ladder.bearers[state],
            power_w=idle_w[state],
            full_power_w=full_w[state],
        )
        for state, name in enumerate(ladder.names)
    ]


def _carrier_view(carrier: Carrier) -> CarrierView:
    return CarrierView(
        name=carrier.name,
        band=carrier.band,
        bandwidth_mhz=carrier.bandwidth_hz / 1e6,
        frequency_range=carrier.frequency_range,
        duplex=carrier.duplex,
        scs_khz=None if carrier.spacing_hz is None else carrier.spacing_hz / 1e3,
        numerology=carrier.numerology,
        rbs=carrier.rbs,
    )


def _table_state_view(state: LayerState, carrier: Carrier) -> TableStateView:
    occupied_hz = None if state.rbs is None else carrier.occupied_hz(state.rbs)
    width_hz = occupied_hz or state.bandwidth_share * carrier.bandwidth_hz
    return TableStateView(
        dl_slots=state.dl_slots,
        ul_slots=state.ul_slots,
        bwps=None if state.bwps is None else list(state.bwps),
        rbs=state.rbs,
        bandwidth_mhz=width_hz / 1e6 if state.dl_slots or state.ul_slots else 0,
        relative_power=state.relative_power,
        bearers_per_layer=state.bearers,
    )
