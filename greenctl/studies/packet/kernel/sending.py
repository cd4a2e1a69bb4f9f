"""One slot of sending: first fix who sends, then compute the rates and drain the queues."""

import math

from greenctl.studies.packet.kernel.events import notify_cell
from greenctl.studies.packet.kernel.queues import deliver, detach
from greenctl.studies.packet.kernel.radio import link_rate, steer
from greenctl.studies.packet.kernel.state import BUSY, EPSILON, IN_LEVEL, Record, Sim
from greenctl.support.jit import inlined


@inlined
def _start_sending(sim: Sim, cell: Record) -> None:
    """Mark the cell as a sender if it is awake in this slot and covers a waiting user."""
    now = sim.run.now
    cell.start = max(cell.ready, now)
    if cell.ssb_period:
        last_ssb = (int(cell.start + EPSILON) // cell.ssb_period) * cell.ssb_period
        cell.start = max(cell.start, last_ssb + cell.ssb_time)
    if cell.start >= now + 1 - EPSILON:
        return
    index = cell.first_user
    while index >= 0:
        link = sim.links[index, sim.users[index].link]
        if link.min_zoom <= cell.zoom:
            cell.sending_slot = now
            if link.surface >= 0:
                steer(sim, link)
        index = sim.users[index].next_user
    if cell.sending_slot == now:
        carrier = sim.carriers[cell.carrier]
        carrier.senders = carrier.senders + 1 if carrier.slot == now else 1
        carrier.slot = now


@inlined
def _elapsed(sim: Sim, cell: Record, share: float) -> float:
    """Return how long it takes until each user has had `share` of the whole band, or is done."""
    total, index = 0.0, cell.first_user
    while index >= 0:
        time = min(sim.users[index].send_time, share)
        total = max(total, time) if cell.per_link else total + time
        index = sim.users[index].next_user
    return total


@inlined
def _equal_share(sim: Sim, cell: Record, window: float) -> float:
    """Return each user's time with the whole band, when those that finish leave it to the rest."""
    if cell.per_link or cell.waiting == 1:
        return window
    share = 0.0
    while True:
        spare, hungry, index = window, 0, cell.first_user
        while index >= 0:
            if sim.users[index].send_time <= share:
                spare -= sim.users[index].send_time
            else:
                hungry += 1
            index = sim.users[index].next_user
        if not hungry or spare / hungry <= share:
            return share
        share = spare / hungry


@inlined
def _drain(sim: Sim, user: Record, cell: Record, share: float) -> bool:
    """Send for `share` of the slot at the user's rate. Return whether a packet finished."""
    queued, sent = user.queued, 0.0
    budget = math.inf if user.send_time <= share else share * user.send_rate
    while user.queued and sent + sim.packets[user.head].left <= budget:
        sent += sim.packets[user.head].left
        time = sent / user.send_rate
        deliver(
            sim, user, cell, cell.start + (time if cell.per_link else _elapsed(sim, cell, time))
        )
    if user.queued:
        sim.packets[user.head].left -= budget - sent
        sent = budget
    user.queued_bits = user.queued_bits - sent if user.queued else 0.0
    user.sent_bits += sent
    cell.cost_offset -= sent * user.nominal_cost
    return user.queued < queued


@inlined
def _send(sim: Sim, serving: int) -> None:
    cell = sim.cells[serving]
    index = cell.first_user
    while index >= 0:
        user = sim.users[index]
        user.send_rate = user.send_time = 0.0
        if sim.links[index, user.link].min_zoom <= cell.zoom:
            user.send_rate = link_rate(sim, index, cell)
            user.send_time = max(user.queued_bits, EPSILON) / user.send_rate
        index = user.next_user
    share = _equal_share(sim, cell, sim.run.now + 1 - cell.start)

    # `settle` counts all the time awake as idle, so the sending moves out of that account.
    time, power = _elapsed(sim, cell, share), sim.zooms[cell.radio, cell.zoom].power
    idle = sim.usage[serving, IN_LEVEL]
    active = sim.usage[serving, IN_LEVEL + sim.levels.shape[1] + cell.zoom]
    idle.time -= time
    idle.energy -= time * cell.awake_power
    active.time += time
    active.energy += time * power
    cell.energy += time * (power - cell.awake_power)

    finished, index = False, cell.first_user
    while index >= 0:
        if sim.users[index].send_rate > 0:
            finished |= _drain(sim, sim.users[index], cell, share)
        index = sim.users[index].next_user
    if finished:
        index = cell.first_user
        while index >= 0:
            if not sim.users[index].queued:
                detach(sim, index)
            index = sim.users[index].next_user
        notify_cell(sim, serving, True)


@inlined
def send_slot(sim: Sim) -> int:
    """Run the present slot. Return the next slot in which one of the busy cells may send."""
    busy, now = sim.lists[BUSY], sim.run.now
    earliest = math.inf
    for position in range(sim.run.busy_count):
        cell = sim.cells[busy[position]]
        _start_sending(sim, cell)
        earliest = min(earliest, cell.start)
    # Backwards, because a cell that empties is replaced by the list's last.
    for position in range(sim.run.busy_count - 1, -1, -1):
        if sim.cells[busy[position]].sending_slot == now:
            _send(sim, busy[position])
    return max(now + 1, int(earliest))
