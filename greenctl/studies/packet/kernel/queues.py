"""Packet arrivals, each user's queue, and each cell's list of waiting users."""

import math

from greenctl.studies.packet.kernel.draws import exponential
from greenctl.studies.packet.kernel.events import set_timer
from greenctl.studies.packet.kernel.rewards import charge_delivery
from greenctl.studies.packet.kernel.sleep import track_busy
from greenctl.studies.packet.kernel.state import (
    DELAY_BINS,
    DELAY_BINS_PER_OCTAVE,
    DELAY_LOWEST_OCTAVE,
    EPSILON,
    NEVER,
    Record,
    Sim,
)
from greenctl.support.jit import inlined


@inlined
def draw_arrival(sim: Sim, user: Record) -> None:
    """Set the user's next packet, from its own stream or its place in the trace."""
    source = sim.sources[user.type]
    if user.rate == 0:
        user.next_arrival = NEVER
    elif source.trace_span == 0:
        user.next_arrival += user.gap_scale * source.mean_gap * exponential(user.key, user.draws)
        user.next_bits = source.bits
        user.draws += 1
    elif source.trace_first == source.trace_end:
        user.next_arrival = NEVER
    else:
        if user.trace_position == source.trace_end:
            user.trace_position = source.trace_first
            user.trace_start += source.trace_span
        user.next_arrival = user.gap_scale * (
            user.trace_start + sim.traces[user.trace_position].time
        )
        user.next_bits = sim.traces[user.trace_position].bits
        user.trace_position += 1


@inlined
def await_arrival(sim: Sim, index: int) -> None:
    """A packet can be sent from the first boundary after it arrives."""
    due = int(min(sim.users[index].next_arrival, NEVER)) + 1
    set_timer(sim.timers, len(sim.cells) + index, due)


@inlined
def has_room(sim: Sim) -> bool:
    return sim.run.free_packet >= 0 or sim.run.fresh_packet < len(sim.packets)


@inlined
def enqueue(sim: Sim, index: int) -> None:
    """Queue the user's next packet, or count it as dropped."""
    run, user = sim.run, sim.users[index]
    user.arrived_bits += user.next_bits
    if user.link_count == 0 or user.queued >= run.queue_limit:
        user.dropped += 1
        run.late += 1
        user.dropped_bits += user.next_bits
        return
    if run.free_packet >= 0:
        place = run.free_packet
        run.free_packet = sim.packets[place].next
    else:
        place = run.fresh_packet
        run.fresh_packet += 1
    packet = sim.packets[place]
    packet.next, packet.user, packet.time = -1, index, user.next_arrival
    packet.bits = packet.left = user.next_bits
    if user.queued:
        sim.packets[user.tail].next = place
    else:
        user.head, user.backlog_since = place, run.now
    user.tail = place
    user.queued += 1
    user.queued_bits += user.next_bits


@inlined
def deliver(sim: Sim, user: Record, cell: Record, time: float) -> None:
    """Count the head of the queue as finished at `time`, and free its place."""
    place = user.head
    packet = sim.packets[place]
    delay = max(time - packet.time, EPSILON)
    user.delivered += 1
    user.delay_sum += delay
    user.throughput_sum += packet.bits / delay
    sim.run.delivered += 1
    sim.run.throughput_sum += packet.bits / delay
    position = int((math.log2(delay / user.deadline) - DELAY_LOWEST_OCTAVE) * DELAY_BINS_PER_OCTAVE)
    sim.delays[user.type, min(max(position, 0), DELAY_BINS - 1)] += 1
    if delay > user.deadline:
        user.late += 1
        sim.run.late += 1
    if sim.run.learns:
        charge_delivery(sim.run, cell, user, packet.bits, delay)
    user.head = packet.next
    user.queued -= 1
    packet.next, packet.user = sim.run.free_packet, -1
    sim.run.free_packet = place


@inlined
def hand_over(sim: Sim, user: Record, link: int) -> None:
    """Connect a user by `link`. A change of cell interrupts its data."""
    if link != user.serving_link:
        user.serving_link, user.resumes = link, sim.run.now + sim.run.interruption
        user.handovers += 1


@inlined
def attach(sim: Sim, index: int, position: int) -> None:
    """Put a user with packets on the list of the link's cell."""
    user, link = sim.users[index], sim.links[index, position]
    cell = sim.cells[link.cell]
    hand_over(sim, user, position)
    user.link, user.heard_slot = position, -NEVER
    user.cell, user.min_zoom, user.surface = link.cell, link.min_zoom, link.surface
    user.snr, user.distant_snr = link.snr, link.distant_snr
    user.next_user = cell.first_user
    cell.first_user = index
    cell.waiting += 1
    track_busy(sim, link.cell)


@inlined
def detach(sim: Sim, index: int) -> None:
    user = sim.users[index]
    cell = sim.cells[user.cell]
    if cell.first_user == index:
        cell.first_user = user.next_user
    else:
        before = sim.users[cell.first_user]
        while before.next_user != index:
            before = sim.users[before.next_user]
        before.next_user = user.next_user
    user.link = -1
    cell.waiting -= 1
    if not cell.waiting:
        cell.emptied, cell.idle_since = True, sim.run.now
        track_busy(sim, user.cell)


@inlined
def needed_zoom(sim: Sim, cell: Record) -> int:
    """Return the smallest zoom level that covers the cell's waiting users."""
    zoom, index = 0, cell.first_user
    while index >= 0:
        zoom = max(zoom, sim.users[index].min_zoom)
        index = sim.users[index].next_user
    return zoom
