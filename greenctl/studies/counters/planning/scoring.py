"""What a plan would have drawn, and when it would have been short, under the measured load."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenctl.studies.counters.ingest.grid import known_mean
from greenctl.studies.counters.planning.fleet import OFF, Fleet, Hardware
from greenctl.studies.counters.planning.offload import TOLERANCE, members, off_power_w, taken_on
from greenctl.studies.counters.planning.planner import Plan
from greenctl.support.jit import entry
from greenctl.support.jit.references import by_reference

UNSCORED, ALREADY_OFF, ENOUGH, SHORT, CONGESTED = range(5)
"""What became of a cell in one period."""
_SPENT_SHARE = 0.95


@dataclass(frozen=True)
class Score:
    """A plan's outcome in each period. Which periods are scored does not depend on the plan."""

    plan: Plan
    verdict: NDArray[np.int8]
    power_w: NDArray[np.float32]
    """NaN where the period is not scored."""
    load: NDArray[np.float32]
    """With the traffic taken on from carriers that are off."""

    @property
    def served(self) -> NDArray[np.bool_]:
        """Where a scored cell had traffic to serve."""
        return (self.verdict != UNSCORED) & (self.verdict != ALREADY_OFF)

    def cell_power_w(self) -> NDArray[np.float64]:
        """Return each cell's mean over its scored periods."""
        return known_mean(self.power_w, axis=1)

    def counts(
        self, axis: int | None = None, where: NDArray[np.bool_] | bool = True
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return the periods that were short, and those that had traffic to serve."""
        return (self.verdict == SHORT).sum(axis, where=where), self.served.sum(axis, where=where)


def allowed_shortfalls(periods: ArrayLike, limit: float) -> NDArray[np.float64]:
    """Return how many of `periods` may be short in training if later days are to keep `limit`.

    That is m - sqrt(m) - 1/2 with m = 0.95 x limit x periods: one Poisson deviation for chance,
    and 5% for days that differ.
    """
    expected = _SPENT_SHARE * limit * np.asarray(periods)
    return np.maximum(expected - np.sqrt(expected) - 0.5, 0)


def score_plan(fleet: Fleet, plan: Plan, start: int) -> Score:
    """Score a plan whose first period is `start`."""
    readings, stop = fleet.readings, start + plan.shape[1]
    window = (readings.load[:, start:stop], readings.already_off[:, start:stop])
    by_period = (a.T.copy() for a in (plan, *window, fleet.traffic(start, stop)))
    verdict = np.zeros(plan.T.shape, dtype=np.int8)
    power_w, load = (np.full(plan.T.shape, np.nan, dtype=np.float32) for _ in range(2))
    scratch = np.empty((2, len(plan)), dtype=bool), np.empty(len(plan))
    _score(fleet.hardware, tuple(by_period), (verdict, power_w, load), *scratch)
    return Score(plan, verdict.T, power_w.T, load.T)


@entry
def _score(
    arrays: Hardware,
    given: tuple[NDArray, ...],
    results: tuple[NDArray, ...],
    flags: NDArray,
    offloaded: NDArray,
) -> None:
    """What is given and the results are [period, cell]. The rest is room for one period."""
    plan, load, already_off, traffic = given
    verdict, power_w, total = results
    hardware, (periods, cells), off, known = by_reference(arrays), plan.shape, flags[0], flags[1]
    covers, dependants = hardware.covers, hardware.dependants
    for period in range(periods):
        for cell in range(cells):
            off[cell] = plan[period, cell] == OFF
            known[cell] = already_off[period, cell] or not np.isnan(load[period, cell])
            offloaded[cell] = 0.0 if already_off[period, cell] else traffic[period, cell]
        for cell in range(cells):
            # Traffic that may move between two cells can be followed only if both were measured.
            scored = known[cell]
            for other in members(covers, cell):
                scored &= known[other]
            for other in members(dependants, cell):
                scored &= known[other]
            if not scored:
                continue
            verdict[period, cell] = ALREADY_OFF if already_off[period, cell] else ENOUGH
            if off[cell]:
                power_w[period, cell], total[period, cell] = off_power_w(hardware, off, cell), 0
                continue
            added = taken_on(hardware, off, offloaded, cell)
            demand = added + (0.0 if already_off[period, cell] else load[period, cell])
            step = plan[period, cell]
            capacity = hardware.capacity[cell, step]
            total[period, cell] = demand
            carried_w = min(demand, capacity) * hardware.load_w[cell]
            power_w[period, cell] = hardware.awake_w[cell, step] + carried_w
            if demand > capacity * hardware.max_load + TOLERANCE:
                could_do_more = step < hardware.top[cell] or added > 0
                verdict[period, cell] = SHORT if could_do_more else CONGESTED
