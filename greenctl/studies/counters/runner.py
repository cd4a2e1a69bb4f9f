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
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.forecast.model import is_readable
from greenctl.studies.counters.forecast.plan import run_forecast
from greenctl.studies.counters.forecast.policy import POLICY_FILE, CounterPolicy
from greenctl.studies.counters.forecast.training import train
from greenctl.studies.counters.ingest.clock import DAY_S, step_text
from greenctl.studies.counters.ingest.outages import SILENT_H, silent_at_end
from greenctl.studies.counters.planning.backtest import Backtester
from greenctl.studies.counters.planning.baselines import Baselines
from greenctl.studies.counters.planning.exports import cells_csv, schedule_csv, thresholds_csv
from greenctl.studies.counters.planning.fleet import Fleet, compile_fleet
from greenctl.studies.counters.planning.planner import Plan
from greenctl.studies.counters.plotting import counter_plot_data
from greenctl.studies.counters.report import CounterReport, ForecastTraining
from greenctl.studies.counters.study import CountersStudy
from greenctl.support.problems import InputError, Problem, ProblemsFound
from greenctl.support.progress import Progress, silent
from greenctl.support.wording import listed

_THRESHOLDS_FILE = "thresholds.csv"
_TRAINED_ON = {
    **dict.fromkeys(("radios", "bands", "sleep_tables", "cells"), True),
    "qos": {"max_shortfall_pct", "max_load_pct"},
    "counters": {
        *("file", "inventory", "load_unit", "blank", "zero", "cell"),
        *("min_dwell_min", "protected_hours"),
    },
}


def evaluate(scenario: Scenario, policy: str | SavedRun, progress: Progress = silent) -> Outcome:
    """Backtest a fixed policy or a saved forecast."""
    run = _Backtest(scenario, progress)
    if isinstance(policy, SavedRun):
        saved = _saved_policy(policy, run.fleet)
        run.warnings += _warnings(policy, saved, run.fleet)
        return run.of_forecast(policy.report.policy, saved)
    if policy == "tuned-threshold":
        run.files[_THRESHOLDS_FILE] = thresholds_csv(run.fleet, run.baselines.tuned_rule)
    return run.of_plan(policy, run.baselines.plan(policy))


def optimize(scenario: Scenario, algo: str, progress: Progress = silent) -> Outcome:
    """Train a forecast on the training days, and backtest it beside the fixed policies."""
    run = _Backtest(scenario, progress)
    readings = run.fleet.readings
    if readings.holdout_start == 0:
        message = "there is nothing to train on: the held-out days take up the whole export"
        hint = "export more days, or lower `holdout_days`"
        raise ProblemsFound(Problem("no-training-days", ("counters",), message, hint))
    began = time.perf_counter()
    trained = train(run.fleet, progress)
    training = ForecastTraining(
        seconds=time.perf_counter() - began,
        steps=trained.rows,
        model=trained.policy.model,
        days=readings.holdout_start * readings.clock.step_s / DAY_S,
        validation_shortfall_pct=trained.validation_shortfall_pct,
    )
    run.began += training.seconds
    baselines = {}
    for done, name in enumerate(CountersStudy.policies):
        progress("Baselines", done / len(CountersStudy.policies), name)
        baselines[name] = run.tester.summary(run.tester.score(run.baselines.plan(name)))
    progress("Baselines", 1, "")
    run.files[_THRESHOLDS_FILE] = thresholds_csv(run.fleet, run.baselines.tuned_rule)
    return run.of_forecast(algo, trained.policy, training=training, baselines=baselines)


class _Backtest:
    """Gathers one run's report and files."""

    def __init__(self, scenario: Scenario, progress: Progress) -> None:
        self.began, self.progress = time.perf_counter(), progress
        self.fleet = compile_fleet(scenario)
        self.baselines = Baselines(self.fleet)
        self.tester = Backtester(self.fleet, self.baselines)
        self.files: dict[str, bytes] = {}
        self.warnings: list[str] = []

    def of_forecast(self, name: str, policy: CounterPolicy, **parts: Any) -> Outcome:
        fleet, per_day = self.fleet, self.fleet.readings.clock.per_day
        self.progress("Backtest", 0, "a day ahead")
        planned = run_forecast(fleet, policy, day_ahead=True)
        ahead, unplanned = planned.plan, np.isnan(planned.need[:, -per_day:]).mean()
        day_ahead = self.tester.summary(self.tester.score(ahead[:, :-per_day]))
        self.files["schedule.csv"] = schedule_csv(fleet, ahead[:, -per_day:])
        self.files[POLICY_FILE] = policy.model_dump_json().encode()
        self.progress("Backtest", 0.5, "a period ahead")
        live = run_forecast(fleet, policy, day_ahead=False)
        self.progress("Backtest", 1, "")
        if policy.next_period is None or policy.day_ahead is None:
            what = "every cell" if policy.next_period is None else "the day-ahead schedule"
            self.warnings.append(
                f"the training days are too few to show that the limit holds, so {what} stays at"
                " full capacity: export more days or more cells"
            )
        elif unplanned > 0.5:
            self.warnings.append(
                "most cells have too little recent history to plan the next day, so schedule.csv"
                " keeps them at full capacity: export the last week or more"
            )
        if silent := [fleet.names[cell] for cell in np.flatnonzero(silent_at_end(fleet))]:
            self.warnings.append(
                f"no load is reported in the export's last {SILENT_H} hours for {listed(silent)},"
                " so schedule.csv shuts no carrier down onto those cells"
            )
        return self.of_plan(name, live.plan, live.need, day_ahead=day_ahead, **parts)

    def of_plan(
        self, name: str, plan: Plan, need: NDArray[np.float32] | None = None, **parts: Any
    ) -> Outcome:
        fleet, score = self.fleet, self.tester.score(plan)
        if need is not None:
            served = score.served
            parts["full_capacity_pct"] = 100 * np.isnan(need[served]).sum() / max(served.sum(), 1)
        report = CounterReport(
            scenario=fleet.scenario.name,
            policy=name,
            seed=fleet.scenario.simulation.seed,
            export=fleet.readings.quality,
            held_out=self.tester.held_out(),
            cells=self.tester.cells(score),
            warnings=self.warnings or None,
            **dict(self.tester.summary(score)),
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
    if not all(is_readable(model) for model in (policy.next_period, policy.day_ahead) if model):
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
