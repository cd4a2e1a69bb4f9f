"""Any study's report as terminal text."""

from importlib import import_module

from rich.console import RenderableType

from greenctl.results.report import Report


def render(report: Report) -> RenderableType:
    return import_module(f"greenctl.render.{report.study}_text").render(report)
