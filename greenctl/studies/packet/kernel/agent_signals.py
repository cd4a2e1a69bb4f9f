"""What a cell's agent can see at a decision, in SI units.

A new signal goes at the end, since a user's network reads them by position.
"""

import numpy as np

from greenctl.studies.packet.kernel.points import expected_disturbance
from greenctl.studies.packet.kernel.queues import needed_zoom
from greenctl.studies.packet.kernel.radio import efficiency
from greenctl.studies.packet.kernel.records import Layout
from greenctl.studies.packet.kernel.sleep import wake_time
from greenctl.studies.packet.kernel.state import Record, Records, Sim
from greenctl.support.jit import inlined, inner


class Signals(Layout):
    """One cell. "The step" is the time since the last decision."""

    waiting_users: np.float32
    """Its users with packets queued."""
    queued_packets: np.float32
    """The packets in their queues."""
    queued_bits: np.float32
    """The bits of those packets that are still to be sent."""
    oldest_age_s: np.float32
    """The age of the oldest queued packet, or 0."""
    time_to_deadline_s: np.float32
    """The time to the nearest deadline, negative once passed. With no packets, a new one's."""
    link_rate_bps: np.float32
    """The waiting users' mean rate, each alone at the full operating point, or 0."""
    least_sinr: np.float32
    """The lowest of their ratios of signal to interference and noise at that point, or 0."""
    interference_to_noise: np.float32
    """Their mean ratio of interference to noise, or 0."""
    needed_zoom: np.float32
    """The smallest zoom level that covers them, counted from 0."""
    sleep_level: np.float32
    """The level at which it rests, or to which it is moving. 0 is awake."""
    time_to_wake_s: np.float32
    """How soon it could be awake."""
    radiated_share: np.float32
    """The power that its present operating point radiates, over the nominal point's."""
    idle_time_s: np.float32
    """The time since its queues ran empty, or 0 while packets wait."""
    time_to_ssb_s: np.float32
    """The time to its next synchronization signal block (SSB), or 0 if it sends none."""
    offered_bps: np.float32
    """Its users' traffic, as a long-term mean."""
    arrived_bps: np.float32
    """The bits that arrived in the step, over its length."""
    sent_bps: np.float32
    """The bits that it sent in the step, over its length."""
    sending_share: np.float32
    """The share of the step in which it sent data."""
    energy_j: np.float32
    """The energy that it used in the step."""
    delivered_packets: np.float32
    """The packets whose last bit it sent in the step."""
    late_packets: np.float32
    """The packets that passed their deadline, or were dropped, in the step."""
    throughput_sum_bps: np.float32
    """Size over delay, summed over the packets delivered in the step."""
    lost_throughput_bps: np.float32
    """The throughput that packets lost in the step, also by waiting, against an idle network's."""
    is_overruled: np.float32
    """1 while the guard keeps it awake or at full power for a deadline, and otherwise 0."""
    neighbours_sending_share: np.float32
    """The mean `sending_share` of its neighbours: the ten cells whose users it disturbs most."""
    neighbours_asleep_share: np.float32
    """The share of its neighbours whose `sleep_level` is not 0."""
    neighbours_waiting_users: np.float32
    """The sum of its neighbours' `waiting_users`."""
    neighbours_queued_bits: np.float32
    """The sum of its neighbours' `queued_bits`."""


SIGNAL_NAMES = tuple(Signals.__annotations__)


class Ledger(Layout):
    """A cell's totals since slot 0."""

    energy: float  # watt-slots
    sending: float  # slots
    arrived_bits: float
    sent_bits: float
    delivered: int  # packets
    late: int  # packets delivered late, dropped, or queued past their deadline
    throughput: float  # bits a slot, summed over the delivered packets
    lost: float  # bits a slot, summed over all packets


class QueueWatch(Layout):
    """What observing a user needs beyond its own record."""

    cell: int  # or -1 for a user whom nothing covers
    offered: float  # bits a slot
    ideal_throughput: float  # bits a slot of a mean packet, from an awake cell in an idle network
    passed: int  # its packets so far that were delivered or found overdue
    last_overdue: int  # the place in `packets` of the newest that was found overdue


@inlined
def _count_overdue(sim: Sim, user: Record, watch: Record) -> int:
    """Go on from the last packet that was found overdue, so that a long queue costs no time."""
    count = max(watch.passed - user.delivered, 0)
    place = sim.packets[watch.last_overdue].next if count else user.head
    while count < user.queued and sim.run.now - sim.packets[place].time > user.deadline:
        count, watch.last_overdue, place = count + 1, place, sim.packets[place].next
    watch.passed = user.delivered + count
    return count


@inlined
def _add_waiting_user(
    sim: Sim, index: int, watch: Record, total: Record, out: Record, slot_s: float
) -> None:
    user, cell = sim.users[index], sim.cells[watch.cell]
    link, head = sim.links[index, user.link], sim.packets[user.head]
    age, disturbance = sim.run.now - head.time, expected_disturbance(sim, index)
    full = sim.points[cell.radio, sim.zooms[cell.radio, link.min_zoom].full]
    sinr = link.expected_snr * full.gain / disturbance
    total.late += _count_overdue(sim, user, watch)
    total.lost -= user.queued * head.bits / (age + head.left / link.mean_rate)
    left_s = (user.deadline - age) * slot_s
    out.time_to_deadline_s = min(out.time_to_deadline_s, left_s) if out.queued_packets else left_s
    out.least_sinr = min(out.least_sinr, sinr) if out.queued_packets else sinr
    out.oldest_age_s = max(out.oldest_age_s, age * slot_s)
    out.queued_packets += user.queued
    out.queued_bits += user.queued_bits
    out.link_rate_bps += cell.full_rate_scale * efficiency(sim.run, sinr) / slot_s / cell.waiting
    out.interference_to_noise += (disturbance - 1) / cell.waiting


@inlined
def _describe_cell(sim: Sim, index: int, out: Record, slot_s: float) -> None:
    cell, now = sim.cells[index], sim.run.now
    out.waiting_users, out.needed_zoom = cell.waiting, needed_zoom(sim, cell)
    out.sleep_level, out.radiated_share = cell.level, cell.tx
    out.time_to_wake_s = (wake_time(sim, cell) - now) * slot_s
    out.idle_time_s = 0 if cell.waiting else (now - cell.idle_since) * slot_s
    out.time_to_ssb_s = -now % cell.ssb_period * slot_s if cell.ssb_period else 0
    out.time_to_deadline_s = cell.deadline * slot_s
    out.queued_packets = out.queued_bits = out.oldest_age_s = out.offered_bps = 0
    out.link_rate_bps = out.least_sinr = out.interference_to_noise = 0


@inlined
def _describe_step(total: Record, before: Record, out: Record, slots: int, slot_s: float) -> None:
    out.arrived_bps = (total.arrived_bits - before.arrived_bits) / (slots * slot_s)
    out.sent_bps = (total.sent_bits - before.sent_bits) / (slots * slot_s)
    out.sending_share = (total.sending - before.sending) / slots
    out.energy_j = (total.energy - before.energy) * slot_s
    out.delivered_packets = total.delivered - before.delivered
    out.late_packets = total.late - before.late
    out.throughput_sum_bps = (total.throughput - before.throughput) / slot_s
    out.lost_throughput_bps = (total.lost - before.lost) / slot_s


@inlined
def _describe_neighbours(sim: Sim, index: int, signals: Records) -> None:
    count, sending, asleep, waiting, bits = 0, 0.0, 0, 0.0, 0.0
    for neighbour in sim.victims[index]:
        if neighbour >= 0:
            other = signals[neighbour]
            count, sending = count + 1, sending + other.sending_share
            asleep += other.sleep_level > 0
            waiting, bits = waiting + other.waiting_users, bits + other.queued_bits
    out = signals[index]
    out.neighbours_sending_share = sending / max(count, 1)
    out.neighbours_asleep_share = asleep / max(count, 1)
    out.neighbours_waiting_users, out.neighbours_queued_bits = waiting, bits


@inner
def observe_cells(
    sim: Sim, watches: Records, ledgers: Records, signals: Records, slots: int, slot_s: float
) -> None:
    """Write the settled cells' signals after a step of `slots`. `ledgers` is [now or before, C]."""
    totals, before = ledgers[0], ledgers[1]
    for index, cell in enumerate(sim.cells):
        before[index] = totals[index]
        total = totals[index]
        total.energy, total.sending = cell.energy, 0
        for point in range(cell.point_count):
            total.sending += sim.sending[index, point]
        total.arrived_bits = total.sent_bits = total.delivered = 0
        total.late = total.throughput = total.lost = 0
        _describe_cell(sim, index, signals[index], slot_s)
    for index, user in enumerate(sim.users):
        watch = watches[index]
        if watch.cell < 0:
            continue
        total, packets = totals[watch.cell], user.delivered + user.dropped + user.queued
        total.arrived_bits += user.arrived_bits
        total.sent_bits += user.sent_bits
        total.delivered += user.delivered
        total.late += user.late + user.dropped
        total.throughput += user.throughput_sum
        total.lost += packets * watch.ideal_throughput - user.throughput_sum
        signals[watch.cell].offered_bps += watch.offered / slot_s
        if user.queued:
            _add_waiting_user(sim, index, watch, total, signals[watch.cell], slot_s)
    for index in range(len(signals)):
        _describe_step(totals[index], before[index], signals[index], slots, slot_s)
    for index in range(len(signals)):
        _describe_neighbours(sim, index, signals)
