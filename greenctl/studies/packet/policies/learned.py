"""A learner's network as a policy, and the buffer of its decisions for training."""

from dataclasses import dataclass

import numpy as np

from greenctl.studies.packet.kernel.features import FEATURES
from greenctl.studies.packet.kernel.learned import run_network
from greenctl.studies.packet.kernel.rewards import ACCOUNT, CURSOR, ROW, RolloutBuffer
from greenctl.studies.packet.kernel.scoring import Weights
from greenctl.studies.packet.kernel.state import BY_CHOICE
from greenctl.studies.packet.policies.guard_margins import GuardMargins
from greenctl.studies.packet.policies.rules import Policy
from greenctl.studies.packet.simulation.runs import Runs

# The guard bars a sleep whose expected late packets exceed this share of the QoS limit.
RISK_SHARE = 0.7


def begin_choices(
    runs: Runs, index: int, replication: int, margins: GuardMargins, late_limit: float
) -> None:
    """Restart a run in which cells and users choose behind the guard."""
    runs.restart(index, replication, BY_CHOICE, margins)
    runs.sim.run["risk_budget"][index] = RISK_SHARE * late_limit
    runs.sim.run["waits_for_last_ssb"][index] = True


def new_rollout_buffer(runs: Runs, rows: int) -> RolloutBuffer:
    sim = runs.initial.sim
    return RolloutBuffer(
        np.zeros(1, CURSOR),
        np.zeros(rows, ROW),
        np.zeros(((rows + 1) * len(sim.options), FEATURES), np.float32),
        np.zeros(len(sim.neighbourhoods) if rows else 0, ACCOUNT),
    )


@dataclass(frozen=True)
class NetworkPolicy(Policy):
    """Takes the option that the network scores highest."""

    weights: Weights
    margins: GuardMargins
    late_limit: float

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        begin_choices(runs, index, replication, self.margins, self.late_limit)

    def run_to(self, runs: Runs, stop: int) -> None:
        scratch = new_rollout_buffer(runs, 0)
        runs.run_to(
            stop, lambda sim, index: run_network(sim, index, self.weights, scratch, False, 0.0)
        )
