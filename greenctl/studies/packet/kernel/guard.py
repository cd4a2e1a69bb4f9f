"""The deadline guard: how long a cell may go on sleeping, and how deep, at pessimistic rates."""

import math

from greenctl.studies.packet.kernel.sleep import last_opening, settle
from greenctl.studies.packet.kernel.state import EPSILON, NEVER, Record, Sim
from greenctl.support.jit import inlined


@inlined
def guarded_time(link: Record, bits: float) -> float:
    """Return the time T for `bits`, from T x rate - sqrt(T) x spread = bits: fades average out."""
    rate, spread = link.guard_rate, link.guard_spread
    if bits <= rate - spread:
        return bits / (rate - spread)
    return ((spread + math.sqrt(spread * spread + 4 * rate * bits)) / (2 * rate)) ** 2


@inlined
def due_time(sim: Sim, user: Record) -> float:
    """Return when the user's oldest packet should be through, leaving the guard's margin."""
    return sim.packets[user.head].time + user.deadline * (1 - sim.run.margin)


@inlined
def assess_backlog(sim: Sim, cell: Record) -> None:
    """Set the time that the cell's queues need, and the latest start that meets each deadline."""
    cell.work, cell.oldest, index = 0.0, NEVER, cell.first_user
    while index >= 0:
        user = sim.users[index]
        cell.oldest = min(cell.oldest, sim.packets[user.head].time)
        user.send_time = guarded_time(sim.links[index, user.link], user.queued_bits)
        cell.work = max(cell.work, user.send_time) if cell.per_link else cell.work + user.send_time
        index = user.next_user
    cell.latest, index = NEVER, cell.first_user
    sharers = 1 if cell.per_link else cell.waiting
    while index >= 0:
        user = sim.users[index]
        cell.latest = min(
            cell.latest, due_time(sim, user) - min(cell.work, sharers * user.send_time)
        )
        index = user.next_user


@inlined
def alarm_for(sim: Sim, cell: Record, level: int, max_wait: float) -> int:
    """Return the last boundary at which a cell with this target may start to wake, or -1 if now.

    Its oldest packet waits no longer than `max_wait`. A cell that wakes for its SSBs anyway takes
    the last of those that is early enough, and without one only a deadline is worth waiting for.
    """
    now, bound = sim.run.now, cell.oldest + max_wait
    latest = min(cell.latest - cell.ssb_time, bound)
    if latest < now:
        return -1
    if cell.ssb_period:
        last_ssb = last_opening(int(latest), cell.ssb_period, 0)
        if last_ssb >= now or latest == bound:
            return last_ssb if last_ssb > now else -1
    rests = cell.free
    if level != cell.level:
        travel = sim.routes[cell.radio, cell.level, level].travel
        rests = max(rests, now) + travel + sim.levels[cell.radio, level].hold
    start = latest - sim.levels[cell.radio, level].wake + EPSILON
    return int(start) if start >= max(rests, now + 1) else -1


@inlined
def _response(sim: Sim, cell: Record, level: int) -> float:
    """Return the longest that any later packet could wait for a cell with this target."""
    levels = sim.levels[cell.radio]
    present = max(cell.free - sim.run.now, 1) + levels[cell.level].wake
    if level == cell.level and not cell.ssb_period:
        return present
    return max(present, levels[level].round_trip) + cell.ssb_time


@inlined
def _exposure(sim: Sim, cell: Record, level: int, user: int, position: int) -> float:
    """Return for how many slots a packet arriving for this link would be late."""
    link = sim.links[user, position]
    if position != sim.users[user].serving_link and sim.run.interruption > link.slack:
        return math.inf
    excess = _response(sim, cell, level) - link.slack
    if excess <= 0:
        return 0.0
    lasting = cell.ssb_period or sim.levels[cell.radio, level].wake + 1 > link.slack
    return math.inf if lasting else excess


@inlined
def sleep_risk(sim: Sim, index: int, level: int) -> float:
    """Return the expected weight of the future packets that this target makes late.

    A user is safe as long as one of its cells could answer in time, with the handover.
    """
    cell = sim.cells[index]
    if _response(sim, cell, level) <= cell.safe_response:
        return 0.0
    risk = 0.0
    for position in range(cell.first_reach, cell.end_reach):
        user, own = sim.reach[position].user, sim.reach[position].link
        if sim.run.pins_users and own != sim.users[user].serving_link:
            continue
        exposure = _exposure(sim, cell, level, user, own)
        for choice in range(0 if sim.run.pins_users else sim.users[user].link_count):
            link = sim.links[user, choice]
            if exposure > 0 and link.usable and link.cell != index:
                settle(sim, link.cell)
                other = sim.cells[link.cell]
                exposure = min(exposure, _exposure(sim, other, other.target, user, choice))
        if exposure > 0:
            risk += sim.users[user].rate * sim.users[user].weight * exposure
    return risk
