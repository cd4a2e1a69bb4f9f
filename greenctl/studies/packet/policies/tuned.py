"""`tuned`: the best rule that a search finds on training traffic, with every lever."""

import math
from dataclasses import replace

import numpy as np

from greenctl.reporting.energy import saving_pct
from greenctl.studies.packet.kernel.state import CHEAPEST, FULL
from greenctl.studies.packet.policies.association import has_users, improve, like_depths
from greenctl.studies.packet.policies.consolidation import consolidate
from greenctl.studies.packet.policies.price_search import (
    NEAR,
    PRICES,
    approach_limit,
    measure_slope,
    meet_deadlines,
    meet_limit,
    merit,
)
from greenctl.studies.packet.policies.rules import (
    Rule,
    can_adapt,
    no_sleep,
    static,
    wake_on_arrival,
)
from greenctl.studies.packet.policies.validator import (
    Candidate,
    Grade,
    Task,
    Trial,
    Validator,
    best_of,
)
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.progress import Progress, silent

TOLERANCES = (1.1, 1.3, 2.0, np.inf)
LIMITED_PRICE = 0.3
"""Where the walk toward a limit on throughput starts."""
FACTORS = {"price": 2, "sleep_weight": 1.3, "harm_weight": 1.7, "crowding": 3}
"""The steps in which the search moves each setting."""
MOST_STEPS = 4
FIRST_SLEEP_WEIGHT = 1.3
LEAST_GAIN = 0.0003
"""A rule replaces the best only if it saves this share of the power."""
FAIRNESS_FOR_THE_SLOWEST = (0.5, 1)
HOPELESS_EXCESS = 0.1
WAIT_BISECTIONS = 6
FINAL_EFFORT = 2


def price_for_halving(price_pct: float) -> float:
    """Return the share of the power that is worth the same small share of the throughput."""
    return -math.log2(1 - price_pct / 100)


class _Search:
    """Holds the best rule so far, and tries others beside it."""

    def __init__(self, task: Task) -> None:
        self.validator, self.initial = Validator(task, Split.TRAINING), task.initial
        self.limits, self.adapts = task.limits, can_adapt(task.initial)
        price = max(price_for_halving(task.limits.price_pct), PRICES[0])
        rule = replace(wake_on_arrival(self.initial), point_rule=CHEAPEST if self.adapts else FULL)
        price = LIMITED_PRICE if self.limits.binds_throughput else price
        rule = rule.with_settings(price=price, sleep_weight=FIRST_SLEEP_WEIGHT)
        first = self.validator.trial(rule)
        self.best = self.first = approach_limit(self.validator, first, steps=8)
        is_at_limit = self.best.is_punctual and abs(self.best.excess) <= 3 * NEAR
        self.slope_w = measure_slope(self.validator, self.best) if is_at_limit else 0.0

    @property
    def rule(self) -> Rule:
        return self.best.policy

    @property
    def saving_pct(self) -> float:
        return saving_pct(self.best.measured.power_w, self.validator.awake.power_w)

    def _beats_best(self, trial: Trial[Rule], reach: float) -> bool:
        own, best = (merit(self.validator, one, reach, self.slope_w) for one in (trial, self.best))
        return own < best._replace(cost_w=(1 - LEAST_GAIN) * best.cost_w)

    def offer(self, trial: Trial[Rule]) -> bool:
        """Keep a tried rule if, at the price that suits it, it is the best so far.

        Power falls ever more slowly with the loss, so a rule that does not win along the tangent
        cannot win at the limit, and needs no more trials.
        """
        if trial.is_punctual and self.best.is_punctual and not self._beats_best(trial, math.inf):
            return False
        trial = approach_limit(self.validator, trial)
        is_better = self._beats_best(trial, NEAR)
        self.best = trial if is_better else self.best
        return is_better

    def consider(self, rule: Rule) -> Trial[Rule]:
        """Try a rule, and give it the guard's best setting if it may then be the best."""
        trial = self.validator.trial(rule)
        is_kept = merit(self.validator, self.best).grade <= Grade.AS_GOOD_AS_AWAKE
        is_cheaper = trial.rank.cost_w < self.best.rank.cost_w or not is_kept
        wins_on_tangent = self.slope_w > 0 and self._beats_best(trial, math.inf)
        if wins_on_tangent or (is_cheaper and trial.excess < HOPELESS_EXCESS):
            uses_guard = rule.is_guarded or (rule.point_rule == CHEAPEST and not trial.is_punctual)
            self.offer(self.validator.tune_guard(trial) if uses_guard else trial)
        return trial

    def try_waits(self) -> None:
        """Let packets wait for their deadline, for an SSB, or for as long as the limit allows."""
        sim, slot_s, start = self.initial.sim, self.initial.network.slot_s, self.rule
        if not start.depth.any():
            return
        deadline_s, period_s = (sim.cells[key].max() * slot_s for key in ("deadline", "ssb_period"))

        def waiting(wait_s: float) -> Trial[Rule]:
            weight = start.settings.sleep_weight * (wait_s < period_s)
            return self.consider(start.with_settings(max_wait_s=wait_s, sleep_weight=weight))

        has_room = self.best.excess < -NEAR
        longest = waiting(math.inf)
        for wait_s in (period_s, period_s / 4) if period_s else (deadline_s / 4,):
            waiting(wait_s)
        low, high = slot_s, deadline_s
        for _ in range(WAIT_BISECTIONS if has_room and longest.excess > 0 else 0):
            middle = math.sqrt(low * high)
            low, high = (low, middle) if waiting(middle).excess > 0 else (middle, high)

    def try_lighter_levels(self) -> None:
        """Waking in time leaves no time to send, so tight deadlines may need lighter levels."""
        start, serves = self.rule, has_users(self.initial, self.rule.serving_link)
        for cap in range(start.depth[serves].max(initial=0) - 1, -1, -1):
            if self.best.is_punctual and self.best.measured.late_share <= self.validator.late_limit:
                return
            depth = np.where(serves, np.minimum(start.depth, cap), start.depth)
            self.consider(replace(start, depth=depth))

    def try_higher_prices(self) -> None:
        """A higher price sleeps less and sends faster, in finer steps than a lighter level."""
        if not (self.first.is_punctual or self.limits.binds_throughput):
            self.offer(meet_deadlines(self.validator, self.first))

    def try_settings(self) -> None:
        """Move each setting that has an effect up or down, for as long as that helps."""
        if not self.adapts and self.initial.sim.cells["zoom_count"].max() > 1:
            self.consider(replace(self.rule, point_rule=CHEAPEST))
        is_limited, sleeps = self.limits.binds_throughput, bool(self.rule.depth.any())
        matters = {
            "price": not is_limited and (self.adapts or self.rule.settings.sleep_weight > 0),
            "sleep_weight": self.adapts and sleeps and self.rule.settings.sleep_weight > 0,
            "harm_weight": self.adapts and self.initial.sim.interferers.shape[2] > 0,
            "crowding": self.adapts,
        }
        for fairness in FAIRNESS_FOR_THE_SLOWEST if self.limits.min_throughput_mbps else ():
            if self.adapts:
                self.offer(self.validator.trial(self.rule.with_settings(fairness=fairness)))
        for name in (name for name in FACTORS if matters[name]):
            if not self._walk(name, FACTORS[name]):
                self._walk(name, 1 / FACTORS[name])

    def _walk(self, name: str, factor: float) -> bool:
        for step in range(MOST_STEPS):
            rule = self.rule.with_settings(**{name: factor * getattr(self.rule.settings, name)})
            if not self.offer(self.validator.trial(rule)):
                return step > 0
        return True

    def try_associations(self) -> None:
        start, tried = self.rule, [self.rule.serving_link]
        for tolerance in TOLERANCES:
            links = consolidate(self.initial, tolerance)
            if not any(np.array_equal(links, other) for other in tried):
                tried.append(links)
                depth = like_depths(self.initial, start, links)
                self.consider(replace(start, serving_link=links, depth=depth))
        price = self.rule.stakes(self.initial).price
        if not self.limits.binds_throughput:
            price = shadow_price(self.best, self.limits.price_pct)
        self.consider(improve(self.validator, self.rule, price))


def shadow_price(trial: Trial[Candidate], price_pct: float) -> float:
    """Return what the price of a halving comes to, in the kernel's units, where a trial stands."""
    measured = trial.measured
    throughput = max(measured.replication_throughput[:, 0].sum() / measured.slots, 1e-300)
    return price_for_halving(price_pct) * measured.power_w / throughput


def tune(task: Task, progress: Progress = silent, moves_users: bool = True) -> Trial[Rule]:
    """Search over the price of throughput, waits, depths, operating points and association."""
    progress("tuning the rule", 0, "the first run ever also compiles the simulator")
    search = _Search(task)
    stages = (
        search.try_lighter_levels,
        search.try_waits,
        search.try_higher_prices,
        search.try_settings,
    )
    for done, stage in enumerate(stages + (search.try_associations,) * moves_users, 1):
        progress("tuning the rule", done / 7, f"saves {search.saving_pct:.1f}%")
        stage()
    validator, best = search.validator, search.best
    if task.limits.binds_throughput:
        # The search has chosen among many rules on its traffic, so other traffic sets the price.
        validator = Validator(task, Split.VALIDATION, FINAL_EFFORT)
        best = _within_limits(validator, best.policy)
        if not best.is_acceptable and search.best is not search.first:
            best = best_of(best, _within_limits(validator, search.first.policy))
    plain = [wake_on_arrival, static] if can_adapt(task.initial) else [wake_on_arrival]
    awake = validator.judge(no_sleep(task.initial), validator.awake)
    best = best_of(best, awake, *(validator.trial(rule(task.initial)) for rule in plain))
    progress("tuning the rule", 1, "")
    return best


def _within_limits(validator: Validator, rule: Rule) -> Trial[Rule]:
    trial = meet_limit(validator, validator.trial(rule))
    return trial if trial.is_punctual else meet_limit(validator, validator.tune_guard(trial))
