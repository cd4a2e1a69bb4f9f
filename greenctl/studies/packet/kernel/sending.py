"""One slot of sending: first fix who sends, then compute the rates and drain the queues."""

import math

from greenctl.studies.packet.kernel.events import notify_cell
from greenctl.studies.packet.kernel.queues import deliver, detach
from greenctl.studies.packet.kernel.radio import link_rate, steer
from greenctl.studies.packet.kernel.rewards import charge_sending
from greenctl.studies.packet.kernel.sleep import last_opening
from greenctl.studies.packet.kernel.state import BUSY, EPSILON, SENDERS, Record, Sim
from greenctl.support.jit import inlined

NOT_SERVED = -1.0
"""The rate of a user who takes no share of the slot. One with a rate of 0 does take a share."""
REVIEW_RATIO = 1.5
"""A cell reconsiders its operating point when a user's disturbance has moved by this factor."""


@inlined
def _is_served(sim: Sim, index: int, cell: Record) -> bool:
    """Return whether the cell covers a waiting user, and no handover interrupts it."""
    user = sim.users[index]
    if user.resumes > sim.run.now:
        return False
    return cell.zoom_count == 1 or sim.links[index, user.link].min_zoom <= cell.zoom


@inlined
def _start_sending(sim: Sim, serving: int) -> None:
    """List the cell as a sender if it is awake in this slot and serves a waiting user."""
    run, cell = sim.run, sim.cells[serving]
    if run.now >= cell.ssb_ahead:
        opening = last_opening(run.now, cell.ssb_period, 0)
        cell.ssb_ahead, cell.ssb_end = opening + cell.ssb_period, opening + cell.ssb_time
    cell.start = max(cell.ready, cell.silent_until, cell.ssb_end, float(run.now))
    if cell.start >= run.now + 1 - EPSILON:
        return
    index = cell.first_user
    while index >= 0:
        if _is_served(sim, index, cell):
            cell.sending_slot = run.now
            if not len(sim.surfaces):
                break
            if sim.links[index, sim.users[index].link].surface >= 0:
                steer(sim, sim.links[index, sim.users[index].link])
        index = sim.users[index].next_user
    if cell.sending_slot == run.now:
        sim.lists[SENDERS, run.sender_count] = serving
        run.sender_count += 1
        sim.radiated[serving] = cell.tx
        sim.carriers[cell.carrier].senders += 1
        sim.carriers[cell.carrier].radiated += cell.tx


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
def _send(sim: Sim, serving: int) -> None:
    run, cell = sim.run, sim.cells[serving]
    window = run.now + 1 - cell.start
    share = window if cell.per_link else window / cell.waiting
    # In most slots no packet ends, and then every user simply gets the same share.
    is_plain, has_moved, index = True, False, cell.first_user
    while index >= 0:
        user = sim.users[index]
        if _is_served(sim, index, cell):
            user.send_rate = link_rate(sim, index, cell)
            is_plain &= sim.packets[user.head].left > share * user.send_rate + EPSILON
            if run.review_slots:
                has_moved |= user.disturbance > REVIEW_RATIO * user.planned_disturbance
                has_moved |= user.planned_disturbance > REVIEW_RATIO * user.disturbance
        else:
            user.send_rate, is_plain = NOT_SERVED, False
        index = user.next_user

    time, finished = window, False
    if is_plain:
        _drain_heads(sim, cell, share)
    else:
        time, finished = _drain_queues(sim, cell, window)
    sim.sending[serving, cell.point] += time
    cell.energy += time * cell.send_power
    if finished:
        notify_cell(sim, serving, True)
    elif run.review_slots and cell.point_count > 1 and (has_moved or run.now >= cell.review):
        notify_cell(sim, serving, False)


@inlined
def _drain_heads(sim: Sim, cell: Record, share: float) -> None:
    """Send for `share` of the slot to each user, none of whose packets ends."""
    index = cell.first_user
    while index >= 0:
        user = sim.users[index]
        sent = share * user.send_rate
        sim.packets[user.head].left -= sent
        user.queued_bits -= sent
        user.sent_bits += sent
        if sim.run.learns:
            charge_sending(cell, user, sent, share)
        index = user.next_user


@inlined
def _drain_queues(sim: Sim, cell: Record, window: float) -> tuple[float, bool]:
    """Send through the ends of packets. Return the time taken, and whether a packet finished."""
    index = cell.first_user
    while index >= 0:
        user = sim.users[index]
        user.send_time = (
            max(user.queued_bits, EPSILON) / user.send_rate * (user.send_rate != NOT_SERVED)
        )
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
def send_slot(sim: Sim) -> int:
    """Run the present slot. Return the next slot in which one of the busy cells may send."""
    run, senders = sim.run, sim.lists[SENDERS]
    for position in range(run.sender_count):
        sim.radiated[senders[position]] = 0
    for carrier in sim.carriers:
        carrier.senders, carrier.radiated = 0, 0.0
    run.sender_count, run.sent_slot, earliest = 0, run.now, math.inf
    for position in range(run.busy_count):
        serving = sim.lists[BUSY, position]
        _start_sending(sim, serving)
        earliest = min(earliest, sim.cells[serving].start)
    for position in range(run.sender_count - 1, -1, -1):
        _send(sim, senders[position])
    return max(run.now + 1, int(earliest))
