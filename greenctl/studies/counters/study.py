"""The counters study: sleep plans from an operator's measured load, with their backtest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from greenctl.study import (
    VERIFY,
    Charts,
    Check,
    Description,
    Runner,
    SnapshotPlan,
    Study,
    Trial,
    shortfall_trade_off,
)

if TYPE_CHECKING:
    from rich.console import RenderableType

    from greenctl.reporting.briefing import Briefing
    from greenctl.reporting.outcome import Outcome
    from greenctl.reporting.report import Report
    from greenctl.reporting.saved_run import SavedRun
    from greenctl.scenario.models.scenario import Scenario
    from greenctl.support.documents import Part


class CountersStudy(Study):
    name = "counters"
    needs = "`counters`"
    policies = ("no-sleep", "as-operated", "night", "threshold", "tuned-threshold", "foresight")
    algos = ("cart",)
    baseline = "as-operated"
    bounds = ("foresight",)
    trade_off = shortfall_trade_off(follows_limit="cart")
    snapshot = SnapshotPlan(
        ("foresight",), ("qos.shortfall_pct", "qos.worst_cell_shortfall_pct"), algos=algos
    )

    def is_in(self, scenario: Scenario) -> bool:
        return scenario.counters is not None

    def checks(self, scenario: Scenario) -> Iterator[Check]:
        from greenctl.studies.counters.checks import check

        yield check

    def describe(self, scenario: Scenario) -> Description:
        from greenctl.studies.counters.description import describe

        return describe(scenario)

    def runner(self) -> Runner:
        from greenctl.studies.counters import runner

        return runner

    def report_model(self) -> type[Report]:
        from greenctl.studies.counters.report import CounterReport

        return CounterReport

    def verification_model(self) -> type[Report]:
        from greenctl.studies.counters.verification.report import VerificationReport

        return VerificationReport

    def verify(self, scenario: Scenario, trial: Trial) -> Outcome:
        from greenctl.studies.counters.verification.verify import verify

        return verify(scenario, trial)

    def briefing(self, run: SavedRun) -> Briefing | None:
        from greenctl.studies.counters.business.case import business_case
        from greenctl.studies.counters.business.proof import proof

        return proof(run) if run.report.policy == VERIFY else business_case(run)

    def plot_data_model(self) -> type[Part]:
        from greenctl.studies.counters.plot_data import CounterPlotData

        return CounterPlotData

    def text(self, report: Any) -> RenderableType:
        if report.policy == VERIFY:
            from greenctl.studies.counters.verification import text

            return text.render(report)
        from greenctl.studies.counters.text import render

        return render(report)

    def charts(self) -> Charts:
        from greenctl.studies.counters import charts

        return charts
