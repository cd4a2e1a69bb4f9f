"""Sends a packet run to the day's runner, or to that for one load."""

from typing import Any

from greenctl.reporting.outcome import Outcome
from greenctl.reporting.saved_run import SavedRun
from greenctl.scenario.day import has_day
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet import runner
from greenctl.study import Runner
from greenctl.support.problems import InputError
from greenctl.support.progress import Progress


def _runner(scenario: Scenario) -> Runner:
    if not has_day(scenario):
        return runner

    from greenctl.studies.packet.day import runner as day_runner

    return day_runner


def evaluate(scenario: Scenario, policy: Any, progress: Progress) -> Outcome:
    if isinstance(policy, SavedRun) and policy.report.policy == "cart" and not has_day(scenario):
        raise InputError(f"the rules of the run `{policy.folder}` need a scenario with a `day`")
    return _runner(scenario).evaluate(scenario, policy, progress)


def optimize(scenario: Scenario, algo: str, progress: Progress) -> Outcome:
    return _runner(scenario).optimize(scenario, algo, progress)
