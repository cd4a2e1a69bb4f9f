"""A plan for every period, within the limits on switching.

Periods are settled from the busiest down, each starting from the plan of the one before. A cell
that changes does so for all periods that are still open, as far as its limits allow. So the day's
plan keeps those limits at every stage, and a plan that carried more load is a safe start.

Coupled loads only estimate lateness and throughput. Each new plan is therefore checked, and the
estimate's limits are corrected by what the check finds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from greenctl.studies.packet.day.budgets import Budget
from greenctl.studies.packet.day.coupled.state import OFF
from greenctl.studies.packet.day.load_model import LoadModel
from greenctl.studies.packet.day.period_search import MOST_EXACT_CELLS, Found, PeriodSearch
from greenctl.studies.packet.day.switching import SwitchingLimits
from greenctl.support.arrays import Flags, Floats, Ints

WAKE_COST = 0.1
"""Bringing a cell back at a lower load uses up switches, so it costs this share of its saving."""
SAME_LOAD = 0.05
"""In all but the smallest networks, a plan also serves a load that is lower by up to this share
of the day's peak, with no new search."""
MOST_ATTEMPTS = 5
BINDING, AIM = 0.8, 0.93
"""Shares of a limit: from which it holds a plan back, and at which corrections aim."""
FACTOR_RANGE = (1e-3, 8.0)

Check = Callable[[Floats, Ints], Floats]
"""Given [G] shares of the traffic and [C] steps, returns [M] how much of each limit they use.
That is NaN for a metric of which it knows nothing."""


def search_day(
    model: LoadModel,
    budgets: Sequence[Budget],
    limits: SwitchingLimits,
    seed: int,
    check: Check | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> Ints:
    """Return [T, C] the step of each cell in each period."""
    day = _Day(
        PeriodSearch(model, np.random.default_rng(seed)),
        limits,
        check or (lambda share, steps: np.full(len(budgets[0].limit), np.nan)),
        plan=np.tile(model.top, (len(budgets), 1)),
        settled=limits.worth < 0,
        factor=np.ones(len(budgets[0].limit)),
    )
    peak = np.max([budget.share for budget in budgets], axis=0)
    tolerance = SAME_LOAD * peak * (len(model.top) > MOST_EXACT_CELLS)
    order = np.argsort([-model.offered_bps(budget.share) for budget in budgets], kind="stable")
    searched = np.full(len(peak), -np.inf)
    for number, period in enumerate(order[~day.settled[order]]):
        progress(float(day.settled.mean()))
        budget = budgets[period]
        is_alike = ((budget.share <= searched) & (budget.share >= searched - tolerance)).all()
        if not (is_alike and day.is_kept(budget, day.plan[period])):
            day.settle(budget, period, is_first=number == 0)
            searched = budget.share
        day.settled[period] = True
    return day.plan


def within(limits: SwitchingLimits, plan: Ints, top: Ints, settled: Flags | None = None) -> Ints:
    """Return a plan with cells left on wherever switching off would break their limits."""
    return np.where((plan == OFF) & ~limits.trimmed(plan == OFF, settled), top, plan)


@dataclass
class _Day:
    search: PeriodSearch
    limits: SwitchingLimits
    check: Check
    plan: Ints
    settled: Flags
    """[T]."""
    factor: Floats
    """[M] what the checks so far have made of each limit."""

    def is_kept(self, budget: Budget, steps: Ints) -> bool:
        totals = self.search.model.totals(budget.share, steps)
        is_estimated = budget.scaled(self.factor).is_kept(totals)
        return is_estimated and not (self.check(budget.share, steps) > 1).any()

    def settle(self, budget: Budget, period: int, is_first: bool) -> None:
        """Search a period until a plan passes the check, and apply it to the open periods."""
        model, start = self.search.model, self.plan[period]
        is_off, is_on_step = start == OFF, np.arange(model.step_count) != OFF
        flipped = np.where(self.settled[:, None], self.plan, np.where(is_off, model.top, OFF))
        flipped = within(self.limits, flipped, model.top, self.settled)
        can_flip = (flipped == self.plan)[self.settled].all(axis=0) & (flipped[period] != start)
        is_barred = (is_off[:, None] == is_on_step) & ~can_flip[:, None]
        wake_w = WAKE_COST * model.off_saving_w[:, None] * (is_off[:, None] & is_on_step)
        free_w = model.barred_w + wake_w
        extra_w, steps = np.where(is_barred, np.inf, free_w), start
        passed: list[Found] = []
        for attempt in range(MOST_ATTEMPTS):
            corrected = budget.scaled(self.factor)
            found = self.search.best(corrected, steps, extra_w, bool(attempt) or not is_first)
            steps = found.steps
            use = self.check(budget.share, steps)
            has_room = self._correct(corrected, model.totals(budget.share, steps), use)
            if found.excess or (use > 1).any():
                if passed:
                    break
                # Any cell may now come back, though it then loses some time off elsewhere.
                extra_w = np.where(is_off[:, None] & bool(attempt), free_w, extra_w)
                continue
            passed.append(found)
            if not (has_room and is_first):
                break
        if passed:
            steps = min(passed, key=lambda plan: plan.rank).steps
        else:
            steps = start if self.is_kept(budget, start) else model.top
        plan = np.where((steps == OFF) != is_off, flipped, self.plan)
        is_held = ~self.settled[:, None] & (plan != OFF) & (steps != OFF)
        self.plan = np.where(is_held, steps, plan)

    def _correct(self, budget: Budget, totals: Floats, use: Floats) -> bool:
        """Tighten the limits that the check found broken, and loosen those that bind for nothing.

        Return whether any was loosened.
        """
        estimated, is_limited = budget.use(totals), np.isfinite(budget.limit)
        is_broken = is_limited & (use > 1)
        has_room = is_limited & (use < BINDING) & (estimated > BINDING)
        change = np.clip(AIM / np.maximum(np.nan_to_num(use, nan=1), 1e-9), 0.25, 2)
        before = self.factor
        self.factor = np.clip(
            before * np.where(is_broken, estimated * change, np.where(has_room, change, 1)),
            *FACTOR_RANGE,
        )
        return bool((self.factor > before).any())
