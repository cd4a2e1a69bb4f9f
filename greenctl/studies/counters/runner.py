"""The capacity study on counters: train or load a forecast, and backtest it or a fixed policy."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenctl.reporting.outcome import FIGURES, Outcome
from greenctl.reporting.report import Timing
from greenctl.reporting.saved_run import SavedRun
from greenctl.scenario.differences import differences
from greenctl.scenario.models.plans import PlanForm
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters import findings
from greenctl.studies.counters.forecast.forms import Forms
from greenctl.studies.counters.forecast.model import is_readable
from greenctl.studies.counters.forecast.policy import POLICY_FILE, CounterPolicy
from greenctl.studies.counters.forecast.training import train
from greenctl.studies.counters.ingest.clock import DAY_S, step_text
from greenctl.studies.counters.planning import windows
from greenctl.studies.counters.planning.backtest import Backtester, Yearly, totals
from greenctl.studies.counters.planning.baselines import Baselines
from greenctl.studies.counters.planning.exports import cells_csv, schedule_csv
from greenctl.studies.counters.planning.fleet import Fleet, compile_fleet
from greenctl.studies.counters.planning.ranges import assumptions, saving_range
from greenctl.studies.counters.planning.routines import Routines
from greenctl.studies.counters.planning.scoring import Score
from greenctl.studies.counters.planning.threshold_files import threshold_files
from greenctl.studies.counters.planning.users import user_impact
from greenctl.studies.counters.plotting import counter_plot_data
from greenctl.studies.counters.report import (
    CounterBaseline,
    CounterReport,
    ExistingSavings,
    ForecastTraining,
)
from greenctl.studies.counters.study import CountersStudy
from greenctl.support.problems import InputError, Problem, ProblemsFound
from greenctl.support.progress import Progress, silent

_FORMS: tuple[PlanForm, ...] = ("standing", "day-ahead", "live")
_TRAINED_ON = {
    **dict.fromkeys(("radios", "bands", "sleep_tables", "cells"), True),
    "qos": {"max_shortfall_pct", "max_load_pct", "min_throughput_mbps"},
    "counters": {
        *("file", "inventory", "load_unit", "blank", "zero", "cell"),
        *("min_dwell_min", "protected_hours", "windows"),
    },
}


def evaluate(scenario: Scenario, policy: str | SavedRun, progress: Progress = silent) -> Outcome:
    """Backtest a fixed policy, or plan anew with a saved forecast."""
    run = _Run(scenario, progress)
    fleet = run.fleet
    if not isinstance(policy, SavedRun):
        if policy == "tuned-threshold":
            run.files |= threshold_files(fleet, run.baselines.tuned_rule)
        score = run.score_of(policy)
        return run.outcome(policy, score, run.summary(score))
    saved = _saved_policy(policy, fleet)
    run.warnings += _warnings(policy, saved, fleet)
    if "plan" in fleet.counters.model_fields_set:
        saved = saved.model_copy(update={"plan": fleet.counters.plan})
    if saved.version == 1:
        saved, _ = train(fleet, run.routines, progress, saved)
    if run.previous is None and windows.WINDOWS in policy.files:
        policy.read(windows.WINDOWS)  # Refuses a file that has changed.
        run.previous = windows.read_windows(policy.folder / windows.WINDOWS)
    return run.of_forecast(policy.report.policy, saved)


def optimize(scenario: Scenario, algo: str, progress: Progress = silent) -> Outcome:
    """Train forecasts on the training days, and backtest their plans beside the fixed policies."""
    run = _Run(scenario, progress)
    readings = run.fleet.readings
    if readings.holdout_start == 0:
        message = "there is nothing to train on: the held-out days take up the whole export"
        hint = "export more days, or lower `holdout_days`"
        raise ProblemsFound(Problem("no-training-days", ("counters",), message, hint))
    began = time.perf_counter()
    policy, fitted = train(run.fleet, run.routines, progress)
    training = ForecastTraining(
        seconds=time.perf_counter() - began,
        steps=fitted.rows,
        model=policy.model,
        days=readings.holdout_start * readings.clock.step_s / DAY_S,
        validation_shortfall_pct=fitted.validation_shortfall_pct,
    )
    run.began += training.seconds
    baselines = {}
    for done, name in enumerate(CountersStudy.policies):
        progress("Baselines", done / len(CountersStudy.policies), name)
        baselines[name] = run.summary(run.score_of(name))
    progress("Baselines", 1, "")
    return run.of_forecast(algo, policy, training=training, baselines=baselines)


class _Run:
    """Gathers one run's report and files."""

    def __init__(self, scenario: Scenario, progress: Progress) -> None:
        self.began, self.progress = time.perf_counter(), progress
        self.fleet = fleet = compile_fleet(scenario)
        self.baselines, self.routines = Baselines(fleet), Routines(fleet)
        self.tester = Backtester(fleet, fleet.readings.holdout_start)
        if not self.tester.scored.any():
            message = "no cell has a reading on the held-out days that can be scored"
            raise ProblemsFound(Problem("nothing-to-score", ("counters",), message))
        self.previous = windows.previous_windows(fleet)
        self.files: dict[str, bytes] = {}
        self.warnings: list[str] = []
        self._foresight_w = self.tester.power_w(self.score_of("foresight"))

    def score_of(self, policy: str) -> Score:
        return self.tester.score(self.baselines.plan(policy), wakes_all=policy == "no-sleep")

    def summary(self, score: Score, yearly: Yearly | None = None) -> CounterBaseline:
        return self.tester.summary(score, self._foresight_w, yearly)

    def of_forecast(self, name: str, policy: CounterPolicy, **parts: Any) -> Outcome:
        fleet, tester, chosen = self.fleet, self.tester, policy.plan
        forms = Forms(fleet, self.routines, policy)
        # The chosen form comes last, so that only its arrays are kept.
        for done, form in enumerate(sorted(_FORMS, key=chosen.__eq__)):
            self.progress("Backtest", done / (len(_FORMS) + 1), form)
            planned = forms.held_out(form)
            score = tester.score(planned.plan)
            yearly = findings.standing_year(fleet, forms, tester) if form == "standing" else None
            own = parts[form.replace("-", "_")] = self.summary(score, yearly)
        self.progress("Backtest", len(_FORMS) / (len(_FORMS) + 1), "other margins")
        rows, self.files[windows.WINDOWS] = windows.write_windows(fleet, forms.standing.plan)
        self.files["schedule.csv"] = schedule_csv(fleet, forms.next_day.plan)
        self.files[POLICY_FILE] = policy.model_dump_json().encode()
        self.files |= threshold_files(fleet, self.baselines.tuned_rule)
        kept, cut_short = findings.harmless_routines(fleet, self.routines, forms)
        self.warnings += findings.warnings(fleet, forms, chosen, cut_short)
        parts["day_by_day"], spread = findings.day_by_day(fleet, forms, chosen) or (None, None)
        if forms.models[chosen] is not None:
            parts["risk_curve"] = findings.risk_curve(tester, forms, chosen, score, own)
        if self.previous is not None:
            parts["changes"] = windows.changes(self.previous, rows)
            self.files["changes.csv"] = windows.changes_csv(parts["changes"])
        served = score.served[fleet.switchable]
        unplanned = np.isnan(planned.need[fleet.switchable]) & served
        parts["full_capacity_pct"] = 100 * unplanned.sum() / max(served.sum(), 1)
        parts |= findings.carriers(fleet, self.routines, forms)
        if self.routines.harmful:
            own = own.model_copy(update={"qos": own.qos.model_copy(update={"met": False})})
        self.progress("Backtest", 1, "")
        parts["plan"] = chosen
        return self.outcome(name, score, own, planned.need, yearly, spread, kept, **parts)

    def outcome(
        self,
        name: str,
        score: Score,
        own: CounterBaseline,
        need: NDArray[np.float32] | None = None,
        yearly: Yearly | None = None,
        spread_pct: float | None = None,
        kept: list[str] | None = None,
        **parts: Any,
    ) -> Outcome:
        fleet, tester = self.fleet, self.tester
        yearly = tester.yearly(score) if yearly is None else yearly
        spread_pct = tester.half_width_pct(score) if spread_pct is None else spread_pct
        users, by_cell = user_impact(fleet, score)
        if fleet.demand.was_off.any() or self.routines.harmful:
            parts["existing"] = ExistingSavings(
                saving_pct=tester.existing_saving_pct(),
                kept=kept or [],
                harmful=self.routines.harmful,
            )
        report = CounterReport(
            scenario=fleet.scenario.name,
            policy=name,
            seed=fleet.scenario.simulation.seed,
            energy=own.energy,
            qos=own.qos.model_copy(update={"throughput_loss_pct": users and users.median_loss_pct}),
            backtest=own.backtest,
            range=saving_range(fleet, tester, score, totals(yearly), spread_pct),
            users=users,
            export=fleet.readings.quality,
            held_out=tester.held_out(),
            cells=dict(tester.cells(score, yearly | by_cell)),
            assumptions=assumptions(fleet) or None,
            warnings=self.warnings or None,
            **parts,
            timing=Timing(seconds=time.perf_counter() - self.began),
        )
        self.files["cells.csv"] = cells_csv(report.cells)
        self.files[FIGURES] = counter_plot_data(fleet, score, need).model_dump_json().encode()
        return Outcome(report, self.files)


def _saved_policy(run: SavedRun, fleet: Fleet) -> CounterPolicy:
    subject = f"the run `{run.folder}`"
    try:
        policy = CounterPolicy.model_validate_json(run.read(POLICY_FILE))
    except ValueError:
        raise InputError(f"{subject} is damaged: {POLICY_FILE} is not a forecast") from None
    ahead = (policy.standing, policy.day_ahead) if policy.version > 1 else ()
    if not (is_readable(policy.next_period, False) and all(is_readable(m, True) for m in ahead)):
        raise InputError(f"{subject} has a forecast that needs a later greenctl")
    step_s = fleet.readings.clock.step_s
    if policy.step_s != step_s:
        steps = f"steps of {step_text(policy.step_s)}, and these counters have {step_text(step_s)}"
        raise InputError(f"{subject} was trained on {steps}")
    if policy.reads_users and fleet.readings.users is None:
        raise InputError(f"{subject} forecasts from connected users: state `columns.users`")
    return policy


def _warnings(run: SavedRun, policy: CounterPolicy, fleet: Fleet) -> Iterator[str]:
    yield from differences(fleet.scenario, run.scenario, _TRAINED_ON)
    clock = fleet.readings.clock
    if clock.start_s + fleet.readings.holdout_start * clock.step_s < policy.trained_until_s:
        yield "the held-out days begin before training ended: the forecast may have seen them"
