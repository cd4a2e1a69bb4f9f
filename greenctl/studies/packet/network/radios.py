"""A radio as a table of levels, moves and zooms."""

from greenctl.radio.ladders import compile_ladder
from greenctl.scenario import spectrum
from greenctl.scenario.levels import NOMINAL_ZOOM, allowed_sleep, ssb_ms, zoom_levels
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.radios import Radio, SleepLevel
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.packet_network import CompiledRadio, Move, Zoom

AWAKE = "idle"


def held_state(scenario: Scenario, cell: CellTemplate) -> tuple[float, float]:
    """Return a cell's idle power and its share of full capacity, at the `state` that it holds."""
    if cell.state is None:
        return scenario.radios[cell.radio].awake_w, 1.0
    ladder = compile_ladder(scenario, cell)
    state = ladder.names.index(cell.state)
    return float(ladder.power_w(state)), float(ladder.capacity_share[state])


def compile_radio(scenario: Scenario, cell: CellTemplate) -> CompiledRadio:
    """Return a cell's radio with all its zoom levels, under the other `control` switches."""
    radio, band = scenario.radios[cell.radio], scenario.bands[cell.band]
    idle_w, capacity_share = held_state(scenario, cell)

    def in_state(sending_w: float) -> float:
        # The capacity study's power, for a cell that fills all that its state leaves on.
        unused_w = (1 - capacity_share) * (sending_w - radio.awake_w)
        return sending_w - unused_w - (radio.awake_w - idle_w)

    levels = zoom_levels(radio)
    zooms = tuple(
        Zoom(name, in_state(radio.sending_w(level)), radio.tx_ratio(level), level.radius_m)
        for name, level in levels.items()
    )
    nominal = list(levels).index(NOMINAL_ZOOM)
    sleep = {
        name: level.model_copy(update={"power_w": min(level.power_w, idle_w)})
        for name, level in allowed_sleep(radio, scenario.control).items()
    }
    leaving_awake_w = idle_w if scenario.control.idle else zooms[nominal].active_w
    ssb_period_s = spectrum.ssb_period_ms(cell.band, band) / 1000
    gives_coverage = ssb_period_s > 0 and not cell.covered_by and capacity_share > 0
    return CompiledRadio(
        name=cell.radio,
        level_names=(AWAKE, *sleep),
        level_w=(idle_w, *(level.power_w for level in sleep.values())),
        hold_s=(0.0, *(level.hold_ms / 1000 for level in sleep.values())),
        moves=_moves(radio, list(sleep.values()), leaving_awake_w),
        zooms=zooms,
        nominal_zoom=nominal,
        can_idle=scenario.control.idle,
        ssb_period_s=ssb_period_s if gives_coverage else 0.0,
        ssb_s=ssb_ms(radio, band) / 1000 if gives_coverage else 0.0,
    )


def _moves(radio: Radio, levels: list[SleepLevel], awake_w: float) -> tuple[Move, ...]:
    direct = radio.sleep_entry == "direct"
    moves: list[Move] = []
    above_w = awake_w
    for index, level in enumerate(levels, 1):
        above, time_s = 0 if direct else index - 1, level.transition_ms / 1000
        down_w = level.power_w if direct else above_w
        moves.append(Move(above, index, time_s, down_w * time_s + level.transition_j))
        moves.append(Move(index, above, time_s, level.power_w * time_s + level.transition_j))
        above_w = level.power_w
    return tuple(moves)
