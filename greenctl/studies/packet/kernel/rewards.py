"""Local rewards: each decision earns the discounted cost of the cells around its agent.

A cell's cost is its energy and a penalty per late packet, less two terms that no policy can change
and that only add noise: the least energy that the bits sent could take, and a steady mean. What a
dearer link will add is counted while the bits wait, so that putting them off gains nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.kernel.sleep import settle
from greenctl.studies.packet.kernel.state import NEVER, Record, Records, Sim
from greenctl.support.jit import inlined, inner

ROW = np.dtype(
    [
        ("first_option", np.int32),
        ("option_count", np.int32),
        ("choice", np.int32),
        ("next_row", np.int32),
        ("is_complete", np.int32),
        ("log_probability", np.float32),
        ("reward", np.float32),
        ("discount", np.float32),
    ]
)
"""One decision. `discount` reaches to the agent's `next_row`, which is -1 if that never came."""

ACCOUNT = np.dtype([("row", np.int64), ("cost", np.float64), ("slot", np.int64)])
CURSOR = np.dtype(
    [("rows", np.int64), ("options", np.int64), ("next_tick", np.int64), ("horizon", np.float64)]
)

FORGOTTEN = 0.02
TICKS_PER_HORIZON = 4


class RolloutBuffer(NamedTuple):
    """The decisions of a run. With no room for rows, nothing is recorded."""

    cursor: Records  # [1]
    rows: Records
    features: Records  # [option, feature]
    accounts: Records  # [agent]: the row that is still earning


@inlined
def _neighbourhood_cost(sim: Sim, agent: int) -> float:
    cost = 0.0
    for index in sim.neighbourhoods[agent]:
        if index < 0:
            break
        settle(sim, index)
        cell = sim.cells[index]
        cost += cell.energy + cell.cost_offset - cell.base_cost * sim.run.now
        waiting = cell.first_user
        while waiting >= 0:
            user = sim.users[waiting]
            cost += user.queued_bits * (sim.links[waiting, user.link].bit_cost - user.nominal_cost)
            waiting = user.next_user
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
