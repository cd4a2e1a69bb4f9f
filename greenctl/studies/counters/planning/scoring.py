"""What a plan would have drawn, and when it would have been short, under the measured load."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.grid import known_mean
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF, Hardware, Plan
from greenctl.studies.counters.planning.offload import (
    TOLERANCE,
    Need,
    is_covered,
    members,
    off_power_w,
    taken_on,
    uplink_fits,
)
from greenctl.support.jit import entry
from greenctl.support.jit.references import by_reference

UNSCORED, OUT, ENOUGH, SHORT, CONGESTED = range(5)
"""What became of a cell in one period. OUT is off with no traffic that could be followed."""


@dataclass(frozen=True)
class Score:
    """A plan's outcome, as [cell, period]. Which periods are scored does not depend on the plan."""

    plan: Plan
    verdict: NDArray[np.int8]
    power_w: NDArray[np.float32]
    """NaN where the period is not scored."""
    load: NDArray[np.float32]
    """With the traffic taken on from carriers that are off."""
    affected: NDArray[np.bool_]
    """By cell: whether the plan ever lowers it or moves traffic to it. Risk counts in no other."""

    @cached_property
    def served(self) -> NDArray[np.bool_]:
        """Where a scored cell had traffic to serve."""
        return (self.verdict != UNSCORED) & (self.verdict != OUT)

    def cell_power_w(self) -> NDArray[np.float64]:
        """Return each cell's mean over its scored periods."""
        return known_mean(self.power_w, axis=1)

    def counts(self, where: NDArray[np.bool_] | bool = True) -> tuple[int, int]:
        """Return the periods that were short, and those that affected cells served."""
        served = self.served & self.affected[:, None] & where
        return int((served & (self.verdict == SHORT)).sum()), int(served.sum())


def measured_need(fleet: Fleet, start: int, stop: int) -> Need:
    demand, days = fleet.demand, np.s_[:, start:stop]
    uplink = None if demand.uplink is None else demand.uplink[days]
    traffic = None if demand.traffic is demand.load else demand.traffic[days]
    held = demand.out[days], fleet.protected(days[1])
    return Need.of(demand.load[days], uplink, *held, traffic)


def score_plan(fleet: Fleet, plan: Plan, start: int, wakes_all: bool = False) -> Score:
    """Score a plan whose first period is `start`. With `wakes_all`, cells that were out idle."""
    need = measured_need(fleet, start, start + plan.shape[1])
    held = np.ascontiguousarray(plan if wakes_all else np.where(need.held_off, OFF, plan), np.int16)
    verdict = np.zeros(plan.shape, dtype=np.int8)
    power_w, load = (np.full(plan.shape, np.nan, dtype=np.float32) for _ in range(2))
    _score(fleet.hardware, need, held, verdict, power_w, load)
    covers, below = fleet.hardware.covers, plan < fleet.hardware.top[:, None]
    below &= ~need.held_off
    affected, shuts_down = np.any(below, axis=1), np.any(below & (plan == OFF), axis=1)
    affected[covers.items[shuts_down[covers.owners()]]] = True
    return Score(plan, verdict, power_w, load, affected)


@entry
def _score(
    arrays: Hardware, loads: Need, plan: Plan, verdict: NDArray, power_w: NDArray, total: NDArray
) -> None:
    hardware, need = by_reference(arrays), by_reference(loads)
    load, out = loads.load, loads.held_off
    for cell in range(len(plan)):
        covers, dependants = members(hardware.covers, cell), members(hardware.dependants, cell)
        for period in range(plan.shape[1]):
            # Traffic that may move between two cells can be followed only if both were measured.
            scored = out[cell, period] or load[cell, period] >= 0
            for other in covers:
                scored &= out[other, period] or load[other, period] >= 0
            for other in dependants:
                scored &= out[other, period] or load[other, period] >= 0
            if not scored:
                continue
            verdict[cell, period] = OUT if out[cell, period] else ENOUGH
            step = plan[cell, period]
            if step == OFF:
                power_w[cell, period] = off_power_w(hardware, plan, cell, period)
                total[cell, period] = 0
                if load[cell, period] > 0 and not is_covered(hardware, plan, cell, period):
                    verdict[cell, period] = SHORT
                continue
            added, uplink, _ = taken_on(hardware, need, plan, cell, period)
            demand = added + (0.0 if out[cell, period] else load[cell, period])
            total[cell, period] = demand
            carried_w = min(demand, hardware.capacity[cell, step]) * hardware.load_w[cell]
            power_w[cell, period] = hardware.awake_w[cell, step] + carried_w
            could_do_more = step < hardware.top[cell] or added > 0
            if (
                could_do_more and demand > hardware.most_load[cell, step] + TOLERANCE
            ) or not uplink_fits(hardware, need, cell, period, step, uplink):
                verdict[cell, period] = SHORT
            elif demand > hardware.max_load + TOLERANCE:
                verdict[cell, period] = CONGESTED
