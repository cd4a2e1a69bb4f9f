"""A policy's three forms of plan on the held-out days, also under other conditions."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.plans import PlanForm
from greenctl.studies.counters.forecast.forecaster import Forecast, Forecaster
from greenctl.studies.counters.forecast.plan import (
    Planned,
    plan_adaptive,
    plan_fixed,
    plan_standing,
    standing_columns,
)
from greenctl.studies.counters.forecast.policy import CounterPolicy
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF, Plan
from greenctl.studies.counters.planning.routines import Routines

_SIDE_EFFORT = 0.05
"""For plans that are only compared with the one that is written."""


class Forms:
    """Makes each plan once."""

    def __init__(self, fleet: Fleet, routines: Routines, policy: CounterPolicy) -> None:
        self._fleet, self._policy = fleet, policy
        self._forecaster = Forecaster(fleet, routines, policy, fleet.switchable)
        self._start, self._stop = fleet.readings.holdout_start, fleet.readings.clock.periods
        self.models = {
            "standing": policy.standing,
            "day-ahead": policy.day_ahead,
            "live": policy.next_period,
        }

    def held_out(self, form: PlanForm) -> Planned:
        if form == "standing":
            return self.standing[standing_columns(self._fleet, np.s_[self._start : self._stop])]
        if form == "day-ahead":
            return self._day_ahead[: self._stop - self._start]
        return plan_adaptive(self._fleet, self._live_forecast, self._margin(form), day_ahead=False)

    @cached_property
    def standing(self) -> Planned:
        """What windows.csv holds. It comes from the training days, so that it can be judged."""
        return plan_standing(self._fleet, self._standing_forecast, self._margin("standing"))

    @property
    def next_day(self) -> Planned:
        """What schedule.csv holds."""
        return self._day_ahead[self._stop - self._start :]

    def with_margin(self, form: PlanForm, factor: float) -> Plan:
        """Plan the held-out days with a multiple of the margin."""
        fleet, margin, days = (
            self._fleet,
            factor * self._margin(form),
            np.s_[self._start : self._stop],
        )
        if form == "standing":
            plan = plan_standing(fleet, self._standing_forecast, margin, _SIDE_EFFORT).plan
            return plan[:, standing_columns(fleet, days)]
        forecast = self._live_forecast if form == "live" else self._day_ahead_forecast
        held_out = forecast[: self._stop - self._start]
        return plan_fixed(fleet, held_out, self._start, margin, hourly=form != "live")

    def day_by_day(self, form: PlanForm, start: int) -> Plan:
        """Plan each day from `start` on from the days before it."""
        fleet, forecaster, model = self._fleet, self._forecaster, self.models[form]
        margin, days = self._margin(form), forecaster.days(start, self._stop)
        if form == "standing":
            plans = [
                plan_standing(fleet, forecast, margin, _SIDE_EFFORT).plan
                for forecast in forecaster.standing(model, [origin for origin, _ in days])
            ]
            columns = (standing_columns(fleet, periods) for _, periods in days)
            return np.hstack([plan[:, at] for plan, at in zip(plans, columns, strict=True)])
        if form == "day-ahead":
            forecast = forecaster.day_ahead(model, start, self._stop)
        else:
            forecast = forecaster.live([model] if model else [], start, self._stop)
        return plan_fixed(fleet, forecast, start, margin, hourly=form != "live")

    def stopped_by(self) -> dict[int, str]:
        """Say which limit keeps a carrier out of every window of the standing plan."""
        fleet, forecast, hardware = self._fleet, self._standing_forecast, self._fleet.hardware
        cases = {}
        if len(forecast.load) > 2:
            downlink = replace(forecast, load=forecast.load[:2])
            cases["its uplink would not fit on the covering cells"] = fleet, downlink
        if fleet.throughput is not None and (mbps := fleet.scenario.qos.min_throughput_mbps):
            free = hardware._replace(most_load=hardware.capacity * hardware.max_load)
            reason = f"users of the covering cells would get less than {mbps:g} Mbit/s"
            cases[reason] = replace(fleet, hardware=free), forecast
        sectors = hardware.sectors
        reasons: dict[int, str] = {}
        # Where another carrier of the sector goes off, this one may only have lost its turn.
        goes_off = np.bincount(sectors.owners(), _ever_off(self.standing)[sectors.items]) > 0
        stays_on = sectors.items[~goes_off[sectors.owners()]]
        for reason, case in cases.items() if len(stays_on) else ():
            would = _ever_off(plan_standing(*case, self._margin("standing"), _SIDE_EFFORT))
            reasons |= dict.fromkeys(stays_on[would[stays_on]].tolist(), reason)
        return reasons

    def _margin(self, form: PlanForm) -> float:
        model = self.models[form]
        return 0.0 if model is None else model.margin

    @cached_property
    def _standing_forecast(self) -> Forecast:
        return self._forecaster.standing(self._policy.standing, [self._start])[0]

    @cached_property
    def _day_ahead_forecast(self) -> Forecast:
        stop = self._stop + self._fleet.readings.clock.per_day
        return self._forecaster.day_ahead(self._policy.day_ahead, self._start, stop)

    @cached_property
    def _day_ahead(self) -> Planned:
        margin = self._margin("day-ahead")
        return plan_adaptive(self._fleet, self._day_ahead_forecast, margin, day_ahead=True)

    @cached_property
    def _live_forecast(self) -> Forecast:
        model = self._policy.next_period
        return self._forecaster.live([model] if model else [], self._start, self._stop)


def _ever_off(planned: Planned) -> NDArray[np.bool_]:
    return np.any(planned.plan == OFF, axis=1)
