"""Judging candidate policies on traffic that the evaluation never uses."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from greenctl.studies.packet.policies.guard_margins import CAUTIONS
from greenctl.studies.packet.policies.rules import Policy, no_sleep
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.measure import Measurement, measure
from greenctl.studies.packet.simulation.run_length import extent_for, packets_to_judge
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split

Candidate = TypeVar("Candidate", bound=Policy)

# Replays of one capture are not independent, so their spread understates the risk.
TRACE_LIMIT_SHARE = 0.5
# Going right up to the QoS limit must save at least this share of the power to be worth it.
PRICE_OF_THE_LIMIT = 0.003


@dataclass(frozen=True)
class Trial(Generic[Candidate]):
    """A policy and how it did. A lower `rank` is better: first QoS, then power."""

    policy: Candidate
    measured: Measurement
    rank: tuple[float, float]

    @property
    def is_acceptable(self) -> bool:
        return self.rank[0] <= 1


class Validator:
    """Measures policies on the same traffic. The limit holds for each UE type, and for all."""

    def __init__(
        self, blueprint: InitialState, seed: int, purpose: Split, late_limit: float
    ) -> None:
        self.runs = Runs(blueprint, seed, purpose)
        self.extent = extent_for(blueprint, purpose, packets_to_judge(late_limit, 80, 30_000), 4)
        has_traces = blueprint.sim.sources["trace_span"].any()
        self.late_limit = late_limit * (TRACE_LIMIT_SHARE if has_traces else 1)
        awake = measure(self.runs, no_sleep(blueprint), self.extent)
        # Where even staying awake misses the limit, a policy need only be about as punctual.
        self.attainable = np.maximum(self.late_limit, 1.05 * awake.late_share_bounds)

    def trial(self, policy: Candidate) -> Trial[Candidate]:
        measured = measure(self.runs, policy, self.extent)
        late, excess = measured.late_share_bounds[0], measured.late_share_bounds - self.attainable
        if excess[0] > 0:
            grade = 5 + late
        elif excess.max() > 0:  # a rare UE type pays for the others' saving
            grade = 2 + excess.max()
        else:
            grade = int(late > self.late_limit)
        price = PRICE_OF_THE_LIMIT * min(late / max(self.attainable[0], 1e-12), 1)
        return Trial(policy, measured, (grade, measured.power_w * (1 + price)))

    def tune_guard(self, best: Trial[Candidate]) -> Trial[Candidate]:
        """Return a tried policy with the guard's best setting, walking on while that helps."""
        policy: Any = best.policy
        first = policy.caution
        if best.rank[0] == 0:
            for caution in reversed(CAUTIONS[: CAUTIONS.index(first)]):
                trial = self.trial(replace(policy, caution=caution))
                if trial.rank >= best.rank:
                    break
                best = trial
            return best
        for caution in CAUTIONS[CAUTIONS.index(first) + 1 :]:
            best = min(
                best, self.trial(replace(policy, caution=caution)), key=lambda trial: trial.rank
            )
            if best.rank[0] == 0 or (best.is_acceptable and self.attainable[0] > self.late_limit):
                break
        return best
