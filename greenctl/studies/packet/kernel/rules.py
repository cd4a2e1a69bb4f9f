"""The fixed policies: when a cell sleeps, how deeply, and at which operating point it sends."""

from greenctl.studies.packet.kernel.events import set_timer
from greenctl.studies.packet.kernel.guard import alarm_for, assess_backlog
from greenctl.studies.packet.kernel.points import quote_points
from greenctl.studies.packet.kernel.queues import needed_zoom
from greenctl.studies.packet.kernel.sleep import last_opening, set_point, set_target, settle
from greenctl.studies.packet.kernel.state import CHEAPEST, FULL, NEVER, Record, Sim
from greenctl.support.jit import inlined


@inlined
def _dtx_plan(sim: Sim, index: int) -> tuple[int, int]:
    """Be awake in the on-duration, and otherwise sleep until the next."""
    cell = sim.cells[index]
    settle(sim, index)
    opening = last_opening(sim.run.now, cell.dtx_period, cell.dtx_offset)
    if sim.run.now < opening + cell.dtx_time:
        cell.awake_by = NEVER
        return 0, opening + cell.dtx_time
    cell.silent_until = cell.awake_by = opening + cell.dtx_period
    return cell.depth, cell.awake_by


@inlined
def sleep_plan(sim: Sim, index: int) -> tuple[int, int]:
    """Return the rule's target for a cell, and when to think again.

    With empty queues it rests, at first lightly. With packets it wakes at once, or when their wait
    or deadline runs out, and then it empties every queue.
    """
    cell = sim.cells[index]
    if not cell.waiting:
        timeout = cell.idle_since + cell.inactivity
        return (cell.depth, NEVER) if sim.run.now >= timeout else (cell.first_depth, timeout)
    if sim.run.max_wait and (cell.target or (cell.emptied and not cell.inactivity)):
        settle(sim, index)
        assess_backlog(sim, cell)
        for level in range(cell.depth, max(min(cell.level, cell.depth), 1) - 1, -1):
            alarm = alarm_for(sim, cell, level, sim.run.max_wait)
            if alarm >= 0:
                return level, alarm
    return 0, NEVER


@inlined
def resting_point(sim: Sim, cell: Record) -> int:
    """Return the operating point of a cell that adapts and has nothing to send."""
    if cell.can_idle and cell.zoom == cell.needed_zoom:
        return cell.point
    zoom = sim.zooms[cell.radio, cell.needed_zoom]
    return zoom.full if cell.can_idle else zoom.lowest


@inlined
def apply_rule(sim: Sim, index: int) -> None:
    run, cell = sim.run, sim.cells[index]
    target, alarm = _dtx_plan(sim, index) if run.follows_dtx else sleep_plan(sim, index)
    if cell.target and cell.waiting and not target:
        cell.wakes += 1
        cell.guard_wakes += cell.oldest + run.max_wait > cell.latest
    set_target(sim, index, target)
    if alarm != cell.alarm:
        cell.alarm = alarm
        set_timer(sim.timers, index, alarm)
    if cell.point_count == 1:
        return
    cell.needed_zoom = needed_zoom(sim, cell)
    zoom = sim.zooms[cell.radio, cell.needed_zoom]
    if run.point_rule != CHEAPEST:
        point = zoom.full if run.point_rule == FULL else zoom.lowest
    else:
        point = (
            quote_points(sim, index) if cell.waiting and not target else resting_point(sim, cell)
        )
    set_point(sim, index, point)
