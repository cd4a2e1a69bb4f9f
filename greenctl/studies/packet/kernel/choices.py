"""The choices that a learner gets: the options that the guard allows, and what each one does.

Agents choose one at a time, so each sees what the others have just decided.
"""

import math

from greenctl.studies.packet.kernel.events import dismiss_cell, notify_cell, notify_user, set_timer
from greenctl.studies.packet.kernel.guard import alarm_for, assess_backlog, guarded_time, sleep_risk
from greenctl.studies.packet.kernel.loop import advance
from greenctl.studies.packet.kernel.queues import attach, detach, needed_zoom
from greenctl.studies.packet.kernel.sleep import set_target, set_zoom, settle, wake_time
from greenctl.studies.packet.kernel.state import NEVER, Record, Sim
from greenctl.support.jit import inlined, inner

USE_MEMORY_DEADLINES = 20
PAUSE_SLACK_DEADLINES = 0.75


@inlined
def _offer(sim: Sim, level: int, zoom: int, link: int, alarm: int, risk: float) -> None:
    option = sim.options[sim.run.option_count]
    option.level, option.zoom, option.link = level, zoom, link
    option.alarm, option.risk = alarm, risk
    sim.run.option_count += 1


@inlined
def _list_user_options(sim: Sim, index: int) -> None:
    """Offer the cells that can meet the user's deadline, or else the one that comes closest."""
    user = sim.users[index]
    due = sim.packets[user.head].time + user.deadline
    quickest, soonest = max(user.link, 0), math.inf
    for position in range(user.link_count):
        link = sim.links[index, position]
        if not link.usable:
            continue
        settle(sim, link.cell)
        cell = sim.cells[link.cell]
        time = guarded_time(link, user.queued_bits)
        if position != user.link and cell.waiting and not cell.per_link:
            time += min(cell.work, cell.waiting * time)
        finish = wake_time(sim, cell) + cell.ssb_time + time
        if finish <= due or position == user.link:
            _offer(sim, 0, 0, position, NEVER, 0.0)
        elif finish < soonest:
            quickest, soonest = position, finish
    if not sim.run.option_count:
        _offer(sim, 0, 0, quickest, NEVER, 0.0)


@inlined
def _set_review(sim: Sim, index: int) -> None:
    """Set when the cell is next asked: at its alarm, at an SSB, or after twice as long idle."""
    cell, now = sim.cells[index], sim.run.now
    review = cell.alarm
    if not cell.waiting and cell.target < cell.level_count - 1:
        review = now + 1 + int(max(now - cell.idle_since, cell.deadline / 4))
    elif cell.waiting and cell.target and cell.ssb_period:
        review = min(review, (now // cell.ssb_period + 1) * cell.ssb_period)
    set_timer(sim.timers, index, min(review, NEVER))


@inlined
def _may_pause(sim: Sim, cell: Record) -> bool:
    """Without interference to avoid, stopping with packets left pays only if they can wait long."""
    has_time = cell.latest - sim.run.now >= PAUSE_SLACK_DEADLINES * cell.deadline
    return has_time or sim.interferers.shape[2] > 0


@inlined
def _list_cell_options(sim: Sim, index: int) -> None:
    """Offer each covering zoom and each safe sleep level; nothing if the present plan stands."""
    cell = sim.cells[index]
    settle(sim, index)
    assess_backlog(sim, cell)
    cell.needed_zoom = needed_zoom(sim, cell)
    set_zoom(sim, index, max(cell.needed_zoom, cell.zoom_floor))
    if cell.waiting and not cell.target and cell.ready > sim.run.now:
        return
    if cell.waiting and cell.target and not cell.must_choose:
        cell.alarm = alarm_for(sim, cell, cell.target)
        if cell.alarm >= 0:
            _set_review(sim, index)
            return
    for zoom in range(cell.needed_zoom, cell.zoom_count if cell.waiting else 1):
        _offer(sim, 0, zoom, -1, NEVER, 0.0)
    awake_options = sim.run.option_count
    if cell.waiting and not cell.target and not cell.emptied and not _may_pause(sim, cell):
        return
    for level in range(1, cell.level_count):
        # Backing out of a level only to wait at a lighter one never beats staying.
        if cell.waiting and cell.target and level < cell.level:
            continue
        alarm = alarm_for(sim, cell, level) if cell.waiting else NEVER
        risk = sleep_risk(sim, index, level) if alarm >= 0 and level != cell.target else 0.0
        if alarm >= 0 and risk <= sim.run.risk_budget:
            _offer(sim, level, 0, -1, alarm, risk)
        elif not cell.waiting:
            cell.guard_bars += 1
    cell.guard_wakes += cell.target != 0 and cell.waiting and sim.run.option_count == awake_options


@inlined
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
    cell.zoom_floor = option.zoom if option.zoom > cell.needed_zoom else 0
    cell.alarm = option.alarm
    set_target(sim, agent, option.level)
    set_zoom(sim, agent, max(cell.needed_zoom, cell.zoom_floor))
    _set_review(sim, agent)
    if wakes:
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
