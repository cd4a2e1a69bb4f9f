"""`test`: finding the files' tests and snapshots, running them, and judging the reports."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from greenctl.runs.parallel.tasks import Result, Task, TimedOut
from greenctl.runs.parallel.workers import perform_all
from greenctl.runs.regression import expectations, snapshots
from greenctl.runs.regression.verdicts import Status, Verdict
from greenctl.runs.validation import Validated
from greenctl.scenario.diagnostics import Diagnostic, ScenarioError, locate
from greenctl.scenario.loader import tree_of
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import InputError, KeyPath, Problem
from greenctl.support.progress import Progress, silent
from greenctl.support.saving import write_file
from greenctl.support.wording import counted

SNAPSHOT, FILE = "(snapshot)", "(file)"
"""The names of the cases that a file has beside its own tests."""

Judging = Callable[[list[dict[str, Any]]], tuple[list[Diagnostic], dict[str, Any]]]
"""From a case's reports to its failures, and the values that were measured."""


@dataclass(frozen=True)
class Selection:
    """Which cases to run, and how."""

    names: Sequence[str] = ()
    exclude: Sequence[str] = ()
    shard: tuple[int, int] = (1, 1)
    timeout_s: float | None = None
    require_tests: bool = False
    update: bool = False

    def has(self, name: str) -> bool:
        wanted = not self.names or any(p in name or fnmatchcase(name, p) for p in self.names)
        return wanted and not any(p == name or fnmatchcase(name, p) for p in self.exclude)


@dataclass(frozen=True)
class Case:
    """Runs to make and how to judge them, or the errors that stand in their way."""

    file: Path
    name: str
    errors: list[Diagnostic] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    judge: Judging = lambda reports: ([], {})
    explain: Callable[[InputError], list[Diagnostic]] = lambda error: []
    records: bool = False


def collect(files: Sequence[Validated], selection: Selection) -> list[Case]:
    """Return this shard's cases. Raises InputError if all shards together have none."""
    cases = [case for file in files for case in _cases(file, selection)]
    if not cases:
        chosen = " that is selected" if selection.names or selection.exclude else ""
        raise InputError(
            f"no test{chosen} in {counted(len(files), 'file')}: add `tests` to a scenario, "
            "or record a snapshot with --update"
        )
    index, shards = selection.shard
    return cases[index - 1 :: shards]


def run_cases(cases: Sequence[Case], jobs: int, progress: Progress = silent) -> list[Verdict]:
    """Return a verdict for each case, in order. A run that cases share is made once."""
    tasks = {_identity(task): task for case in cases for task in case.tasks}
    identities = list(tasks)
    results: dict[object, Result] = {}
    for index, result in perform_all(list(tasks.values()), jobs):
        results[identities[index]] = result
        progress("testing", len(results) / len(tasks), f"{len(results)} of {len(tasks)} runs")
    return [_verdict(case, [results[_identity(task)] for task in case.tasks]) for case in cases]


def _identity(task: Task) -> object:
    run = task.run
    policy = run.policy if isinstance(run.policy, str) else id(run.policy)
    return id(run.scenario), run.study, policy, run.algo, run.trial and id(run), task.timeout_s


def _verdict(case: Case, results: list[Result]) -> Verdict:
    seconds = sum(result.seconds for result in results)
    if case.errors:
        return Verdict(case.file, case.name, "error", case.errors)
    try:
        failures, measured = case.judge([_report(result) for result in results])
    except InputError as error:
        return Verdict(case.file, case.name, "error", case.explain(error), seconds=seconds)
    if failures:
        return Verdict(case.file, case.name, "failed", failures, measured, seconds)
    status: Status = "recorded" if case.records else "passed"
    return Verdict(case.file, case.name, status, [], measured, seconds)


def _report(result: Result) -> dict[str, Any]:
    if isinstance(result.outcome, Exception):
        raise result.outcome
    return result.outcome.report.to_dict()


def _cases(file: Validated, selection: Selection) -> Iterator[Case]:
    if not file.valid:
        yield Case(file.path, FILE, [d for d in file.diagnostics if d.severity == "error"])
        return
    if file.scenario is None:
        return
    for name in filter(selection.has, file.tests):
        yield _test_case(file, file.scenario, name, selection.timeout_s)
    has_snapshot = selection.update or snapshots.snapshot_path(file.path).exists()
    if has_snapshot and selection.has(SNAPSHOT):
        yield _snapshot_case(file.path, file.scenario, selection)
    if selection.require_tests and not (file.tests or has_snapshot):
        hint = "add `tests`, or record a snapshot with `greenctl test --update`"
        problem = Problem("no-tests", (), "the file has no tests", hint)
        yield Case(file.path, FILE, [locate(tree_of(file.scenario), problem)])


def _explainer(scenario: Scenario, path: KeyPath) -> Callable[[InputError], list[Diagnostic]]:
    """Return what places an error at the test, unless it has positions of its own."""

    def explain(error: InputError) -> list[Diagnostic]:
        if isinstance(error, ScenarioError):
            return list(error.diagnostics)
        code = "time-limit" if isinstance(error, TimedOut) else "bad-run"
        return [locate(tree_of(scenario), Problem(code, path, str(error)))]

    return explain


def _test_case(file: Validated, scenario: Scenario, name: str, timeout_s: float | None) -> Case:
    test, path = scenario.tests[name], ("tests", name)
    explain = _explainer(scenario, path)
    try:
        task = Task(file.tests[name].plan(), test.timeout_s or timeout_s)
    except InputError as error:
        return Case(file.path, name, explain(error))

    def judge(reports: list[dict[str, Any]]) -> tuple[list[Diagnostic], dict[str, Any]]:
        problems = [
            *expectations.failures((*path, "expect"), test.expect, reports[0]),
            *expectations.unexpected_qos_miss(path, test.expect, reports[0]),
        ]
        tree = tree_of(scenario)
        measured = {text: expectations.value_at(reports[0], text) for text in test.expect}
        return [locate(tree, problem) for problem in problems], measured

    return Case(file.path, name, [], [task], judge, explain)


def _snapshot_case(file: Path, scenario: Scenario, selection: Selection) -> Case:
    path = snapshots.snapshot_path(file)
    try:
        recorded = None if selection.update else snapshots.read(path)
    except ScenarioError as error:
        return Case(file, SNAPSHOT, list(error.diagnostics))
    runs = snapshots.runs(scenario, recorded)

    def judge(reports: list[dict[str, Any]]) -> tuple[list[Diagnostic], dict[str, Any]]:
        in_order = iter(reports)
        by_policy = {policy: [next(in_order) for _ in each] for policy, each in runs.items()}
        measured = {
            f"{policy}: energy.mean_power_w": each[0]["energy"]["mean_power_w"]
            for policy, each in by_policy.items()
        }
        if recorded is None:
            write_file(path, snapshots.record(scenario, by_policy))
            return [], measured
        drift = recorded.drift(scenario.simulation.seed, by_policy)
        return [locate(recorded.tree, problem) for problem in drift], measured

    tasks = [Task(run, selection.timeout_s) for each in runs.values() for run in each]
    return Case(file, SNAPSHOT, [], tasks, judge, _explainer(scenario, ()), selection.update)
