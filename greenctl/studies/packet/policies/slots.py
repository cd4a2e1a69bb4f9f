"""Deciding everything in every slot, with no guard: the problem as the paper states it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.kernel.state import BY_SLOT
from greenctl.studies.packet.kernel.stepping import TOTALS, run_slots, set_slot_actions
from greenctl.studies.packet.policies.protocol import Policy
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Floats, Ints


class SlotAction(NamedTuple):
    """Each array is [run, ...]. A number past the last one means the last."""

    target: Ints
    """[C] the level to head for; 0 is awake."""
    point: Ints
    """[C] index into the radio's `points`. A user outside its coverage is sent nothing."""
    link: Ints
    """[U] index into the user's links. A change is a handover."""


class SlotState(NamedTuple):
    """A boundary. Each array is [run, ...]."""

    slot: Ints
    level: Ints
    """[C] where each cell rests or is heading."""
    queued_bits: Floats
    """[U]."""
    age_s: Floats
    """[U] of the oldest queued packet, or 0."""
    fade: Floats
    """[U, K] the direct path's power gain in the coming slot."""
    energy_j: Floats
    """Of all cells, since slot 0."""
    late: Ints
    """Packets finished late or dropped, since slot 0."""


def step_slots(runs: Runs, action: SlotAction | None = None) -> SlotState:
    """Run one slot under `action`, or only look. The runs must have restarted in mode BY_SLOT."""
    if action is not None:
        set_slot_actions(runs.sim, *(np.ascontiguousarray(part, np.int64) for part in action))
    runs.sim.run["stop"] = runs.sim.run["now"] + (action is not None)
    ages = np.empty(runs.sim.users.shape)
    fades = np.zeros((runs.count, *runs.sim.links.shape))
    totals = np.empty(runs.count, TOTALS)
    while not run_slots(runs.sim, ages, fades, totals):
        runs.make_room()
    sim, slot_s = runs.sim, runs.initial.network.slot_s
    return SlotState(
        slot=sim.run["now"].copy(),
        level=sim.cells["level"].copy(),
        queued_bits=sim.users["queued_bits"].copy(),
        age_s=ages * slot_s,
        fade=fades,
        energy_j=totals["energy"] * slot_s,
        late=totals["late"],
    )


@dataclass(frozen=True)
class SlotPolicy(Policy):
    """Asks `decide` in every slot, about all the runs of a batch at once."""

    decide: Callable[[SlotState], SlotAction]
    is_batched = True
    is_guarded = False

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        runs.restart(index, replication, BY_SLOT)

    def run_to(self, runs: Runs, stop: int) -> None:
        state = step_slots(runs)
        while state.slot[0] < stop:
            state = step_slots(runs, self.decide(state))
