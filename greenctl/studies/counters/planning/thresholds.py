"""The load-threshold rule of TS 28.541, reacting to each period's load in the next.

A cell with `covered_by` shuts its carrier down. Any other drops to one step of its ladder.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import HOUR_S
from greenctl.studies.counters.ingest.outages import operator_off
from greenctl.studies.counters.planning.fleet import OFF, Fleet, Hardware
from greenctl.studies.counters.planning.offload import members, room_for, taken_on
from greenctl.studies.counters.planning.planner import Plan
from greenctl.support.jit import entry, inlined
from greenctl.support.jit.references import by_reference

_FRESH_H = 2
"""How long the rule goes on a reading when the export has no newer one."""


class ThresholdRule(NamedTuple):
    """Each cell's settings. Loads are shares of full capacity."""

    step: NDArray[np.int64]
    """Held while saving. The top step means that the cell never saves."""
    activation: NDArray[np.float64]
    covering_activation: NDArray[np.float64]
    deactivation: NDArray[np.float64]
    """Of the covering cells' load where the step is OFF, and otherwise of the cell's own."""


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
    )


def rule_plan(fleet: Fleet, rule: ThresholdRule, start: int, stop: int) -> Plan:
    """Run the rule. It starts a day early, to be in the state that it would be in."""
    first = max(start - fleet.readings.clock.per_day, 0)
    load, traffic = fleet.readings.load[:, first:stop], fleet.traffic(first, stop)
    off = operator_off(fleet, np.arange(first, stop))
    by_period = seen(fleet, load).T.copy(), seen(fleet, traffic).T.copy(), off.T.copy()
    plan, cells = np.empty(load.T.shape, dtype=np.int16), len(load)
    state = np.zeros(cells, bool), np.zeros(cells, np.int64), np.empty(cells), np.empty(cells)
    _run(fleet.hardware, rule, *by_period, fleet.protected[first:stop], fleet.dwell, state, plan)
    return plan[start - first :].T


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
    load: NDArray,
    traffic: NDArray,
    already_off: NDArray,
    protected: NDArray,
    duration: int,
    state: tuple[NDArray, ...],
    plan: Plan,
) -> None:
    """Arrays are [period, cell], and hold what was last seen."""
    periods, cells = load.shape
    hardware = by_reference(arrays)
    covers = hardware.covers
    off, periods_below, total, offloaded = state
    for period in range(periods):
        for cell in range(cells):
            offloaded[cell] = 0.0 if already_off[period, cell] else traffic[period, cell]
        for cell in range(cells):
            total[cell] = load[period, cell]
            if not off[cell]:
                total[cell] += taken_on(hardware, off, offloaded, cell)
        for cell in range(cells):
            own = watched = total[cell]
            if rule.step[cell] == OFF:
                watched = 0.0
                for cover in members(covers, cell):
                    watched = watched if off[cover] else np.maximum(watched, total[cover])
            activation, covering = rule.activation[cell], rule.covering_activation[cell]
            periods_below[cell] = periods_below_after(
                periods_below[cell],
                duration,
                own,
                watched,
                activation,
                covering,
                rule.deactivation[cell],
            )
            periods_below[cell] *= not protected[period]
        for cell in range(cells):
            off[cell] = already_off[period, cell] or (
                rule.step[cell] == OFF and periods_below[cell] >= duration
            )
        for cell in range(cells):
            if off[cell] and not already_off[period, cell] and not room_for(hardware, off, cell):
                off[cell], periods_below[cell] = False, 0
            saving = periods_below[cell] >= duration
            plan[period, cell] = (
                OFF if off[cell] else rule.step[cell] if saving else hardware.top[cell]
            )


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
        return periods_below if watched <= deactivation else 0
    return periods_below + 1 if own < activation and watched < covering_activation else 0
