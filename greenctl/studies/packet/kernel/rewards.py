"""The learners' reward. A decision earns minus the discounted cost of the cells around its agent:

    reward = - the integral of exp(-t / horizon) d cost(t), up to the agent's next decision
    cost = energy + price x (typical - actual throughput of each file) + penalty x late packets
           + harm to the neighbours - typical energy of the bits sent - a steady mean
    harm = the sum over slots and disturbed users of
           the cost of that user's sending time x ln(its rate without this cell / its rate)

The last two terms of the cost, like the typical throughput, are the same for any policy and only
remove noise. Costs that a waiting file has already incurred, by a dearer link or by its wait, count
at once, so that putting it off gains nothing. Where users may change cell, an agent answers for the
cells that share its traffic. Otherwise it answers for its own cell and for the harm that this does.
"""

import math
from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.kernel.points import LINEAR_HARM, expected_efficiency
from greenctl.studies.packet.kernel.records import Layout
from greenctl.studies.packet.kernel.sleep import settle
from greenctl.studies.packet.kernel.state import NEVER, Record, Records, Sim
from greenctl.support.jit import inlined, inner


class Row(Layout):
    """One decision."""

    first_option: np.int32  # its options' first row in `features`
    option_count: np.int32
    choice: np.int32  # the option taken
    next_row: np.int32  # the same agent's next decision, or -1 if that never came
    is_complete: np.int32  # whether it has stopped earning
    log_probability: np.float32  # of the choice
    reward: np.float32  # watt-slots, discounted
    discount: np.float32  # the factor on all that follows `next_row`


class Account(Layout):
    """An agent's decision that is still earning."""

    row: int  # or -1
    cost: float  # watt-slots of its neighbourhood when it was last paid
    slot: int  # when that was


class Cursor(Layout):
    """How full a buffer is."""

    rows: int
    options: int
    next_tick: int  # the slot at which all open rows are next paid
    horizon: float  # slots over which a cost is discounted by e


FORGOTTEN = 0.02
TICKS_PER_HORIZON = 4
PASSED_ON = 0.7
"""A slowed cell disturbs others for longer in turn. This share of that counts, so the sum ends."""


class RolloutBuffer(NamedTuple):
    """The decisions of a run. With no room for rows, nothing is recorded."""

    cursor: Records  # [1]
    rows: Records
    features: Records  # [option, feature]
    accounts: Records  # [agent]
    scratch: Records  # [row, unit]: the scorer's activations


@inlined
def charge_delivery(run: Record, cell: Record, user: Record, bits: float, delay: float) -> None:
    cell.cost_offset += run.reward_price * (user.typical_rate - bits / delay)
    cell.cost_offset += run.late_cost * (delay > user.deadline)


@inlined
def charge_sending(cell: Record, user: Record, bits: float, time: float) -> None:
    """Account for `time` slots in which the user had the cell to itself, and got `bits`."""
    time /= cell.waiting if cell.per_link else 1
    cell.cost_offset -= bits * user.typical_cost
    user.send_cost += time * (cell.send_power + cell.awake_power - cell.rest_power + cell.harm_cost)


@inlined
def _charge_interferers(sim: Sim, index: int, cell: Record, stake: float) -> None:
    """Charge each cell that disturbs the user `stake` x log(its rate without that cell / rate)."""
    run, user = sim.run, sim.users[index]
    link = sim.links[index, user.link]
    signal = link.expected_snr * cell.gain
    rate = expected_efficiency(run, signal / user.disturbance)
    quieter = (1 - LINEAR_HARM) * user.disturbance
    slope = math.log(expected_efficiency(run, signal / quieter) / rate) / LINEAR_HARM
    for interferer in sim.interferers[index, user.link, : link.interferer_count]:
        share = interferer.snr * sim.radiated[interferer.cell] / user.disturbance
        if share:
            lost = slope * share
            if share > LINEAR_HARM:
                quiet = max((1 - share) * user.disturbance, 1)
                lost = math.log(expected_efficiency(run, signal / quiet) / rate)
            other = sim.cells[interferer.cell]
            other.fresh_harm += stake * lost
            other.cost_offset += stake * lost


@inner
def charge_interference(sim: Sim, cell: Record, share: float) -> None:
    """Charge the neighbours for slowing a cell that is about to send for `share` to each user."""
    run, sharers = sim.run, 1 if cell.per_link else cell.waiting
    cell.harm_cost, cell.fresh_harm = cell.fresh_harm, 0.0
    busy_cost = cell.send_power + cell.awake_power - cell.rest_power + PASSED_ON * cell.harm_cost
    busy_cost += cell.crowding_cost * run.reward_price / max(run.price, 1e-300)
    index = cell.first_user
    while index >= 0:
        user = sim.users[index]
        if user.send_rate >= 0 and user.disturbance > 1:
            packet, rate = sim.packets[user.head], max(user.send_rate, 1e-9)
            delay = run.now - packet.time + sharers * packet.left / rate
            delay_cost = sharers * user.queued * run.reward_price * packet.bits / delay**2
            time = min(share, user.queued_bits / rate)
            stake = time * (busy_cost * sharers / cell.waiting + delay_cost)
            _charge_interferers(sim, index, cell, stake)
        index = user.next_user


@inlined
def _waiting_cost(sim: Sim, index: int) -> float:
    """Return what a waiting user's link will add, and what its oldest file has lost so far."""
    user = sim.users[index]
    packet, dearer = (
        sim.packets[user.head],
        sim.links[index, user.link].bit_cost - user.nominal_cost,
    )
    delay = max(sim.run.now, user.resumes) - packet.time + packet.left / user.typical_rate
    lost = sim.run.reward_price * (user.typical_rate - packet.bits / delay)
    return lost + (0 if sim.run.pins_users else user.queued_bits * dearer)


@inlined
def _neighbourhood_cost(sim: Sim, agent: int) -> float:
    cost = 0.0
    for index in sim.neighbourhoods[agent]:
        if index < 0 or (sim.run.pins_users and index != agent):
            break
        settle(sim, index)
        cell = sim.cells[index]
        cost += cell.energy + cell.cost_offset - cell.base_cost * sim.run.now
        waiting = cell.first_user
        while waiting >= 0:
            cost += _waiting_cost(sim, waiting)
            waiting = sim.users[waiting].next_user
    return cost


@inner
def _pay(sim: Sim, account: Record, rows: Records, agent: int, horizon: float) -> None:
    """Give the agent's open row what its neighbourhood has spent since it was last paid."""
    cost = _neighbourhood_cost(sim, agent)
    if account.row >= 0:
        row = rows[account.row]
        row.reward -= row.discount * (cost - account.cost)
        row.discount *= math.exp((account.slot - sim.run.now) / horizon)
        if row.discount < FORGOTTEN:
            row.discount, row.is_complete, account.row = 0.0, True, -1
    account.cost, account.slot = cost, sim.run.now


@inlined
def _await_tick(sim: Sim, cursor: Record) -> None:
    due = sim.run.now + 1 + int(cursor.horizon / TICKS_PER_HORIZON)
    cursor.next_tick = min(cursor.next_tick, due)


@inlined
def tick(sim: Sim, buffer: RolloutBuffer) -> None:
    """Pay every open row, so that long waits are discounted along the way."""
    cursor = buffer.cursor[0]
    cursor.next_tick = NEVER
    for agent in range(len(buffer.accounts)):
        if buffer.accounts[agent].row >= 0:
            _pay(sim, buffer.accounts[agent], buffer.rows, agent, cursor.horizon)
            _await_tick(sim, cursor)


@inlined
def record(sim: Sim, buffer: RolloutBuffer, choice: int, log_probability: float) -> None:
    """Close the agent's last row, and open one for this choice."""
    cursor, account = buffer.cursor[0], buffer.accounts[sim.run.agent]
    _pay(sim, account, buffer.rows, sim.run.agent, cursor.horizon)
    if account.row >= 0:
        buffer.rows[account.row].next_row = cursor.rows
        buffer.rows[account.row].is_complete = True
    row = buffer.rows[cursor.rows]
    row.first_option, row.option_count, row.choice = cursor.options, sim.run.option_count, choice
    row.next_row, row.is_complete, row.log_probability = -1, False, log_probability
    row.reward, row.discount = 0.0, 1.0
    account.row = cursor.rows
    _await_tick(sim, cursor)
    cursor.rows += 1
    cursor.options += sim.run.option_count
