"""The kinds of policy that can drive a run."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from greenctl.studies.packet.kernel import loop
from greenctl.studies.packet.kernel.state import BY_RULE
from greenctl.studies.packet.policies.guard_margins import GUARD_SETTINGS, GuardMargins
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Ints


class Policy(Protocol):
    """Drives a batch of runs."""

    is_batched: ClassVar[bool] = False
    """Whether it is quicker on many runs at once."""

    @property
    def is_guarded(self) -> bool:
        """Whether the deadline guard limits its sleep."""
        return True

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        """Restart one run under this policy."""

    def run_to(self, runs: Runs, stop: int) -> None:
        """Run them all up to slot `stop`."""


@dataclass(frozen=True)
class Rule(Policy):
    """A fixed policy. Cells use the smallest zoom that covers their waiting users."""

    serving_link: Ints
    """[U] the link that serves each user."""
    depth: Ints
    """[C] the level that each cell heads for when its queues are empty."""
    margins: GuardMargins | None = None
    """Wake just in time, with this setting of the guard; None to wake on arrival."""
    waits_for_last_ssb: bool = True
    """Whether packets wait for the last SSB wake-up that is in time, or only for the next."""

    @property
    def is_guarded(self) -> bool:
        return self.margins is not None

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        runs.restart(index, replication, BY_RULE, self.margins or GUARD_SETTINGS[0])
        runs.sim.users["serving_link"], runs.sim.cells["depth"] = self.serving_link, self.depth
        runs.sim.run["waits"] = self.margins is not None
        runs.sim.run["waits_for_last_ssb"] = self.waits_for_last_ssb

    def run_to(self, runs: Runs, stop: int) -> None:
        runs.run_to(stop, loop.run_to_stop)


def deepest_levels(initial: InitialState, serving_link: Ints, wait: str = "round_trip") -> Ints:
    """Return each cell's deepest level whose `wait` is within the deadlines of its users."""
    sim = initial.sim
    served = np.flatnonzero(sim.users["link_count"])
    deadline = np.full(len(sim.cells), np.inf)
    np.minimum.at(
        deadline, sim.links["cell"][served, serving_link[served]], sim.users["deadline"][served]
    )
    levels = np.arange(sim.levels.shape[1])
    in_time = sim.levels[wait][sim.cells["radio"]] < deadline[:, None]
    return np.where(in_time & (levels < sim.cells["level_count"][:, None]), levels, 0).max(axis=1)


def no_sleep(initial: InitialState) -> Rule:
    return Rule(np.zeros(len(initial.sim.users), int), np.zeros(len(initial.sim.cells), int))


def wake_on_arrival(initial: InitialState) -> Rule:
    strongest = np.zeros(len(initial.sim.users), int)
    return Rule(strongest, deepest_levels(initial, strongest))
