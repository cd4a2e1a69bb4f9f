"""A file's `tests` and `variants` as runs: each with its own `set`, checked as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from greenctl.runs.checks import Loaded, load_tree
from greenctl.runs.run import Run, evaluation, names_a_folder, optimization, verification
from greenctl.scenario.changes import Change, apply, changes_in
from greenctl.scenario.diagnostics import Diagnostic, ScenarioError, locate
from greenctl.scenario.loader import tree_of
from greenctl.scenario.models.runs import ScenarioTest, Variant
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Node
from greenctl.studies import FIXED_POLICIES
from greenctl.support.problems import InputError, KeyPath, Problem
from greenctl.support.wording import quoted

Section = Literal["tests", "variants"]


@dataclass(frozen=True)
class NamedRun:
    """One test or variant, with the scenario that its `set` gives."""

    name: str
    stated: Variant
    scenario: Scenario
    warnings: list[Diagnostic]
    folder: Path | None
    """The saved run that its `policy` names. It need not exist until it is used."""

    def plan(self) -> Run:
        """Return the run. Raises InputError."""
        if isinstance(test := self.stated, ScenarioTest) and test.since is not None:
            return verification(self.scenario, test.since, test.until, self.folder or test.policy)
        if self.stated.policy is None:
            return optimization(self.scenario, self.stated.algo, self.stated.study)
        return evaluation(self.scenario, self.folder or self.stated.policy, self.stated.study)


def named_run(
    written: Node, changes: Sequence[Change], base: Scenario, section: Section, name: str
) -> NamedRun:
    """Resolve one entry of `base`, which is what the tree `written` gives after `changes`.

    The entry's `set` goes between the two. Raises ScenarioError.
    """
    tree, path = tree_of(base), (section, name)
    stated: Variant = getattr(base, section)[name]
    since = stated.since if isinstance(stated, ScenarioTest) else None
    if since is None and isinstance(stated, ScenarioTest) and stated.until is not None:
        raise _error(tree, "bad-run", (*path, "until"), "`until` needs `since`")
    if since is not None and stated.algo is not None:
        raise _error(tree, "bad-run", path, f"{quoted(name)} takes `since` or `algo`, not both")
    if since is None and (stated.policy is None) == (stated.algo is None):
        message = f"{quoted(name)} needs either `policy` or `algo`"
        raise _error(tree, "bad-run", path, message + (", not both" if stated.algo else ""))
    loaded = Loaded(base, [])
    if own := changes_in(tree.nearest(path)):
        loaded = load_tree(_without_runs(apply(written, [*own, *changes])))
    folder = None
    if stated.policy is not None and stated.policy not in FIXED_POLICIES:
        resolved = tree.nearest((*path, "policy")).position.source.resolve(stated.policy)
        folder = resolved if names_a_folder(stated.policy, resolved) else None
    run = NamedRun(name, stated, loaded.scenario, loaded.warnings, folder)
    if folder is None:
        try:
            run.plan()
        except InputError as error:
            key = "algo" if stated.algo else "policy"
            raise _error(tree, "bad-run", (*path, key), str(error)) from None
    return run


def _without_runs(tree: Node) -> Node:
    return tree.holding({k: n for k, n in tree.entries.items() if k not in ("tests", "variants")})


def _error(tree: Node, code: str, path: KeyPath, message: str) -> ScenarioError:
    return ScenarioError(locate(tree, Problem(code, path, message)))
