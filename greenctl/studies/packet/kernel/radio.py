"""A link's rate in one slot: fading, surfaces and the cells that send at the same time."""

import math

import numpy as np

from greenctl.studies.packet.kernel.arithmetic import log2, natural
from greenctl.studies.packet.kernel.draws import exponential, scramble
from greenctl.studies.packet.kernel.state import Record, Records, Sim
from greenctl.support.jit import inlined, reordered

FEWEST_AT_ONCE = 4


@inlined
def efficiency(run: Record, sinr: float) -> float:
    """Return bit/s/Hz: Shannon's, attenuated and capped as in TR 36.942 Annex A."""
    if sinr < run.min_sinr:
        return 0.0
    return min(run.attenuation * math.log2(1 + sinr), run.max_efficiency)


@inlined
def to_efficiencies(run: Record, sinrs: Records, count: int) -> None:
    """Replace the first `count` SINRs by their `efficiency`, several in each instruction."""
    if count < FEWEST_AT_ONCE:
        for position in range(count):
            sinrs[position] = efficiency(run, sinrs[position])
        return
    attenuation, most, min_sinr = run.attenuation, run.max_efficiency, run.min_sinr
    for position in range(count):
        sinr = sinrs[position]
        sinrs[position] = min(attenuation * log2(1 + sinr), most) * (sinr >= min_sinr)


@inlined
def fade(sim: Sim, user: int, cell: int) -> float:
    if not sim.run.rayleigh:
        return 1.0
    return exponential(scramble(sim.run.fading_key, user * len(sim.cells) + cell), sim.run.now)


@inlined
def steer(sim: Sim, index: int) -> None:
    """Add a served user's link to those that its surface steers, if the pool has that set."""
    link = sim.links[index, sim.users[index].link]
    if link.surface < 0:
        return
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


@reordered
def _heard(others: Records, radiated: Records) -> float:
    total = 0.0
    for number in range(len(others)):
        total += others[number].snr * radiated[others[number].cell]
    return total


@inlined
def mean_disturbance(sim: Sim, index: int) -> float:
    """Return noise and interference over the noise, before fading, by the last slot of sending."""
    user, radiated = sim.users[index], sim.radiated
    carrier = sim.carriers[natural(sim.cells[natural(user.cell)].carrier)]
    own = radiated[natural(user.cell)]
    if carrier.senders <= (own > 0):
        return 1.0
    others = sim.interferers[index, natural(user.link)]
    return 1 + user.distant_snr * (carrier.radiated - own) + _heard(others, radiated)


@inlined
def _faded_excess(sim: Sim, user: int, position: int) -> float:
    """Return what the interferers' fades in this slot add to the mean disturbance."""
    excess = 0.0
    for number in range(sim.links[user, position].interferer_count):
        other = sim.interferers[user, position, number]
        if sim.radiated[other.cell]:
            excess += (
                other.snr * sim.radiated[other.cell] * (fade(sim, user, natural(other.cell)) - 1)
            )
    return excess


@inlined
def link_sinr(sim: Sim, index: int) -> float:
    """Return a served user's SINR in this slot, and note the disturbance that it hears.

    SINR = snr x point's gain x fade / (1 + the sum over senders of snr x radiated share x fade).
    """
    run, user = sim.run, sim.users[index]
    if user.surface >= 0:
        bits = scramble(scramble(run.fading_key, -2 - user.surface), run.now)
        draw = bits % np.uint64(sim.surface_gains.shape[1])
        place = sim.links[index, user.link].surface_index
        gain = sim.surface_gains[sim.surfaces[user.surface].row, draw, place]
    else:
        gain = fade(sim, index, user.cell)
    disturbance = mean_disturbance(sim, index)
    user.disturbance, user.heard_slot = disturbance, run.now
    if run.rayleigh and disturbance > 1:
        disturbance += _faded_excess(sim, index, user.link)
    return user.snr * sim.cells[natural(user.cell)].gain * gain / disturbance


@inlined
def link_slowdown(sim: Sim, index: int, position: int) -> float:
    """Return how many times longer a link takes because of the cells that are busy now."""
    user, link = sim.users[index], sim.links[index, position]
    serving = sim.links[index, user.link].cell if user.link >= 0 else -1
    disturbance = 1.0
    for other in sim.interferers[index, position, : link.interferer_count]:
        if sim.cells[other.cell].busy_position >= 0:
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
