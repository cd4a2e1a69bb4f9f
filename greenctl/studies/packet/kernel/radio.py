"""A link's rate in one slot: fading, surfaces and the cells that send at the same time."""

import math

import numpy as np

from greenctl.studies.packet.kernel.draws import exponential, scramble
from greenctl.studies.packet.kernel.state import Record, Sim
from greenctl.support.jit import inlined


@inlined
def efficiency(run: Record, sinr: float) -> float:
    """Return bit/s/Hz: Shannon's, attenuated and capped as in TR 36.942 Annex A."""
    if sinr < run.min_sinr:
        return 0.0
    return min(run.attenuation * math.log2(1 + sinr), run.max_efficiency)


@inlined
def fade(sim: Sim, user: int, cell: int) -> float:
    if not sim.run.rayleigh:
        return 1.0
    return exponential(scramble(sim.run.fading_key, user * len(sim.cells) + cell), sim.run.now)


@inlined
def steer(sim: Sim, link: Record) -> None:
    """Add a sending link to those that its surface steers, if the pool has that set."""
    surface, nobody = sim.surfaces[link.surface], sim.steered_sets.shape[1] - 1
    if surface.slot != sim.run.now:
        surface.slot = sim.run.now
        surface.steering_slots += 1
        surface.first = surface.second = surface.third = nobody
    if surface.third == nobody:
        first = min(surface.first, link.surface_index)
        third = max(surface.second, link.surface_index)
        second = surface.first + surface.second + link.surface_index - first - third
        row = sim.steered_sets[link.surface, first, second, third]
        if row >= 0:
            surface.first, surface.second, surface.third, surface.row = first, second, third, row


@inlined
def interference(sim: Sim, user: int, link: int, carrier: Record) -> float:
    """Return the power of the other cells that send in this slot, over the noise."""
    if carrier.senders < 2:
        return 0.0
    total = sim.links[user, link].distant_snr * (carrier.senders - 1) / (carrier.cells - 1)
    for position in range(sim.interferers.shape[2]):
        other = sim.interferers[user, link, position]
        if other.cell < 0:
            break
        if sim.cells[other.cell].sending_slot == sim.run.now:
            total += other.snr * sim.cells[other.cell].tx * fade(sim, user, other.cell)
    return total


@inlined
def link_rate(sim: Sim, user: int, cell: Record) -> float:
    """Return the bits that the user's link would carry in this slot with the whole band."""
    run, position = sim.run, sim.users[user].link
    link = sim.links[user, position]
    if link.surface >= 0:
        bits = scramble(scramble(run.fading_key, -2 - link.surface), run.now)
        draw = bits % np.uint64(sim.surface_gains.shape[1])
        gain = sim.surface_gains[sim.surfaces[link.surface].row, draw, link.surface_index]
    else:
        gain = fade(sim, user, link.cell)
    disturbance = 1 + interference(sim, user, position, sim.carriers[cell.carrier])
    return cell.rate_scale * efficiency(run, link.snr * cell.tx * gain / disturbance)


@inlined
def link_slowdown(sim: Sim, index: int, position: int) -> float:
    """Return how many times longer a link takes because of the cells that are busy now."""
    user, link = sim.users[index], sim.links[index, position]
    serving = sim.links[index, user.link].cell if user.link >= 0 else -1
    disturbance = 1.0
    for other in sim.interferers[index, position]:
        if other.cell >= 0 and sim.cells[other.cell].busy_position >= 0:
            falls_silent = other.cell == serving and sim.cells[serving].waiting == 1
            disturbance += 0 if falls_silent else other.snr
    if disturbance == 1:
        return 1.0
    return efficiency(sim.run, link.snr) / max(efficiency(sim.run, link.snr / disturbance), 0.01)


@inlined
def cell_slowdown(sim: Sim, cell: Record) -> float:
    """Return the worst slowdown among the cell's waiting users."""
    worst, index = 1.0, cell.first_user
    while index >= 0:
        worst = max(worst, link_slowdown(sim, index, sim.users[index].link))
        index = sim.users[index].next_user
    return worst
