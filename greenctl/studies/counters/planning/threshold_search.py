"""Each cell's best thresholds, from a grid search on the training days."""

import math
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF
from greenctl.studies.counters.planning.risk import allowed_shortfalls
from greenctl.studies.counters.planning.scoring import score_plan
from greenctl.studies.counters.planning.thresholds import (
    ThresholdRule,
    periods_below_after,
    rule_plan,
    seen,
    watched_load,
)
from greenctl.support.jit import entry

_LONGEST_DURATION_S = 900
"""TS 28.541's limit on `timeDuration`."""
_MOST_DAYS = 14
_HEADROOMS = (1.0, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0, 3.0)
_WAKE_SHARES = (0.4, 0.55, 0.7, 0.85, 1.0)
"""Deactivation thresholds, as shares of the load at which a period is short."""
_OWN_LOADS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.45)
_NO_LIMIT = 1e9


def duration_s(fleet: Fleet) -> int:
    """Return for how long loads must stay below the activation thresholds."""
    return min(round(fleet.counters.min_dwell_min * 60), _LONGEST_DURATION_S)


def best_rule(fleet: Fleet) -> ThresholdRule:
    """Return the thresholds that save the most within the limit.

    The best of many settings looks safer than it is. So each must also hold under a higher load,
    by the least factor with which a search on earlier training days keeps the limit on later ones.
    """
    stop = fleet.readings.holdout_start
    start = max(stop - _MOST_DAYS * fleet.readings.clock.per_day, 0)
    split = stop - (stop - start) // 3
    low, high = 0, len(_HEADROOMS) - 1
    while low < high and split < stop:
        middle = (low + high) // 2
        rule = _search(fleet, start, split, _HEADROOMS[middle])
        short, served = score_plan(fleet, rule_plan(fleet, rule, split, stop), split).counts()
        holds = short <= allowed_shortfalls(served, fleet.limit)
        low, high = (low, middle) if holds else (middle + 1, high)
    return _search(fleet, start, stop, _HEADROOMS[high])


def _search(fleet: Fleet, start: int, stop: int, headroom: float) -> ThresholdRule:
    """Settle the carriers that can go off one by one, then the ladders under what they take on.

    A covering cell has one pair of thresholds, which the first carrier that it covers chooses.
    """
    hardware, clock, days = fleet.hardware, fleet.readings.clock, np.s_[start:stop]
    cells, duration = len(hardware.top), max(clock.count(duration_s(fleet)), 1)
    activation, covering, deactivation = np.zeros(cells), np.full(cells, _NO_LIMIT), np.zeros(cells)
    rule = ThresholdRule(hardware.top.copy(), activation, covering, deactivation, duration)
    load, protected = watched_load(fleet, start, stop), fleet.protected(days)
    uplink = None if fleet.demand.uplink is None else np.nan_to_num(fleet.demand.uplink[:, days])
    share = fleet.limit / 2  # Half for each of the two kinds.
    enough = (~np.isnan(load)).sum(axis=1) >= clock.per_day
    most_load = np.floor(100 * hardware.most_load + 1e-6) / 100
    has_taken = np.zeros(cells, dtype=bool)
    pairs: dict[int, tuple[float, float]] = {}
    by_saving = np.argsort(hardware.off_w - hardware.awake_w[:, 0], kind="stable")
    for cell in by_saving[((hardware.covers.lengths() > 0) & enough)[by_saving]].tolist():
        all_covers = hardware.covers.at(cell)
        covers = all_covers[rule.step[all_covers] != OFF]
        settled = {pairs[cover] for cover in all_covers.tolist() if cover in pairs}
        if has_taken[cell] or not len(covers) or len(settled) > 1:
            continue
        ratio = float(hardware.size[cell] / hardware.size[covers].sum())
        added = fleet.demand.traffic[cell, days] * np.float32(ratio)
        before, most = load[covers].max(axis=0), most_load[covers, hardware.top[covers]].min()
        series = np.array([load[cell], before, before + added])
        carried = series[2]
        if uplink is not None:
            size = hardware.uplink_size
            added_uplink = uplink[cell] * np.float32(size[cell] / size[covers].sum())
            fullness = (uplink[covers].max(axis=0) + added_uplink) / max(hardware.max_load, 1e-9)
            carried = np.maximum(carried, fullness * np.float32(most))
        settings = _shutdown_settings(most, headroom, math.ceil(100 * ratio) / 100, *settled)
        best, saving = _best(
            carried, seen(fleet, series), settings, protected[cell], duration, share
        )
        if best >= 0:
            rule.step[cell], has_taken[covers] = OFF, True
            activation[cell], covering[cell], deactivation[cell] = settings[best, :3]
            pairs |= dict.fromkeys(all_covers.tolist(), (covering[cell], deactivation[cell]))
            load[covers] += np.where(saving, np.nan_to_num(added), 0)
            if uplink is not None:
                uplink[covers] += saving * added_uplink
    newest = seen(fleet, load)
    for cell in np.flatnonzero((rule.step != OFF) & (hardware.top > 0) & enough).tolist():
        steps = np.flatnonzero(hardware.configurable[cell, : hardware.top[cell]])
        gain_w = hardware.awake_w[cell, hardware.top[cell]] - hardware.awake_w[cell, steps]
        ladder = zip(steps.tolist(), most_load[cell, steps].tolist(), gain_w.tolist(), strict=True)
        settings = _ladder_settings(tuple(ladder), headroom)
        best, _ = _best(load[cell], newest[[cell] * 3], settings, protected[cell], duration, share)
        if best >= 0:
            activation[cell], _, deactivation[cell], _, _, rule.step[cell] = settings[best]
    return rule


@lru_cache(maxsize=4096)
def _shutdown_settings(
    most_load: float, headroom: float, ratio: float, pair: tuple[float, float] | None = None
) -> NDArray[np.float64]:
    """Return rows of the three thresholds, the load that is short, the gain, and the step.

    A load of 1 adds `ratio` to the covering cells', which must leave them short of waking it.
    """
    if pair is not None:
        rows = [(own, *pair) for own in _OWN_LOADS if pair[0] + ratio * own < pair[1]]
    else:
        rows = []
        for own, hysteresis, wake in product(_OWN_LOADS, (0.6, 0.9), _WAKE_SHARES):
            deactivation = round(most_load * wake, 2)
            covering = math.floor(100 * (hysteresis * deactivation - ratio * own)) / 100
            if covering > 0:
                rows.append((own, covering, deactivation))
    return np.array([(*row, most_load / headroom, 1, OFF) for row in rows], float).reshape(-1, 6)


@lru_cache(maxsize=4096)
def _ladder_settings(
    ladder: tuple[tuple[int, float, float], ...], headroom: float
) -> NDArray[np.float64]:
    """Return such rows for a `ladder` of each step, the most load in it, and its gain in watts."""
    rows = []
    for (step, most, gain_w), wake, hysteresis in product(ladder, _WAKE_SHARES, (0.7, 0.9)):
        deactivation = round(most * wake, 2)
        activation = math.floor(deactivation * hysteresis * 100) / 100
        rows.append((activation, _NO_LIMIT, deactivation, most / headroom, gain_w, step))
    return np.array(rows, dtype=float).reshape(-1, 6)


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
