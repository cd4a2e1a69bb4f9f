"""What each cell puts on the air: its radio, carrier, bandwidth and power."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from greenctl.radio.carriers import compile_carrier
from greenctl.radio.ladders import compile_ladder
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.deployment import Deployment
from greenctl.studies.packet.network.packet_network import Cells, CompiledRadio
from greenctl.studies.packet.network.propagation import linear, noise_w
from greenctl.studies.packet.network.radios import compile_radio, held_state
from greenctl.support.arrays import Floats

Slice = tuple[str, frozenset[str] | None]
"""A band, and the bandwidth parts of it that a cell uses; None is all of it."""


@dataclass(frozen=True)
class Transmitters:
    """The network's cells, and for each of them what a link budget needs. Arrays are [C]."""

    radios: tuple[CompiledRadio, ...]
    cells: Cells
    tx_w: Floats
    """Nominal, over all layers."""
    layers: Floats
    noise_w: Floats
    downlink_hz: Floats
    """Bandwidth x downlink share, with everything on."""
    ghz: Floats
    """NaN where the band gives no frequency, which the power law does not need."""
    bias: Floats


def compile_transmitters(scenario: Scenario, deployment: Deployment) -> Transmitters:
    """Compile each kind of cell once, and spread its values over the cells."""
    kinds: dict[object, tuple[int, CellTemplate]] = {}
    kind = np.array(
        [
            kinds.setdefault(_kind(cell.template), (len(kinds), cell.template))[0]
            for cell in deployment.cells
        ]
    )
    templates = [template for _, template in kinds.values()]
    radios: dict[CompiledRadio, int] = {}
    radio = [radios.setdefault(compile_radio(scenario, cell), len(radios)) for cell in templates]
    carriers = _carriers(map(_slice, templates))
    budgets = np.array(
        [_link_budget(scenario, deployment, cell) for cell in templates], dtype=float
    )
    tx_w, layers, noise, downlink_hz, ghz, capacity_share, full_load_w = budgets[kind].T.copy()
    cells = Cells(
        names=tuple(cell.name for cell in deployment.cells),
        radio=np.array(radio)[kind],
        position_m=deployment.position_m,
        azimuth_deg=deployment.antennas.azimuth_deg.copy(),
        carrier=np.array([carriers[_slice(cell)] for cell in templates])[kind],
        rate_scale_hz=downlink_hz * layers * capacity_share,
        per_link=np.array([scenario.bands[c.band].sharing == "per-link" for c in templates])[kind],
        full_load_w=full_load_w,
    )
    bias = np.array([linear(cell.template.bias_db) for cell in deployment.cells])
    return Transmitters(tuple(radios), cells, tx_w, layers, noise, downlink_hz, ghz, bias)


def _slice(cell: CellTemplate) -> Slice:
    return cell.band, None if cell.bwps is None else frozenset(cell.bwps)


def _kind(cell: CellTemplate) -> object:
    return _slice(cell), cell.radio, cell.layers, cell.sleep_table, cell.state, not cell.covered_by


def _link_budget(
    scenario: Scenario, deployment: Deployment, cell: CellTemplate
) -> tuple[float | None, ...]:
    band, radio = scenario.bands[cell.band], scenario.radios[cell.radio]
    carrier = compile_carrier(cell.band, band)
    if cell.sleep_table is None:
        whole_rbs = carrier.rbs or sum(bwp.rbs for bwp in band.bwps.values())
        width = sum(band.bwps[name].rbs for name in cell.bwps) / whole_rbs if cell.bwps else 1
        downlink = carrier.downlink_share
    else:
        ladder = compile_ladder(scenario, cell)
        top = ladder.layer_states[-1]
        width, downlink = top.bandwidth_share, top.dl_slots / ladder.period_slots
    bandwidth_hz = carrier.bandwidth_hz * width
    return (
        radio.transmit_w,
        cell.layers,
        noise_w(deployment.channel, bandwidth_hz),
        bandwidth_hz * downlink,
        carrier.centre_hz and carrier.centre_hz / 1e9,
        held_state(scenario, cell)[1],
        radio.active_w,
    )


def _carriers(slices: Iterable[Slice]) -> dict[Slice, int]:
    """Number the slices so that those that overlap, directly or through others, share a number."""
    by_band: dict[str, list[list[Slice]]] = {}
    for piece in dict.fromkeys(slices):
        apart, joined = [], [piece]
        for group in by_band.get(piece[0], []):
            if any(_overlap(piece[1], other) for _, other in group):
                joined += group
            else:
                apart.append(group)
        by_band[piece[0]] = [*apart, joined]
    groups = (group for groups in by_band.values() for group in groups)
    return {piece: number for number, group in enumerate(groups) for piece in group}


def _overlap(bwps: frozenset[str] | None, others: frozenset[str] | None) -> bool:
    return bwps is None or others is None or not bwps.isdisjoint(others)
