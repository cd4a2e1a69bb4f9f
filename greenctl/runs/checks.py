"""Loading a scenario: the language's checks, then the physical ones of each study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from greenctl.scenario import limits
from greenctl.scenario.changes import Change, apply
from greenctl.scenario.diagnostics import (
    Diagnostic,
    ScenarioError,
    as_errors,
    has_errors,
    locate,
)
from greenctl.scenario.loader import build, read_scenario_tree
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Node
from greenctl.studies import STUDIES, studies_in
from greenctl.study import Check
from greenctl.support.problems import InputError, Problem, ProblemsFound


@dataclass(frozen=True)
class Checked:
    """What checking gave. A fragment, and a tree with errors, have no scenario."""

    scenario: Scenario | None
    diagnostics: list[Diagnostic]


@dataclass(frozen=True)
class Loaded:
    """A scenario that can be run."""

    scenario: Scenario
    warnings: list[Diagnostic]


def load(path: Path, changes: Sequence[Change] = (), strict: bool = False) -> Loaded:
    """Read, change and check a file. Raises ScenarioError."""
    return load_tree(read_scenario_tree(path), changes, strict)


def load_tree(tree: Node, changes: Sequence[Change] = (), strict: bool = False) -> Loaded:
    """Change and check a tree. Raises ScenarioError."""
    checked = check_tree(apply(tree, changes))
    diagnostics = as_errors(checked.diagnostics) if strict else checked.diagnostics
    if has_errors(diagnostics):
        raise ScenarioError(*diagnostics)
    if checked.scenario is None:
        hint = "run a file that `extends` it"
        problem = Problem("abstract", ("abstract",), "a fragment cannot be run", hint)
        raise ScenarioError(locate(tree, problem))
    return Loaded(checked.scenario, diagnostics)


def check_tree(tree: Node) -> Checked:
    """Return every problem in a tree, in the order of the text."""
    built = build(tree)
    problems = built.problems + (list(_physical(built.scenario)) if built.scenario else [])
    errors_first = sorted(dict.fromkeys(problems), key=lambda problem: problem.severity)
    found = [locate(tree, problem) for problem in errors_first[: limits.DIAGNOSTICS]]
    # An anchor that is used in several places has its problems once.
    distinct = {(d.file, d.line, d.column, d.message): d for d in reversed(found)}
    diagnostics = [distinct[place] for place in sorted(distinct)]
    return Checked(None if has_errors(problems) else built.scenario, diagnostics)


def _physical(scenario: Scenario) -> Iterator[Problem]:
    if not studies_in(scenario):
        needs = "; or ".join(study.needs for study in STUDIES.values())
        hint = f"add {needs}. Mark a fragment with `abstract: true`"
        yield Problem("no-study", (), "the file has no traffic or demand to study", hint)
        return
    for check in _checks(scenario):
        problems = _run_check(check, scenario)
        yield from problems
        if has_errors(problems):  # a later check may compile what this one has refused
            return


def _checks(scenario: Scenario) -> Iterator[Check]:
    if scenario.sleep_tables:
        from greenctl.radio.ladder_checks import check

        yield check
    for study in studies_in(scenario):
        yield from study.checks(scenario)


def _run_check(check: Check, scenario: Scenario) -> list[Problem]:
    problems: list[Problem] = []
    try:
        problems.extend(check(scenario))
    except ProblemsFound as found:
        problems += found.problems
    except InputError as error:
        problems.append(Problem("bad-data", (), str(error)))
    return problems
