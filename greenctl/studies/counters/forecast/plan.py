"""From forecasts to the three forms of plan, made as they would have been at the time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.forecast.forecaster import Forecast
from greenctl.studies.counters.ingest.clock import HOUR_S
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import Plan
from greenctl.studies.counters.planning.offload import Need
from greenctl.studies.counters.planning.planner import Planner
from greenctl.studies.counters.planning.risk import allowed_shortfalls
from greenctl.studies.counters.planning.scoring import SHORT, score_plan
from greenctl.studies.counters.planning.slots import Slots
from greenctl.studies.counters.planning.standing import standing_plan

_HOURLY_GAIN, _DAILY_GAIN = 1.0, 0.5
"""How much the margin's logarithm grows when a whole day's allowance has been overspent."""
_LEAST_ALLOWANCE = 20
"""In short periods, so that one or two do not swing a small fleet's margin."""
_SMALLEST_CORRECTION, _LARGEST_CORRECTION = -0.25, 1.5
_WIDENING, _MOST_WIDENINGS = 0.15, 20


@dataclass(frozen=True)
class Planned:
    """A plan, and the load that it is ready for."""

    plan: Plan
    need: NDArray[np.float32]
    """NaN where a cell has too little history, or covers others and has fallen silent."""

    def __getitem__(self, columns: slice | NDArray) -> "Planned":
        return Planned(self.plan[:, columns], self.need[:, columns])


def plan_standing(fleet: Fleet, forecast: Forecast, margin: float, effort: float = 1) -> Planned:
    """Return the slots of a working day, and then those of a weekend day."""
    clock = fleet.readings.clock
    slots = Slots.of(clock)
    firsts = np.searchsorted(np.maximum.accumulate(slots.of_times(clock)), np.arange(slots.count))
    training = np.s_[: max(fleet.readings.holdout_start, clock.per_day)]
    column, weights = standing_columns(fleet, training), fleet.weights[training]
    plans, needs = [], []
    for kind in range(2):
        need = forecast[kind * clock.per_day : (kind + 1) * clock.per_day].need(margin, firsts)
        alike = column // slots.count == kind
        own = alike if alike.sum() >= clock.per_day else np.s_[:]
        total, count = (np.bincount(column[own] % slots.count, w) for w in (weights[own], None))
        plans.append(standing_plan(fleet, slots, need, (total + 1e-9) / (count + 1e-9), effort))
        needs.append(need.load)
    return Planned(np.hstack(plans), np.hstack(needs))


def standing_columns(fleet: Fleet, periods: slice) -> NDArray[np.int64]:
    """Return the column of a standing plan that holds in each period."""
    clock = fleet.readings.clock
    slots = Slots.of(clock)
    return fleet.is_rest_day[periods] * slots.count + slots.at(clock.wall_s[periods])


def plan_fixed(fleet: Fleet, forecast: Forecast, start: int, margin: float, hourly: bool) -> Plan:
    """Plan each period, or whole hours, with one margin throughout."""
    return Planner(fleet, fleet.dwell).plan(_need(fleet, forecast, start, margin, hourly))


def plan_adaptive(fleet: Fleet, forecast: Forecast, margin: float, day_ahead: bool) -> Planned:
    """Plan from the first held-out period on.

    After each hour, or day, the margin follows the fleet's shortfall so far: wider if that is
    over its allowance, and narrower if under. The limit then holds when days differ from training.
    If it still did not, the day after the export gets a margin with which it would have.
    """
    clock, start, limit = fleet.readings.clock, fleet.readings.holdout_start, fleet.limit
    columns, held_out = forecast.held_on.shape[1], clock.periods - start
    firsts = [*range(0, held_out, clock.per_day if day_ahead else clock.count(HOUR_S))]
    firsts += [held_out] * (columns > held_out)
    planner = Planner(fleet, fleet.dwell)
    plan, needs = fleet.all_on(columns), np.empty(forecast.held_on.shape, dtype=np.float32)
    by_cell, affected = np.zeros(len(plan), dtype=np.int64), np.zeros(len(plan), dtype=bool)
    correction, served, all_short = 0.0, 0, 0
    for first, stop in zip(firsts, [*firsts[1:], columns], strict=True):
        now = np.s_[:, first:stop]
        if first == held_out and all_short > limit * served:
            correction = _enough(fleet, forecast[:held_out], margin, correction)
        widened = margin * np.exp(correction)
        need = _need(fleet, forecast[first:stop], start + first, widened, day_ahead)
        plan[now], needs[now] = planner.plan(need), need.load
        if stop < columns:
            score = score_plan(fleet, plan[now], start + first)
            decided = score.served & ~np.isnan(need.load)
            by_cell += decided.sum(axis=1)
            affected |= score.affected
            short, before = int((decided & (score.verdict == SHORT)).sum()), served
            served, all_short = int(by_cell[affected].sum()), all_short + short
            allowed = np.diff(allowed_shortfalls([before, served], limit))[0]
            daily = max(limit * served * clock.per_day / stop, _LEAST_ALLOWANCE)
            correction += (_DAILY_GAIN if day_ahead else _HOURLY_GAIN) * (short - allowed) / daily
            correction = float(np.clip(correction, _SMALLEST_CORRECTION, _LARGEST_CORRECTION))
    return Planned(plan, needs)


def _need(fleet: Fleet, forecast: Forecast, start: int, margin: float, hourly: bool) -> Need:
    clock = fleet.readings.clock
    if not hourly or clock.step_s >= HOUR_S:
        return forecast.need(margin)
    hour = clock.wall_s[start : start + forecast.held_on.shape[1]] // HOUR_S
    begins = np.diff(hour, prepend=-1) != 0
    need, column = forecast.need(margin, np.flatnonzero(begins)), np.cumsum(begins) - 1
    uplink = need.uplink[:, column] if len(need.uplink) else None
    return Need.of(need.load[:, column], uplink, need.held_off[:, column], need.held_on[:, column])


def _enough(fleet: Fleet, forecast: Forecast, margin: float, least: float) -> float:
    """Return a correction with which day-ahead plans of the held-out days would keep the limit."""
    start = fleet.readings.holdout_start
    for correction in least + _WIDENING * np.arange(_MOST_WIDENINGS):
        plan = plan_fixed(fleet, forecast, start, margin * np.exp(correction), hourly=True)
        short, served = score_plan(fleet, plan, start).counts()
        if short <= allowed_shortfalls(served, fleet.limit):
            return float(correction)
    return least + _WIDENING * _MOST_WIDENINGS
