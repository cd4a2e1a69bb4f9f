"""A cell that follows its agent's last action until the next, with or without the guard."""

import math

from greenctl.studies.packet.kernel.events import set_timer
from greenctl.studies.packet.kernel.guard import alarm_for, assess_backlog
from greenctl.studies.packet.kernel.queues import needed_zoom
from greenctl.studies.packet.kernel.records import Layout
from greenctl.studies.packet.kernel.sleep import set_point, set_target, settle
from greenctl.studies.packet.kernel.state import NEVER, Record, Sim
from greenctl.support.jit import inlined


class Order(Layout):
    """What a cell was last told, and how far the guard has overruled that."""

    level: int  # where it rests
    point: int  # the operating point at which it sends
    holds: int  # whether it rests even while packets wait
    is_woken: int  # whether the guard keeps it awake until its queues are empty
    is_hurried: int  # whether the guard keeps it at the full point until then


@inlined
def _guarded_point(sim: Sim, cell: Record, order: Record) -> int:
    """Return the ordered point, or its like at the zoom level that covers the waiting users."""
    zooms, zoom = sim.zooms[cell.radio], sim.points[cell.radio, order.point].zoom
    covering = max(zoom, needed_zoom(sim, cell))
    if order.is_hurried:
        return zooms[covering].full
    return order.point - zooms[zoom].first + zooms[covering].first


@inlined
def _guarded_plan(sim: Sim, index: int, order: Record) -> tuple[int, int]:
    """Return the target of a cell with packets waiting, and when the guard must look again."""
    cell = sim.cells[index]
    may_rest = order.holds and order.level and not order.is_woken
    is_full = order.point == sim.zooms[cell.radio, sim.points[cell.radio, order.point].zoom].full
    if not may_rest and (is_full or order.is_hurried):
        return 0, NEVER
    assess_backlog(sim, cell)
    if may_rest:
        settle(sim, index)
        alarm = alarm_for(sim, cell, order.level, math.inf)
        if alarm >= 0:
            return order.level, alarm
        order.is_woken = True
        cell.guard_wakes += cell.target != 0
    last_chance = int(cell.latest - cell.switch_time - cell.ssb_time)
    order.is_hurried |= last_chance <= sim.run.now
    return 0, NEVER if is_full or order.is_hurried else last_chance


@inlined
def obey(sim: Sim, index: int, order: Record, is_guarded: bool) -> None:
    """Set the cell's target and operating point for its present queues."""
    cell, alarm = sim.cells[index], NEVER
    target = order.level if order.holds or not cell.waiting else 0
    if is_guarded and cell.waiting:
        target, alarm = _guarded_plan(sim, index, order)
    cell.wakes += cell.target != 0 and target == 0 and cell.waiting > 0
    set_target(sim, index, target)
    set_point(sim, index, _guarded_point(sim, cell, order) if is_guarded else order.point)
    if alarm != cell.alarm:
        cell.alarm = alarm
        set_timer(sim.timers, index, alarm)
