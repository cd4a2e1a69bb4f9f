"""The layouts of the kernel's records. `np.zeros(count, Cell)` makes an array of one of them.

A time is in slots from the start of the run, a rate in bits a slot, and an SNR a linear ratio.
An `int` that answers a yes-or-no question is 0 or 1.
"""

from typing import ClassVar

import numpy as np


class Layout:
    """Gives a class the numpy dtype that its annotations describe."""

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        cls.dtype = np.dtype(list(cls.__annotations__.items()), align=True)


class Run(Layout):
    """What belongs to a run as a whole."""

    mode: int  # who decides: BY_RULE, BY_CHOICE or BY_SLOT
    has_started: int  # whether the users' first packets are drawn
    now: int  # the present slot boundary
    stop: int  # the boundary at which the kernel returns
    sent_slot: int  # the last slot that `radiated` describes
    busy_count: int  # entries in the list BUSY
    sender_count: int  # entries in the list SENDERS
    pending_users: int  # entries in the list PENDING_USERS
    pending_cells: int  # entries in the list PENDING_CELLS
    free_packet: int  # the head of the list of freed places in `packets`, or -1
    fresh_packet: int  # the first place in `packets` that was never used
    queue_limit: int  # packets that one user may have queued
    late: int  # packets delivered late or dropped
    delivered: int  # packets
    throughput_sum: float  # bits a slot: size over delay, summed over those
    totalled_slot: int  # the boundary at which `total_energy` was summed
    total_energy: float  # watt-slots of all cells

    rayleigh: int  # whether links fade
    attenuation: float  # the factor on Shannon's bit/s/Hz
    max_efficiency: float  # bit/s/Hz
    capped_sinr: float  # the SINR that gives `max_efficiency`
    min_sinr: float  # below it a link carries nothing
    interruption: int  # slots without data after a handover
    fading_key: np.uint64  # the random stream of the fading

    point_rule: int  # how a rule picks operating points: FULL, LOWEST or CHEAPEST
    follows_dtx: int  # whether cells send only in their on-durations
    review_slots: int  # how long a chosen operating point stands at most; 0 for no reviews
    max_wait: float  # slots that a rule lets a packet wait for a sleeping cell
    margin: float  # the share of each deadline that the guard leaves unused
    stretch: float  # the guard's factor on the sending time at an operating point
    price: float  # watt-slots that 1 bit a slot of one file's throughput is worth
    fairness: float  # from 0, where a file counts by its throughput, to 1, where all count alike
    mean_throughput: float  # bits a slot of an average file
    harm_weight: float  # the factor on what sending costs the neighbours

    agent: int  # whose choice is open, cells first and then users, or -1
    option_count: int  # entries in `options`
    most_points: int  # a choice offers at most this many of the cheapest operating points
    pins_users: int  # whether users stay on their serving links
    risk_budget: float  # the weight of late packets that one sleep may risk
    policy_key: np.uint64  # the random stream of a policy that samples
    policy_draws: np.uint64  # draws taken from it
    learns: int  # whether the costs behind the rewards are kept
    reward_price: float  # `price`, as the rewards have it
    late_cost: float  # watt-slots charged for a late packet


class Level(Layout):
    """One of a radio's resting states. Level 0 is awake."""

    power: float  # W
    hold: float  # slots that must pass here before leaving
    wake: float  # slots from rest to awake
    round_trip: float  # the most slots that waking can take when it starts on the way down
    trip_energy: float  # watt-slots of going there and back, beyond resting there as long
    break_even: float  # slots of rest that repay the step from the level above
    shallowness: float  # from 0 at the deepest level to 1 when awake


class Route(Layout):
    """The way from one level to another."""

    hop: int  # the level that the first move reaches
    hop_time: float  # slots of that move
    hop_power: float  # W during it
    travel: float  # slots of the whole way


class Point(Layout):
    """An operating point: a zoom level with a share of the antennas, power and bandwidth."""

    power: float  # W while sending
    tx: float  # radiated power over the nominal point's
    gain: float  # the served user's SNR over the nominal point's
    band: float  # the share of the bandwidth
    antennas: float  # the share of the antennas
    zoom: int  # it covers the links whose `min_zoom` is no larger


class Zoom(Layout):
    """The operating points of one zoom level, as indices into a radio's points."""

    first: int  # they run from here to the next zoom level's
    full: int  # all antennas, full power and the whole band
    lowest: int  # the lowest values under `adapt`


class Cell(Layout):
    """A cell. It follows its `target` by itself, and is accounted for up to `clock`."""

    # What every slot of sending reads comes first, to share cache lines.
    first_user: int  # the head of its list of waiting users, or -1
    waiting: int  # users on that list
    per_link: int  # whether each user has the whole band
    carrier: int  # index into `carriers`
    sending_slot: int  # the last slot in which it sent
    start: float  # when it starts to send in the present slot
    share: float  # the part of that slot that each served user gets, unless a packet ends
    ends_packet: int  # whether one does
    is_disturbed: int  # whether a user's disturbance has moved since the point was chosen
    ready: float  # with an awake target, when it is awake
    silent_until: float  # it sends no data before: antennas are switching, or DTX is off
    ssb_ahead: int  # the first SSB after the last slot in which it was to send
    ssb_end: float  # the end of the SSB before that one
    point: int  # its operating point
    zoom: int  # that point's zoom level
    tx: float  # that point's radiated share
    gain: float  # that point's factor on the SNR
    rate_scale: float  # at that point, bits a slot for each bit/s/Hz
    send_power: float  # W that sending at that point adds to `awake_power`
    energy: float  # watt-slots up to `clock`, and of all its sending
    review: int  # when its operating point is next reconsidered

    radio: int  # index into `levels`, `routes`, `points` and `zooms`
    level_count: int  # the levels that fit between two SSBs
    point_count: int  # its radio's operating points
    zoom_count: int  # its radio's zoom levels
    can_idle: int  # if not, it draws its point's power whenever it is awake
    full_rate_scale: float  # `rate_scale` with the whole band
    switch_time: float  # slots without data after the share of antennas changes
    ssb_period: int  # slots from one SSB to the next, or 0 for none
    ssb_time: float  # slots that an SSB takes
    ssb_power: float  # W meanwhile
    dtx_period: int  # slots of a DTX cycle
    dtx_offset: int  # the slot at which its first on-duration opens
    dtx_time: int  # slots of an on-duration
    first_reach: int  # its usable links are `reach[first_reach:end_reach]`
    end_reach: int  # where they end
    deadline: float  # slots; the shortest among the users that it could serve
    safe_response: float  # slots that any of those users can wait for it
    covered_rate: float  # packets a slot of those users
    captive_rate: float  # packets a slot of those who have no other cell
    wake_cost: float  # watt-slots of one round trip to its deepest level

    depth: int  # the level that a rule heads for with empty queues
    first_depth: int  # the level that it holds until the inactivity timer runs out
    inactivity: int  # slots of that timer
    rest_power: float  # W at `depth`
    load: float  # the share of the time that its own users need at the full point
    crowding_cost: float  # W: what staying busy costs the files that are yet to arrive
    wake_stake: float  # W: what resting at its deepest level costs those files

    level: int  # where it rests or is heading
    target: int  # where it has been told to go
    phase: int  # until `arrive`: IN_TRANSITION or IN_SSB
    phase_power: float  # W in that phase
    awake_power: float  # W when awake and not sending
    clock: float  # the time up to which its levels are accounted for
    arrive: float  # when it reaches `level`
    free: float  # when it may leave that level
    next_ssb: int  # the first SSB not yet accounted for, or NEVER
    awake_by: int  # the next on-duration, or NEVER
    alarm: int  # when its sleep with packets waiting must end, or NEVER

    busy_position: int  # its place in the list BUSY, or -1
    is_pending: int  # whether it is on the list PENDING_CELLS
    must_choose: int  # whether its plan is to be chosen anew, and not merely checked
    emptied: int  # whether its queues ran empty in the last slot
    idle_since: int  # when they last did
    needed_zoom: int  # the smallest zoom level that covers its waiting users
    zoom_floor: int  # a larger one that a learner chose, or 0
    oldest: float  # the arrival of its oldest packet
    latest: float  # the last time at which it may start to send
    work: float  # slots that its queues need at the guard's rates
    cheapest: int  # the operating point with the lowest quote
    delay_cost: float  # W: what a slot's delay costs its waiting users
    harm_cost: float  # W: what its sending lately cost the neighbours, kept while learning
    fresh_harm: float  # watt-slots of that since it last sent
    use: float  # users that lately joined it in the time of one deadline
    use_time: float  # when `use` was last brought up to date

    cost_offset: float  # watt-slots that turn `energy` into the learners' cost
    base_cost: float  # W: the mean of that cost
    wakes: int  # wake-ups for packets
    guard_wakes: int  # those that the guard forced
    guard_bars: int  # sleep levels that the guard took from it


class User(Layout):
    """A user, with one first-in first-out queue."""

    next_user: int  # the next on its cell's list, or -1
    link: int  # the link that serves the queue, or -1 while that is empty
    cell: int  # that link's cell, copied like the next four so that a slot reads less memory
    min_zoom: int  # the smallest zoom level that covers that link
    surface: int  # the surface that helps it, or -1
    snr: float  # its mean SNR at the nominal point
    distant_snr: float  # the SNR of each cell that is not among its interferers
    resumes: int  # the slot from which it gets data after a handover
    head: int  # its oldest packet's place in `packets`
    queued: int  # packets
    queued_bits: float  # bits
    send_rate: float  # bits a slot in the present slot, with the whole band
    send_time: float  # slots that its queue needs at that rate, or at the guard's
    sent_bits: float  # bits
    disturbance: float  # noise and mean interference over the noise, when it last listened
    heard_slot: int  # when that was
    planned_disturbance: float  # `disturbance` when its cell's operating point was chosen

    type: int  # index into `sources`
    link_count: int  # the cells that cover it
    serving_link: int  # the link to the cell that it is connected to
    deadline: float  # slots
    gap_scale: float  # the factor on the times between its type's packets
    rate: float  # packets a slot
    weight: float  # all packets over those of its type, so that a rare type counts as much
    nominal_cost: float  # watt-slots a bit on its cheapest link
    typical_cost: float  # watt-slots a bit that training has seen it take
    typical_rate: float  # bits a slot of throughput that training has seen it get

    key: np.uint64  # the random stream of its arrivals
    draws: np.uint64  # draws taken from it
    trace_position: int  # its next packet's index into `traces`
    trace_start: float  # when the present pass through its trace began, before `gap_scale`
    next_arrival: float  # its next packet's time
    next_bits: float  # and size in bits
    tail: int  # its newest packet's place in `packets`
    backlog_since: int  # when its queue last filled from empty
    is_pending: int  # whether it is on the list PENDING_USERS

    delivered: int  # packets
    late: int  # delivered packets that missed the deadline
    dropped: int  # packets
    handovers: int  # changes of cell
    arrived_bits: float  # bits
    dropped_bits: float  # bits
    delay_sum: float  # slots, over delivered packets
    throughput_sum: float  # bits a slot: size over delay, summed over delivered packets
    send_cost: float  # watt-slots spent on its bits, kept while learning


class Link(Layout):
    """From a cell to a user, at the cell's nominal operating point."""

    cell: int  # or -1 for padding
    min_zoom: int  # the smallest zoom level that covers the user
    surface: int  # the surface that helps it, or -1
    interferer_count: int  # its entries in `interferers`
    snr: float  # the mean over the fading
    distant_snr: float  # of the cells beyond those, divided among the carrier's other cells
    surface_index: int  # its number among that surface's links
    usable: int  # whether a policy may move the user here
    expected_snr: float  # `snr` with the gain that it can count on from its surface
    mean_rate: float  # bits a slot with no interference
    bit_cost: float  # watt-slots a bit at that rate, above the deepest level's power
    fragility: float  # the share of that rate that is lost when all other cells send
    guard_rate: float  # bits a slot that the guard assumes
    guard_spread: float  # bits in one slot that it allows for fading
    slack: float  # slots that a typical packet can wait for this cell


class Interferer(Layout):
    """A cell that disturbs a link. The strongest come first."""

    cell: np.uint32  # index into `cells`
    snr: np.float32  # at its nominal operating point


class Reach(Layout):
    """A link, as its cell lists it."""

    user: int  # index into `users`
    link: int  # index into the user's links


class Source(Layout):
    """A UE type's traffic: Poisson files, or a trace."""

    trace_first: int  # its packets are `traces[trace_first:trace_end]`
    trace_end: int  # where they end
    bits: float  # a packet's mean size
    mean_gap: float  # slots between packets
    trace_span: float  # slots after which the trace repeats, or 0 for Poisson files


class Arrival(Layout):
    """A packet of a trace."""

    time: float  # slots from the trace's start
    bits: float  # its size


class Packet(Layout):
    """A queued packet."""

    next: int  # the place of the one behind it, or -1
    user: int  # whose it is, or -1 once delivered
    time: float  # its arrival
    bits: float  # its size
    left: float  # bits still to send


class Usage(Layout):
    """What a cell spent in one state."""

    time: float  # slots
    energy: float  # watt-slots


class Carrier(Layout):
    """Cells that can disturb one another."""

    senders: int  # how many sent in the last slot of sending
    radiated: float  # the sum of their radiated shares


class Surface(Layout):
    """A reconfigurable surface, which steers up to three links at once."""

    slot: int  # the last slot in which it steered
    first: int  # the links that it steered then, in rising order
    second: int  # or the number that pads `steered_sets`
    third: int  # likewise
    row: int  # that set's index into `surface_gains`
    steering_slots: int  # slots in which it steered


class Quote(Layout):
    """What one operating point would mean for the cell that is deciding."""

    slowdown: float  # the waiting users' mean sending time, over that at the full point
    delay_cost: float  # W: the throughput that they lose, priced
    harm_cost: float  # W: the rate that the neighbours' users lose, priced
    urgency: float  # the largest sending time over the time left to a deadline
    cost: float  # W: energy, delay and harm for the work of one slot at the full point


class Option(Layout):
    """One answer to a choice."""

    level: int  # for a cell, the target
    point: int  # for a cell, the operating point
    link: int  # for a user, the serving link
    alarm: int  # for a sleep with packets waiting, when it ends
    against_rule: int  # whether the tuned rule would wake, sleep or associate otherwise
    risk: float  # the weight of the future packets that it makes late
    score: float  # a learner's preference
