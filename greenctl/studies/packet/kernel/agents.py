"""Stepping a batch of runs in which every cell has an agent, and all act at the same time."""

from typing import NamedTuple

from greenctl.studies.packet.kernel.agent_orders import obey
from greenctl.studies.packet.kernel.agent_signals import observe_cells
from greenctl.studies.packet.kernel.events import dismiss_cell, notify_cell
from greenctl.studies.packet.kernel.loop import advance
from greenctl.studies.packet.kernel.records import Layout
from greenctl.studies.packet.kernel.sleep import settle_all
from greenctl.studies.packet.kernel.state import NEEDS_ROOM, STOPPED, Record, Records, Sim, select
from greenctl.support.jit import entry, inlined, undispatched

BAD_ACTION = -3
SLEEP, POINT, HOLD = range(3)
"""The parts of an action."""


class Schedule(Layout):
    """When a run's agents decide."""

    step_slots: int
    next_decision: int  # the slot boundary
    observed: int  # the boundary that the signals describe, or -1
    is_guarded: int
    slot_s: float  # seconds


class Agents(NamedTuple):
    """What a batch keeps beside its `Sim`."""

    points: Records  # [radio, action]: the operating point that an action's number stands for
    schedules: Records  # [run]
    orders: Records  # [run, cell]
    watches: Records  # [run, user]
    ledgers: Records  # [run, now or before, cell]
    signals: Records  # [run, cell]


@inlined
def _are_valid(batch: Sim, actions: Records) -> bool:
    counts = (batch.levels.shape[1], batch.points.shape[1], 2)
    for run in range(len(actions)):
        for cell in range(actions.shape[1]):
            for part in range(3):
                if not -1 <= actions[run, cell, part] < counts[part]:
                    return False
    return True


@inlined
def _within(number: int, count: int) -> int:
    return number if 0 <= number < count else count - 1


@inlined
def _give_orders(
    sim: Sim, schedule: Record, points: Records, orders: Records, actions: Records
) -> None:
    schedule.next_decision = sim.run.now + schedule.step_slots
    for index, cell in enumerate(sim.cells):
        order = orders[index]
        order.level = _within(actions[index, SLEEP], cell.level_count)
        order.point = points[cell.radio, _within(actions[index, POINT], cell.point_count)]
        order.holds = actions[index, HOLD] != 0
        if schedule.is_guarded and order.level > cell.depth:
            order.level = cell.depth
            cell.guard_bars += not cell.waiting
        notify_cell(sim, index, True)


@inlined
def _follow_orders(sim: Sim, schedule: Record, orders: Records) -> int:
    while True:
        agent = advance(sim)
        if agent < 0:
            return agent
        cell, order = sim.cells[agent], orders[agent]
        if cell.emptied:
            order.is_woken = order.is_hurried = False
        if sim.run.now < schedule.next_decision:
            obey(sim, agent, order, schedule.is_guarded)
        dismiss_cell(cell)


@undispatched
@entry
def step_agents(batch: Sim, agents: Agents, actions: Records, stop: int) -> int:
    """Take [run, cell, part] actions, if any, and run to the next decision or to `stop`.

    Return STOPPED, BAD_ACTION with nothing done, or NEEDS_ROOM to be called again with no actions.
    """
    if not _are_valid(batch, actions):
        return BAD_ACTION
    status = STOPPED
    for index, schedule in enumerate(agents.schedules):
        sim, orders, signals = select(batch, index), agents.orders[index], agents.signals[index]
        if len(actions):
            _give_orders(sim, schedule, agents.points, orders, actions[index])
        sim.run.stop = min(stop, schedule.next_decision)
        if _follow_orders(sim, schedule, orders) == NEEDS_ROOM:
            status = NEEDS_ROOM
            continue
        settle_all(sim)
        if sim.run.now == schedule.next_decision != schedule.observed:
            schedule.observed = sim.run.now
            watches, ledgers = agents.watches[index], agents.ledgers[index]
            observe_cells(sim, watches, ledgers, signals, schedule.step_slots, schedule.slot_s)
            for cell, order in enumerate(orders):
                signals[cell].is_overruled = order.is_woken or order.is_hurried
    return status
