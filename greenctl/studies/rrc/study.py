"""The RRC study: the layers, BWPs and slots that each cell leaves on for its users' bearers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from greenctl.scenario.day import has_day
from greenctl.scenario.parts import has_rrc_demand, packet_groups
from greenctl.study import (
    Charts,
    Check,
    Runner,
    SnapshotPlan,
    Study,
    shortfall_trade_off,
)

if TYPE_CHECKING:
    from rich.console import RenderableType

    from greenctl.reporting.report import Report
    from greenctl.scenario.models.scenario import Scenario
    from greenctl.support.documents import Part


class RrcStudy(Study):
    name = "rrc"
    needs = "users with `bearers`, whose UE type has `rrc`"
    policies = ("no-sleep", "exact")
    algos = ("cart",)
    baseline = "no-sleep"
    trade_off = shortfall_trade_off(follows_limit="exact")
    snapshot = SnapshotPlan(("exact",), ("qos.shortfall_pct", "qos.worst_cell_shortfall_pct"))

    def is_in(self, scenario: Scenario) -> bool:
        return has_rrc_demand(scenario)

    def checks(self, scenario: Scenario) -> Iterator[Check]:
        if scenario.layout and not packet_groups(scenario):
            from greenctl.radio.layout import layout_warnings

            yield layout_warnings
        if has_day(scenario):
            from greenctl.studies.rrc.day import check

            yield check

    def runner(self) -> Runner:
        from greenctl.studies.rrc import runner

        return runner

    def report_model(self) -> type[Report]:
        from greenctl.studies.rrc.report import RrcReport

        return RrcReport

    def plot_data_model(self) -> type[Part]:
        from greenctl.studies.rrc.plot_data import RrcPlotData

        return RrcPlotData

    def text(self, report: Any) -> RenderableType:
        from greenctl.studies.rrc.text import render

        return render(report)

    def charts(self) -> Charts:
        from greenctl.studies.rrc import charts

        return charts
