"""The kernel's main loop, which skips the slots in which nothing happens."""

from greenctl.studies.packet.kernel.events import (
    dismiss_cell,
    first_agent,
    first_slot,
    notify_cell,
    notify_user,
    set_timer,
)
from greenctl.studies.packet.kernel.queues import (
    attach,
    await_arrival,
    draw_arrival,
    enqueue,
    has_room,
)
from greenctl.studies.packet.kernel.rules import apply_rule
from greenctl.studies.packet.kernel.sending import send_slot
from greenctl.studies.packet.kernel.sleep import settle_all
from greenctl.studies.packet.kernel.state import (
    BY_CHOICE,
    BY_RULE,
    NEEDS_ROOM,
    NEVER,
    PENDING_CELLS,
    PENDING_USERS,
    STOPPED,
    Sim,
    select,
)
from greenctl.support.jit import entry, inlined, inner


@inlined
def _receive(sim: Sim, index: int) -> None:
    """Take the user's next packet, and tell whoever must react to it."""
    user = sim.users[index]
    enqueue(sim, index)
    draw_arrival(sim, user)
    await_arrival(sim, index)
    if user.queued and user.link < 0:
        if sim.run.mode == BY_CHOICE and not sim.run.pins_users:
            notify_user(sim, index)
        else:
            attach(sim, index, user.serving_link)
    if user.link >= 0:
        notify_cell(sim, user.cell, False)


@inlined
def _next_pending(sim: Sim) -> int:
    """Take one agent off the lists of those that must decide, users first."""
    run = sim.run
    if run.pending_users:
        run.pending_users -= 1
        return len(sim.cells) + sim.lists[PENDING_USERS, run.pending_users]
    run.pending_cells -= 1
    return sim.lists[PENDING_CELLS, run.pending_cells]


@inner
def _start(sim: Sim) -> None:
    """Draw each user's first packet, and have every cell decide."""
    sim.run.has_started = True
    for cell in range(len(sim.cells)):
        notify_cell(sim, cell, True)
    for user in range(len(sim.users)):
        draw_arrival(sim, sim.users[user])
        await_arrival(sim, user)


@inner
def advance(sim: Sim) -> int:
    """Run until STOPPED or NEEDS_ROOM, or in mode BY_CHOICE until an agent must decide."""
    run = sim.run
    if not run.has_started:
        _start(sim)
    while True:
        if first_slot(sim.timers) <= run.now:
            agent = first_agent(sim.timers)
            if agent < len(sim.cells):
                sim.cells[agent].alarm = NEVER
                set_timer(sim.timers, agent, NEVER)
                notify_cell(sim, agent, True)
            elif has_room(sim):
                _receive(sim, agent - len(sim.cells))
            else:
                return NEEDS_ROOM
        elif run.pending_users or run.pending_cells:
            agent = _next_pending(sim)
            if run.mode == BY_CHOICE:
                return agent
            if run.mode == BY_RULE:
                apply_rule(sim, agent)
            dismiss_cell(sim.cells[agent])
        elif run.now >= run.stop:
            return STOPPED
        else:
            next_slot = send_slot(sim) if run.busy_count else NEVER
            run.now = min(next_slot, first_slot(sim.timers), run.stop)


@entry
def run_to_stop(batch: Sim, index: int) -> int:
    """Run under a rule, or under the targets that the caller has set."""
    sim = select(batch, index)
    status = advance(sim)
    settle_all(sim)
    return status
