"""The kinds of policy that can drive a run."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from greenctl.studies.packet.kernel import loop
from greenctl.studies.packet.kernel.state import BY_RULE
from greenctl.studies.packet.policies.guard_margins import CAUTIONS, GuardMargins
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
        return getattr(self, "caution", None) is not None

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        """Restart one run under this policy."""

    def run_to(self, runs: Runs, stop: int) -> None:
        """Run them all up to slot `stop`."""


@dataclass(frozen=True)
class Rule(Policy):
    """A fixed policy. Cells use the smallest zoom that covers their waiting users."""

    home: Ints
    """[U] the link that serves each user."""
    depth: Ints
    """[C] the level that each cell heads for when its queues are empty."""
    caution: GuardMargins | None = None
    """Wake just in time, with this setting of the guard; None to wake on arrival."""
    waits_for_last_ssb: bool = True
    """Whether packets wait for the last SSB wake-up that is in time, or only for the next."""

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        runs.restart(index, replication, BY_RULE, self.caution or CAUTIONS[0])
        runs.sim.users["home"], runs.sim.cells["depth"] = self.home, self.depth
        runs.sim.run["waits"] = self.caution is not None
        runs.sim.run["waits_for_last_ssb"] = self.waits_for_last_ssb

    def run_to(self, runs: Runs, stop: int) -> None:
        runs.run_to(stop, loop.run_to_stop)


def deepest_levels(blueprint: InitialState, home: Ints, wait: str = "round_trip") -> Ints:
    """Return each cell's deepest level whose `wait` is within the deadlines of its users."""
    sim = blueprint.sim
    served = np.flatnonzero(sim.users["link_count"])
    deadline = np.full(len(sim.cells), np.inf)
    np.minimum.at(deadline, sim.links["cell"][served, home[served]], sim.users["deadline"][served])
    levels = np.arange(sim.levels.shape[1])
    in_time = sim.levels[wait][sim.cells["radio"]] < deadline[:, None]
    return np.where(in_time & (levels < sim.cells["level_count"][:, None]), levels, 0).max(axis=1)


def no_sleep(blueprint: InitialState) -> Rule:
    return Rule(np.zeros(len(blueprint.sim.users), int), np.zeros(len(blueprint.sim.cells), int))


def wake_on_arrival(blueprint: InitialState) -> Rule:
    strongest = np.zeros(len(blueprint.sim.users), int)
    return Rule(strongest, deepest_levels(blueprint, strongest))
