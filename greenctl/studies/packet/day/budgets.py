"""A period's limits, in the terms of the model of coupled loads."""

import math
from dataclasses import dataclass, replace

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.day.coupled.state import (
    BY_TYPE,
    LATE,
    OVERLOAD,
    PER_TYPE,
    POWER,
    SLOW,
    THROUGHPUT,
    UNCOVERED,
)
from greenctl.studies.packet.day.coverage import CoverageSample, loss_limit_pct
from greenctl.studies.packet.day.load_model import LoadModel
from greenctl.support.arrays import Floats

SLOWEST_SHARE = 0.05
"""The users whom `qos.min_throughput_mbps` leaves out."""
COVERAGE_DEVIATIONS = 2.5
NEAR_OVERLOADS = 2
"""Whatever the network's size, since one overloaded cell misses QoS."""
LEAST_ROOM = 1.02
"""Where even everything on goes beyond a limit, a plan need only be about as good."""
TINY = 1e-9


def of_types(metric: int) -> slice:
    """Return where the metrics have one of SLOW, LATE and THROUGHPUT, for all UE types."""
    return slice(BY_TYPE + metric, None, PER_TYPE)


@dataclass(frozen=True)
class Budget:
    """What a plan may do in one period. Arrays but `share` are [M].

    A metric's harm is `base` + `per_total` x its total: a share of the users, files, area or
    throughput.
    """

    share: Floats
    """[G] each group's share of its stated traffic."""
    base: Floats
    per_total: Floats
    limit: Floats
    """The most harm; infinite where there is no limit."""
    unavoidable: Floats
    """The harm with everything on."""
    throughput_exponent: float
    throughput_reference: float

    @classmethod
    def of(cls, scenario: Scenario, model: LoadModel, share: Floats, price_pct: float) -> "Budget":
        """`price_pct` is the share of the power that halving the throughput must save."""
        qos, full = scenario.qos, model.totals(share, model.top)
        users, files = model.by_type(share)
        base, per_total, limit = np.zeros(len(full)), np.ones(len(full)), np.full(len(full), np.inf)
        per_total[of_types(SLOW)] = 1 / np.maximum(users, TINY)
        per_total[of_types(LATE)] = 1 / np.maximum(files, TINY)
        speed = full[of_types(THROUGHPUT)]
        base[of_types(THROUGHPUT)] = speed > 0
        per_total[of_types(THROUGHPUT)] = -1 / np.maximum(speed, TINY)
        limit[UNCOVERED] = coverage_allowance(scenario, model.held_out)
        limit[OVERLOAD] = full[OVERLOAD] + NEAR_OVERLOADS
        limit[of_types(LATE)] = qos.max_late_pct / 100
        if qos.min_throughput_mbps is not None:
            limit[of_types(SLOW)] = SLOWEST_SHARE
        if qos.max_throughput_loss_pct is not None:
            limit[of_types(THROUGHPUT)] = qos.max_throughput_loss_pct / 100
        exponent = -math.log2(1 - min(price_pct / 100, 1 - TINY))
        reference = max(float(speed.sum()), 1e-30)
        return cls(share, base, per_total, limit, base + per_total * full, exponent, reference)

    def scaled(self, factor: Floats) -> "Budget":
        """Return the budget with each of its [M] limits multiplied."""
        return replace(self, limit=self.limit * factor)

    @property
    def allowed(self) -> Floats:
        return np.maximum(self.limit, LEAST_ROOM * self.unavoidable + TINY)

    @property
    def offset(self) -> Floats:
        return self.base / self.allowed

    @property
    def scale(self) -> Floats:
        return self.per_total / self.allowed

    def harm(self, totals: Floats) -> Floats:
        return self.base + self.per_total * totals

    def use(self, totals: Floats) -> Floats:
        """Return [M] the share of each limit that a plan uses."""
        return self.harm(totals) / self.allowed

    def is_kept(self, totals: Floats) -> bool:
        return bool(self.use(totals).max() <= 1)

    def covers(self, uncovered: float) -> bool:
        return bool(uncovered <= self.allowed[UNCOVERED])

    def cost_w(self, totals: Floats) -> float:
        """Return the power, with the price of the throughput that is lost."""
        slowdown = self.throughput_reference / max(totals[of_types(THROUGHPUT)].sum(), 1e-30)
        return float(totals[POWER] * slowdown**self.throughput_exponent)


def coverage_allowance(scenario: Scenario, sample: CoverageSample | None) -> float:
    """Return the loss to accept on one sample of places, so that another keeps the limit too."""
    limit = loss_limit_pct(scenario) / 100
    drawn = max(sample.drawn, 1) if sample else math.inf
    return max(limit - COVERAGE_DEVIATIONS * math.sqrt(2 * limit * (1 - limit) / drawn), 0.0)
