"""A scored plan as the parts of a report."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenctl.reporting.energy import HOURS_PER_YEAR, saving_pct, summarize_energy
from greenctl.reporting.report import StateUse
from greenctl.scenario.levels import in_relative_units
from greenctl.studies.counters.ingest.clock import DAY_S, HOUR_S
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF, Plan
from greenctl.studies.counters.planning.risk import beyond_chance, half_width, shortfall_range
from greenctl.studies.counters.planning.scoring import CONGESTED, SHORT, UNSCORED, Score, score_plan
from greenctl.studies.counters.report import (
    Backtest,
    CounterBaseline,
    CounterCell,
    CounterQos,
    HeldOut,
)

_NO_SAVING = 1e-5
"""A share of the power that is only rounding."""
Yearly = dict[str, NDArray[np.float64]]
"""Each cell's saving in a year, by the report's name for it. It is empty for relative power."""


class Backtester:
    """Scores plans on the export's periods from `start` on, against the network as operated."""

    def __init__(self, fleet: Fleet, start: int) -> None:
        self._fleet, self._start, clock = fleet, start, fleet.readings.clock
        self._days = np.s_[start : clock.periods]
        self._operated = score_plan(fleet, fleet.as_operated(start, clock.periods), start)
        self._operated_w = self._operated.cell_power_w()
        self._periods = (self._operated.verdict != UNSCORED).sum(axis=1)
        self.scored = self._periods > 0
        self._kwh_per_w = clock.step_s / HOUR_S / 1000
        self._is_relative = in_relative_units(fleet.scenario)

    def score(self, plan: Plan, wakes_all: bool = False) -> Score:
        """Score a plan. It saves nothing in the share of a period that was in a saving mode."""
        score = score_plan(self._fleet, plan, self._start, wakes_all)
        if (share := self._fleet.demand.saving_share) is None:
            return score
        saved_w = np.maximum(self._operated.power_w - score.power_w, 0)
        return replace(score, power_w=score.power_w + share[:, self._days] * saved_w)

    def power_w(self, score: Score) -> float:
        return float(np.nansum(score.cell_power_w()))

    def saving_pct(self, score: Score) -> float:
        return saving_pct(self.power_w(score), float(np.nansum(self._operated_w)))

    def existing_saving_pct(self) -> float:
        return saving_pct(float(np.nansum(self._operated_w)), self._no_sleep_w)

    def half_width_pct(self, score: Score) -> float | None:
        """Return the half-width of the saving's 95% interval, from the spread between days.

        A day's saving is a share of the affected cells' energy, since days differ in their gaps.
        """
        as_operated = self._operated.power_w
        saved, affected = (
            self._by_day(np.asarray(np.nansum(watts, axis=0, dtype=np.float64)))
            for watts in (as_operated - score.power_w, as_operated[score.affected])
        )
        if not affected.any():
            return None
        share = affected.sum() / np.nansum(as_operated, dtype=np.float64)
        saving = 100 * share * saved / np.where(affected > 0, affected, np.nan)
        rest = self._by_day(np.where(self._fleet.is_rest_day[self._days], 1, -1))
        return half_width(saving, rest > 0)

    def yearly(self, score: Score | None = None) -> Yearly:
        """Extrapolate each cell's mean saving over its scored periods. With no plan, its use."""
        if self._is_relative:
            return {}
        saved_w = np.nan_to_num(self._operated.power_w - (0 if score is None else score.power_w))
        rates, per_w = self._fleet.rates[self._days], HOURS_PER_YEAR / 1000
        by_name = {
            "saved_kwh_per_year": np.ones(saved_w.shape[1]),
            "saved_cost_per_year": rates.price_per_kwh,
            "saved_co2_kg_per_year": None if (g := rates.co2_g_per_kwh) is None else g / 1000,
        }
        return {
            name: np.einsum("cp,p->c", saved_w, rate) * per_w / np.maximum(self._periods, 1)
            for name, rate in by_name.items()
            if rate is not None
        }

    def summary(
        self, score: Score, foresight_w: float, yearly: Yearly | None = None
    ) -> CounterBaseline:
        """Return the fleet's metrics."""
        fleet, hardware, rates = self._fleet, self._fleet.hardware, self._fleet.rates[self._days]
        power_w, operated_w = self.power_w(score), float(np.nansum(self._operated_w))
        active_w = np.array([ladder.active_w for ladder in fleet.ladders])
        may_be_off = (hardware.covers.lengths() > 0) | fleet.demand.was_off.any(axis=1)
        lowest_w = np.where(may_be_off, hardware.off_w, hardware.awake_w[:, 0])
        kwh, operated_kwh = (
            np.nansum(each.power_w, axis=0, dtype=np.float64) * self._kwh_per_w
            for each in (score, self._operated)
        )
        used, saved = rates.bill(kwh), rates.bill(operated_kwh - kwh)
        energy = summarize_energy(
            power_w,
            self._no_sleep_w,
            float(active_w[self.scored].sum()),
            fleet.scenario.tariff,
            operated_w,
            bill=used,
            is_relative=self._is_relative,
            floor_power_w=float(lowest_w[self.scored].sum()),
            total_j=used.kwh * 1000 * HOUR_S,
        )
        amounts = totals(self.yearly(score) if yearly is None else yearly)
        for name in () if self._is_relative else ("kwh", "cost", "co2_kg"):
            amounts |= {name: getattr(used, name), f"saved_{name}": getattr(saved, name)}
        possible_w = operated_w - foresight_w
        newly_off = (score.plan == OFF) & score.served & ~fleet.demand.was_off[:, self._days]
        backtest = Backtest(
            **amounts,
            saving_vs_no_sleep_pct=saving_pct(power_w, self._no_sleep_w),
            share_of_foresight_pct=100 * ((operated_w - power_w) / possible_w)
            if possible_w > _NO_SAVING * operated_w
            else None,
            switches_per_cell_day=self._switches_per_day(score)[self.scored].mean(),
            shutdown_pct=100 * newly_off.sum() / self._periods.sum(),
        )
        return CounterBaseline(energy=energy, qos=self._qos(score), backtest=backtest)

    def cells(
        self, score: Score, more: dict[str, NDArray[np.float64]]
    ) -> Iterator[tuple[str, CounterCell]]:
        """Yield the metrics of each scored cell, with `more` of them by name."""
        fleet, inventory = self._fleet, self._fleet.inventory
        shortfall_pct, congested_pct = (
            _percent((score.verdict == verdict).sum(axis=1), score.served.sum(axis=1))
            for verdict in (SHORT, CONGESTED)
        )
        power_w, switches = score.cell_power_w(), self._switches_per_day(score)
        for cell in np.flatnonzero(self.scored).tolist():
            name = fleet.names[cell]
            metrics = CounterCell(
                mean_power_w=power_w[cell],
                saving_pct=saving_pct(power_w[cell], self._operated_w[cell]),
                shortfall_pct=shortfall_pct[cell],
                congested_pct=congested_pct[cell],
                switches_per_day=switches[cell],
                scored_periods=int(self._periods[cell]),
                site=inventory.sites.get(name),
                sector=inventory.sectors.get(name),
                band=inventory.cells[name].band,
                **{key: values[cell] for key, values in more.items() if not np.isnan(values[cell])},
                states=self._states(score, cell),
            )
            yield name, metrics

    def held_out(self) -> HeldOut:
        fleet, clock = self._fleet, self._fleet.readings.clock
        scored = int(self._periods.sum())
        return HeldOut(
            start=clock.label(self._start),
            days=(clock.periods - self._start) * clock.step_s / DAY_S,
            scored_periods=scored,
            unscored_periods=int(self.scored.sum()) * (clock.periods - self._start) - scored,
            default_cells=fleet.inventory.defaulted,
            unscored_cells=[fleet.names[cell] for cell in np.flatnonzero(~self.scored)],
        )

    @cached_property
    def _no_sleep_w(self) -> float:
        return self.power_w(self.score(self._fleet.all_on(self._operated.plan.shape[1]), True))

    def _by_day(self, values: NDArray) -> NDArray:
        """Add up the last axis by day. What is left over goes with the last whole day."""
        per_day = self._fleet.readings.clock.per_day
        firsts = np.arange(max(values.shape[-1] // per_day, 1)) * per_day
        return np.add.reduceat(values, firsts, axis=-1, dtype=np.result_type(values, np.int32))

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
        counted = score.served & score.affected[:, None]
        is_short = counted & (score.verdict == SHORT)
        by_day = self._by_day(is_short), self._by_day(counted)
        short, served = (count.sum(axis=1) for count in by_day)
        by_cell, shortfall_pct = _percent(short, served), float(_percent(short.sum(), served.sum()))
        named = np.flatnonzero(beyond_chance(short, served, fleet.limit))
        hour = clock.hour[self._days]
        by_hour = _percent(*(np.bincount(hour, each.sum(axis=0)) for each in (is_short, counted)))
        return CounterQos(
            met=shortfall_pct <= limit_pct,
            shortfall_pct=shortfall_pct,
            shortfall_range_pct=shortfall_range(*by_day) if served.any() else None,
            affected_cells=int(np.count_nonzero(served)),
            worst_cell_shortfall_pct=by_cell.max(),
            max_shortfall_pct=limit_pct,
            congested_pct=float(_percent((score.verdict == CONGESTED).sum(), score.served.sum())),
            cells_above_limit={
                fleet.names[cell]: by_cell[cell]
                for cell in sorted(named, key=lambda c: -by_cell[c])
            },
            shortfall_by_hour_pct={f"{h:02}:00": by_hour[h] for h in np.unique(hour)},
        )


def totals(yearly: Yearly) -> dict[str, Any]:
    return {name: float(values.sum()) for name, values in yearly.items()}


def _percent(part: ArrayLike, whole: ArrayLike) -> NDArray[np.float64]:
    return 100 * np.asarray(part) / np.maximum(whole, 1)
