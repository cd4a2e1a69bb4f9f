"""The load-threshold rule of TS 28.541, reacting to each period's load in the next.

A cell with `covered_by` shuts its carrier down. Any other drops to one step of its ladder.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import HOUR_S
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF, Hardware, Plan
from greenctl.studies.counters.planning.offload import (
    TOLERANCE,
    Need,
    is_covered,
    members,
    taken_on,
)
from greenctl.support.jit import entry, inlined
from greenctl.support.jit.references import by_reference

_FRESH_H = 2
"""How long the rule goes on a reading when the export has no newer one."""
_OUT_OF_SERVICE = 2.0
"""The load that stands for a cell that is out: no carrier stays off beside it."""


class ThresholdRule(NamedTuple):
    """Each cell's settings. Loads are shares of full capacity."""

    step: NDArray[np.int64]
    """Held while saving. The top step means that the cell never saves."""
    activation: NDArray[np.float64]
    covering_activation: NDArray[np.float64]
    deactivation: NDArray[np.float64]
    """Of the covering cells' load where the step is OFF, and otherwise of the cell's own."""
    duration: int
    """The periods for which loads must stay below the activation thresholds."""


def stated_rule(fleet: Fleet) -> ThresholdRule:
    """Return `counters.thresholds` for every cell. A ladder drops to half its capacity."""
    hardware, stated = fleet.hardware, fleet.counters.thresholds
    cells = np.arange(len(hardware.top))
    half = np.minimum((hardware.capacity < 0.5 - 1e-9).sum(axis=1), hardware.top)
    covered = np.diff(hardware.covers.starts) > 0
    return ThresholdRule(
        np.where(covered, OFF, half),
        np.full(len(cells), stated.activation_pct / 100),
        np.full(len(cells), stated.covering_activation_pct / 100),
        np.where(covered, 1, hardware.capacity[cells, half]) * stated.deactivation_pct / 100,
        fleet.dwell,
    )


def rule_plan(fleet: Fleet, rule: ThresholdRule, start: int, stop: int) -> Plan:
    """Run the rule. It starts a day early, to be in the state that it would be in."""
    first = max(start - fleet.readings.clock.per_day, 0)
    days, cells = np.s_[:, first:stop], len(fleet.names)
    load = seen(fleet, watched_load(fleet, first, stop))
    traffic = seen(fleet, fleet.demand.traffic[days])
    need = Need.of(load, None, np.zeros(load.shape, bool), fleet.protected(days[1]), traffic)
    plan = fleet.all_on(stop - first)
    _run(fleet.hardware, rule, need, np.zeros(cells, np.int64), np.empty(cells), plan)
    return plan[:, start - first :]


def watched_load(fleet: Fleet, start: int, stop: int) -> NDArray[np.float32]:
    demand, days = fleet.demand, np.s_[:, start:stop]
    return np.where(demand.out[days], np.float32(_OUT_OF_SERVICE), demand.load[days])


def seen(fleet: Fleet, load: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the newest reading before each period, or NaN if there is no fresh one."""
    newest = np.full(load.shape, np.nan, dtype=np.float32)
    for age in range(min(fleet.readings.clock.count(_FRESH_H * HOUR_S), 24), 0, -1):
        np.copyto(newest[:, age:], load[:, :-age], where=~np.isnan(load[:, :-age]))
    return newest


@entry
def _run(
    arrays: Hardware,
    rule: ThresholdRule,
    last_seen: Need,
    periods_below: NDArray,
    total: NDArray,
    plan: Plan,
) -> None:
    hardware, need, duration = by_reference(arrays), by_reference(last_seen), rule.duration
    for sector in range(len(hardware.sectors.starts) - 1):
        cells = members(hardware.sectors, sector)
        for period in range(1, plan.shape[1]):
            # The readings were made under the last period's steps.
            for cell in cells:
                plan[cell, period] = plan[cell, period - 1]
            for cell in cells:
                total[cell] = need.load[cell, period]
                if plan[cell, period] != OFF:
                    total[cell] += taken_on(hardware, need, plan, cell, period)[0]
            for cell in cells:
                own = watched = total[cell]
                if rule.step[cell] == OFF:
                    watched = 0.0
                    for cover in members(hardware.covers, cell):
                        if plan[cover, period - 1] != OFF:
                            watched = np.maximum(watched, total[cover])
                activation, covering = rule.activation[cell], rule.covering_activation[cell]
                periods_below[cell] = periods_below_after(
                    periods_below[cell],
                    duration,
                    own,
                    watched,
                    activation,
                    covering,
                    rule.deactivation[cell],
                ) * (not need.held_on[cell, period])
                saves = periods_below[cell] >= duration
                plan[cell, period] = rule.step[cell] if saves else hardware.top[cell]
            for cell in cells:
                if plan[cell, period] == OFF and not is_covered(hardware, plan, cell, period):
                    plan[cell, period], periods_below[cell] = hardware.top[cell], 0


@inlined
def periods_below_after(
    periods_below: int,
    duration: int,
    own: float,
    watched: float,
    activation: float,
    covering_activation: float,
    deactivation: float,
) -> int:
    """Count the periods in a row below both thresholds. From `duration` on, the cell saves."""
    if periods_below >= duration:
        return periods_below if watched <= deactivation + TOLERANCE else 0
    is_below = own < activation - TOLERANCE and watched < covering_activation - TOLERANCE
    return periods_below + 1 if is_below else 0
