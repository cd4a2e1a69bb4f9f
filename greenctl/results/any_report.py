"""The report of whichever study made it."""

from importlib import import_module
from typing import Any

from greenctl.results.report import Part, Report

_PREFIXES = {"packet": "Packet", "rrc": "Rrc", "counters": "Counter"}


def report_model(study: str) -> type[Report]:
    """Return a study's report class."""
    return getattr(import_module(f"greenctl.results.{study}"), f"{_PREFIXES[study]}Report")


def figures_model(study: str) -> type[Part]:
    """Return the class of a study's figures.json."""
    return getattr(import_module(f"greenctl.results.{study}_figures"), f"{_PREFIXES[study]}Figures")


def parse_report(values: Any) -> Report:
    """Return the report that `to_dict` gave `values`. Raises ValueError for anything else."""
    study = str(values.get("study")) if isinstance(values, dict) else None
    if study not in _PREFIXES:
        raise ValueError("it names no study")
    return report_model(study).model_validate(values)
