"""`validate`: every problem in files and folders, their tests and variants included."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from greenctl.runs.checks import check_tree
from greenctl.runs.named_runs import NamedRun, Section, named_run
from greenctl.runs.regression import expectations
from greenctl.scenario.changes import Change, apply
from greenctl.scenario.diagnostics import Diagnostic, ScenarioError, as_errors, has_errors, locate
from greenctl.scenario.loader import read_scenario_tree, tree_of
from greenctl.scenario.models.runs import ScenarioTest
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Node

_SECTIONS: tuple[Section, ...] = ("variants", "tests")


@dataclass(frozen=True)
class Validated:
    """One file's findings. A fragment, and a file with errors outside its runs, has no scenario."""

    path: Path
    diagnostics: list[Diagnostic]
    scenario: Scenario | None = None
    tests: dict[str, NamedRun] = field(default_factory=dict)
    variants: dict[str, NamedRun] = field(default_factory=dict)

    @property
    def valid(self) -> bool:
        return not has_errors(self.diagnostics)


def validate_file(path: Path, changes: Sequence[Change] = (), strict: bool = False) -> Validated:
    """Check one file. Whatever is wrong is in the result, and nothing is raised."""
    try:
        written = read_scenario_tree(path)
        checked = check_tree(apply(written, changes))
    except ScenarioError as error:
        return Validated(path, list(error.diagnostics))
    diagnostics = list(checked.diagnostics)
    runs: dict[str, dict[str, NamedRun]] = {section: {} for section in _SECTIONS}
    if (base := checked.scenario) is not None:
        for section, name in ((s, name) for s in _SECTIONS for name in getattr(base, s)):
            run, found = _check_run(written, changes, base, section, name)
            diagnostics += found
            if run is not None:
                runs[section][name] = run
    diagnostics = list(dict.fromkeys(diagnostics))
    diagnostics = as_errors(diagnostics) if strict else diagnostics
    return Validated(path, diagnostics, checked.scenario, runs["tests"], runs["variants"])


def _check_run(
    written: Node, changes: Sequence[Change], base: Scenario, section: Section, name: str
) -> tuple[NamedRun | None, list[Diagnostic]]:
    try:
        run = named_run(written, changes, base, section, name)
    except ScenarioError as error:
        run, found = None, [d for d in error.diagnostics if d.severity == "error"]
    else:
        found = []  # a run's `set` is deliberate, and so is what it might be warned of
    stated = getattr(base, section)[name]
    if isinstance(stated, ScenarioTest):
        study = run.plan().study if run and run.folder is None else None
        problems = expectations.check(
            (section, name, "expect"), stated.expect, study, bool(stated.since)
        )
        found += [locate(tree_of(base), problem) for problem in problems]
    return (None if found else run), found
