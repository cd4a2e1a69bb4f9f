"""Policies that act from slot to slot inside a day's plan: tuned once, then priced per period."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from greenctl.studies.packet.day.coupled.state import OFF
from greenctl.studies.packet.day.planner import Planner
from greenctl.studies.packet.policies.association import like_depths
from greenctl.studies.packet.policies.price_search import PRICES, meet_limit
from greenctl.studies.packet.policies.rules import Rule, Tunable, no_sleep, wake_on_arrival
from greenctl.studies.packet.policies.tuned import tune
from greenctl.studies.packet.policies.validator import Candidate, Task, Trial, Validator, best_of
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.arrays import Flags, Ints
from greenctl.support.progress import Progress, silent

SEARCH_EFFORT = 0.5
"""A candidate is tried on this share of the packets that a period is evaluated on."""
TYPICAL_RANKS = (0.5, 0.15, 0.95)
PRICE_STEPS = 10
NEGLIGIBLE_PRICE = 5 * PRICES[0]
"""Below this price of throughput, a lower one saves no more."""


@dataclass(frozen=True)
class SlotTuning:
    """The tuned rule for each period of a [T, C] plan."""

    planner: Planner
    plan: Ints
    source: "SlotTuning | None" = None
    """The tuning of another plan for the same day, whose rule is then carried over to this one."""
    _rules: dict[bytes, Rule] = field(default_factory=dict)

    @classmethod
    def in_best_plan(cls, planner: Planner) -> "SlotTuning":
        """Sleep and adaptation need the slack that a plan uses up, so no plan may be the best."""
        planned = cls(planner, planner.best)
        limits, radios = planner.limits, planner.networks.compiled.network.radios
        sleeps = any(len(radio.level_w) > 1 for radio in radios)
        competes = sleeps or (planned.has_levers and limits.throughput_loss is not None)
        if not competes or (planner.best == planner.all_on).all():
            return planned
        unplanned = cls(planner, planner.all_on)
        periods = _typical_periods(planner, planner.shares.sum(axis=1) > 0)
        return min(planned, unplanned, key=lambda tuning: tuning._sampled_cost(periods))

    def _sampled_cost(self, periods: list[int]) -> tuple[int, float]:
        trials = [self._tuned_for(period) for period in periods]
        return sum(not t.is_acceptable for t in trials), sum(t.rank.cost_w for t in trials)

    @cached_property
    def _has_levers(self) -> Flags:
        """[C] whether a cell can sleep, zoom or adapt."""
        network = self.planner.networks.compiled.network
        by_radio = [len(radio.level_w) > 1 or len(radio.points) > 1 for radio in network.radios]
        return np.array(by_radio)[network.cells.radio]

    @property
    def has_levers(self) -> bool:
        return bool(self._has_levers.any())

    @cached_property
    def typical_periods(self) -> list[int]:
        """Nothing can be tuned or learned in a period in which all cells with levers are off."""
        has_traffic = self.planner.shares.sum(axis=1) > 0
        useful = has_traffic & (self.plan != OFF)[:, self._has_levers].any(axis=1)
        return _typical_periods(self.planner, useful if useful.any() else has_traffic)

    def prepare(self) -> None:
        """Tune the rule that all periods start from, before several threads ask for it."""
        (self.source or self).rule((self.source or self).typical_periods[0])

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
        key, planner = self._key(period), self.planner
        if key not in self._rules:
            if not (planner.is_flat or (self.has_levers and planner.shares[period].any())):
                self._rules[key] = self._without_search(period)
            elif self.is_typical(period) and self.source is None:
                self._rules[key] = self._typical_rule
            else:
                self._rules[key] = self._tuned_for(period).policy
        return self._rules[key]

    def _without_search(self, period: int) -> Rule:
        """With no traffic, cells rest as deeply as they can. With no levers, they stay awake."""
        initial = self.planner.networks.initial(self.planner.shares[period], self.plan[period])
        return replace(no_sleep(initial), depth=initial.sim.cells["level_count"] - 1)

    def _tuned_for(self, period: int) -> Trial[Rule]:
        """A period in which no price makes the typical rule keep the limits gets its own search."""
        source, validator = self.source or self, Validator(self.task(period), Split.VALIDATION)
        trial = source._carried(source._typical_rule, validator)
        return trial if trial.is_acceptable else self._tune(validator.task, silent)

    def priced(self, policy: Tunable, period: int) -> Tunable:
        """Return a policy of the typical period, at the price that keeps this one's limits.

        If no price does, it stops sleeping and adapting as far as its rule decides that.
        """
        if self.planner.is_flat and self.is_typical(period):
            return policy
        if not self.planner.shares[period].any():
            return self.rule(period)
        validator = Validator(self.task(period), Split.VALIDATION)
        trial = self._carried(policy, validator)
        if trial.is_acceptable:
            return trial.policy
        awake = replace(no_sleep(validator.task.initial), margins=trial.policy.rule.margins)
        careful = policy.with_rule(awake.with_settings(price=PRICES[1]))
        return best_of(trial, validator.trial(careful)).policy

    def is_typical(self, period: int) -> bool:
        return self._key(period) == self._key(self.typical_periods[0])

    def _key(self, period: int) -> bytes:
        return self.planner.shares[period].tobytes() + self.plan[period].tobytes()

    @cached_property
    def _typical_task(self) -> Task:
        return self.task(self.typical_periods[0])

    @cached_property
    def _typical_rule(self) -> Rule:
        return self._tune(self._typical_task, self.planner.progress).policy

    def _tune(self, task: Task, progress: Progress) -> Trial[Rule]:
        """Moving users is most of a large search, and carries over only to let cells sleep."""
        sleeps = (task.initial.sim.cells["level_count"] > 1).any()
        return tune(task, progress, moves_users=bool(sleeps) or self.planner.is_flat)

    def _carried(self, policy: Candidate, validator: Validator) -> Trial[Candidate]:
        """Where the typical period gathered users on few cells, another tries the same cells."""
        initial, gathered = validator.task.initial, policy.rule.serving_link
        fresh = wake_on_arrival(initial)
        rule = replace(policy.rule, serving_link=fresh.serving_link, depth=fresh.depth)
        trial = _repriced(validator, policy.with_rule(rule))
        if not (gathered.any() and policy.rule.depth.any()):
            return trial
        cells = self._typical_task.initial.sim.links["cell"][np.arange(len(gathered)), gathered]
        links = initial.sim.links
        serving_link = ((links["cell"] == cells[:, None]) & (links["usable"] > 0)).argmax(axis=1)
        depth = like_depths(initial, trial.policy.rule, serving_link)
        rule = replace(policy.rule, serving_link=serving_link, depth=depth)
        return best_of(trial, _repriced(validator, policy.with_rule(rule)))


def _typical_periods(planner: Planner, among: Flags) -> list[int]:
    """Return a period of middling load, and then a quiet and a busy one if their loads differ."""
    periods = np.flatnonzero(among)
    order = periods[np.argsort(planner.shares[periods] @ planner.offered_bps, kind="stable")]
    by_load: dict[bytes, int] = {}
    for rank in TYPICAL_RANKS:
        period = int(order[round(rank * (len(order) - 1))])
        by_load.setdefault(planner.shares[period].tobytes(), period)
    return list(by_load.values())


def _repriced(validator: Validator, policy: Candidate) -> Trial[Candidate]:
    """Return a policy with the price, and if need be the guard, that suit another period."""
    trial = validator.trial(policy)
    if trial.is_acceptable and policy.rule.settings.price <= NEGLIGIBLE_PRICE:
        return trial
    trial = meet_limit(validator, trial, PRICE_STEPS)
    return trial if trial.is_punctual else validator.tune_guard(trial)
