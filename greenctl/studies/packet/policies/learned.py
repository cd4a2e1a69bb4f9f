"""A learner's network as a policy, and the buffer of its decisions for training."""

from dataclasses import dataclass, replace

import numpy as np

from greenctl.studies.packet.kernel.feature_names import FEATURES
from greenctl.studies.packet.kernel.learned import run_network
from greenctl.studies.packet.kernel.rewards import Account, Cursor, RolloutBuffer, Row
from greenctl.studies.packet.kernel.scoring import SCRATCH_ROWS, Scorer
from greenctl.studies.packet.kernel.state import BY_CHOICE
from greenctl.studies.packet.policies.rules import Rule, Tunable, can_adapt
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.runs import Runs

# The guard bars a sleep whose expected late packets exceed this share of the QoS limit.
RISK_SHARE = 0.7
LEARNER_POINTS = 4
"""Where cells adapt, a learner chooses among this many of the cheapest operating points."""


def pins_users(initial: InitialState, rule: Rule) -> bool:
    """Return whether a handover would take longer than any packet may wait."""
    links, interruption = initial.sim.links, initial.sim.run["interruption"]
    others = links[:, 1:][links["usable"][:, 1:] > 0]
    longest = min(
        others["slack"].max(initial=-1), rule.settings.max_wait_s / initial.network.slot_s
    )
    return bool(interruption > longest)


def begin_choices(
    runs: Runs,
    index: int,
    replication: int,
    rule: Rule,
    late_limit: float,
    is_learner: bool = False,
) -> None:
    """Restart a run in which cells and users choose, with the guard and prices of `rule`."""
    rule.begin(runs, index, replication, BY_CHOICE)
    run, initial = runs.sim.run[index], runs.initial
    run["risk_budget"], run["pins_users"] = RISK_SHARE * late_limit, pins_users(initial, rule)
    is_short = is_learner and can_adapt(initial)
    run["most_points"] = LEARNER_POINTS if is_short else len(initial.sim.quotes)


def new_rollout_buffer(rows: int, options: int, agents: int, width: int) -> RolloutBuffer:
    """Return room for `rows` decisions with up to `options` each."""
    return RolloutBuffer(
        np.zeros(1, Cursor),
        np.zeros(rows, Row),
        np.zeros(((rows + 1) * options, FEATURES), np.float32),
        np.zeros(agents, Account),
        np.zeros((SCRATCH_ROWS, width), np.float32),
    )


@dataclass(frozen=True)
class NetworkPolicy(Tunable):
    """Takes the option that the network scores highest."""

    scorer: Scorer
    start: Rule
    """Gives each user's first cell, the guard's margins, and the prices in the features."""
    late_limit: float

    is_compiled = True

    @property
    def rule(self) -> Rule:
        return self.start

    def with_rule(self, rule: Rule) -> "NetworkPolicy":
        return replace(self, start=rule)

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        begin_choices(runs, index, replication, self.start, self.late_limit, is_learner=True)

    def run_to(self, runs: Runs, stop: int) -> None:
        scratch = new_rollout_buffer(0, runs.sim.options.shape[1], 0, len(self.scorer.last))
        runs.run_to(
            stop, lambda sim, index: run_network(sim, index, self.scorer, scratch, False, 0.0)
        )
