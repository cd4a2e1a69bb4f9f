"""A scored plan as the parts of a report."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtrc

from greenctl.reporting.energy import HOURS_PER_YEAR, saving_pct, summarize_energy
from greenctl.reporting.report import StateUse
from greenctl.studies.counters.ingest.clock import DAY_S, HOUR_S
from greenctl.studies.counters.planning.baselines import Baselines
from greenctl.studies.counters.planning.fleet import OFF, Fleet
from greenctl.studies.counters.planning.planner import Plan
from greenctl.studies.counters.planning.scoring import (
    CONGESTED,
    UNSCORED,
    Score,
    score_plan,
)
from greenctl.studies.counters.report import (
    Backtest,
    CounterBaseline,
    CounterCell,
    CounterQos,
    HeldOut,
)
from greenctl.support.problems import Problem, ProblemsFound

_BY_CHANCE = 0.01
"""A cell is named if one at the limit would be short that often with less than this probability."""


class Backtester:
    """Scores plans on the held-out days, against the policies that savings are measured by."""

    def __init__(self, fleet: Fleet, baselines: Baselines) -> None:
        self._fleet, clock = fleet, fleet.readings.clock
        self._start = fleet.readings.holdout_start
        self._seconds = (clock.periods - self._start) * clock.step_s
        operated = self.score(baselines.plan("as-operated"))
        self._operated_w = operated.cell_power_w()
        self._operated_j = self._energy_j(operated)
        self._periods = (operated.verdict != UNSCORED).sum(axis=1)
        self._scored = self._periods > 0
        if not self._scored.any():
            message = "no cell has a reading on the held-out days that can be scored"
            raise ProblemsFound(Problem("nothing-to-score", ("counters",), message))
        self._no_sleep_w = self._power_w(self.score(baselines.plan("no-sleep")))
        self._foresight_w = self._power_w(self.score(baselines.plan("foresight")))

    def score(self, plan: Plan) -> Score:
        return score_plan(self._fleet, plan, self._start)

    def summary(self, score: Score) -> CounterBaseline:
        """Return the fleet's metrics."""
        fleet, hardware = self._fleet, self._fleet.hardware
        power_w, operated_w = self._power_w(score), float(np.nansum(self._operated_w))
        active_w = np.array([ladder.active_w for ladder in fleet.ladders])
        may_be_off = (np.diff(hardware.covers.starts) > 0) | fleet.readings.already_off.any(axis=1)
        lowest_w = np.where(may_be_off, hardware.off_w, hardware.awake_w[:, 0])
        total_j = self._energy_j(score)
        energy = summarize_energy(
            power_w,
            self._no_sleep_w,
            float(active_w[self._scored].sum()),
            fleet.scenario.tariff,
            operated_w,
            floor_power_w=float(lowest_w[self._scored].sum()),
            total_j=total_j,
        )
        kwh, saved_kwh = (j / HOUR_S / 1000 for j in (total_j, self._operated_j - total_j))
        tariff, possible_w = fleet.scenario.tariff, operated_w - self._foresight_w
        price, co2_g = (tariff.price_per_kwh, tariff.co2_g_per_kwh) if tariff else (None, None)
        shut_down = ((score.plan == OFF) & score.served).sum()
        backtest = Backtest(
            kwh=kwh,
            saved_kwh=saved_kwh,
            saved_kwh_per_year=(operated_w - power_w) * HOURS_PER_YEAR / 1000,
            cost=None if price is None else kwh * price,
            saved_cost=None if price is None else saved_kwh * price,
            co2_kg=None if co2_g is None else kwh * co2_g / 1000,
            saved_co2_kg=None if co2_g is None else saved_kwh * co2_g / 1000,
            share_of_foresight_pct=100 * ((operated_w - power_w) / possible_w)
            if possible_w > 0
            else None,
            switches_per_cell_day=self._switches_per_day(score)[self._scored].mean(),
            shutdown_pct=100 * shut_down / self._periods.sum(),
        )
        return CounterBaseline(energy=energy, qos=self._qos(score), backtest=backtest)

    def cells(self, score: Score) -> dict[str, CounterCell]:
        """Return the metrics of each scored cell."""
        fleet = self._fleet
        short, served = score.counts(axis=1)
        shortfall_pct = _percent(short, served)
        congested_pct = _percent((score.verdict == CONGESTED).sum(axis=1), served)
        power_w, switches = score.cell_power_w(), self._switches_per_day(score)
        return {
            fleet.names[cell]: CounterCell(
                mean_power_w=power_w[cell],
                saving_pct=saving_pct(power_w[cell], self._operated_w[cell]),
                shortfall_pct=shortfall_pct[cell],
                congested_pct=congested_pct[cell],
                switches_per_day=switches[cell],
                scored_periods=int(self._periods[cell]),
                states=self._states(score, cell),
            )
            for cell in np.flatnonzero(self._scored).tolist()
        }

    def held_out(self) -> HeldOut:
        fleet, clock = self._fleet, self._fleet.readings.clock
        scored = int(self._periods.sum())
        return HeldOut(
            start=clock.label(self._start),
            days=self._seconds / DAY_S,
            scored_periods=scored,
            unscored_periods=int(self._scored.sum()) * (clock.periods - self._start) - scored,
            default_cells=fleet.inventory.defaulted,
            unscored_cells=[fleet.names[cell] for cell in np.flatnonzero(~self._scored)],
        )

    def _power_w(self, score: Score) -> float:
        return float(np.nansum(score.cell_power_w()))

    def _energy_j(self, score: Score) -> float:
        watts = score.power_w.sum(dtype=np.float64, where=score.verdict != UNSCORED)
        return float(watts) * self._fleet.readings.clock.step_s

    def _switches_per_day(self, score: Score) -> NDArray[np.float64]:
        """Count changes between neighbouring scored periods, per day of such pairs."""
        scored = score.verdict != UNSCORED
        pairs = scored[:, 1:] & scored[:, :-1]
        changes = (score.plan[:, 1:] != score.plan[:, :-1]).sum(axis=1, where=pairs)
        return (
            changes / np.maximum(pairs.sum(axis=1), 1) * DAY_S / self._fleet.readings.clock.step_s
        )

    def _states(self, score: Score, cell: int) -> dict[str, StateUse]:
        fleet, scored = self._fleet, score.verdict[cell] != UNSCORED
        steps, periods = score.plan[cell][scored] - OFF, self._periods[cell]
        counts, power_w = np.bincount(steps), np.bincount(steps, score.power_w[cell][scored])
        names = ["off", *(fleet.ladders[cell].names[state] for state in fleet.states[cell])]
        return {
            names[step]: StateUse(
                time_pct=100 * counts[step] / periods,
                energy_j=power_w[step] * fleet.readings.clock.step_s,
            )
            for step in np.flatnonzero(counts)
        }

    def _qos(self, score: Score) -> CounterQos:
        fleet, clock = self._fleet, self._fleet.readings.clock
        limit_pct = fleet.scenario.qos.max_shortfall_pct
        short, served = score.counts(axis=1)
        by_cell, shortfall_pct = _percent(short, served), float(_percent(short.sum(), served.sum()))
        suspect = np.flatnonzero(by_cell > limit_pct)
        named = suspect[bdtrc(short[suspect] - 1, served[suspect], limit_pct / 100) < _BY_CHANCE]
        hour = clock.hour[self._start : clock.periods]
        by_hour = _percent(*(np.bincount(hour, count) for count in score.counts(axis=0)))
        return CounterQos(
            met=shortfall_pct <= limit_pct,
            shortfall_pct=shortfall_pct,
            worst_cell_shortfall_pct=by_cell.max(),
            max_shortfall_pct=limit_pct,
            congested_pct=float(_percent((score.verdict == CONGESTED).sum(), served.sum())),
            cells_above_limit={
                fleet.names[cell]: by_cell[cell]
                for cell in sorted(named, key=lambda c: -by_cell[c])
            },
            shortfall_by_hour_pct={f"{h:02}:00": by_hour[h] for h in np.unique(hour)},
        )


def _percent(part: ArrayLike, whole: ArrayLike) -> NDArray[np.float64]:
    return 100 * np.asarray(part) / np.maximum(whole, 1)
