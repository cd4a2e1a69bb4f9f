"""What each operating point would cost a cell for the work that it has waiting.

    cost = (power - rest power + crowding + harm) x slowdown + sum over users of delay x slowdown

`slowdown` is the sending time over that at the full point. `delay` is the price of the throughput
that a file loses for each slot that it takes longer, and `harm` the price of the rate that the
neighbours' users lose. All rest on the interference of the slot before, never on the coming one.
"""

import math

from greenctl.studies.packet.kernel.guard import due_time
from greenctl.studies.packet.kernel.radio import mean_disturbance
from greenctl.studies.packet.kernel.state import Record, Sim
from greenctl.support.jit import inlined, inner

OUTAGE_SHARE = 0.05
"""The share of its rate that a link is expected to keep below the least SINR."""
LINEAR_HARM = 0.2
"""Interference below this share of a user's disturbance harms in proportion to its power."""
STRONGEST_INTERFERERS = 8


@inlined
def expected_efficiency(run: Record, sinr: float) -> float:
    """Return the expected bit/s/Hz, which is never 0."""
    if sinr >= run.capped_sinr:
        return run.max_efficiency
    return run.attenuation * math.log2(1 + sinr) * (OUTAGE_SHARE if sinr < run.min_sinr else 1)


@inlined
def expected_disturbance(sim: Sim, index: int) -> float:
    """Return the disturbance that a waiting user had, or would have had, in the slot before."""
    user = sim.users[index]
    if user.heard_slot == sim.run.now - 1:
        return user.disturbance
    is_quiet = sim.run.sent_slot != sim.run.now - 1
    return 1.0 if is_quiet else mean_disturbance(sim, index)


@inlined
def _delay_cost(sim: Sim, user: Record, rate: float) -> float:
    """Return price x throughput / delay: the slope of size / delay, for the delay now expected."""
    run, packet = sim.run, sim.packets[user.head]
    delay = run.now - packet.time + packet.left / rate
    throughput = (1 - run.fairness) * packet.bits / delay + run.fairness * run.mean_throughput
    return user.queued * run.price * throughput / delay


@inlined
def _quote_own_users(sim: Sim, cell: Record, first: int) -> None:
    run, points = sim.run, sim.points[cell.radio]
    full = points[sim.zooms[cell.radio, cell.needed_zoom].full]
    rate_scale = cell.full_rate_scale / (1 if cell.per_link else cell.waiting)
    cell.delay_cost, index = 0.0, cell.first_user
    while index >= 0:
        user = sim.users[index]
        user.planned_disturbance = expected_disturbance(sim, index)
        sinr = sim.links[index, user.link].expected_snr / user.planned_disturbance
        full_efficiency = expected_efficiency(run, sinr * full.gain)
        delay_cost = _delay_cost(sim, user, rate_scale * full_efficiency)
        cell.delay_cost += delay_cost
        full_time = user.queued_bits / (rate_scale * full_efficiency)
        urgency = run.stretch * full_time / max(due_time(sim, user) - run.now, 1)
        for number in range(first, cell.point_count):
            point, quote = points[number], sim.quotes[number]
            slowdown = full_efficiency / (point.band * expected_efficiency(run, sinr * point.gain))
            if point.antennas != points[cell.point].antennas:
                slowdown += (
                    max(run.now + cell.switch_time - max(cell.ready, run.now), 0) / full_time
                )
            quote.slowdown += slowdown / cell.waiting
            quote.delay_cost += delay_cost * slowdown
            quote.urgency = max(quote.urgency, urgency * slowdown)
        index = user.next_user


@inlined
def _snr_from(sim: Sim, user: int, cell: int) -> float:
    """Return how loud a cell is to a waiting user, if it is among the loudest."""
    position = sim.users[user].link
    for number in range(min(sim.links[user, position].interferer_count, STRONGEST_INTERFERERS)):
        if sim.interferers[user, position, number].cell == cell:
            return sim.interferers[user, position, number].snr
    return 0.0


@inlined
def _quote_harm(sim: Sim, index: int, first: int) -> None:
    """Charge the share of its rate that each neighbour's user loses, at that cell's own costs."""
    run, cell = sim.run, sim.cells[index]
    points, linear = sim.points[cell.radio], 0.0
    for neighbour in sim.victims[index]:
        if neighbour < 0 or sim.radiated[neighbour] == 0 or not sim.cells[neighbour].waiting:
            continue
        other = sim.cells[neighbour]
        busy_cost = other.send_power + other.awake_power - other.rest_power + other.crowding_cost
        weight = run.harm_weight * (busy_cost + other.delay_cost) / other.waiting
        victim = other.first_user
        while victim >= 0:
            user, snr = sim.users[victim], _snr_from(sim, victim, index)
            if snr and user.heard_slot == run.now - 1:
                signal = sim.links[victim, user.link].expected_snr * other.gain
                quiet = max(user.disturbance - snr * sim.radiated[index], 1)
                loss = weight / expected_efficiency(run, signal / quiet)
                if snr < LINEAR_HARM * quiet:
                    linear += weight - loss * expected_efficiency(run, signal / (quiet + snr))
                else:
                    for number in range(first, cell.point_count):
                        left = expected_efficiency(run, signal / (quiet + snr * points[number].tx))
                        sim.quotes[number].harm_cost += weight - loss * left
            victim = user.next_user
    for number in range(first, cell.point_count):
        sim.quotes[number].harm_cost += linear * points[number].tx


@inner
def quote_points(sim: Sim, index: int) -> int:
    """Fill in the quotes of the points that cover the waiting users, and return the cheapest."""
    run, cell = sim.run, sim.cells[index]
    first = cheapest = sim.zooms[cell.radio, cell.needed_zoom].first
    for quote in sim.quotes[first : cell.point_count]:
        quote.slowdown = quote.delay_cost = quote.harm_cost = quote.urgency = 0.0
    _quote_own_users(sim, cell, first)
    if run.sent_slot == run.now - 1 and run.harm_weight:
        _quote_harm(sim, index, first)
    for number in range(first, cell.point_count):
        quote, power = sim.quotes[number], sim.points[cell.radio, number].power
        busy_cost = max(power - cell.rest_power, 1e-9) + cell.crowding_cost + quote.harm_cost
        # A point that would miss a deadline is dear, and ever more so the slower it is.
        quote.cost = (busy_cost * quote.slowdown + quote.delay_cost) * max(quote.urgency, 1) ** 4
        if quote.cost < sim.quotes[cheapest].cost:
            cheapest = number
    cell.cheapest, cell.review = cheapest, run.now + run.review_slots - 1
    return cheapest
