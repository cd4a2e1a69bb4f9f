"""What is due next: a timer for each cell and user, and the agents that wait for a decision.

Agents are numbered cells first, then users.
"""

from greenctl.studies.packet.kernel.state import PENDING_CELLS, PENDING_USERS, Record, Records, Sim
from greenctl.support.jit import inlined

AGENT_BITS = 22


@inlined
def set_timer(timers: Records, agent: int, slot: int) -> None:
    node = len(timers) // 2 + agent
    earliest = (slot << AGENT_BITS) | agent
    timers[node] = earliest
    while node > 1:
        earliest = min(earliest, timers[node ^ 1])
        node >>= 1
        timers[node] = earliest


@inlined
def first_slot(timers: Records) -> int:
    return timers[1] >> AGENT_BITS


@inlined
def first_agent(timers: Records) -> int:
    return timers[1] & ((1 << AGENT_BITS) - 1)


@inlined
def notify_cell(sim: Sim, index: int, must_choose: bool) -> None:
    """Have the cell's plan checked at this boundary, or chosen anew."""
    cell = sim.cells[index]
    cell.must_choose |= must_choose
    if not cell.is_pending:
        cell.is_pending = True
        sim.lists[PENDING_CELLS, sim.run.pending_cells] = index
        sim.run.pending_cells += 1


@inlined
def dismiss_cell(cell: Record) -> None:
    """Note that the cell's plan has been checked."""
    cell.is_pending = cell.must_choose = cell.emptied = False


@inlined
def notify_user(sim: Sim, index: int) -> None:
    """Have the user's serving cell chosen at this boundary."""
    user = sim.users[index]
    if not user.is_pending:
        user.is_pending = True
        sim.lists[PENDING_USERS, sim.run.pending_users] = index
        sim.run.pending_users += 1
