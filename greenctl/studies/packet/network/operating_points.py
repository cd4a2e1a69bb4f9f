"""What a cell draws and radiates at each zoom level and each combination under `adapt`."""

from dataclasses import dataclass

from greenctl.radio.ladders import compile_ladder
from greenctl.scenario import spectrum
from greenctl.scenario.levels import NOMINAL_ZOOM, Adaptation, adaptations, band_of, zoom_levels
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.packet_network import OperatingPoint
from greenctl.studies.packet.network.propagation import linear


@dataclass(frozen=True)
class HeldState:
    """What is left of a cell in the sleep table `state` that it holds."""

    idle_w: float
    capacity_share: float
    """Of its rate, and of the power that it radiates while it sends."""
    antenna_share: float
    """The share of its layers that are on."""


def held_state(scenario: Scenario, cell: CellTemplate) -> HeldState:
    if cell.state is None:
        return HeldState(scenario.radios[cell.radio].awake_w, 1.0, 1.0)
    ladder = compile_ladder(scenario, cell)
    state = ladder.names.index(cell.state)
    return HeldState(
        idle_w=float(ladder.power_w(state)),
        capacity_share=float(ladder.capacity_share[state]),
        antenna_share=int(ladder.layers_on[state]) / cell.layers,
    )


def resource_shares(scenario: Scenario, cell: CellTemplate) -> tuple[float, float]:
    """Return a cell's shares of its carrier's width and of the time, with everything on."""
    band = band_of(scenario, cell)
    if cell.sleep_table is not None:
        ladder = compile_ladder(scenario, cell)
        top = ladder.layer_states[-1]
        return top.bandwidth_share, top.dl_slots / ladder.period_slots
    whole_rbs = spectrum.resource_blocks(cell.band, band) or sum(b.rbs for b in band.bwps.values())
    width = sum(band.bwps[name].rbs for name in cell.bwps) / whole_rbs if cell.bwps else 1
    return width, spectrum.downlink_share(cell.band, band)


def beam_gain(cell: CellTemplate, antenna_share: float) -> float:
    """Return what the served user gains from the columns that are on."""
    return max(cell.antenna.columns * antenna_share, 1)


def operating_points(scenario: Scenario, cell: CellTemplate) -> tuple[list[OperatingPoint], int]:
    """Return the points by growing coverage and then power, and the index of the static one.

    A point draws `Radio.sending_w` in downlink symbols, and idles for the rest of the time. A held
    state scales the part above idling by its capacity, as the capacity study does.
    """
    radio, held = scenario.radios[cell.radio], held_state(scenario, cell)
    # A cell that cannot idle draws as much in the uplink's time as in the downlink's.
    downlink = resource_shares(scenario, cell)[1] if scenario.control.idle else 1
    choices = adaptations(radio) if scenario.control.adapt else [Adaptation()]
    full_beam = beam_gain(cell, held.antenna_share)
    points = {}
    for zoom, (name, level) in enumerate(zoom_levels(radio).items()):
        for choice in choices:
            antennas, band = choice.antennas_pct / 100, choice.bandwidth_pct / 100
            backoff = linear(choice.tx_offset_db)
            power = radio.tx_ratio(level) * backoff
            sending_w = radio.sending_w(level, antennas, backoff * band)
            unused_w = (1 - downlink * held.capacity_share) * (sending_w - radio.awake_w)
            beam = beam_gain(cell, held.antenna_share * antennas) / full_beam
            points[name, choice] = OperatingPoint(
                name=_name(name, choice),
                active_w=sending_w - unused_w - (radio.awake_w - held.idle_w),
                tx_ratio=antennas * power * band,
                signal_ratio=antennas * power * beam,
                antenna_share=antennas,
                power_share=power,
                bandwidth_share=band,
                zoom=zoom,
                radius_m=level.radius_m,
                is_full=choice == Adaptation(),
            )
    ordered = sorted(points.values(), key=lambda p: (p.zoom, p.active_w, p.tx_ratio))
    return ordered, ordered.index(points[NOMINAL_ZOOM, choices[0]])


def _name(zoom: str, choice: Adaptation) -> str:
    """Return the zoom level's name, or what is turned down, as in "50% antennas, -3 dB"."""
    if choice == Adaptation():
        return zoom
    parts = {
        zoom: zoom != NOMINAL_ZOOM,
        f"{choice.antennas_pct:.12g}% antennas": choice.antennas_pct != 100,
        f"{choice.tx_offset_db:.12g} dB": choice.tx_offset_db != 0,
        f"{choice.bandwidth_pct:.12g}% band": choice.bandwidth_pct != 100,
    }
    return ", ".join(part for part, applies in parts.items() if applies)
