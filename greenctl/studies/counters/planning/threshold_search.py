"""Each cell's best thresholds, from a grid search on the training days."""

import math
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.planning.fleet import OFF, Fleet
from greenctl.studies.counters.planning.offload import members
from greenctl.studies.counters.planning.scoring import allowed_shortfalls, score_plan
from greenctl.studies.counters.planning.thresholds import (
    ThresholdRule,
    periods_below_after,
    rule_plan,
    seen,
)
from greenctl.support.jit import entry

_MOST_DAYS = 14
_HEADROOMS = (1.0, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0, 3.0)
_WAKE_SHARES = (0.4, 0.55, 0.7, 0.85, 1.0)
"""Deactivation thresholds, as shares of the load at which a period is short."""
_OWN_LOADS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.45)
_NO_LIMIT = 1e9


def best_rule(fleet: Fleet) -> ThresholdRule:
    """Return the thresholds that save the most within the limit.

    The best of many settings looks safer than it is. So each must also hold under a higher load,
    by the least factor with which a search on earlier training days keeps the limit on later ones.
    """
    stop = fleet.readings.holdout_start
    start = max(stop - _MOST_DAYS * fleet.readings.clock.per_day, 0)
    split = stop - (stop - start) // 3
    limit = fleet.scenario.qos.max_shortfall_pct / 100
    low, high = 0, len(_HEADROOMS) - 1
    while low < high and split < stop:
        middle = (low + high) // 2
        rule = _search(fleet, start, split, _HEADROOMS[middle])
        short, served = score_plan(fleet, rule_plan(fleet, rule, split, stop), split).counts()
        holds = short <= allowed_shortfalls(served, limit)
        low, high = (low, middle) if holds else (middle + 1, high)
    return _search(fleet, start, stop, _HEADROOMS[high])


def _search(fleet: Fleet, start: int, stop: int, headroom: float) -> ThresholdRule:
    """Settle the carriers that can go off one by one, then the ladders under what they take on."""
    hardware, clock = fleet.hardware, fleet.readings.clock
    cells = len(hardware.top)
    rule = ThresholdRule(
        hardware.top.copy(), np.zeros(cells), np.full(cells, _NO_LIMIT), np.zeros(cells)
    )
    load, traffic = fleet.readings.load[:, start:stop].copy(), fleet.traffic(start, stop)
    share = fleet.scenario.qos.max_shortfall_pct / 200  # Half for each of the two kinds.
    shared = (fleet.protected[start:stop], fleet.dwell, share)
    short_above = hardware.max_load / headroom
    enough = (~np.isnan(load)).sum(axis=1) >= clock.per_day
    covered = np.diff(hardware.covers.starts) > 0
    has_taken = np.zeros(cells, dtype=bool)
    by_saving = np.argsort(hardware.off_w - hardware.awake_w[:, 0], kind="stable")
    for cell in by_saving[(covered & enough)[by_saving]].tolist():
        covers = members(hardware.covers, cell)
        covers = covers[rule.step[covers] != OFF]
        if has_taken[cell] or not len(covers):
            continue
        ratio = float(hardware.size[cell] / hardware.size[covers].sum())
        added = traffic[cell] * np.float32(ratio)
        before = load[covers].max(axis=0)
        series = np.array([load[cell], before, before + added])
        settings = _shutdown_settings(hardware.max_load, short_above, math.ceil(100 * ratio) / 100)
        best, saving = _best(series[2], seen(fleet, series), settings, *shared)
        if best >= 0:
            rule.step[cell], has_taken[covers] = OFF, True
            for thresholds, value in zip(rule[1:], settings[best], strict=False):
                thresholds[cell] = value
            load[covers] += np.where(saving, np.nan_to_num(added), 0)
    newest = seen(fleet, load)
    for cell in np.flatnonzero((rule.step != OFF) & (hardware.top > 0) & enough).tolist():
        steps = slice(hardware.top[cell] + 1)
        ladder = tuple(hardware.capacity[cell, steps]), tuple(hardware.awake_w[cell, steps])
        settings = _ladder_settings(*ladder, hardware.max_load, short_above)
        best, _ = _best(load[cell], newest[[cell] * 3], settings, *shared)
        if best >= 0:
            rule.activation[cell], _, rule.deactivation[cell], _, _, rule.step[cell] = settings[
                best
            ]
    return rule


@cache
def _shutdown_settings(max_load: float, short_above: float, ratio: float) -> NDArray[np.float64]:
    """Return rows of the three thresholds, the load that is short, the gain, and the step.

    A load of 1 adds `ratio` to the covering cells', which must leave them short of waking it.
    """
    rows = []
    for own, hysteresis, wake in product(_OWN_LOADS, (0.6, 0.9), _WAKE_SHARES):
        deactivation = round(max_load * wake, 2)
        covering = math.floor(100 * (hysteresis * deactivation - ratio * own)) / 100
        if covering > 0:
            rows.append((own, covering, deactivation, short_above, 1, OFF))
    return np.array(rows, dtype=float).reshape(-1, 6)


@cache
def _ladder_settings(
    capacity: tuple[float, ...], awake_w: tuple[float, ...], max_load: float, short_above: float
) -> NDArray[np.float64]:
    rows = []
    for step, wake, hysteresis in product(range(len(capacity) - 1), _WAKE_SHARES, (0.7, 0.9)):
        deactivation = round(capacity[step] * max_load * wake, 2)
        activation = np.floor(deactivation * hysteresis * 100) / 100
        gain_w = awake_w[-1] - awake_w[step]
        rows.append(
            (activation, _NO_LIMIT, deactivation, capacity[step] * short_above, gain_w, step)
        )
    return np.array(rows)


def _best(carried: NDArray, *arguments: Any) -> tuple[int, NDArray[np.bool_]]:
    """Return the best row of the settings, or -1, and when the cell saves under it."""
    savings, known = np.zeros((2, len(carried)), dtype=bool), np.count_nonzero(~np.isnan(carried))
    best, row = _try_settings(carried, int(known), savings, *arguments)
    return best, savings[row]


@entry
def _try_settings(
    carried: NDArray,
    known: int,
    savings: NDArray,
    newest: NDArray,
    settings: NDArray,
    protected: NDArray,
    duration: int,
    short_share: float,
) -> tuple[int, int]:
    """Return the best row of `settings`, and the row of `savings` that was written under it.

    `newest` has the cell's own load, the watched load, and the watched load while saving.
    """
    allowed = short_share * known
    best, most, kept = -1, 0.0, 0
    for row in range(len(settings)):
        activation, covering, deactivation, short_above, gain, _ = settings[row]
        if gain * len(carried) <= most:
            continue
        periods_below = short = periods = 0
        saving = savings[1 - kept]
        for period in range(len(carried)):
            watched = newest[2 if periods_below >= duration else 1, period]
            periods_below = periods_below_after(
                periods_below,
                duration,
                newest[0, period],
                watched,
                activation,
                covering,
                deactivation,
            )
            periods_below *= not protected[period]
            saving[period] = periods_below >= duration
            periods += saving[period]
            short += saving[period] and carried[period] > short_above
            if short > allowed:
                break
        if short <= allowed and gain * periods > most:
            best, most, kept = row, gain * periods, 1 - kept
    return best, kept
