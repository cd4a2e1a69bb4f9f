"""pydantic's errors in the user's terms."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from greenctl.scenario import limits
from greenctl.scenario.nodes import Node
from greenctl.scenario.units import right_form
from greenctl.scenario.values import in_range, number
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import counted, quoted, suggestion

_BOUNDS = {
    "greater_than": "above",
    "greater_than_equal": "at least",
    "less_than": "below",
    "less_than_equal": "at most",
}
_LENGTHS = {"too_short": ("at least", "min_length"), "too_long": ("at most", "max_length")}
_EXPECTED = {
    "float": "a number",
    "int": "a whole number",
    "bool": "true or false",
    "string": "text",
    "path": "a file's path",
    "list": "a list",
    "tuple": "a list",
    "dict": "a mapping of names to values",
    "model": "a mapping of keys to values",
}


def type_problems(error: ValidationError, tree: Node) -> list[Problem]:
    """Return one problem for each place. Of a union's alternatives, the nearest miss speaks."""
    problems: dict[KeyPath, Problem] = {}
    for detail in error.errors(include_url=False, include_input=False)[: 4 * limits.DIAGNOSTICS]:
        problem = _problem(detail, tree)
        if problem.path not in problems or problem.code == "out-of-range":
            problems[problem.path] = problem
    parents = {path[:length] for path in problems for length in range(len(path))}
    return [problem for path, problem in problems.items() if path not in parents]


def _problem(detail: Mapping[str, Any], tree: Node) -> Problem:
    path: KeyPath = ()
    node = tree
    for key in detail["loc"]:  # what names no node is the tag of a union's alternative
        if child := node.child(key):
            path, node = (*path, key), child
    kind, context = detail["type"], detail.get("ctx", {})
    if kind == "missing":
        key = detail["loc"][-1]
        return _missing(path if path[-1:] == (key,) and node.value is None else (*path, key))
    if kind.startswith("union_tag"):
        path = (*path, context["discriminator"].strip("'"))
        if kind == "union_tag_not_found":
            return _missing(path)
        return _not_a_choice(path, tree.nearest(path), context["expected_tags"])
    if kind == "literal_error":
        return _not_a_choice(path, node, context["expected"])
    if kind in _BOUNDS:
        bound = f"{_BOUNDS[kind]} {next(iter(context.values())):,.15g}"
        return Problem("out-of-range", path, f"{_subject(path)} must be {bound}, not {node.value}")
    if kind in _LENGTHS:
        least_or_most, key = _LENGTHS[kind]
        size = f"{least_or_most} {counted(context[key], 'item')}"
        return Problem("wrong-type", path, f"{_subject(path)} must have {size}")
    if expected := _EXPECTED.get(kind.partition("_")[0]):
        return _wrong_type(path, node, expected)
    return Problem("wrong-type", path, f"{_subject(path)}: {detail['msg']}")


def _subject(path: KeyPath) -> str:
    if not path:
        return "the scenario"
    key = path[-1]
    return quoted(key) if isinstance(key, str) else f"item {key + 1} of {_subject(path[:-1])}"


def _found(node: Node) -> str:
    if isinstance(node.value, str):
        return quoted(node.value)
    return "empty" if node.value is None else "a list" if node.entries is not node.value else "keys"


def _missing(path: KeyPath) -> Problem:
    key = path[-1]
    lacked = quoted(key) if isinstance(key, str) else f"at least {counted(key + 1, 'item')}"
    return Problem("missing-key", path, f"{_subject(path[:-1])} needs {lacked}")


def _not_a_choice(path: KeyPath, node: Node, expected: str) -> Problem:
    choices = [choice.strip("'") for choice in re.split(", | or ", expected)]
    hint = suggestion(node.value if isinstance(node.value, str) else "", choices)
    if path == ("version",):
        hint = "this greenctl reads version 1; a later file needs a later greenctl"
    return Problem("unknown-choice", path, f"{_subject(path)} cannot be {_found(node)}", hint)


def _wrong_type(path: KeyPath, node: Node, expected: str) -> Problem:
    hint, text = None, node.value
    if isinstance(text, str) and "number" in expected:
        value = number(text)
        if value is not None and not in_range(value):
            size = "large" if abs(value) > 1 else "small"
            return Problem("limit", path, f"{_found(node)} is too {size} a number")
        hint = right_form(next(key for key in reversed(path) if isinstance(key, str)), text)
    elif isinstance(text, str) and expected == "a list":
        hint = f"write {quoted(f'[{text}]')}"
    elif expected == "text" and not isinstance(text, str | None):
        hint = "put text that starts with a bracket in quotes"
    elif isinstance(text, list) and "mapping" in expected:
        hint = "leave out the dashes, and start each entry with `name:`"
    message = f"{_subject(path)} must be {expected}, not {_found(node)}"
    return Problem("wrong-type", path, message, hint)
