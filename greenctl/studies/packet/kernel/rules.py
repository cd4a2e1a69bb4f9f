"""The fixed policies: a serving cell for each user, a depth for each cell, and when to wake."""

from greenctl.studies.packet.kernel.events import set_timer
from greenctl.studies.packet.kernel.guard import alarm_for, assess_backlog
from greenctl.studies.packet.kernel.queues import needed_zoom
from greenctl.studies.packet.kernel.sleep import set_target, set_zoom, settle
from greenctl.studies.packet.kernel.state import NEVER, Sim
from greenctl.support.jit import inlined


@inlined
def apply_rule(sim: Sim, index: int) -> None:
    """Sleep when the queues are empty; wake at once or just in time; then empty every queue."""
    cell = sim.cells[index]
    target, alarm = 0 if cell.waiting else cell.depth, NEVER
    if cell.waiting and sim.run.waits and (cell.target or cell.emptied):
        settle(sim, index)
        assess_backlog(sim, cell)
        for level in range(cell.depth, max(cell.level, 1) - 1, -1):
            last = alarm_for(sim, cell, level)
            if last >= 0:
                target, alarm = level, last
                break
        cell.guard_wakes += cell.target != 0 and target == 0
    cell.wakes += cell.target != 0 and target == 0
    set_target(sim, index, target)
    set_zoom(sim, index, needed_zoom(sim, cell))
    if alarm != cell.alarm:
        cell.alarm = alarm
        set_timer(sim.timers, index, alarm)
