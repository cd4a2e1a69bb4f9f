"""Policies that act from slot to slot inside a day's plan: tuned once, then priced per period."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from greenctl.studies.packet.day.planner import Planner
from greenctl.studies.packet.policies.association import like_depths
from greenctl.studies.packet.policies.price_search import meet_limit
from greenctl.studies.packet.policies.rules import Rule, Tunable, no_sleep
from greenctl.studies.packet.policies.tuned import retune, tune
from greenctl.studies.packet.policies.validator import Task, Trial, Validator, best_of
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.arrays import Ints

SEARCH_EFFORT = 0.5
"""A candidate is tried on this share of the packets that a period is evaluated on."""


@dataclass(frozen=True)
class SlotTuning:
    """The tuned rule for each period of a [T, C] plan."""

    planner: Planner
    plan: Ints
    _rules: dict[bytes, Rule] = field(default_factory=dict)

    @classmethod
    def in_best_plan(cls, planner: Planner) -> "SlotTuning":
        """Sleep and adaptation need the slack that a plan uses up, so no plan may be the best."""
        planned = cls(planner, planner.searched)
        limits, radios = planner.limits, planner.networks.compiled.network.radios
        sleeps = any(len(radio.level_w) > 1 for radio in radios)
        competes = sleeps or (planned.has_levers and limits.throughput_loss is not None)
        if not competes or (planner.searched == planner.all_on).all():
            return planned
        return min(planned, cls(planner, planner.all_on), key=SlotTuning._sampled_cost)

    def _sampled_cost(self) -> tuple[int, float]:
        periods = self.planner.typical_periods
        trials = [self._carried(self._typical_rule, period) for period in periods]
        return sum(not t.is_acceptable for t in trials), sum(t.rank.cost_w for t in trials)

    @cached_property
    def has_levers(self) -> bool:
        radios = self.planner.networks.compiled.network.radios
        return any(len(radio.level_w) > 1 or len(radio.points) > 1 for radio in radios)

    def task(self, period: int) -> Task:
        planner, networks = self.planner, self.planner.networks
        share, steps, limits = planner.shares[period], self.plan[period], planner.limits
        initial = networks.initial(share, steps)
        is_compared = limits.throughput_loss is not None or limits.price_pct > 0
        reference = networks.initial(share) if is_compared else initial
        judged = networks.evaluation_length(initial, planner.is_flat)
        length = networks.sample_length(initial, Split.TRAINING, SEARCH_EFFORT)
        return Task(
            initial,
            planner.seed,
            limits,
            reference=None if reference is initial else reference,
            length=None if planner.is_flat else length,
            evaluation_slots=judged.slots * judged.replications,
        )

    def rule(self, period: int) -> Rule:
        key = self._key(period)
        if key not in self._rules:
            if not (self.planner.shares[period].any() and self.has_levers or self.planner.is_flat):
                rule = self._without_search(period)
            elif self.is_typical(period):
                rule = self._typical_rule
            else:
                rule = self._carried(self._typical_rule, period).policy
            self._rules[key] = rule
        return self._rules[key]

    def _without_search(self, period: int) -> Rule:
        """With no traffic every cell rests as deeply as it can, and with no levers it stays awake."""
        initial = self.planner.networks.initial(self.planner.shares[period], self.plan[period])
        return replace(no_sleep(initial), depth=initial.sim.cells["level_count"] - 1)

    def priced(self, policy: Tunable, period: int) -> Tunable:
        """Return a policy of the typical period, at the price that keeps this one's limits."""
        if self.planner.is_flat and self.is_typical(period):
            return policy
        if not self.planner.shares[period].any():
            return self.rule(period)
        return self._carried(policy, period).policy

    def is_typical(self, period: int) -> bool:
        return self._key(period) == self._key(self.planner.typical_periods[0])

    def _key(self, period: int) -> bytes:
        return self.planner.shares[period].tobytes() + self.plan[period].tobytes()

    @cached_property
    def _typical_task(self) -> Task:
        return self.task(self.planner.typical_periods[0])

    @cached_property
    def _typical_rule(self) -> Rule:
        return tune(self._typical_task, self.planner.progress).policy

    def _carried(self, policy: Tunable, period: int) -> Trial:
        """Where the typical period gathered users on few cells, this one tries the same cells."""
        task, gathered = self.task(period), policy.rule.serving_link
        trial = retune(task, policy)
        if not (gathered.any() and policy.rule.depth.any()):
            return trial
        cells = self._typical_task.initial.sim.links["cell"][np.arange(len(gathered)), gathered]
        links = task.initial.sim.links
        serving_link = ((links["cell"] == cells[:, None]) & (links["usable"] > 0)).argmax(axis=1)
        depth = like_depths(task.initial, trial.policy.rule, serving_link)
        rule = replace(policy.rule, serving_link=serving_link, depth=depth)
        validator = Validator(task, Split.VALIDATION)
        return best_of(trial, meet_limit(validator, validator.trial(policy.with_rule(rule))))
