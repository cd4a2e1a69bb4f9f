"""The choices that a learner gets: the options that the guard allows, and what each one does.

Agents choose one at a time, so each sees what the others have just decided.
"""

import math

from greenctl.studies.packet.kernel.events import dismiss_cell, notify_cell, notify_user, set_timer
from greenctl.studies.packet.kernel.guard import alarm_for, assess_backlog, guarded_time, sleep_risk
from greenctl.studies.packet.kernel.loop import advance
from greenctl.studies.packet.kernel.points import quote_points
from greenctl.studies.packet.kernel.queues import attach, detach, needed_zoom
from greenctl.studies.packet.kernel.rules import resting_point, sleep_plan
from greenctl.studies.packet.kernel.sleep import (
    last_opening,
    set_point,
    set_target,
    settle,
    wake_time,
)
from greenctl.studies.packet.kernel.state import NEVER, Record, Sim
from greenctl.support.jit import inlined, inner

USE_MEMORY_DEADLINES = 20
PAUSE_SLACK_DEADLINES = 0.75


@inlined
def _offer(sim: Sim, against_rule: bool) -> Record:
    """Add an option, and return it to be filled in."""
    option = sim.options[sim.run.option_count]
    option.level, option.point, option.link, option.alarm = 0, 0, -1, NEVER
    option.against_rule, option.risk = against_rule, 0.0
    sim.run.option_count += 1
    return option


@inner
def _list_user_options(sim: Sim, index: int) -> None:
    """Offer the cells that can meet the user's deadline, or else the one that comes closest."""
    run, user = sim.run, sim.users[index]
    due = sim.packets[user.head].time + user.deadline
    quickest, soonest = user.serving_link, math.inf
    for position in range(user.link_count):
        link = sim.links[index, position]
        if not link.usable:
            continue
        settle(sim, link.cell)
        cell = sim.cells[link.cell]
        time = guarded_time(link, user.queued_bits)
        if position != user.link and cell.waiting and not cell.per_link:
            time += min(cell.work, cell.waiting * time)
        is_move = position != user.serving_link
        is_interrupted = is_move and run.interruption > 0
        resumes = run.now + run.interruption if is_interrupted else user.resumes
        finish = max(wake_time(sim, cell), resumes) + cell.ssb_time + time
        if finish <= due or position == user.link:
            _offer(sim, is_interrupted or (is_move and not run.max_wait)).link = position
        elif finish < soonest:
            quickest, soonest = position, finish
    if not run.option_count:
        _offer(sim, False).link = quickest


@inlined
def _next_ssb(cell: Record, slot: int) -> int:
    return last_opening(slot, cell.ssb_period, 0) + cell.ssb_period


@inner
def _set_review(sim: Sim, index: int) -> None:
    """Set when the cell is next asked: at its alarm, at an SSB, or after twice as long idle."""
    cell, now = sim.cells[index], sim.run.now
    review = cell.alarm
    if not cell.waiting and cell.target < cell.level_count - 1:
        idle, timeout = now - cell.idle_since, cell.idle_since + cell.inactivity
        review = now + 1 + int(max(idle, cell.deadline / 4))
        if cell.ssb_period:
            review = _next_ssb(cell, now + idle // 2)
        if timeout > now:
            review = min(review, timeout)
    elif cell.waiting and cell.target and cell.ssb_period:
        review = min(review, _next_ssb(cell, now))
    set_timer(sim.timers, index, min(review, NEVER))


@inlined
def _may_pause(sim: Sim, cell: Record) -> bool:
    """Without interference to avoid, stopping with packets left pays only if they can wait long."""
    if sim.run.max_wait < cell.deadline or cell.point_count > cell.zoom_count:
        return False
    has_time = cell.latest - sim.run.now >= PAUSE_SLACK_DEADLINES * cell.deadline
    return has_time or sim.interferers.shape[2] > 0


@inner
def _sleep_alarm(sim: Sim, cell: Record, level: int) -> int:
    """Return when a sleep with packets waiting would end, or -1 if the guard bars it.

    Past the rule's bound on the wait, it lasts to the next SSB, or as long again as it has.
    """
    now, alarm = sim.run.now, alarm_for(sim, cell, level, sim.run.max_wait)
    if alarm >= 0:
        return alarm
    step = max(now - cell.oldest, sim.levels[cell.radio, level].round_trip)
    review = _next_ssb(cell, now) if cell.ssb_period else now + 1 + int(step)
    return min(alarm_for(sim, cell, level, math.inf), review)


@inlined
def _offer_points(sim: Sim, index: int, against_rule: bool) -> None:
    """Offer to send at each point that covers the waiting users, or at the cheapest few."""
    cell = sim.cells[index]
    first = sim.zooms[cell.radio, cell.needed_zoom].first
    quote_points(sim, index)
    for number in range(first, cell.point_count):
        cheaper = 0
        for other in range(first, cell.point_count):
            cheaper += sim.quotes[other].cost < sim.quotes[number].cost
        if cheaper < sim.run.most_points:
            _offer(sim, against_rule).point = number


@inner
def _list_cell_options(sim: Sim, index: int) -> None:
    """Offer each covering point and each safe sleep level; nothing if the present plan stands."""
    run, cell = sim.run, sim.cells[index]
    settle(sim, index)
    assess_backlog(sim, cell)
    cell.needed_zoom = needed_zoom(sim, cell)
    if cell.zoom != max(cell.needed_zoom, cell.zoom_floor):
        set_point(sim, index, sim.zooms[cell.radio, max(cell.needed_zoom, cell.zoom_floor)].full)
    if cell.waiting and not cell.target and cell.ready > run.now:
        return
    if cell.waiting and cell.target and not cell.must_choose:
        cell.alarm = alarm_for(sim, cell, cell.target, run.max_wait)
        if cell.alarm >= 0:
            _set_review(sim, index)
            return
    advice = sleep_plan(sim, index)[0]
    # Were it asked whether to back out, a learner would undo each deeper level that it tries.
    lightest = cell.target if run.pins_users and not cell.waiting else 0
    if cell.waiting:
        _offer_points(sim, index, advice > 0)
    elif not lightest:
        _offer(sim, advice > 0).point = resting_point(sim, cell)
    awake_options = run.option_count
    if cell.waiting and not cell.target and not cell.emptied and not _may_pause(sim, cell):
        return
    deepest = cell.level_count - 1
    if run.pins_users and cell.waiting:  # the arrival of a packet is no reason to go deeper
        deepest = min(deepest, max(max(cell.target, cell.depth), 1))
    for level in range(max(lightest, 1), deepest + 1):
        # Backing out of a level only to wait at a lighter one never beats staying.
        if cell.waiting and cell.target and level < cell.level:
            continue
        alarm = _sleep_alarm(sim, cell, level) if cell.waiting else NEVER
        is_proven = level == cell.target or (run.pins_users and level <= cell.depth)
        risk = sleep_risk(sim, index, level) if alarm >= 0 and not is_proven else 0.0
        if alarm >= 0 and risk <= run.risk_budget:
            # The rule's depths suit its own association, so they say little if users move.
            option = _offer(sim, level != advice if run.pins_users else advice == 0)
            option.level, option.point = level, resting_point(sim, cell)
            option.alarm, option.risk = alarm, risk
        elif not cell.waiting:
            cell.guard_bars += 1
    cell.guard_wakes += cell.target != 0 and cell.waiting and run.option_count == awake_options


@inner
def trigger_reselection(sim: Sim, index: int) -> None:
    """This cell will wake: let the users that wait for a sleeping neighbour choose again."""
    cell = sim.cells[index]
    for position in range(cell.first_reach, cell.end_reach):
        reach = sim.reach[position]
        link = sim.users[reach.user].link
        if link >= 0 and link != reach.link and sim.cells[sim.links[reach.user, link].cell].target:
            notify_user(sim, reach.user)


@inlined
def recent_use(sim: Sim, cell: Record) -> float:
    """Return how many users have lately joined the cell in the time of one deadline."""
    age = (sim.run.now - cell.use_time) / (USE_MEMORY_DEADLINES * cell.deadline)
    return cell.use / (1 + age + age * age / 2)


@inlined
def _serve_from(sim: Sim, index: int, link: int) -> None:
    user = sim.users[index]
    if link == user.link:
        return
    is_new = user.link < 0
    if not is_new:
        left = sim.links[index, user.link].cell
        detach(sim, index)
        assess_backlog(sim, sim.cells[left])
        notify_cell(sim, left, False)
    serving = sim.links[index, link].cell
    cell = sim.cells[serving]
    attach(sim, index, link)
    assess_backlog(sim, cell)
    cell.use = recent_use(sim, cell) + 1 / USE_MEMORY_DEADLINES
    cell.use_time = sim.run.now
    notify_cell(sim, serving, cell.waiting == 1)
    if is_new and cell.waiting == 1:
        trigger_reselection(sim, serving)


@inner
def take_option(sim: Sim, agent: int, choice: int) -> None:
    option = sim.options[choice]
    sim.run.agent = -1
    if agent >= len(sim.cells):
        _serve_from(sim, agent - len(sim.cells), option.link)
        return
    cell = sim.cells[agent]
    wakes = cell.target and not option.level and cell.waiting
    cell.wakes += bool(wakes)
    zoom = sim.points[cell.radio, option.point].zoom
    cell.zoom_floor = zoom if zoom > cell.needed_zoom else 0
    cell.alarm = option.alarm
    set_target(sim, agent, option.level)
    set_point(sim, agent, option.point)
    _set_review(sim, agent)
    if wakes and not sim.run.pins_users:
        trigger_reselection(sim, agent)


@inner
def next_choice(sim: Sim) -> int:
    """Run until an agent has a real choice, and return it; or return STOPPED or NEEDS_ROOM."""
    run = sim.run
    while run.agent < 0:
        agent = advance(sim)
        if agent < 0:
            return agent
        run.option_count = 0
        if agent < len(sim.cells):
            _list_cell_options(sim, agent)
            dismiss_cell(sim.cells[agent])
        else:
            sim.users[agent - len(sim.cells)].is_pending = False
            _list_user_options(sim, agent - len(sim.cells))
        if run.option_count == 1:
            take_option(sim, agent, run.option_count - 1)
        elif run.option_count:
            run.agent = agent
    return run.agent
