"""What each cell puts on the air: its radio, carrier, bandwidth and power."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from greenctl.radio.layout import PlacedCell
from greenctl.scenario import spectrum
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.common_signals import cell_rbs
from greenctl.studies.packet.network.deployment import Deployment
from greenctl.studies.packet.network.operating_points import beam_gain, held_state, resource_shares
from greenctl.studies.packet.network.packet_network import Cells, CompiledRadio
from greenctl.studies.packet.network.propagation import linear, noise_w
from greenctl.studies.packet.network.radios import compile_radio, switched_off
from greenctl.support.arrays import Flags, Floats

Slice = tuple[str, frozenset[str] | None]
"""A band, and the bandwidth parts of it that a cell uses; None is all of it."""


@dataclass(frozen=True)
class Transmitters:
    """The network's cells, and for each of them what a link budget needs. Arrays are [C]."""

    radios: tuple[CompiledRadio, ...]
    cells: Cells
    tx_w: Floats
    """At the nominal point, over the layers that are on."""
    full_tx_w: Floats
    """With every layer on."""
    radiated_w: Floats
    """What disturbs others while the cell sends: less than `tx_w` with slots or BWPs held off."""
    beam_gain: Floats
    """What the served user gains at the nominal point."""
    layers: Floats
    """Those that are on."""
    noise_w: Floats
    rbs: Floats
    """The resource blocks over which `tx_w` is spread."""
    peak_scale_hz: Floats
    """Bandwidth x downlink share x layers, with everything on."""
    ghz: Floats
    """NaN where the band gives no frequency, which the power law does not need."""
    bias: Floats


class _LinkBudget(NamedTuple):
    """One kind of cell's entries in the arrays of the same names."""

    tx_w: float
    full_tx_w: float
    radiated_w: float
    beam_gain: float
    layers: float
    noise_w: float
    rbs: float
    peak_scale_hz: float
    ghz: float
    rate_scale_hz: float
    full_load_w: float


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
    budgets = np.array([_link_budget(scenario, deployment, cell) for cell in templates])
    arrays = dict(zip(_LinkBudget._fields, budgets[kind].T.copy(), strict=True))
    cells = Cells(
        names=tuple(cell.name for cell in deployment.cells),
        radio=np.array(radio)[kind],
        position_m=deployment.position_m,
        azimuth_deg=deployment.antennas.azimuth_deg.copy(),
        carrier=np.array([carriers[_slice(cell)] for cell in templates])[kind],
        rate_scale_hz=arrays.pop("rate_scale_hz"),
        per_link=np.array([scenario.bands[c.band].sharing == "per-link" for c in templates])[kind],
        full_load_w=arrays.pop("full_load_w"),
        is_on=np.ones(len(kind), dtype=bool),
        dtx_offset_s=np.fromiter(_dtx_offsets_ms(scenario, deployment.cells), float) / 1000,
    )
    bias = np.array([linear(cell.template.bias_db) for cell in deployment.cells])
    return Transmitters(tuple(radios), cells, bias=bias, **arrays)


def shut_down(transmitters: Transmitters, off: Flags, off_w: Floats) -> Transmitters:
    """Return the transmitters with the [C] cells that are `off` silent, and drawing [C] `off_w`."""
    cells = transmitters.cells
    radios: dict[CompiledRadio, int] = {}
    kinds, kind = np.unique(np.stack([cells.radio, off, off_w * off]), axis=1, return_inverse=True)
    index = []
    for number, is_off, power_w in kinds.T.tolist():
        radio = transmitters.radios[int(number)]
        index.append(
            radios.setdefault(switched_off(radio, power_w) if is_off else radio, len(radios))
        )
    cells = replace(
        cells,
        radio=np.array(index)[kind.ravel()],
        rate_scale_hz=cells.rate_scale_hz * ~off,
        is_on=~off,
    )
    radiated_w = transmitters.radiated_w * ~off
    return replace(transmitters, radios=tuple(radios), cells=cells, radiated_w=radiated_w)


def _slice(cell: CellTemplate) -> Slice:
    return cell.band, None if cell.bwps is None else frozenset(cell.bwps)


def _kind(cell: CellTemplate) -> object:
    held = cell.layers, cell.sleep_table, cell.state
    return _slice(cell), cell.radio, held, cell.ssb, cell.channel, cell.antenna.columns


def _link_budget(scenario: Scenario, deployment: Deployment, cell: CellTemplate) -> _LinkBudget:
    band, radio = scenario.bands[cell.band], scenario.radios[cell.radio]
    assert radio.transmit_w is not None
    width, downlink = resource_shares(scenario, cell)
    held, bandwidth_hz = held_state(scenario, cell), 1e6 * band.bandwidth_mhz * width
    peak_scale_hz = bandwidth_hz * downlink * cell.layers
    return _LinkBudget(
        tx_w=radio.transmit_w * held.antenna_share,
        full_tx_w=radio.transmit_w,
        radiated_w=radio.transmit_w * held.capacity_share,
        beam_gain=beam_gain(cell, held.antenna_share),
        layers=cell.layers * held.antenna_share,
        noise_w=noise_w(deployment.channel, bandwidth_hz),
        rbs=cell_rbs(scenario, cell),
        peak_scale_hz=peak_scale_hz,
        ghz=(spectrum.centre_mhz(cell.band, band) or np.nan) / 1000,
        rate_scale_hz=peak_scale_hz * held.capacity_share,
        full_load_w=radio.active_w,
    )


def _dtx_offsets_ms(scenario: Scenario, cells: Sequence[PlacedCell]) -> Iterator[float]:
    """A band's cells take the on-durations of a cycle in turn, so a site's sectors differ."""
    earlier = Counter[str]()
    for cell in (placed.template for placed in cells):
        dtx = scenario.bands[cell.band].dtx
        turns = max(dtx.cycle_ms // dtx.on_ms, 1) if dtx.stagger else 1
        in_turn_ms = earlier[cell.band] % turns * dtx.on_ms
        yield in_turn_ms if cell.dtx_offset_ms is None else cell.dtx_offset_ms % dtx.cycle_ms
        earlier[cell.band] += 1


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
