"""Sends a packet run's figures to the day's charts, or to those for one load."""

from collections.abc import Iterator, Mapping, Sequence

from greenctl.reporting.chart import Chart
from greenctl.reporting.saved_run import SavedRun
from greenctl.studies.packet.charts import run as of_load
from greenctl.studies.packet.charts import timelines
from greenctl.studies.packet.day import charts as of_day
from greenctl.studies.packet.day.plot_data import PlotData
from greenctl.studies.packet.plot_data import PacketPlotData
from greenctl.studies.packet.report import PacketReport


def choices(data: PlotData) -> list[str]:
    return of_load.choices(data.root) if isinstance(data.root, PacketPlotData) else []


def charts(report: PacketReport, data: PlotData, chosen: Sequence[str]) -> Iterator[Chart]:
    if isinstance(data.root, PacketPlotData):
        return of_load.charts(report, data.root, chosen)
    return of_day.charts(report, data.root)


def overlays(runs: Mapping[str, tuple[SavedRun, PlotData]]) -> Iterator[Chart]:
    at_one_load, power_w = {}, {}
    for name, (run, data) in runs.items():
        if isinstance(data.root, PacketPlotData):
            at_one_load[name] = run, data.root
        else:
            power_w[name] = data.root.power_w[run.report.policy]
    if at_one_load:
        yield from timelines.overlays(at_one_load)
    if power_w:
        yield of_day.power_by_hour(power_w)
