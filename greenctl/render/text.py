"""Any study's report as terminal text."""

from importlib import import_module

from rich.console import RenderableType

from greenctl.results.report import Report
from greenctl.scenario.studies import STUDIES


def render(report: Report) -> RenderableType:
    return import_module(f"greenctl.render.{STUDIES[report.study].module}_text").render(report)
