"""The signals that a cell sends with or without traffic: SSBs, and LTE's reference signals.

They go out with every antenna and at the nominal power density, whatever the operating point.
"""

from dataclasses import replace
from itertools import takewhile

from greenctl.scenario import spectrum
from greenctl.scenario.levels import band_of, ssb_ms, ssb_period_ms
from greenctl.scenario.models.bands import SYMBOLS_PER_SLOT
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.operating_points import held_state, resource_shares
from greenctl.studies.packet.network.packet_network import CompiledRadio, Window

SSB_RBS = {"nr": 20, "lte": 6}
"""TS 38.211 clause 7.4.3.1, and TS 36.211 clauses 6.6 and 6.11."""
_SUBFRAME_S = 1e-3
_REFERENCE_GAPS_S = tuple(symbols * _SUBFRAME_S / SYMBOLS_PER_SLOT for symbols in (3, 2, 3, 2))
"""Two ports send in symbols 0, 4, 7 and 11 of a subframe (TS 36.211 clause 6.10.1)."""
_REFERENCE_SUBCARRIER_SHARE = 2 / spectrum.SUBCARRIERS_PER_RB


def cell_rbs(scenario: Scenario, cell: CellTemplate) -> float:
    """Return the resource blocks over which a cell spreads its transmit power."""
    carrier_rbs = spectrum.usual_numerology(cell.band, band_of(scenario, cell))[1]
    return carrier_rbs * resource_shares(scenario, cell)[0]


def _signal_w(scenario: Scenario, cell: CellTemplate, band_share: float) -> float:
    """Return the power in a symbol that fills a share of the band (TR 38.864 clause 5.1)."""
    radio, held = scenario.radios[cell.radio], held_state(scenario, cell)
    share = radio.dynamic_share(held.antenna_share, band_share)
    return held.idle_w + share * (radio.active_w - radio.awake_w)


def ssb_window(scenario: Scenario, cell: CellTemplate) -> Window | None:
    """Return a cell's burst of synchronisation blocks, if it sends any."""
    period_ms = ssb_period_ms(scenario, cell)
    if not period_ms or not held_state(scenario, cell).capacity_share:
        return None
    band_share = min(SSB_RBS[scenario.bands[cell.band].rat] / cell_rbs(scenario, cell), 1)
    # A cell that cannot idle saves nothing by leaving part of the band empty.
    power_w = _signal_w(scenario, cell, band_share if scenario.control.idle else 1)
    return Window(period_ms / 1000, ssb_ms(scenario, cell) / 1000, power_w)


def round_trip(radio: CompiledRadio, level: int) -> tuple[float, float]:
    """Return the least seconds and joules from leaving awake for a level to being awake again."""
    above = {m.destination: m.source for m in radio.moves if m.destination > m.source}
    way = [level]
    while way[-1]:
        way.append(above[way[-1]])
    moves = [move for move in radio.moves if move.source in way and move.destination in way]
    # Every move is made once, and is followed by its destination's hold.
    time_s = sum(move.time_s + radio.hold_s[move.destination] for move in moves)
    energy_j = sum(
        move.energy_j + radio.hold_s[move.destination] * radio.level_w[move.destination]
        for move in moves
    )
    return time_s, energy_j


def with_reference_signals(
    scenario: Scenario, cell: CellTemplate, radio: CompiledRadio
) -> CompiledRadio:
    """Return an LTE radio whose powers are means over a subframe with its reference signals.

    These recur four times in a millisecond, so a sleep level stands for sleeping in each gap
    between them that it fits. With d the downlink share, and t and E a level's round trip:

        idle'  = idle + d x 4/14 x (signal - idle)
        level' = idle' - d x sum over gaps g >= t of (idle x g - E - level x (g - t)) / 1 ms
                       - (1 - d) x (idle - level)

    A level that saves nothing in any gap is left out, and so are the deeper ones.
    """
    downlink = resource_shares(scenario, cell)[1]
    signal_share = downlink * (1 - sum(_REFERENCE_GAPS_S) / _SUBFRAME_S)
    signal_w = _signal_w(scenario, cell, _REFERENCE_SUBCARRIER_SHARE)
    idle_w = radio.level_w[0]
    awake_w = idle_w + signal_share * (signal_w - idle_w)

    def saved_in_gaps_w(level: int) -> float:
        time_s, energy_j = round_trip(radio, level)
        gaps_s = (gap for gap in _REFERENCE_GAPS_S if gap >= time_s)
        saved_j = (idle_w * g - energy_j - radio.level_w[level] * (g - time_s) for g in gaps_s)
        return sum(max(saved, 0) for saved in saved_j) / _SUBFRAME_S

    level_w = [awake_w]
    for level in takewhile(saved_in_gaps_w, range(1, len(radio.level_w))):
        in_uplink_w = (1 - downlink) * (idle_w - radio.level_w[level])
        level_w.append(min(awake_w - downlink * saved_in_gaps_w(level) - in_uplink_w, level_w[-1]))
    count = len(level_w)

    def sending_w(mean_w: float) -> float:
        in_downlink_w = idle_w + (mean_w - idle_w) / downlink
        return mean_w + signal_share * max(signal_w - in_downlink_w, 0)

    return replace(
        radio,
        level_names=radio.level_names[:count],
        level_w=tuple(level_w),
        hold_s=radio.hold_s[:count],
        # The levels' means already hold what the moves cost, so these save nothing more.
        moves=tuple(
            replace(move, energy_j=move.time_s * level_w[min(move.source, move.destination)])
            for move in radio.moves
            if max(move.source, move.destination) < count
        ),
        points=tuple(replace(point, active_w=sending_w(point.active_w)) for point in radio.points),
    )
