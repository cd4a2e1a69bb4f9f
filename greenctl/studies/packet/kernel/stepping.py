"""Stepping a batch of runs from Python: one choice at a time, or one slot at a time."""

import numpy as np

from greenctl.studies.packet.kernel.choices import next_choice, take_option
from greenctl.studies.packet.kernel.features import observe
from greenctl.studies.packet.kernel.loop import advance
from greenctl.studies.packet.kernel.queues import attach, detach, hand_over
from greenctl.studies.packet.kernel.radio import fade
from greenctl.studies.packet.kernel.sleep import set_point, set_target, settle_all
from greenctl.studies.packet.kernel.state import NEEDS_ROOM, Records, Sim, select
from greenctl.support.jit import entry, inlined, undispatched

TOTALS = np.dtype(
    [(name, np.int64) for name in ("status", "options", "slot", "late", "delivered")]
    + [(name, np.float64) for name in ("energy", "throughput")]
)


@inlined
def _total(sim: Sim, status: int, totals: Records) -> None:
    run = sim.run
    # A large network makes many choices in one slot, and no energy is spent between them.
    if run.totalled_slot != run.now:
        settle_all(sim)
        run.totalled_slot, run.total_energy = run.now, 0.0
        for cell in sim.cells:
            run.total_energy += cell.energy
    totals.status, totals.options = status, run.option_count if status >= 0 else 0
    totals.slot, totals.late, totals.energy = run.now, run.late, run.total_energy
    totals.delivered, totals.throughput = run.delivered, run.throughput_sum


@undispatched  # dispatching takes ten times as long as a step
@entry
def step_choices(batch: Sim, choices: Records, features: Records, totals: Records) -> bool:
    """Take each run's choice (-1 for none), and observe its next. Return whether all had room."""
    had_room = True
    for index in range(len(choices)):
        sim = select(batch, index)
        if choices[index] >= 0 and sim.run.agent >= 0:
            take_option(sim, sim.run.agent, min(choices[index], sim.run.option_count - 1))
        status = next_choice(sim)
        had_room &= status != NEEDS_ROOM
        features[index] = 0
        if status >= 0:
            observe(sim, features[index])
        _total(sim, status, totals[index])
    return had_room


@entry
def set_slot_actions(batch: Sim, targets: Records, points: Records, links: Records) -> None:
    """Set each cell's target and point, and each user's link; too large a number means the last."""
    for index in range(len(targets)):
        sim = select(batch, index)
        for number, cell in enumerate(sim.cells):
            set_target(sim, number, max(min(targets[index, number], cell.level_count - 1), 0))
            set_point(sim, number, max(min(points[index, number], cell.point_count - 1), 0))
        for number, user in enumerate(sim.users):
            hand_over(sim, user, max(min(links[index, number], user.link_count - 1), 0))
            if user.link >= 0 and user.link != user.serving_link:
                detach(sim, number)
                attach(sim, number, user.serving_link)


@entry
def run_slots(batch: Sim, ages: Records, fades: Records, totals: Records) -> bool:
    """Run to the stop, and write each queue's age and each link's coming fade."""
    had_room = True
    for index in range(len(totals)):
        sim = select(batch, index)
        status = advance(sim)
        had_room &= status != NEEDS_ROOM
        _total(sim, status, totals[index])
        for number, user in enumerate(sim.users):
            ages[index, number] = sim.run.now - sim.packets[user.head].time if user.queued else 0
            for link in range(user.link_count):
                fades[index, number, link] = fade(sim, number, sim.links[number, link].cell)
    return had_room
