"""The report of whichever study made it."""

from importlib import import_module
from typing import Any

from greenctl.results.report import Report

_MODELS = {
    "packet": ("packet", "PacketReport"),
    "rrc": ("rrc", "RrcReport"),
    "counters": ("counters", "CounterReport"),
}


def report_model(study: str) -> type[Report]:
    """Return a study's report class."""
    module, name = _MODELS[study]
    return getattr(import_module(f"greenctl.results.{module}"), name)


def parse_report(values: Any) -> Report:
    """Return the report that `to_dict` gave `values`. Raises ValueError for anything else."""
    study = str(values.get("study")) if isinstance(values, dict) else None
    if study not in _MODELS:
        raise ValueError("it names no study")
    return report_model(study).model_validate(values)
