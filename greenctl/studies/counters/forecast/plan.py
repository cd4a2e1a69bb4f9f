"""Running a forecast over the held-out days, as it would have run live."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.forecast.features import History, features_of
from greenctl.studies.counters.forecast.model import centre_and_spread
from greenctl.studies.counters.forecast.policy import CounterPolicy, QuantileModel
from greenctl.studies.counters.ingest.clock import HOUR_S
from greenctl.studies.counters.ingest.outages import silent_covers, without_dropouts
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.planner import Plan, Planner
from greenctl.studies.counters.planning.scoring import allowed_shortfalls, score_plan

_BLOCK_ROWS = 20_000
_HOURLY_GAIN, _DAILY_GAIN = 1.0, 0.3
"""How much the margin's logarithm grows when a whole day's allowance has been overspent."""
_LEAST_ALLOWANCE = 20
"""In short periods, so that one or two do not swing a small fleet's margin."""
_SMALLEST_CORRECTION, _LARGEST_CORRECTION = -0.25, 1.5
_WIDENING, _MOST_WIDENINGS = 0.15, 20


@dataclass(frozen=True)
class Planned:
    """A plan from the first held-out period, and the load that it is ready for."""

    plan: Plan
    need: NDArray[np.float32]
    """NaN where a cell has too little history, or covers others and has fallen silent."""


def run_forecast(fleet: Fleet, policy: CounterPolicy, day_ahead: bool) -> Planned:
    """Plan the held-out days; a day ahead, also the day after them.

    After each hour, or day, the margin follows the fleet's shortfall so far: wider if that is
    over its allowance, and narrower if under. The limit then holds when days differ from training.
    If it still did not, the day after them gets a margin with which it would have.
    """
    clock, start = fleet.readings.clock, fleet.readings.holdout_start
    periods = np.arange(start, clock.periods + day_ahead * clock.per_day)
    planner = Planner(fleet, start, fleet.dwell)
    need = np.full((len(fleet.ladders), len(periods)), np.nan, dtype=np.float32)
    model = policy.day_ahead if day_ahead else policy.next_period
    if model is None:
        return Planned(planner.plan(need), need)
    origins = origins_of(fleet, periods, clock.periods, day_ahead)
    centre, spread = forecast(history_of(fleet, policy), [model], periods * 0, periods, origins)
    centre[silent_covers(fleet, origins)] = np.nan
    if day_ahead:
        centre[_know_no_working_day(fleet, periods, origins)] = np.nan
    stretch = origins if day_ahead else (periods - start) // clock.count(HOUR_S)
    firsts = np.flatnonzero(np.diff(stretch, prepend=-1)).tolist()
    limit = fleet.scenario.qos.max_shortfall_pct / 100
    plan = np.empty(need.shape, dtype=np.int16)
    correction, served, all_short = 0.0, 0, 0
    for first, stop in zip(firsts, [*firsts[1:], len(periods)], strict=True):
        now = np.s_[:, first:stop]
        if start + first == clock.periods and all_short > limit * served:
            correction = _enough(fleet, model.margin, centre, spread, correction)
        margin = np.float32(model.margin * np.exp(correction))
        need[now] = need_of(fleet, centre[now] + margin * spread[now], start + first, day_ahead)
        plan[now] = planner.plan(need[now])
        if start + stop < periods[-1]:
            decided = ~np.isnan(need[now])
            short, more = score_plan(fleet, plan[now], start + first).counts(where=decided)
            allowed = np.diff(allowed_shortfalls([served, served + int(more)], limit))[0]
            served, all_short = served + int(more), all_short + int(short)
            daily = max(limit * served * clock.per_day / stop, _LEAST_ALLOWANCE)
            correction += (_DAILY_GAIN if day_ahead else _HOURLY_GAIN) * (short - allowed) / daily
            correction = float(np.clip(correction, _SMALLEST_CORRECTION, _LARGEST_CORRECTION))
    return Planned(plan, need)


def _know_no_working_day(fleet: Fleet, periods: NDArray, origins: NDArray) -> NDArray[np.bool_]:
    """Mark the working periods of cells that have seen only rest days in the week before."""
    load, per_day, is_working = (
        fleet.readings.load,
        fleet.readings.clock.per_day,
        ~fleet.is_rest_day,
    )
    distinct, which = np.unique(origins, return_inverse=True)
    weeks = (np.s_[max(origin - 7 * per_day, 0) : origin] for origin in distinct)
    seen = np.array([((load[:, week] >= 0) & is_working[week]).sum(axis=1) for week in weeks])
    return (seen.T[:, which] < per_day / 2) & is_working[periods]


def _enough(fleet: Fleet, margin: float, centre: NDArray, spread: NDArray, least: float) -> float:
    """Return a correction with which day-ahead plans of the held-out days would keep the limit."""
    start, limit = fleet.readings.holdout_start, fleet.scenario.qos.max_shortfall_pct / 100
    days = np.s_[:, : fleet.readings.clock.periods - start]
    for correction in least + _WIDENING * np.arange(_MOST_WIDENINGS):
        root = centre[days] + np.float32(margin * np.exp(correction)) * spread[days]
        plan = Planner(fleet, start, fleet.dwell).plan(need_of(fleet, root, start, True))
        short, served = score_plan(fleet, plan, start).counts()
        if short <= allowed_shortfalls(served, limit):
            return float(correction)
    return least + _WIDENING * _MOST_WIDENINGS


def history_of(fleet: Fleet, policy: CounterPolicy) -> History:
    readings = fleet.readings
    users = readings.users if policy.reads_users else None
    rest = readings.clock.on_rest_days(fleet.counters.holidays, policy.reads_weekends)
    return History(without_dropouts(fleet), users, readings.clock, policy.min_history_h, rest)


def origins_of(
    fleet: Fleet, periods: NDArray[np.int64], day_start: int, day_ahead: bool
) -> NDArray[np.int64]:
    """Return when each period's forecast is made. Days are counted from `day_start`."""
    if not day_ahead:
        return periods
    return np.maximum(periods - (periods - day_start) % fleet.readings.clock.per_day, periods[0])


def need_of(fleet: Fleet, root: NDArray, start: int, day_ahead: bool) -> NDArray[np.float32]:
    """Return the load whose root is forecast. A day ahead, each hour takes its highest."""
    need = np.maximum(root, 0) ** 2
    if not day_ahead:
        return need
    hour = fleet.readings.clock.wall_s[start : start + need.shape[1]] // HOUR_S
    begins = np.diff(hour, prepend=-1) != 0
    return np.maximum.reduceat(need, np.flatnonzero(begins), axis=1)[:, np.cumsum(begins) - 1]


def forecast(
    history: History,
    models: list[QuantileModel],
    which: NDArray[np.int64],
    periods: NDArray[np.int64],
    origins: NDArray[np.int64],
) -> NDArray[np.float32]:
    """Return the centre and the spread of every cell, by model `which` in each of `periods`."""
    cells = len(history.load)
    result = np.empty((2, cells, len(periods)), dtype=np.float32)
    block = max(_BLOCK_ROWS * len(models) // len(periods), 1)
    for first in range(0, cells, block):
        cell = np.arange(first, min(first + block, cells))
        asked = (np.repeat(cell, len(periods)), *np.tile([periods, origins], len(cell)))
        rows = features_of(history, *asked).reshape(len(cell), len(periods), -1)
        for number, model in enumerate(models):
            own = which == number
            pair = centre_and_spread(model, rows[:, own].reshape(-1, rows.shape[2]))
            result[:, first : first + block, own] = np.reshape(pair, (2, len(cell), own.sum()))
    return result
