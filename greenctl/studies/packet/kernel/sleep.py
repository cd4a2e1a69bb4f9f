"""A cell's moves between levels and operating points, and the time and energy that they take.

A cell follows its target by itself, so it is brought up to date only when someone looks.
"""

from greenctl.studies.packet.kernel.state import (
    BUSY,
    EPSILON,
    IN_LEVEL,
    IN_SSB,
    IN_TRANSITION,
    NEVER,
    Record,
    Records,
    Sim,
)
from greenctl.support.jit import inlined, inner


@inlined
def last_opening(slot: int, period: int, offset: int) -> int:
    """Return when a periodic window, an SSB or an on-duration, last opened at or before `slot`."""
    return slot - (slot - offset) % period


@inlined
def _spend(cell: Record, usage: Record, power: float, until: float, repeats: int) -> None:
    time = (until - cell.clock) * repeats
    usage.time += time
    usage.energy += power * time
    cell.energy += power * time
    cell.clock = until


@inlined
def _goal_within(cell: Record, levels: Records, routes: Records, gap: float) -> int:
    """Return the level nearest to the target from which the cell is back within `gap`."""
    goal = cell.target
    while goal != cell.level and goal != 0:
        descent = routes[cell.level, goal].travel + levels[goal].hold
        spare = gap - descent - levels[goal].wake
        # An instant move with no time to spare would go down and up again without end.
        if spare > (-EPSILON if descent > 2 * EPSILON else EPSILON):
            break
        goal = goal - 1 if goal > cell.level else cell.level
    return goal


@inner
def _follow_target(
    cell: Record, levels: Records, routes: Records, usage: Records, until: int
) -> None:
    """Move toward the target, and be awake for each window.

    All whole periods between SSBs are alike, so one is followed and counted `repeats` times.
    """
    repeats = 1
    while cell.clock < until:
        if cell.clock < cell.arrive:
            _spend(cell, usage[cell.phase], cell.phase_power, min(cell.arrive, until), repeats)
            continue
        goal, start = cell.target, max(cell.clock, cell.free)
        opening = min(cell.next_ssb, cell.awake_by)
        if opening < NEVER:
            goal = _goal_within(cell, levels, routes, opening - start)
        if goal == cell.level:
            goal, start = 0, max(start, opening - levels[cell.level].wake)
        power = levels[cell.level].power if cell.level else cell.awake_power
        _spend(cell, usage[IN_LEVEL + cell.level], power, min(start, until), repeats)
        if start >= until:
            return
        if goal == cell.level:
            skipped = (repeats - 1) * cell.ssb_period
            cell.clock, cell.next_ssb = cell.clock + skipped, cell.next_ssb + skipped
            left = until - 1 - cell.next_ssb
            repeats = left // cell.ssb_period if left >= 2 * cell.ssb_period else 1
            cell.phase, cell.phase_power = IN_SSB, cell.ssb_power
            cell.arrive = cell.free = cell.next_ssb + cell.ssb_time
            cell.next_ssb += cell.ssb_period
        else:
            route = routes[cell.level, goal]
            cell.phase, cell.phase_power, cell.level = IN_TRANSITION, route.hop_power, route.hop
            cell.arrive = start + route.hop_time
            cell.free = cell.arrive + levels[route.hop].hold


@inlined
def settle(sim: Sim, index: int) -> None:
    """Bring the cell's level, time and energy up to the present boundary."""
    cell = sim.cells[index]
    if cell.clock < sim.run.now:
        levels, routes = sim.levels[cell.radio], sim.routes[cell.radio]
        _follow_target(cell, levels, routes, sim.usage[index], sim.run.now)


@inner
def settle_all(sim: Sim) -> None:
    for index in range(len(sim.cells)):
        settle(sim, index)


@inlined
def wake_time(sim: Sim, cell: Record) -> float:
    """Return when a settled cell would be awake if that were its target from now."""
    return max(cell.free, sim.run.now) + sim.levels[cell.radio, cell.level].wake


@inlined
def track_busy(sim: Sim, index: int) -> None:
    """Keep the list of cells that have an awake target and users waiting."""
    cell, busy = sim.cells[index], sim.lists[BUSY]
    if cell.target == 0 and cell.waiting:
        if cell.busy_position < 0:
            cell.busy_position = sim.run.busy_count
            busy[cell.busy_position] = index
            sim.run.busy_count += 1
    elif cell.busy_position >= 0:
        sim.run.busy_count -= 1
        moved = busy[sim.run.busy_count]
        busy[cell.busy_position] = moved
        sim.cells[moved].busy_position = cell.busy_position
        cell.busy_position = -1


@inlined
def set_target(sim: Sim, index: int, level: int) -> None:
    cell = sim.cells[index]
    if level != cell.target:
        settle(sim, index)
        cell.target = level
        cell.ready = wake_time(sim, cell)
        track_busy(sim, index)


@inlined
def set_point(sim: Sim, index: int, number: int) -> None:
    """Give the cell an operating point."""
    cell = sim.cells[index]
    if number == cell.point:
        return
    point = sim.points[cell.radio, number]
    if not cell.can_idle:
        settle(sim, index)
        cell.awake_power = point.power
    if point.antennas != sim.points[cell.radio, cell.point].antennas:
        cell.silent_until = max(cell.silent_until, sim.run.now + cell.switch_time)
    cell.point, cell.zoom, cell.tx, cell.gain = number, point.zoom, point.tx, point.gain
    cell.rate_scale = cell.full_rate_scale * point.band
    cell.send_power = point.power - cell.awake_power
