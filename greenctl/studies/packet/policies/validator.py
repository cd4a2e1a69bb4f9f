"""Judging candidate policies on traffic that the evaluation never uses."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from greenctl.studies.packet.policies.guard_margins import GUARD_SETTINGS
from greenctl.studies.packet.policies.rules import Policy, no_sleep
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.measure import Measurement, measure
from greenctl.studies.packet.simulation.run_length import length_for, packets_to_judge
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split

Candidate = TypeVar("Candidate", bound=Policy)

# Replays of one capture are not independent, so their spread understates the risk.
TRACE_LIMIT_SHARE = 0.5
# Going right up to the QoS limit must save at least this share of the power to be worth it.
PRICE_OF_THE_LIMIT = 0.003


class Grade(IntEnum):
    """How well QoS is kept, best first."""

    KEPT = 0
    AS_GOOD_AS_AWAKE = 1
    """The limit is missed, but so it is by `no-sleep`."""
    MISSED_FOR_A_TYPE = 2
    MISSED = 3


class Rank(NamedTuple):
    """Orders policies, lowest first."""

    grade: Grade
    miss: float
    """The share of late packets that decided the grade; 0 if QoS is kept."""
    cost_w: float


@dataclass(frozen=True)
class Trial(Generic[Candidate]):
    """A policy and how it did. A lower `rank` is better: first QoS, then power."""

    policy: Candidate
    measured: Measurement
    rank: Rank

    @property
    def is_acceptable(self) -> bool:
        return self.rank.grade <= Grade.AS_GOOD_AS_AWAKE


class Validator:
    """Measures policies on the same traffic. The limit holds for each UE type, and for all."""

    def __init__(self, initial: InitialState, seed: int, split: Split, late_limit: float) -> None:
        self.runs = Runs(initial, seed, split)
        self.length = length_for(initial, split, packets_to_judge(late_limit, 80, 30_000), 4)
        has_traces = initial.sim.sources["trace_span"].any()
        self.late_limit = late_limit * (TRACE_LIMIT_SHARE if has_traces else 1)
        awake = measure(self.runs, no_sleep(initial), self.length)
        # Where even staying awake misses the limit, a policy need only be about as punctual.
        self.attainable = np.maximum(self.late_limit, 1.05 * awake.late_share_bounds)

    def trial(self, policy: Candidate) -> Trial[Candidate]:
        measured = measure(self.runs, policy, self.length)
        late, excess = measured.late_share_bounds[0], measured.late_share_bounds - self.attainable
        if excess[0] > 0:
            grade, miss = Grade.MISSED, late
        elif excess.max() > 0:  # a rare UE type pays for the others' saving
            grade, miss = Grade.MISSED_FOR_A_TYPE, excess.max()
        else:
            grade, miss = Grade.AS_GOOD_AS_AWAKE if late > self.late_limit else Grade.KEPT, 0.0
        price = PRICE_OF_THE_LIMIT * min(late / max(self.attainable[0], 1e-12), 1)
        return Trial(policy, measured, Rank(grade, miss, measured.power_w * (1 + price)))

    def tune_guard(self, best: Trial[Candidate]) -> Trial[Candidate]:
        """Return a tried policy with the guard's best setting, walking on while that helps."""
        policy: Any = best.policy
        first = policy.margins
        if best.rank.grade == Grade.KEPT:
            for margins in reversed(GUARD_SETTINGS[: GUARD_SETTINGS.index(first)]):
                trial = self.trial(replace(policy, margins=margins))
                if trial.rank >= best.rank:
                    break
                best = trial
            return best
        for margins in GUARD_SETTINGS[GUARD_SETTINGS.index(first) + 1 :]:
            best = min(
                best, self.trial(replace(policy, margins=margins)), key=lambda trial: trial.rank
            )
            if best.rank.grade == Grade.KEPT or (
                best.is_acceptable and self.attainable[0] > self.late_limit
            ):
                break
        return best
