"""The registry of studies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from greenctl.studies.counters.study import CountersStudy
from greenctl.studies.packet.study import PacketStudy
from greenctl.studies.rrc.study import RrcStudy
from greenctl.study import VERIFY, Study

if TYPE_CHECKING:
    from greenctl.reporting.report import Report
    from greenctl.scenario.models.scenario import Scenario

_REGISTERED: tuple[Study, ...] = (PacketStudy(), RrcStudy(), CountersStudy())
STUDIES = {study.name: study for study in _REGISTERED}
FIXED_POLICIES = tuple(dict.fromkeys(name for study in _REGISTERED for name in study.policies))


def studies_in(scenario: Scenario) -> list[Study]:
    return [study for study in _REGISTERED if study.is_in(scenario)]


def policies_of(scenario: Scenario) -> list[str]:
    """Return the fixed policies that a scenario supports."""
    found = (name for study in studies_in(scenario) for name in study.policies_for(scenario))
    return list(dict.fromkeys(found))


def algos_of(scenario: Scenario) -> list[str]:
    """Return the optimizers that a scenario supports."""
    found = (name for study in studies_in(scenario) for name in study.algos_for(scenario))
    return list(dict.fromkeys(found))


def parse_report(values: Any) -> Report:
    """Return the report that `to_dict` gave `values`. Raises ValueError for anything else."""
    name = str(values.get("study")) if isinstance(values, dict) else None
    if name not in STUDIES:
        raise ValueError("it names no study")
    model = STUDIES[name].verification_model() if values.get("policy") == VERIFY else None
    return (model or STUDIES[name].report_model()).model_validate(values)
