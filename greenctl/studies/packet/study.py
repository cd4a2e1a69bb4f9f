"""The packet study: sleep, zoom and association against packets' deadlines, slot by slot."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from greenctl.scenario.day import has_day
from greenctl.scenario.diagnostics import path_text
from greenctl.scenario.parts import packet_groups
from greenctl.study import (
    Charts,
    Check,
    Cost,
    Description,
    Runner,
    SnapshotPlan,
    Study,
    TradeOff,
)

if TYPE_CHECKING:
    from rich.console import RenderableType

    from greenctl.reporting.chart import Chart
    from greenctl.reporting.report import Report
    from greenctl.reporting.saved_run import SavedRun
    from greenctl.scenario.models.scenario import Scenario

DEADLINE_FACTORS = (0.15, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 5)
THROUGHPUT_LOSSES_PCT = (5, 10, 20, 30, 45, 60)
_THROUGHPUT_LOSS = "qos.throughput_loss_pct"
_HARMLESS_LOSS_PCT = 5
"""With no limit stated, a snapshot still fails when `tuned` comes to lose clearly more."""


def _limit_axis(scenario: Scenario, cost: Cost) -> tuple[str, dict[float, dict[str, float]]]:
    if cost.path != _THROUGHPUT_LOSS:
        return _deadline_axis(scenario)
    key = "qos.max_throughput_loss_pct"
    return key, {pct: {key: pct} for pct in THROUGHPUT_LOSSES_PCT}


def _snapshot_limits(scenario: Scenario) -> dict[str, float]:
    qos = scenario.qos
    loss_pct = qos.max_throughput_loss_pct or _HARMLESS_LOSS_PCT
    return {"qos.late_pct": qos.max_late_pct, _THROUGHPUT_LOSS: loss_pct}


def _deadline_axis(scenario: Scenario) -> tuple[str, dict[float, dict[str, float]]]:
    """Scale all deadlines together. A single one is shown by its own value."""
    deadlines_ms = {
        path_text(("ue_types", name, "deadline_ms")): kind.allowed_delay_ms
        for name, kind in scenario.ue_types.items()
        if kind.traffic and kind.allowed_delay_ms
    }
    scaled = {
        factor: {path: float(f"{ms * factor:.6g}") for path, ms in deadlines_ms.items()}
        for factor in DEADLINE_FACTORS
    }
    if len(deadlines_ms) > 1:
        return "deadline_factor", scaled
    [path] = deadlines_ms
    return path, {values[path]: values for values in scaled.values()}


class PacketStudy(Study):
    name = "packet"
    needs = "users whose UE type has `traffic`"
    policies = ("no-sleep", "wake-on-arrival", "static", "cell-dtx", "threshold", "tuned")
    algos = ("ppo", "dqn", "dccn", "cart")
    baseline = "no-sleep"
    takes_functions = True
    trade_off = TradeOff(
        {
            "delay": Cost("qos.delay_mean_ms", "mean delay", "ms", needs_qos_met=True),
            "p99": Cost(
                "qos.delay_p99_ms",
                "99th-percentile delay",
                "ms",
                needs_qos_met=True,
                is_on_request=True,
            ),
            "late": Cost("qos.late_pct", "late packets", "%"),
            "throughput": Cost(
                _THROUGHPUT_LOSS,
                "user-perceived throughput loss",
                "%",
                is_always_shown=True,
            ),
        },
        follows_limit="tuned",
        axis=_limit_axis,
        ranked_by="qos.priced_power_w",
        columns={
            "qos.throughput_mbps": ("UPT", "{:,.1f}"),
            "qos.user_throughput_p5_mbps": ("UPT p5", "{:,.1f}"),
            "qos.throughput_loss_pct": ("UPT loss", "{:.1f}%±"),
            "qos.uncovered_user_count": ("uncovered", "{:,.0f}"),
            "qos.coverage_loss_pct": ("cover lost", "{:.2f}%"),
            "qos.late_pct": ("late", "{:.3f}%"),
            "qos.delay_mean_ms": ("mean ms", "{:,.1f}"),
            "qos.delay_p99_ms": ("p99 ms", "{:,.1f}"),
        },
    )
    snapshot = SnapshotPlan(
        policies=("wake-on-arrival", "tuned"),
        metrics=(
            "qos.late_pct",
            "qos.delay_mean_ms",
            "qos.throughput_mbps",
            "qos.user_throughput_p5_mbps",
            _THROUGHPUT_LOSS,
        ),
        is_sampled=True,
        searched=("tuned",),
        limits=_snapshot_limits,
    )

    def is_in(self, scenario: Scenario) -> bool:
        return bool(packet_groups(scenario))

    def lacks(self, scenario: Scenario, name: str) -> str | None:
        if name == "dccn" and not (scenario.ris and scenario.control.ris):
            return "a surface under `ris`, with `control.ris` on"
        adapts = scenario.control.adapt and any(radio.adapt for radio in scenario.radios.values())
        if name == "static" and not adapts:
            return "a radio with `adapt`, and `control.adapt` on"
        if name in ("threshold", "cart") and not has_day(scenario):
            return "a `day` with a `profile`"
        is_paper = name in ("ppo", "dqn") and getattr(scenario.optimizers, name).preset == "paper"
        if is_paper and has_day(scenario):
            return "one load for the paper's preset: remove the `day`, or the `preset`"
        return None

    def policies_for(self, scenario: Scenario) -> list[str]:
        """`cell-dtx` runs on any network, but is compared only where a band states its cycle."""
        has_dtx = any("dtx" in band.model_fields_set for band in scenario.bands.values())
        return [name for name in super().policies_for(scenario) if has_dtx or name != "cell-dtx"]

    def checks(self, scenario: Scenario) -> Iterator[Check]:
        from greenctl.studies.packet.checks import check

        yield check
        if has_day(scenario):
            from greenctl.studies.packet.day.checks import check as check_day

            yield check_day
        if not self.lacks(scenario, "dccn"):
            from greenctl.studies.packet.ris.checks import check as check_surfaces

            yield check_surfaces

    def describe(self, scenario: Scenario) -> Description:
        from greenctl.studies.packet.day.describe import with_day
        from greenctl.studies.packet.network.describe import describe_packets
        from greenctl.studies.packet.network.text import description

        described = description(describe_packets(scenario), scenario.simulation.seed)
        return with_day(scenario, described) if has_day(scenario) else described

    def runner(self) -> Runner:
        from greenctl.studies.packet.day import dispatch

        return dispatch

    def report_model(self) -> type[Report]:
        from greenctl.studies.packet.report import PacketReport

        return PacketReport

    def plot_data_model(self) -> Any:
        from greenctl.studies.packet.day.plot_data import PlotData

        return PlotData

    def text(self, report: Any) -> RenderableType:
        from greenctl.studies.packet import text
        from greenctl.studies.packet.day import text as day_text

        return (day_text if report.day else text).render(report)

    def charts(self) -> Charts:
        from greenctl.studies.packet.day import chart_dispatch

        return chart_dispatch

    def overlays(self) -> Callable[[Mapping[str, tuple[SavedRun, Any]]], Iterator[Chart]]:
        from greenctl.studies.packet.day.chart_dispatch import overlays

        return overlays
