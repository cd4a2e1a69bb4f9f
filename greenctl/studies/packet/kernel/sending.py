"""One slot of sending: first fix who sends, then compute the rates and drain the queues."""

import math

from greenctl.studies.packet.kernel.arithmetic import natural
from greenctl.studies.packet.kernel.events import notify_cell
from greenctl.studies.packet.kernel.queues import deliver, detach
from greenctl.studies.packet.kernel.radio import link_sinr, steer, to_efficiencies
from greenctl.studies.packet.kernel.rewards import charge_interference, charge_sending
from greenctl.studies.packet.kernel.sleep import last_opening
from greenctl.studies.packet.kernel.state import BUSY, EPSILON, SENDERS, SERVED, Record, Sim
from greenctl.support.jit import inlined

NOT_SERVED = -1.0
"""The rate of a user who takes no share of the slot. One with a rate of 0 does take a share."""
REVIEW_RATIO = 1.5
"""A cell reconsiders its operating point when a user's disturbance has moved by this factor."""


@inlined
def _list_served(sim: Sim, cell: Record, count: int) -> int:
    """Add the waiting users that the cell covers and no handover interrupts. Return the count."""
    index = cell.first_user
    while index >= 0:
        user = sim.users[index]
        user.send_rate = NOT_SERVED
        if user.resumes <= sim.run.now and user.min_zoom <= cell.zoom:
            sim.lists[SERVED, natural(count)] = index
            count += 1
        index = user.next_user
    return count


@inlined
def _start_sending(sim: Sim, serving: int, served: int) -> int:
    """List the cell as a sender if it is awake and serves a user. Return the users listed."""
    run, cell = sim.run, sim.cells[serving]
    if run.now >= cell.ssb_ahead:
        opening = last_opening(run.now, cell.ssb_period, 0)
        cell.ssb_ahead, cell.ssb_end = opening + cell.ssb_period, opening + cell.ssb_time
    cell.start = max(max(cell.ready, cell.silent_until), max(cell.ssb_end, float(run.now)))
    window = run.now + 1 - cell.start
    count = _list_served(sim, cell, served) if window > EPSILON else served
    if count > served:
        cell.sending_slot, cell.ends_packet, cell.is_disturbed = run.now, False, False
        cell.share = window if cell.per_link else window / (count - served)
        sim.lists[SENDERS, natural(run.sender_count)] = serving
        run.sender_count += 1
        sim.radiated[serving] = cell.tx
        carrier = sim.carriers[natural(cell.carrier)]
        carrier.senders += 1
        carrier.radiated += cell.tx
    return count


@inlined
def _drain_head(sim: Sim, user: Record, cell: Record, share: float) -> None:
    sent = share * user.send_rate
    sim.packets[natural(user.head)].left -= sent
    user.queued_bits -= sent
    user.sent_bits += sent
    if sim.run.learns:
        charge_sending(cell, user, sent, share)


@inlined
def _send_share(sim: Sim, user: Record, efficiency: float) -> None:
    """Give the user an equal share of the slot, which is final unless a packet of the cell ends."""
    cell, packet = sim.cells[natural(user.cell)], sim.packets[natural(user.head)]
    user.send_rate = cell.rate_scale * efficiency
    ends_packet = packet.left <= cell.share * user.send_rate + EPSILON
    cell.ends_packet |= ends_packet
    user.send_time = 0.0 if ends_packet else cell.share
    _drain_head(sim, user, cell, user.send_time)
    if sim.run.review_slots:
        cell.is_disturbed |= user.disturbance > REVIEW_RATIO * user.planned_disturbance
        cell.is_disturbed |= user.planned_disturbance > REVIEW_RATIO * user.disturbance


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
    while user.queued and sent + sim.packets[user.head].left <= budget + EPSILON:
        sent += sim.packets[user.head].left
        time = sent / user.send_rate
        deliver(
            sim, user, cell, cell.start + (time if cell.per_link else _elapsed(sim, cell, time))
        )
    if user.queued and budget > sent:
        sim.packets[user.head].left -= budget - sent
        sent = budget
    user.queued_bits = user.queued_bits - sent if user.queued else 0.0
    user.sent_bits += sent
    if sim.run.learns:
        charge_sending(cell, user, sent, min(share, user.send_time))
    return user.queued < queued


@inlined
def _drain_queues(sim: Sim, cell: Record, window: float) -> tuple[float, bool]:
    """Send through the ends of packets. Return the time taken, and whether a packet finished."""
    index = cell.first_user
    while index >= 0:
        user = sim.users[index]
        if user.send_rate == NOT_SERVED:
            user.send_time = 0.0
        else:
            if user.send_time:
                _drain_head(sim, user, cell, -user.send_time)  # take back its equal share
            user.send_time = max(user.queued_bits, EPSILON) / user.send_rate
        index = user.next_user
    share = _equal_share(sim, cell, window)
    time, finished, index = _elapsed(sim, cell, share), False, cell.first_user
    while index >= 0:
        if sim.users[index].send_rate != NOT_SERVED:
            finished |= _drain(sim, sim.users[index], cell, share)
        index = sim.users[index].next_user
    index = cell.first_user if finished else -1
    while index >= 0:
        if not sim.users[index].queued:
            detach(sim, index)
        index = sim.users[index].next_user
    return time, finished


@inlined
def _finish_sending(sim: Sim, serving: int) -> None:
    """Send through the ends of packets, charge the slot, and have the cell's plan reviewed."""
    run, cell = sim.run, sim.cells[serving]
    time, finished = run.now + 1 - cell.start, False
    if run.learns and run.pins_users:
        charge_interference(sim, cell, cell.share)
    if cell.ends_packet:
        time, finished = _drain_queues(sim, cell, time)
    sim.sending[serving, natural(cell.point)] += time
    cell.energy += time * cell.send_power
    may_adapt = run.review_slots and cell.point_count > 1
    if finished or (may_adapt and (cell.is_disturbed or run.now >= cell.review)):
        notify_cell(sim, serving, finished)


@inlined
def send_slot(sim: Sim) -> int:
    """Run the present slot. Return the next slot in which one of the busy cells may send.

    Each step is one loop over all served users, whose passes the processor can overlap.
    """
    run, senders, users = sim.run, sim.lists[SENDERS], sim.lists[SERVED]
    for position in range(run.sender_count):
        sim.radiated[natural(senders[position])] = 0
    for number in range(len(sim.carriers)):
        sim.carriers[number].senders, sim.carriers[number].radiated = 0, 0.0
    run.sender_count, run.sent_slot, earliest, served = 0, run.now, math.inf, 0
    for position in range(run.busy_count):
        serving = natural(sim.lists[BUSY, position])
        served = _start_sending(sim, serving, served)
        earliest = min(earliest, sim.cells[serving].start)
    for position in range(served if len(sim.surfaces) else 0):
        steer(sim, users[position])
    for position in range(served):
        sim.sinrs[position] = link_sinr(sim, natural(users[position]))
    to_efficiencies(run, sim.sinrs, served)
    for position in range(served):
        _send_share(sim, sim.users[natural(users[position])], sim.sinrs[position])
    for position in range(run.sender_count - 1, -1, -1):
        _finish_sending(sim, natural(senders[position]))
    return max(run.now + 1, int(earliest))
