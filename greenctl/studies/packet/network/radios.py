"""A radio as a table of levels, moves and operating points."""

from dataclasses import replace

from greenctl.scenario.levels import NOMINAL_ZOOM, allowed_sleep
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.radios import Radio, SleepLevel
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.common_signals import ssb_window, with_reference_signals
from greenctl.studies.packet.network.operating_points import held_state, operating_points
from greenctl.studies.packet.network.packet_network import CompiledRadio, Move, Window

AWAKE = "idle"


def compile_radio(scenario: Scenario, cell: CellTemplate) -> CompiledRadio:
    """Return a cell's radio with all its zoom levels, under the other `control` switches."""
    radio, band = scenario.radios[cell.radio], scenario.bands[cell.band]
    idle_w = held_state(scenario, cell).idle_w
    points, static = operating_points(scenario, cell)
    nominal = [point.name for point in points].index(NOMINAL_ZOOM)
    sleep = {
        name: level.model_copy(update={"power_w": min(level.power_w, idle_w)})
        for name, level in allowed_sleep(radio, scenario.control).items()
    }
    leaving_awake_w = idle_w if scenario.control.idle else points[nominal].active_w
    compiled = CompiledRadio(
        name=cell.radio,
        level_names=(AWAKE, *sleep),
        level_w=(idle_w, *(level.power_w for level in sleep.values())),
        hold_s=(0.0, *(level.hold_ms / 1000 for level in sleep.values())),
        moves=_moves(radio, list(sleep.values()), leaving_awake_w),
        points=tuple(points),
        nominal_point=nominal,
        static_point=static,
        antenna_switch_s=radio.adapt.switch_ms / 1000 if radio.adapt else 0.0,
        can_idle=scenario.control.idle,
        ssb=ssb_window(scenario, cell),
        dtx=Window(band.dtx.cycle_ms / 1000, band.dtx.on_ms / 1000),
    )
    if band.rat == "lte" and compiled.ssb:
        return with_reference_signals(scenario, cell, compiled)
    return compiled


def switched_off(radio: CompiledRadio, power_w: float) -> CompiledRadio:
    """Return the radio of a cell that is shut down, and draws `power_w` whatever a policy does."""
    return replace(
        radio,
        level_names=(AWAKE,),
        level_w=(power_w,),
        hold_s=(0.0,),
        moves=(),
        points=(replace(radio.points[radio.nominal_point], active_w=power_w, zoom=0),),
        nominal_point=0,
        static_point=0,
        ssb=None,
    )


def at_one_zoom(radio: CompiledRadio, zoom: int) -> CompiledRadio:
    """Return the radio with only the points of one zoom level, which becomes its nominal one."""
    points = [replace(point, zoom=0) for point in radio.points if point.zoom == zoom]
    lowest = min(points, key=lambda p: (p.antenna_share, p.power_share, p.bandwidth_share))
    return replace(
        radio,
        points=tuple(points),
        nominal_point=[point.is_full for point in points].index(True),
        static_point=points.index(lowest),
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
