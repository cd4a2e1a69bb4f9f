"""What a learner sees of each option: physical ratios, never indices, so any network fits.

Times are measured against the deadline, and open-ended figures are squashed into [0, 1).
"""

import math

from greenctl.studies.packet.kernel.choices import recent_use
from greenctl.studies.packet.kernel.guard import due_time, guarded_time
from greenctl.studies.packet.kernel.radio import cell_slowdown, link_slowdown
from greenctl.studies.packet.kernel.sleep import wake_time
from greenctl.studies.packet.kernel.state import Record, Records, Sim
from greenctl.support.jit import inlined, inner

FEATURE_NAMES = (
    # The cell that chooses, or that the user would join.
    "cell_shallowness",
    "cell_target_shallowness",
    "cell_time_to_wake",
    "cell_has_backlog",
    "cell_is_sending",
    "cell_waiting_users",
    "cell_work",
    "cell_slack",
    "cell_idle_time",
    "cell_recent_use",
    "cell_covered_traffic",
    "cell_captive_share",
    "cell_per_link",
    "cell_time_to_ssb",
    "cell_could_take_over",
    "neighbours_with_backlog",
    "neighbours_shallowness",
    # The option.
    "is_user_choice",
    "is_present_choice",
    "is_awake",
    "slowdown_by_interference",
    "zoom_tx",
    "zoom_power",
    "level_shallowness",
    "level_time_to_wake",
    "level_break_even",
    "level_risk",
    "wait",
    "user_work",
    "user_slack",
    "user_traffic",
    "user_is_alone",
    "link_bit_cost",
    "link_wake_cost",
    "link_fragility",
    "link_added_energy",
)
FEATURES = len(FEATURE_NAMES)
_OPTION = FEATURE_NAMES.index("is_user_choice")


@inlined
def _squash(value: float) -> float:
    value = max(value, 0.0)
    return value / (1 + value)


@inlined
def _describe_cell(sim: Sim, index: int, asking_user: int, out: Records) -> None:
    """Fill in the cell's features, leaving out the user who asks."""
    cell, now = sim.cells[index], sim.run.now
    levels, deadline = sim.levels[cell.radio], cell.deadline
    others, elsewhere = cell.waiting, 0
    for position in range(cell.first_reach, cell.end_reach):
        reach = sim.reach[position]
        link = sim.users[reach.user].link
        if reach.user == asking_user:
            others -= link == reach.link
        elif link >= 0 and link != reach.link:
            elsewhere += 1
    neighbours, backlogged, shallowness = 0, 0, 0.0
    for neighbour in sim.neighbourhoods[index, 1:]:
        if neighbour >= 0:
            other = sim.cells[neighbour]
            neighbours += 1
            backlogged += other.waiting > 0
            shallowness += sim.levels[other.radio, other.target].shallowness
    out[0] = levels[cell.level].shallowness
    out[1] = levels[cell.target].shallowness
    out[2] = _squash(2 * (wake_time(sim, cell) - now) / deadline)
    out[3] = others > 0
    out[4] = others > 0 and cell.target == 0
    out[5] = _squash(others / 2)
    out[6] = _squash(cell.work) if others else 0
    out[7] = _squash(2 * (cell.latest - now) / deadline) if others else 0
    out[8] = 0 if cell.waiting else _squash((now - cell.idle_since) / deadline)
    out[9] = _squash(recent_use(sim, cell))
    out[10] = _squash(cell.covered_rate * deadline / 2)
    out[11] = cell.captive_rate / cell.covered_rate if cell.covered_rate else 0
    out[12] = cell.per_link
    out[13] = (cell.next_ssb - now) / cell.ssb_period if cell.ssb_period else 0
    out[14] = _squash(elsewhere)
    out[15] = backlogged / max(neighbours, 1)
    out[16] = shallowness / max(neighbours, 1)


@inlined
def _octaves(ratio: float) -> float:
    """Map ratios from 1 to 32 onto 0 to 1."""
    return min(math.log2(ratio) / 5, 1.0) if ratio > 1 else 0.0


@inlined
def _describe_cell_option(sim: Sim, cell: Record, option: Record, out: Records) -> None:
    level, zooms = sim.levels[cell.radio, option.level], sim.zooms[cell.radio]
    out[1] = option.level == cell.target and (option.level > 0 or option.zoom == cell.zoom)
    out[2] = option.level == 0
    if option.level == 0 and cell.waiting:
        out[3] = _squash(cell_slowdown(sim, cell) - 1)
        out[4] = _squash(zooms[option.zoom].tx / zooms[cell.needed_zoom].tx - 1)
        out[5] = _squash(10 * (zooms[option.zoom].power / zooms[cell.needed_zoom].power - 1))
    out[6] = level.shallowness
    out[7] = _squash(2 * level.wake / cell.deadline)
    out[8] = _squash(2 * level.break_even / cell.deadline)
    out[9] = option.risk / sim.run.risk_budget if option.risk else 0
    if option.level and cell.waiting:
        out[10] = _squash(2 * (option.alarm - sim.run.now) / cell.deadline)


@inlined
def _describe_user_option(sim: Sim, index: int, position: int, out: Records) -> float:
    """Fill in all but the last feature, and return the energy that the option adds at once."""
    user, link = sim.users[index], sim.links[index, position]
    cell = sim.cells[link.cell]
    zooms, slowdown = sim.zooms[cell.radio], link_slowdown(sim, index, position)
    latest = due_time(sim, user) - guarded_time(link, user.queued_bits)
    out[0] = 1
    out[1] = position == user.link
    out[3] = _squash(slowdown - 1)
    out[5] = _squash(10 * (zooms[link.min_zoom].power / zooms[cell.zoom].power - 1))
    if cell.waiting:
        out[10] = _squash(2 * (cell.latest - latest) / cell.deadline)
    out[11] = _squash(user.queued_bits / link.mean_rate)
    out[12] = _squash(2 * (latest - wake_time(sim, cell)) / cell.deadline)
    out[13] = _squash(user.rate * cell.deadline)
    out[14] = user.link >= 0 and sim.cells[sim.links[index, user.link].cell].waiting == 1
    out[15] = _squash(2 * (link.bit_cost / user.nominal_cost - 1))
    out[16] = _squash(cell.wake_cost / (user.queued_bits * user.nominal_cost))
    out[17] = link.fragility
    wakes_anyway = cell.waiting > (position == user.link) or cell.ssb_period
    return user.queued_bits * link.bit_cost * slowdown + (0 if wakes_anyway else cell.wake_cost)


@inner
def observe(sim: Sim, out: Records) -> None:
    """Write one row of features for each option of the agent whose turn it is."""
    agent, user = sim.run.agent, sim.run.agent - len(sim.cells)
    least_energy = math.inf
    for choice in range(sim.run.option_count):
        option, row = sim.options[choice], out[choice]
        for feature in range(FEATURES):
            row[feature] = out[0, feature] if choice and feature < _OPTION else 0
        if user >= 0 or choice == 0:
            cell = sim.links[user, option.link].cell if user >= 0 else agent
            _describe_cell(sim, cell, user, row)
        if user >= 0:
            option.score = _describe_user_option(sim, user, option.link, row[_OPTION:])
            least_energy = min(least_energy, option.score)
        else:
            _describe_cell_option(sim, sim.cells[agent], option, row[_OPTION:])
    for choice in range(sim.run.option_count if user >= 0 else 0):
        out[choice, FEATURES - 1] = _octaves(sim.options[choice].score / least_energy)
