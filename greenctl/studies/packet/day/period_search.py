"""The cheapest plan for one period that keeps its limits on coupled loads.

Local search trades power against the limits at prices, and the prices follow how much of each
limit is used (the exponential method of multipliers). The best plan that was within them is kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from greenctl.studies.packet.day.budgets import Budget
from greenctl.studies.packet.day.coupled.state import OFF, POWER, UNCOVERED, Prices
from greenctl.studies.packet.day.load_model import LoadModel
from greenctl.support.arrays import Floats, Ints

FIRST_STEEPNESS = (1, 1, 2, 2, 2, 4, 4, 4, 4, 6, 6, 6)
"""From far away, prices are at first flat, so that the cells that save most per harm go first."""
STEEPNESS = (5, 8, 12, 20)
MOST_REPAIRS, REPAIR_FACTOR, WORTH_REPAIR = 5, 4, 0.003
"""If the last plan is beyond a limit, yet cheaper than the best by the share `WORTH_REPAIR`, more
rounds follow. In each the price of the broken limits rises by the factor."""
AIM = 0.985
"""The share of each limit at which prices aim, so that most rounds end within it."""
FIRST_PRICE, LEAST_PRICE = 0.15, 0.002
"""For a whole limit, as shares of the power."""
MOST_EXACT_CELLS, EXACT_CHANGES = 16, 3
"""With so few cells each is a large step for a price, so nearby plans are also solved in full."""


@dataclass(frozen=True)
class Found:
    """A plan for one period."""

    steps: Ints
    """[C]."""
    cost_w: float
    """Its power, with the price of throughput and of changes."""
    excess: float
    """How far it is beyond its tightest limit, as a share of that; 0 within all."""

    @property
    def rank(self) -> tuple[float, float]:
        return self.excess, self.cost_w


@dataclass
class PeriodSearch:
    """Searches one period after another, and carries its prices from each to the next."""

    model: LoadModel
    random: np.random.Generator
    price_w: Floats = field(default_factory=lambda: np.zeros(0))

    def best(self, budget: Budget, start: Ints, extra_w: Floats, is_near: bool) -> Found:
        """Improve on `start`, which `is_near` if it was found for a like load.

        `extra_w` [C, S] is added to the cost of each step, and bars those where it is infinite.
        """
        best, totals, use = self._solved(budget, start, extra_w)
        if not len(self.price_w):
            self.price_w = np.full(len(use), FIRST_PRICE * totals[POWER])
        for steepness in STEEPNESS if is_near else FIRST_STEEPNESS + STEEPNESS:
            found, totals, use = self._swept(budget, use, steepness, self.price_w, extra_w)
            best = min(best, found, key=lambda plan: plan.rank)
            change = np.clip(max(steepness, 2) * (use / AIM - 1), -0.5, 1)
            self.price_w = np.clip(
                self.price_w * np.exp(change), LEAST_PRICE * totals[POWER], 10 * totals[POWER]
            )
        price_w = self.price_w
        for _ in range(MOST_REPAIRS):
            is_promising = best.excess or found.cost_w < (1 - WORTH_REPAIR) * best.cost_w
            if not (found.excess and is_promising):
                break
            price_w = np.where(use > 1, REPAIR_FACTOR * price_w, price_w)
            found, totals, use = self._swept(budget, use, STEEPNESS[-1], price_w, extra_w)
            best = min(best, found, key=lambda plan: plan.rank)
        return self._polished(budget, best, extra_w) if len(start) <= MOST_EXACT_CELLS else best

    def _swept(
        self, budget: Budget, use: Floats, steepness: float, price_w: Floats, extra_w: Floats
    ) -> tuple[Found, Floats, Floats]:
        """Make one round of local search from the plan last solved, which had that `use`."""
        # The search's own places flatter its coverage, so it aims at that of other places.
        offset = budget.offset.copy()
        offset[UNCOVERED] = use[UNCOVERED] - budget.scale[UNCOVERED] * self.model.own_uncovered
        prices = Prices(
            offset / AIM,
            budget.scale / AIM,
            price_w,
            float(steepness),
            budget.throughput_exponent,
            budget.throughput_reference,
        )
        return self._solved(budget, self.model.sweep(prices, self.random, extra_w), extra_w)

    def _solved(self, budget: Budget, steps: Ints, extra_w: Floats) -> tuple[Found, Floats, Floats]:
        totals = self.model.solve(budget.share, steps)
        return _found(budget, steps, totals, extra_w), totals, budget.use(totals)

    def _polished(self, budget: Budget, best: Found, extra_w: Floats) -> Found:
        """Move to the best of the plans that differ in a few cells, until none is better."""
        while True:
            before = best
            for steps in self._neighbours(before.steps, extra_w):
                is_hopeless = not best.excess and self.model.idle_w(steps) >= best.cost_w
                if not is_hopeless and budget.covers(self.model.uncovered(steps)):
                    found = _found(budget, steps, self.model.totals(budget.share, steps), extra_w)
                    best = min(best, found, key=lambda plan: plan.rank)
            if best is before:
                return best

    def _neighbours(self, steps: Ints, extra_w: Floats) -> Iterator[Ints]:
        """Yield each change of one cell's step, and each way to switch a few cells on or off."""
        cells = np.arange(len(steps))
        flipped = np.where(steps == OFF, self.model.top, OFF)
        for cell, step in np.argwhere(np.isfinite(extra_w) & (np.arange(extra_w.shape[1]) != OFF)):
            if step not in (steps[cell], flipped[cell]):
                yield np.where(cells == cell, step, steps)
        free = cells[np.isfinite(extra_w[cells, flipped])].tolist()
        for count in range(1, EXACT_CHANGES + 1):
            for chosen in map(list, combinations(free, count)):
                changed = steps.copy()
                changed[chosen] = flipped[chosen]
                yield changed


def _found(budget: Budget, steps: Ints, totals: Floats, extra_w: Floats) -> Found:
    cost_w = budget.cost_w(totals) + extra_w[np.arange(len(steps)), steps].sum()
    return Found(steps, float(cost_w), max(float(budget.use(totals).max()) - 1, 0.0))
