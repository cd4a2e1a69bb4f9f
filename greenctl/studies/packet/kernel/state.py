"""The kernel's data: arrays of records, so that one cell or user is one stretch of memory."""

from typing import Any, NamedTuple

import numpy as np

from greenctl.support.jit import compiled
from greenctl.support.jit.references import by_reference

Record = Any
Records = Any


NEVER = 1 << 40
EPSILON = 1e-6

# Who decides: a fixed rule, a policy that answers choices, or the caller in every slot.
BY_RULE, BY_CHOICE, BY_SLOT = range(3)

# What `advance` and `next_choice` return in place of an agent.
STOPPED, NEEDS_ROOM = -1, -2

# A cell's time goes to these two, then to each level, then to sending at each zoom.
IN_TRANSITION, IN_SSB, IN_LEVEL = range(3)

# Delays are counted as ratios to the deadline, so that no bin mixes late packets with others.
DELAY_BINS_PER_OCTAVE = 64
DELAY_LOWEST_OCTAVE = -20
DELAY_BINS = 40 * DELAY_BINS_PER_OCTAVE


def _record(ints: str = "", floats: str = "", keys: str = "") -> np.dtype[np.void]:
    kinds = ((ints, np.int64), (floats, np.float64), (keys, np.uint64))
    return np.dtype([(name, kind) for names, kind in kinds for name in names.split()], align=True)


RUN = _record(
    ints="""mode now stop agent option_count busy_count pending_users pending_cells
        free_packet fresh_packet queue_limit rayleigh late totalled_slot
        waits waits_for_last_ssb""",
    floats="attenuation max_efficiency min_sinr margin risk_budget late_cost total_energy",
    keys="fading_key policy_key policy_draws",
)

LEVEL = _record(floats="power hold wake round_trip break_even shallowness")
"""`wake`: from rest to awake. `round_trip`: the longest that waking can take on the way down.
`break_even`: the rest that repays going there and back.
`shallowness`: the power, from 0 at the deepest level to 1 when awake."""

ROUTE = _record(ints="hop", floats="hop_time hop_power travel")
"""From one level toward another: the first move, and the time to arrive."""

ZOOM = _record(floats="power tx")

CELL = _record(
    ints="""radio level_count zoom_count can_idle per_link carrier ssb_period first_reach end_reach
        depth
        level target zoom needed_zoom zoom_floor phase next_ssb
        first_user waiting busy_position sending_slot is_pending must_choose emptied alarm
        wakes guard_wakes guard_bars""",
    floats="""ssb_time ssb_power rate_scale
        deadline safe_response covered_rate captive_rate wake_cost
        clock arrive free phase_power awake_power ready tx start
        latest work idle_since use use_time
        energy cost_offset base_cost""",
)
"""Lines: constants; a rule's setting; the sleep state; the backlog; then the same for floats.

`level` is where the cell rests or is heading. It gets there at `arrive`, may leave at `free`, and
is accounted for up to `clock`. With an awake target it can send from `ready`. `latest` is the last
time at which it may start to send.
"""

USER = _record(
    ints="""type link_count serving_link link next_user is_pending head tail queued trace_position
        delivered late dropped""",
    floats="""deadline rate weight nominal_cost next_arrival next_bits trace_start queued_bits
        send_rate send_time
        arrived_bits sent_bits dropped_bits delay_sum throughput_sum""",
    keys="key draws",
)
"""`link` serves the queue, or is -1; `serving_link` is the link that a rule or the caller has set.

`weight` is all packets over those of its UE type, so that a rare type's lateness counts as much.
"""

LINK = _record(
    ints="cell min_zoom usable surface surface_index",
    floats="snr distant_snr mean_rate bit_cost fragility guard_rate guard_spread slack",
)
INTERFERER = np.dtype([("cell", np.int32), ("snr", np.float32)])
REACH = _record(ints="user link")
SOURCE = _record(ints="trace_first trace_end", floats="bits mean_gap trace_span")
ARRIVAL = _record(floats="time bits")
PACKET = _record(ints="next", floats="time bits left")
USAGE = _record(floats="time energy")
CARRIER = _record(ints="cells slot senders")
SURFACE = _record(ints="slot first second third row steering_slots")
OPTION = _record(ints="level zoom link alarm", floats="risk score")


class Sim(NamedTuple):
    """One run. In a batch of runs, the fields from `run` on have a leading axis."""

    levels: Records  # [radio, level]
    routes: Records  # [radio, from, to]
    zooms: Records  # [radio, zoom]
    links: Records  # [user, link]
    interferers: Records  # [user, link, J]
    reach: Records  # each cell's links, from its first_reach to its end_reach
    neighbourhoods: Records  # [agent, cell], padded with -1; a cell's starts with itself
    sources: Records  # [UE type]
    traces: Records
    steered_sets: Records
    surface_gains: Records
    run: Record
    cells: Records
    users: Records
    packets: Records
    usage: Records  # [cell, state]
    carriers: Records
    surfaces: Records
    options: Records
    delays: Records  # [UE type, bin]
    timers: Records  # a tournament tree over cells, then users
    lists: Records  # [BUSY, PENDING_CELLS or PENDING_USERS, position]


BUSY, PENDING_CELLS, PENDING_USERS = range(3)


@compiled(inline="always")  # the reference must live in the caller's frame
def select(batch: Sim, index: int) -> Sim:
    """Return one run of a batch."""
    run = Sim(
        batch.levels,
        batch.routes,
        batch.zooms,
        batch.links,
        batch.interferers,
        batch.reach,
        batch.neighbourhoods,
        batch.sources,
        batch.traces,
        batch.steered_sets,
        batch.surface_gains,
        batch.run[index],
        batch.cells[index],
        batch.users[index],
        batch.packets[index],
        batch.usage[index],
        batch.carriers[index],
        batch.surfaces[index],
        batch.options[index],
        batch.delays[index],
        batch.timers[index],
        batch.lists[index],
    )
    return by_reference(run)
