"""What a run says of its plan beside the totals: how sure they are, and what needs a look."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from greenctl.scenario.models.plans import PlanForm
from greenctl.studies.counters.forecast.forms import Forms
from greenctl.studies.counters.forecast.plan import standing_columns
from greenctl.studies.counters.planning.backtest import Backtester, Yearly, totals
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF
from greenctl.studies.counters.planning.routines import SILENT_H, Routines, silent_covers
from greenctl.studies.counters.planning.scoring import Score
from greenctl.studies.counters.planning.slots import Slots
from greenctl.studies.counters.report import CounterBaseline, DayByDay, RiskPoint
from greenctl.support.wording import listed

_WEEK_DAYS = 7
_FEW_DAYS = 4
"""With fewer held out, the later training days are scored too."""
_MARGIN_FACTORS = (2, 1.4, 0.8, 0.6)


def standing_year(fleet: Fleet, forms: Forms, held_out: Backtester) -> Yearly | None:
    """Return a standing plan's year from whole weeks, where the held-out days are not that."""
    clock = fleet.readings.clock
    week, periods = _WEEK_DAYS * clock.per_day, clock.periods - fleet.readings.holdout_start
    start = clock.periods - max(periods // week, 1) * week
    if start < 0 or not periods % week:
        return None
    tester = Backtester(fleet, start)
    plan = forms.standing.plan[:, standing_columns(fleet, np.s_[start : clock.periods])]
    return {
        name: each * held_out.scored for name, each in tester.yearly(tester.score(plan)).items()
    }


def day_by_day(fleet: Fleet, forms: Forms, form: PlanForm) -> tuple[DayByDay, float | None] | None:
    """Score a short export's days one by one. Also return the half-width of their saving."""
    clock = fleet.readings.clock
    held_out = (clock.periods - fleet.readings.holdout_start) // clock.per_day
    days = min(clock.periods // clock.per_day - 2, _WEEK_DAYS)
    if held_out >= _FEW_DAYS or days <= max(held_out, 1) or forms.models[form] is None:
        return None
    start = clock.periods - days * clock.per_day
    tester = Backtester(fleet, start)
    score = tester.score(forms.day_by_day(form, start))
    result = DayByDay(days=days, saving_pct=tester.saving_pct(score), shortfall_pct=_short(score))
    return result, tester.half_width_pct(score)


def risk_curve(
    tester: Backtester, forms: Forms, form: PlanForm, score: Score, own: CounterBaseline
) -> list[RiskPoint]:
    """Return the chosen plan among bolder and more careful ones. Their years scale as its does."""
    names = ("saved_kwh_per_year", "saved_cost_per_year")
    plain, points = totals(tester.yearly(score)), []
    scale = {n: getattr(own.backtest, n) / plain[n] if plain[n] else 1 for n in names if n in plain}
    for factor in sorted([*_MARGIN_FACTORS, 1], reverse=True):
        other = score if factor == 1 else tester.score(forms.with_margin(form, factor))
        year = totals(tester.yearly(other))
        points.append(
            RiskPoint(
                shortfall_pct=_short(other),
                saving_pct=tester.saving_pct(other),
                **{name: year[name] * by for name, by in scale.items()},
                chosen=factor == 1,
            )
        )
    return points


def carriers(fleet: Fleet, routines: Routines, forms: Forms) -> dict[str, Any]:
    """Return the report's `off_all_day` and `kept_on`."""
    off, names = forms.standing.plan == OFF, fleet.names
    reasons = {names[cell]: reason for cell, reason in forms.stopped_by().items()}
    for cell in np.flatnonzero(routines.barred.any(axis=1) & ~off.any(axis=1)):
        harm = routines.harmful[names[cell]]
        if harm.kind == "shutdown":
            reasons[names[cell]] = f"its shutdown overloads {', '.join(harm.overloaded)}"
    return {
        "off_all_day": [names[cell] for cell in np.flatnonzero(off.all(axis=1))] or None,
        "kept_on": reasons | fleet.inventory.keep_on or None,
    }


def harmless_routines(
    fleet: Fleet, routines: Routines, forms: Forms
) -> tuple[list[str], list[str]]:
    """Return the carriers whose routine the standing plan keeps, and those that it cuts short."""
    clock = fleet.readings.clock
    routine, slots = routines.kept(clock.periods), Slots.of(clock)
    cells = np.flatnonzero(routine.any(axis=(1, 2)))
    off = (forms.standing.plan[cells] == OFF).reshape(len(cells), 2, slots.count)
    is_kept = (off[:, :, slots.of_times(clock)] | ~routine[cells]).all(axis=(1, 2))
    return [fleet.names[c] for c in cells[is_kept]], [fleet.names[c] for c in cells[~is_kept]]


def warnings(fleet: Fleet, forms: Forms, form: PlanForm, cut_short: list[str]) -> Iterator[str]:
    if not len(fleet.switchable):
        return
    written = forms.standing if form == "standing" else forms.next_day
    if forms.models[form] is None:
        yield (
            "the training days are too few to show that the limit holds, so every cell stays at"
            " full capacity: export more days or more cells"
        )
    elif form != "live" and np.isnan(written.need[fleet.switchable]).mean() > 0.5:
        yield (
            "most cells have too little recent history to plan for, and stay at full capacity:"
            " export the last week or more"
        )
    end = np.array([fleet.readings.clock.periods])
    if silent := [fleet.names[cell] for cell in np.flatnonzero(silent_covers(fleet, end))]:
        yield (
            f"no load is reported in the export's last {SILENT_H} hours for {listed(silent)}:"
            " schedule.csv shuts no carrier down onto them, and windows.csv needs them in service"
        )
    if cut_short and form == "standing":
        yield (
            f"windows.csv leaves out hours in which {listed(cut_short)} went off without harm:"
            " they began in the held-out days, are protected, or do not fit `counters.windows`"
        )


def _short(score: Score) -> float:
    short, served = score.counts()
    return 100 * short / max(served, 1)
