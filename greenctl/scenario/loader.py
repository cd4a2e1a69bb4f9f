"""From a file to a Scenario, with every problem that the language alone can see."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from greenctl.scenario import sizes
from greenctl.scenario.checks import TOPIC_CHECKS
from greenctl.scenario.diagnostics import has_errors
from greenctl.scenario.inheritance import read_tree
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Node, Origin, Position, Source, node_of
from greenctl.scenario.shapes import shape_of
from greenctl.scenario.type_errors import type_problems
from greenctl.scenario.values import FLAGS, Reader
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import closest, quoted

_SALVAGE_ROUNDS = 4
_DEFINES_NO_NAMES = {
    *("name", "channel", "ris", "bearer", "ue_groups", "counters", "measured_energy", "tariff"),
    *("control", "qos", "simulation", "optimizers", "variants", "tests"),
    *("load", "day", "handover"),
}
_LEFT_TO_HEIRS = {"missing-key", "removes-nothing"}


@dataclass(frozen=True)
class Built:
    """A tree's scenario, unless it has errors or is a fragment, and what was found in it."""

    scenario: Scenario | None
    problems: list[Problem]


def read_scenario_tree(path: Path) -> Node:
    """Return a file over its bases, named after the file unless it has a name."""
    tree = read_tree(path)
    name = tree.child("name")
    if name and name.value is not None:
        return tree
    return tree.holding(tree.entries | {"name": Node(path.stem, tree.position)})


def tree_of(scenario: Scenario) -> Node:
    """Return the tree that a scenario was read from, or one that states its values."""
    origin = scenario._origin
    if origin.tree and origin.values == scenario.__dict__:
        return origin.tree
    return node_of(stated_values(scenario), Position(Source(scenario.name, Path.cwd())))


def stated_values(scenario: Scenario) -> dict[str, Any]:
    """Return what a file must state to give this scenario."""
    return scenario.model_dump(mode="json", by_alias=True, exclude_unset=True)


def is_abstract(tree: Node) -> bool:
    flag = tree.child("abstract")
    return flag is not None and FLAGS.get(str(flag.value).lower(), False)


def build(tree: Node, record: bool = False) -> Built:
    """Check a tree. The `record` of a past run is only read: its data files may be gone."""
    if _is_foreign(tree):
        hint = "`--exclude` leaves such files out of a folder's search"
        return Built(None, [Problem("not-a-scenario", (), "this is not a scenario file", hint)])
    reader = Reader()
    flag = tree.child("abstract")
    entries = dict(tree.entries)
    if flag and (flag.value is None or str(flag.value).lower() in FLAGS):
        del entries["abstract"]
    elif flag:
        return Built(
            None, [Problem("wrong-type", ("abstract",), "`abstract` must be true or false")]
        )
    values = reader.value(tree.holding(entries), shape_of(Scenario))
    problems = reader.problems
    try:
        scenario, mistyped = Scenario.model_validate(values), []
    except ValidationError as error:
        scenario, mistyped = None, type_problems(error, tree)
    if is_abstract(tree):
        return Built(None, [p for p in problems + mistyped if p.code not in _LEFT_TO_HEIRS])
    if scenario is None or has_errors(problems):
        problems += [p for p in mistyped if not _is_misspelt(p, problems)]
        return Built(None, problems + reader.missing_files() + _salvage(values, tree, problems))
    if not record:
        problems += reader.missing_files() + _cross_check(scenario)
    scenario._origin = Origin(tree, dict(scenario.__dict__))
    return Built(None if has_errors(problems) else scenario, problems)


def _is_foreign(tree: Node) -> bool:
    """Tell whether a file is some other program's, which has none of the language's keys."""
    keys = [key for key in tree.entries if key not in ("name", "version")]
    known = [*shape_of(Scenario).fields, "abstract"]
    return bool(keys) and not any(key in known or closest(key, known) for key in keys[:50])


def _cross_check(scenario: Scenario) -> list[Problem]:
    too_large = list(sizes.check(scenario))
    return too_large or [problem for check in TOPIC_CHECKS for problem in check(scenario)]


def _is_misspelt(missing: Problem, problems: list[Problem]) -> bool:
    """Tell whether a key is missing only because of a slip that is reported already."""
    hint = f"did you mean {quoted(missing.path[-1])}?" if missing.path else ""
    return any(p.path[:-1] == missing.path[:-1] and str(p.hint).startswith(hint) for p in problems)


def _salvage(values: dict[str, Any], tree: Node, found: list[Problem]) -> list[Problem]:
    """Leave out what has errors, and check the rest, so that one pass reports it all."""
    damaged = {problem.path[:2] for problem in found if problem.severity == "error"}
    for _ in range(_SALVAGE_ROUNDS):
        try:
            scenario = Scenario.model_validate(values)
        except ValidationError as error:
            entries = [_innermost(values, problem.path) for problem in type_problems(error, tree)]
            for parent, path in entries:
                parent.pop(str(path[-1]), None)
                damaged.add(path[:2])
        else:
            return [p for p in _cross_check(scenario) if _stands_alone(p, tree, damaged)]
    return []


def _innermost(values: dict[str, Any], path: KeyPath) -> tuple[dict[str, Any], KeyPath]:
    """Return the last entry on `path` that exists: the mapping that has it, and its own path."""
    parent, depth = values, 0
    while depth + 1 < len(path) and isinstance(child := parent.get(str(path[depth])), dict):
        if path[depth + 1] not in child:
            break
        parent, depth = child, depth + 1
    return parent, path[: depth + 1] or ("",)


def _stands_alone(problem: Problem, tree: Node, damaged: set[KeyPath]) -> bool:
    """Tell whether a problem would remain whatever the damaged parts were meant to be."""
    node = tree.find(problem.path)
    if node is None or len(problem.path) < 2:
        return False
    if problem.code == "unknown-name":
        names = {str(node.value), str(problem.path[-1])}
        defining = (path for path in damaged if not path or path[0] not in _DEFINES_NO_NAMES)
        return not any(len(path) < 2 or path[1] in names for path in defining)
    about_itself = problem.code == "mix-sum" or problem.path[0] == "radios"
    return about_itself and problem.path[:2] not in damaged
