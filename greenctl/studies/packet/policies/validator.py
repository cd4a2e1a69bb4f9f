"""Judging candidate policies on traffic that the evaluation never uses."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from greenctl.reporting.verdicts import priced_power_w
from greenctl.studies.packet.policies.guard_margins import GUARD_SETTINGS
from greenctl.studies.packet.policies.limits import Limits
from greenctl.studies.packet.policies.rules import Tunable, no_sleep
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.measure import Measurement, RunLength, measure
from greenctl.studies.packet.simulation.run_length import search_length
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split
from greenctl.studies.packet.simulation.throughput import throughput_loss, user_throughput
from greenctl.support.arrays import Floats

Candidate = TypeVar("Candidate", bound=Tunable)

# Replays of one capture are not independent, so their spread understates the risk.
TRACE_LIMIT_SHARE = 0.5
# Going right up to the limit on lateness must save at least this share of the power.
PRICE_OF_THE_LIMIT = 0.003
# Even within its limit, throughput is not given away for nothing.
LEAST_PRICE_PCT = 0.05
STANDARD_ERRORS = 3
"""A limit on throughput is kept by this many, so that it holds on other traffic too."""
AWAKE_SHARE = 0.95
"""Where even `no-sleep` is too slow, a policy must keep this share of its slowest users' UPT."""


@dataclass(frozen=True)
class Task:
    """A network, and the limits that a policy must keep on it."""

    initial: InitialState
    seed: int
    limits: Limits
    reference: InitialState | None = None
    """Another network with the same users, if a loss is against `no-sleep` on that one."""
    length: RunLength | None = None
    """How long to try a candidate, if not the default."""
    evaluation_slots: float = math.inf
    """A short evaluation is noisy itself, so the limits then need a wider margin."""


class Grade(IntEnum):
    """How well QoS is kept, best first."""

    KEPT = 0
    AS_GOOD_AS_AWAKE = 1
    """A limit is missed, but so it is by `no-sleep`."""
    TOO_SLOW = 2
    LATE_FOR_A_TYPE = 3
    LATE = 4


class Rank(NamedTuple):
    """Orders policies, lowest first."""

    grade: Grade
    miss: float
    """The share of packets or of throughput that decided the grade; 0 if QoS is kept."""
    cost_w: float
    """The power, with the prices of lost throughput and of lateness."""


@dataclass(frozen=True)
class Trial(Generic[Candidate]):
    """A policy and how it did."""

    policy: Candidate
    measured: Measurement
    rank: Rank
    loss: float
    """The share of the mean throughput that it lost."""
    excess: float
    """The share of throughput by which it passes the nearest limit; -inf if there is none."""

    @property
    def is_acceptable(self) -> bool:
        return self.rank.grade <= Grade.AS_GOOD_AS_AWAKE

    @property
    def is_punctual(self) -> bool:
        return self.rank.grade <= Grade.TOO_SLOW


def best_of(*trials: Trial[Candidate]) -> Trial[Candidate]:
    return min(trials, key=lambda trial: trial.rank)


class Validator:
    """Measures policies on the same traffic. Each limit holds for each UE type, and for all."""

    def __init__(self, task: Task, split: Split, effort: float = 1) -> None:
        initial, limits = task.initial, task.limits
        self.task, self.runs = task, Runs(initial, task.seed, split)
        self.length = task.length or search_length(initial, split, limits.late_share, effort)
        has_traces = initial.sim.sources["trace_span"].any()
        self.late_limit = limits.late_share * (TRACE_LIMIT_SHARE if has_traces else 1)
        self.awake = self.reference = measure(self.runs, no_sleep(initial), self.length)
        if task.reference is not None:
            runs = Runs(task.reference, task.seed, split)
            self.reference = measure(runs, no_sleep(task.reference), self.length)
        slots = self.length.slots * self.length.replications
        self._errors = STANDARD_ERRORS * math.sqrt(1 + slots / task.evaluation_slots)
        # Where even staying awake misses a limit, a policy need only be about as good.
        self.attainable = np.maximum(self.late_limit, 1.05 * self.awake.late_share_bounds)
        awake_excess = self._excess(self.awake)
        self._allowance = np.where(awake_excess > 0, 1 - AWAKE_SHARE * (1 - awake_excess), 0)

    def _excess(self, measured: Measurement) -> Floats:
        """Return, for each limit on throughput and each group, the share by which it is passed."""
        limits, network, excess = self.task.limits, self.task.initial.network, [np.array([-np.inf])]
        if limits.throughput_loss is not None:
            loss = throughput_loss(measured, self.reference)
            excess += [
                loss.value + self._errors * np.nan_to_num(loss.error) - limits.throughput_loss
            ]
        if limits.min_throughput_mbps is not None:
            slowest = user_throughput(measured, network.users.type, 5)
            bound = slowest.value - self._errors * np.nan_to_num(slowest.error)
            excess += [1 - bound / (limits.min_throughput_mbps * 1e6 * network.slot_s)]
        return np.nan_to_num(np.concatenate(excess), nan=-np.inf, neginf=-np.inf)

    def trial(self, policy: Candidate) -> Trial[Candidate]:
        return self.judge(policy, measure(self.runs, policy, self.length))

    def judge(self, policy: Candidate, measured: Measurement) -> Trial[Candidate]:
        """Rank a policy by what it counted on this validator's traffic."""
        late, too_late = measured.late_share_bounds[0], measured.late_share_bounds - self.attainable
        plain_excess = self._excess(measured)
        excess = float((plain_excess - self._allowance).max())
        if too_late[0] > 0 or measured.is_overloaded.sum() > self.awake.is_overloaded.sum():
            grade, miss = Grade.LATE, late
        elif too_late.max() > 0:  # a rare UE type pays for the others' saving
            grade, miss = Grade.LATE_FOR_A_TYPE, too_late.max()
        elif excess > 0:
            grade, miss = Grade.TOO_SLOW, excess
        elif late > self.late_limit or plain_excess.max() > 0:
            grade, miss = Grade.AS_GOOD_AS_AWAKE, 0.0
        else:
            grade, miss = Grade.KEPT, 0.0
        loss = float(throughput_loss(measured, self.reference).value[0])
        price_pct = max(self.task.limits.price_pct, LEAST_PRICE_PCT)
        cost_w = priced_power_w(measured.power_w, 100 * loss, price_pct)
        cost_w *= 1 + PRICE_OF_THE_LIMIT * min(late / max(self.attainable[0], 1e-12), 1)
        return Trial(policy, measured, Rank(grade, miss, cost_w), loss, excess)

    def tune_guard(self, best: Trial[Candidate]) -> Trial[Candidate]:
        """Return a tried policy with the guard's best setting, walking on while that helps."""
        policy, rule = best.policy, best.policy.rule
        first = GUARD_SETTINGS.index(rule.margins)

        def keeps_deadlines(trial: Trial[Candidate]) -> bool:
            is_possible = self.attainable[0] <= self.late_limit
            is_within = trial.measured.late_share_bounds[0] <= self.late_limit
            return trial.is_punctual and (is_within or not is_possible)

        if keeps_deadlines(best):
            for margins in reversed(GUARD_SETTINGS[:first]):
                trial = self.trial(policy.with_rule(replace(rule, margins=margins)))
                if trial.rank >= best.rank:
                    break
                best = trial
            return best
        for margins in GUARD_SETTINGS[first + 1 :]:
            best = best_of(best, self.trial(policy.with_rule(replace(rule, margins=margins))))
            if keeps_deadlines(best):
                break
        return best
