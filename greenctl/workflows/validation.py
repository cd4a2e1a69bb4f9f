"""`validate`: every problem in files and folders, their tests and variants included."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from greenctl.problems import InputError
from greenctl.scenario.changes import Change, apply
from greenctl.scenario.diagnostics import Diagnostic, ScenarioError, as_errors, has_errors, locate
from greenctl.scenario.loader import read_scenario_tree, tree_of
from greenctl.scenario.models.runs import ScenarioTest
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Node
from greenctl.workflows import expectations
from greenctl.workflows.checks import check_tree
from greenctl.workflows.named_runs import NamedRun, Section, named_run
from greenctl.workflows.run_folder import is_run_folder

SNAPSHOT_SUFFIX = ".snapshot.yaml"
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


def find_files(paths: Sequence[Path], exclude: Sequence[str] = ()) -> list[Path]:
    """Return the files named, and those under the folders named. Raises InputError for none."""
    found = (file for path in paths for file in _search(path))
    files = {
        os.path.realpath(file): file
        for file in found
        if not file.name.endswith(SNAPSHOT_SUFFIX) and not _excluded(file, exclude)
    }
    if not files:
        raise InputError(f"no scenario file in {', '.join(f'`{path}`' for path in paths)}")
    return list(files.values())


def _excluded(file: Path, patterns: Sequence[str]) -> bool:
    """Tell whether a pattern matches the file or a folder above it, by path or by name."""
    forms = [form for path in (file, *file.parents) for form in (path.as_posix(), path.name)]
    tidy = [Path(pattern).as_posix() for pattern in patterns]
    return any(form == p or fnmatchcase(form, p) for form in forms for p in tidy)


def _search(top: Path) -> Iterator[Path]:
    if not os.path.isdir(top):  # noqa: PTH112  # never raises
        yield top
    for folder, subfolders, names in os.walk(top):
        if is_run_folder(Path(folder)) or "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            is_yaml = name.lower().endswith((".yaml", ".yml"))
            if is_yaml and not name.startswith("."):
                yield Path(folder, name)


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
        problems = expectations.check((section, name, "expect"), stated.expect, study)
        found += [locate(tree_of(base), problem) for problem in problems]
    return (None if found else run), found
