"""The columns that a learner sees of each option. All lie between 0 and 1.

They are physical ratios and never indices, so one policy fits any network. An open-ended ratio x
is squashed to x / (1 + x). A saved policy lists the names that it reads.
"""

from typing import NamedTuple


class Columns(NamedTuple):
    """Each feature's column. The cell's come first: the cell that chooses, or would be joined."""

    cell_shallowness: int
    """Its present level's power, from 0 at the deepest level to 1 when awake."""
    cell_target_shallowness: int
    """The same for the level that it is heading for."""
    cell_time_to_wake: int
    """The time until it could be awake, over half the deadline."""
    cell_has_backlog: int
    """Whether users wait for it."""
    cell_is_sending: int
    """Whether users wait for it and it is awake or waking."""
    cell_waiting_users: int
    """Half their number."""
    cell_work: int
    """The slots that their queues need."""
    cell_slack: int
    """The time until it must start to send, over half the deadline."""
    cell_idle_time: int
    """The time since its queues ran empty, over the deadline."""
    cell_recent_use: int
    """The users that lately joined it in the time of one deadline."""
    cell_covered_traffic: int
    """The packets in half a deadline of the users that it could serve."""
    cell_captive_share: int
    """The share of those that no other cell could serve."""
    cell_per_link: int
    """Whether each of its users has the whole band."""
    cell_time_to_ssb: int
    """The time until its next SSB, as a share of the period."""
    cell_could_take_over: int
    """The users that it covers who wait for another cell, where users may change cell."""
    neighbours_with_backlog: int
    """Among the cells that share most traffic with it, the share for which users wait."""
    neighbours_shallowness: int
    """The mean shallowness of those cells' targets."""
    neighbours_sending: int
    """Among the cells whose users it disturbs most, the share that sent in the last slot."""
    neighbours_radiated: int
    """Those cells' mean radiated share in the last slot."""
    cell_load: int
    """The share of the time that its own users need at the full operating point."""
    cell_wake_stake: int
    """The priced throughput that its deepest level costs, over the power that this saves."""
    cell_log_work: int
    """A tenth of the base-2 logarithm of 1 + the slots that its queues need."""
    cell_waited_share: int
    """Its oldest packet's age, over that age and the time that its queues need."""
    cell_least_sinr: int
    """The lowest SINR among its waiting users, from -10 dB to 50 dB."""

    is_user_choice: int
    """Whether a user is choosing a cell."""
    is_present_choice: int
    """Whether the option changes nothing."""
    is_awake: int
    """Whether the cell would stay awake, or wake."""
    slowdown_by_interference: int
    """How much longer sending takes because of the cells that are busy."""
    zoom_tx: int
    """The radiated power beyond that of the smallest zoom level that covers the users."""
    zoom_power: int
    """Ten times the power drawn beyond that level's."""
    level_shallowness: int
    """The level's power, from 0 at the deepest level to 1 when awake."""
    level_time_to_wake: int
    """The level's time to wake, over half the deadline."""
    level_break_even: int
    """The rest that repays the level, over half the deadline."""
    level_risk: int
    """The late packets that the level risks, as a share of what the guard allows."""
    wait: int
    """How long the packets would wait, over half the deadline."""
    user_work: int
    """The slots that the user's queue needs on this link."""
    user_slack: int
    """The time that the user has to spare on this link, over half the deadline."""
    user_traffic: int
    """The user's packets in one deadline."""
    user_is_alone: int
    """Whether it is the only user waiting for its present cell."""
    link_bit_cost: int
    """Twice the link's energy a bit beyond that of the user's cheapest link."""
    link_wake_cost: int
    """The energy of waking the cell, over that of sending the user's queue."""
    link_fragility: int
    """The share of the link's rate that is lost when all other cells send."""
    link_added_energy: int
    """The energy that the option adds at once, from 1 to 32 times that of the cheapest option."""
    handover_wait: int
    """The interruption that the option causes, over half the deadline."""
    wait_cost: int
    """The priced throughput that the wait loses, over the energy of waking the cell."""
    point_power: int
    """The operating point's power above resting, over the full point's."""
    point_radiated: int
    """The square root of its radiated share."""
    point_slowdown: int
    """How much longer sending takes than at the full point."""
    point_delay_share: int
    """The share of its cost that is the waiting users' lost throughput."""
    point_harm_share: int
    """The share of its cost that is the rate that the neighbours' users lose."""
    point_urgency: int
    """Its sending time, over the time left to the nearest deadline."""
    rule_regret: int
    """Four times its cost beyond the cheapest point's, which is the one that `tuned` takes."""
    against_rule: int
    """Whether `tuned` would wake, sleep or associate otherwise."""


FEATURE_NAMES = Columns._fields
FEATURES = len(FEATURE_NAMES)
COLUMN = Columns(*range(FEATURES))
CELL_FEATURES = COLUMN.is_user_choice
