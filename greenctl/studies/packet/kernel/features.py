"""Computing the features that `feature_names` describes."""

import math

from greenctl.studies.packet.kernel.choices import recent_use
from greenctl.studies.packet.kernel.feature_names import CELL_FEATURES, COLUMN, FEATURES
from greenctl.studies.packet.kernel.guard import due_time, guarded_time
from greenctl.studies.packet.kernel.radio import cell_slowdown, link_slowdown
from greenctl.studies.packet.kernel.sleep import wake_time
from greenctl.studies.packet.kernel.state import Record, Records, Sim
from greenctl.support.jit import inlined, inner


@inlined
def _squash(value: float) -> float:
    value = max(value, 0.0)
    return value / (1 + value)


@inlined
def _describe_neighbours(sim: Sim, index: int, out: Records) -> None:
    neighbours, backlogged, shallowness = 0, 0, 0.0
    for neighbour in sim.neighbourhoods[index, 1:]:
        if neighbour >= 0:
            other = sim.cells[neighbour]
            neighbours += 1
            backlogged += other.waiting > 0
            shallowness += sim.levels[other.radio, other.target].shallowness
    out[COLUMN.neighbours_with_backlog] = backlogged / max(neighbours, 1)
    out[COLUMN.neighbours_shallowness] = shallowness / max(neighbours, 1)
    victims, sending, radiated = 0, 0, 0.0
    for victim in sim.victims[index]:
        if victim >= 0 and sim.run.sent_slot == sim.run.now - 1:
            victims += 1
            sending += sim.radiated[victim] > 0
            radiated += min(sim.radiated[victim], 1)
    out[COLUMN.neighbours_sending] = sending / max(victims, 1)
    out[COLUMN.neighbours_radiated] = radiated / max(victims, 1)


@inlined
def _describe_backlog(sim: Sim, cell: Record, others: int, out: Records) -> None:
    age, sinr, index = sim.run.now - cell.oldest, math.inf, cell.first_user
    while index >= 0:
        user = sim.users[index]
        sinr = min(sinr, sim.links[index, user.link].expected_snr / user.planned_disturbance)
        index = user.next_user
    out[COLUMN.cell_has_backlog] = 1
    out[COLUMN.cell_is_sending] = cell.target == 0
    out[COLUMN.cell_waiting_users] = _squash(others / 2)
    out[COLUMN.cell_work] = _squash(cell.work)
    out[COLUMN.cell_slack] = _squash(2 * (cell.latest - sim.run.now) / cell.deadline)
    out[COLUMN.cell_log_work] = min(math.log2(1 + cell.work) / 10, 1)
    out[COLUMN.cell_waited_share] = _squash(age / cell.work)
    out[COLUMN.cell_least_sinr] = min(max((math.log10(sinr) + 1) / 6, 0), 1)


@inner
def _describe_cell(sim: Sim, index: int, asking_user: int, out: Records) -> None:
    """Fill in the cell's features, leaving out the user who asks."""
    cell, now = sim.cells[index], sim.run.now
    levels, deadline = sim.levels[cell.radio], cell.deadline
    others, elsewhere = cell.waiting, 0
    for position in range(cell.first_reach, 0 if sim.run.pins_users else cell.end_reach):
        reach = sim.reach[position]
        link = sim.users[reach.user].link
        if reach.user == asking_user:
            others -= link == reach.link
        elif link >= 0 and link != reach.link:
            elsewhere += 1
    _describe_neighbours(sim, index, out)
    if others:
        _describe_backlog(sim, cell, others, out)
    if not cell.waiting:
        out[COLUMN.cell_idle_time] = _squash((now - cell.idle_since) / deadline)
    if cell.ssb_period:
        out[COLUMN.cell_time_to_ssb] = (cell.next_ssb - now) / cell.ssb_period
    if cell.covered_rate:
        out[COLUMN.cell_captive_share] = cell.captive_rate / cell.covered_rate
    saved = levels[0].power - levels[cell.level_count - 1].power
    if saved > 0:
        out[COLUMN.cell_wake_stake] = _squash(cell.wake_stake / saved)
    out[COLUMN.cell_shallowness] = levels[cell.level].shallowness
    out[COLUMN.cell_target_shallowness] = levels[cell.target].shallowness
    out[COLUMN.cell_time_to_wake] = _squash(2 * (wake_time(sim, cell) - now) / deadline)
    out[COLUMN.cell_recent_use] = _squash(recent_use(sim, cell))
    out[COLUMN.cell_covered_traffic] = _squash(cell.covered_rate * deadline / 2)
    out[COLUMN.cell_per_link] = cell.per_link
    out[COLUMN.cell_could_take_over] = _squash(elsewhere)
    out[COLUMN.cell_load] = min(cell.load, 1)


@inlined
def _describe_point(sim: Sim, cell: Record, number: int, out: Records) -> None:
    points, quote = sim.points[cell.radio], sim.quotes[number]
    point, full = points[number], points[sim.zooms[cell.radio, cell.needed_zoom].full]
    out[COLUMN.zoom_tx] = _squash(point.tx / full.tx - 1)
    out[COLUMN.zoom_power] = _squash(10 * (point.power / full.power - 1))
    out[COLUMN.point_power] = min(
        max(point.power - cell.rest_power, 0) / max(full.power - cell.rest_power, 1e-9), 1
    )
    out[COLUMN.point_radiated] = min(math.sqrt(point.tx), 1)
    out[COLUMN.point_slowdown] = _squash(quote.slowdown - 1)
    out[COLUMN.point_delay_share] = quote.delay_cost / quote.cost
    out[COLUMN.point_harm_share] = max(quote.harm_cost, 0) * quote.slowdown / quote.cost
    out[COLUMN.point_urgency] = _squash(quote.urgency)
    out[COLUMN.rule_regret] = _squash(4 * (quote.cost / sim.quotes[cell.cheapest].cost - 1))


@inlined
def _wait_cost(sim: Sim, cell: Record, wait: float) -> float:
    """Return the priced throughput that the cell's oldest files lose by waiting longer."""
    lost, index = 0.0, cell.first_user
    while index >= 0:
        user = sim.users[index]
        packet = sim.packets[user.head]
        delay = sim.run.now - packet.time + packet.left / sim.links[index, user.link].mean_rate
        lost += packet.bits / delay - packet.bits / (delay + wait)
        index = user.next_user
    return sim.run.price * lost


@inlined
def _describe_cell_option(sim: Sim, cell: Record, option: Record, out: Records) -> None:
    level = sim.levels[cell.radio, option.level]
    is_same = option.level == cell.target and (option.level > 0 or option.point == cell.point)
    out[COLUMN.is_present_choice] = is_same
    out[COLUMN.is_awake] = option.level == 0
    out[COLUMN.level_shallowness] = level.shallowness
    out[COLUMN.level_time_to_wake] = _squash(2 * level.wake / cell.deadline)
    out[COLUMN.level_break_even] = _squash(2 * level.break_even / cell.deadline)
    out[COLUMN.level_risk] = option.risk / sim.run.risk_budget if option.risk else 0
    if cell.waiting and option.level:
        wait = option.alarm - sim.run.now
        out[COLUMN.wait] = _squash(2 * wait / cell.deadline)
        out[COLUMN.wait_cost] = _squash(_wait_cost(sim, cell, wait) / max(cell.wake_cost, 1e-9))
    elif cell.waiting:
        _describe_point(sim, cell, option.point, out)


@inlined
def _describe_user_option(sim: Sim, index: int, position: int, out: Records) -> float:
    """Fill in all but `link_added_energy`, and return the energy that the option adds at once."""
    user, link = sim.users[index], sim.links[index, position]
    cell = sim.cells[link.cell]
    points, slowdown = sim.points[cell.radio], link_slowdown(sim, index, position)
    needed = points[sim.zooms[cell.radio, link.min_zoom].full]
    present = points[sim.zooms[cell.radio, cell.zoom].full]
    latest = due_time(sim, user) - guarded_time(link, user.queued_bits)
    out[COLUMN.is_user_choice] = 1
    out[COLUMN.is_present_choice] = position == user.link
    out[COLUMN.slowdown_by_interference] = _squash(slowdown - 1)
    out[COLUMN.zoom_power] = _squash(10 * (needed.power / present.power - 1))
    if cell.waiting:
        out[COLUMN.wait] = _squash(2 * (cell.latest - latest) / cell.deadline)
    if position != user.serving_link:
        out[COLUMN.handover_wait] = _squash(2 * sim.run.interruption / cell.deadline)
    if user.link >= 0:
        out[COLUMN.user_is_alone] = sim.cells[sim.links[index, user.link].cell].waiting == 1
    out[COLUMN.user_work] = _squash(user.queued_bits / link.mean_rate)
    out[COLUMN.user_slack] = _squash(2 * (latest - wake_time(sim, cell)) / cell.deadline)
    out[COLUMN.user_traffic] = _squash(user.rate * cell.deadline)
    out[COLUMN.link_bit_cost] = _squash(2 * (link.bit_cost / user.nominal_cost - 1))
    out[COLUMN.link_wake_cost] = _squash(cell.wake_cost / (user.queued_bits * user.nominal_cost))
    out[COLUMN.link_fragility] = link.fragility
    wakes_anyway = cell.waiting > (position == user.link) or cell.ssb_period
    return user.queued_bits * link.bit_cost * slowdown + (0 if wakes_anyway else cell.wake_cost)


@inlined
def _observe_user(sim: Sim, user: int, out: Records) -> None:
    least_energy = math.inf
    for choice in range(sim.run.option_count):
        option = sim.options[choice]
        _describe_cell(sim, sim.links[user, option.link].cell, user, out[choice])
        option.score = _describe_user_option(sim, user, option.link, out[choice])
        least_energy = min(least_energy, option.score)
    for choice in range(sim.run.option_count):
        octaves = math.log2(sim.options[choice].score / least_energy)
        out[choice, COLUMN.link_added_energy] = min(octaves / 5, 1.0) if octaves > 0 else 0.0


@inlined
def _observe_cell(sim: Sim, index: int, out: Records) -> None:
    cell = sim.cells[index]
    _describe_cell(sim, index, -1, out[0])
    slowdown = _squash(cell_slowdown(sim, cell) - 1)
    for choice in range(sim.run.option_count):
        for column in range(CELL_FEATURES):
            out[choice, column] = out[0, column]
        _describe_cell_option(sim, cell, sim.options[choice], out[choice])
        out[choice, COLUMN.slowdown_by_interference] = 0 if sim.options[choice].level else slowdown


@inner
def observe(sim: Sim, out: Records) -> None:
    """Write one row of features for each option of the agent whose turn it is."""
    for choice in range(sim.run.option_count):
        for column in range(FEATURES):
            out[choice, column] = 0
        out[choice, COLUMN.against_rule] = sim.options[choice].against_rule
    if sim.run.agent < len(sim.cells):
        _observe_cell(sim, sim.run.agent, out)
    else:
        _observe_user(sim, sim.run.agent - len(sim.cells), out)
