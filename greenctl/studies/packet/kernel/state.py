"""The kernel's data: arrays of records, so that one cell or user is one stretch of memory."""

from typing import Any, NamedTuple

from greenctl.support.jit import compiled
from greenctl.support.jit.references import by_reference

Record = Any
Records = Any


NEVER = 1 << 40
EPSILON = 1e-6

# Who decides: a fixed rule, a policy that answers choices, or the caller in every slot.
BY_RULE, BY_CHOICE, BY_SLOT = range(3)

# Which operating points a rule uses.
FULL, LOWEST, CHEAPEST = range(3)

# What `advance` and `next_choice` return in place of an agent.
STOPPED, NEEDS_ROOM = -1, -2

# A cell's time goes to these two, then to each level. Level 0 includes the time spent sending.
IN_TRANSITION, IN_SSB, IN_LEVEL = range(3)

# Delays are counted as ratios to the deadline, so that no bin mixes late packets with others.
DELAY_BINS_PER_OCTAVE = 64
DELAY_LOWEST_OCTAVE = -20
DELAY_BINS = 40 * DELAY_BINS_PER_OCTAVE


class Sim(NamedTuple):
    """One run. In a batch of runs, the fields from `run` on have a leading axis."""

    levels: Records  # [radio, level]
    routes: Records  # [radio, from, to]
    points: Records  # [radio, point]
    zooms: Records  # [radio, zoom]
    links: Records  # [user, link]
    interferers: Records  # [user, link, J]
    reach: Records  # each cell's links, from its first_reach to its end_reach
    neighbourhoods: Records  # [agent, cell], padded with -1; a cell's starts with itself
    victims: Records  # [cell, cell]: those whose users it disturbs most, padded with -1
    sources: Records  # [UE type]
    traces: Records  # all traces, end to end
    steered_sets: Records  # [surface, link, link, link]: rows of `surface_gains`
    surface_gains: Records  # [set, draw, link]
    run: Record  # the clock, the counts and the settings
    cells: Records  # [cell]
    users: Records  # [user]
    packets: Records  # [place]: all queues, as linked lists
    usage: Records  # [cell, state]
    sending: Records  # [cell, point]: slots spent sending
    radiated: Records  # [cell]: the radiated share in the last slot of sending
    sinrs: Records  # [position in SERVED]: in the present slot, and then their bit/s/Hz
    carriers: Records  # [carrier]
    surfaces: Records  # [surface]
    quotes: Records  # [point]
    options: Records  # [option] of the open choice
    delays: Records  # [UE type, bin]
    timers: Records  # a tournament tree over cells, then users
    lists: Records  # [BUSY, SENDERS, SERVED, PENDING_CELLS or PENDING_USERS, position]


BUSY, SENDERS, SERVED, PENDING_CELLS, PENDING_USERS = range(5)


@compiled(inline="always")  # the reference must live in the caller's frame
def select(batch: Sim, index: int) -> Sim:
    """Return one run of a batch."""
    run = Sim(
        batch.levels,
        batch.routes,
        batch.points,
        batch.zooms,
        batch.links,
        batch.interferers,
        batch.reach,
        batch.neighbourhoods,
        batch.victims,
        batch.sources,
        batch.traces,
        batch.steered_sets,
        batch.surface_gains,
        batch.run[index],
        batch.cells[index],
        batch.users[index],
        batch.packets[index],
        batch.usage[index],
        batch.sending[index],
        batch.radiated[index],
        batch.sinrs[index],
        batch.carriers[index],
        batch.surfaces[index],
        batch.quotes[index],
        batch.options[index],
        batch.delays[index],
        batch.timers[index],
        batch.lists[index],
    )
    return by_reference(run)
