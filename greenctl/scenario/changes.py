"""Changes to a scenario by path: `--set`, and the `set` of a test or variant."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from greenctl.scenario import limits
from greenctl.scenario.diagnostics import Diagnostic, ScenarioError, at, path_text, refusal
from greenctl.scenario.inheritance import merge
from greenctl.scenario.models.radio_presets import PRESET_NAMES, radio_preset
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Node, Position, Source, node_of
from greenctl.scenario.shapes import Shape, shape_of
from greenctl.scenario.values import unknown_key
from greenctl.scenario.yaml_tree import parse
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import quoted, suggestion

_KEY = r"""(?:"[^"]*"|'[^']*'|[^."'=][^.=]*)"""
_PATH = re.compile(rf"{_KEY}(?:\.{_KEY})*")
_INDEXED = re.compile(r"(.*?\S)((?:\[\d+\])+)")
_PATH_HINT = 'separate keys by dots, and quote a name that has one: bands."3.5GHz".scs_khz'


@dataclass(frozen=True)
class Change:
    """A new value for one path, and where that was asked for."""

    path: str
    value: Node
    position: Position


def split_path(text: str) -> tuple[str, ...] | None:
    """Return the keys of a dotted path, or None if it is not one."""
    if not _PATH.fullmatch(text):
        return None
    keys: list[str] = []
    for key in re.findall(_KEY, text):
        if key[0] in "\"'":
            keys.append(key[1:-1])
        elif indexed := _INDEXED.fullmatch(key):
            keys += [indexed[1], *re.findall(r"\d+", indexed[2])]
        else:
            keys.append(key)
    return tuple(keys) if len(keys) <= limits.NESTING else None


def split_argument(argument: str) -> tuple[str, str] | None:
    """Return the two sides of `PATH=VALUE`, or None if it has no such form."""
    match = _PATH.match(argument)
    if match is None or argument[match.end() : match.end() + 1] != "=":
        return None
    return match.group().strip(), argument[match.end() + 1 :]


def change_from_argument(argument: str, option: str = "--set") -> Change:
    """Read `PATH=VALUE`, where the value is YAML."""
    source = Source(option, Path.cwd(), argument)
    sides = split_argument(argument)
    if sides is None or not sides[1].strip():
        hint = "the value `null` removes a key" if sides else _PATH_HINT
        raise refusal(Position(source), "bad-path", f"{option} takes PATH=VALUE", hint)
    path, value = sides
    start = len(argument) - len(value)
    if value[0] in "%@#":  # no YAML value starts so, and a shell has taken the user's quotes
        node = Node(value, Position(source, 0, start, len(value)))
    else:
        node = parse(source, start)
    return Change(path, node, Position(source, length=len(path)))


def changes_from_values(values: Mapping[str, Any], label: str = "set") -> list[Change]:
    """Return Python values by path as changes."""
    changes = []
    for path, value in values.items():
        position = Position(Source(label, Path.cwd(), f"{path}={value}"), length=len(path))
        changes.append(Change(path, node_of(value, position), position))
    return changes


def changes_in(run: Node) -> list[Change]:
    """Return the `set` of a test or variant."""
    stated = run.child("set")
    entries = stated.entries if stated else {}
    return [Change(key, node, node.key_position or node.position) for key, node in entries.items()]


def apply(tree: Node, changes: Iterable[Change]) -> Node:
    """Return the tree with each change merged in. Raises ScenarioError for every bad path."""
    refused: list[Diagnostic] = []
    for change in changes:
        try:
            keys = split_path(change.path)
            if keys is None:
                message = f"{quoted(change.path)} is not a path"
                raise refusal(change.position, "bad-path", message, _PATH_HINT)
            tree = _with_preset_level(tree, keys, change.position)
            tree = _changed(tree, shape_of(Scenario), keys, 0, change)
        except ScenarioError as error:
            refused += error.diagnostics
    if refused:
        raise ScenarioError(*refused)
    return tree


def _with_preset_level(tree: Node, keys: tuple[str, ...], position: Position) -> Node:
    """Name the level that a path goes through, if it is one that the radio's preset defines."""
    preset = tree.find((*keys[:2], "preset")) if keys[0] == "radios" and len(keys) > 4 else None
    if preset is None or preset.value not in PRESET_NAMES or tree.find(keys[:4]):
        return tree
    levels = radio_preset(str(preset.value)).values.get(keys[2])
    if not isinstance(levels, dict) or keys[3] not in levels:
        return tree
    return _changed(tree, shape_of(Scenario), keys[:4], 0, Change("", Node({}, position), position))


def _changed(node: Node | None, shape: Shape, keys: KeyPath, depth: int, change: Change) -> Node:
    if depth == len(keys):
        return merge(node, Node(change.value.value, change.value.position, change.position))
    key, above = str(keys[depth]), quoted(path_text(keys[:depth]))
    is_last = depth + 1 == len(keys)
    if node and isinstance(node.value, list) and shape.item:
        items = list(node.value)
        if key not in map(str, range(len(items))):
            message = f"{above} has {len(items)} items, numbered from 0, and no item {quoted(key)}"
            raise refusal(change.position, "bad-path", message)
        items[int(key)] = _changed(items[int(key)], shape.item, keys, depth + 1, change)
        return node.holding(items)
    entries = dict(node.entries) if node else {}
    expected = shape.fields.get(key) or shape.named
    removes = is_last and change.value.value is None
    if expected is None and shape.models:
        raise ScenarioError(at(change.position, unknown_key(keys[: depth + 1], shape)))
    if expected is None:
        raise refusal(change.position, "bad-path", f"{above} has no {quoted(key)} inside it")
    if key not in shape.fields and key not in entries and (removes or not is_last):
        dotted = any(name.startswith(f"{key}.") for name in entries)
        adding = "to add it, set it whole: PATH={key: value}"
        hint = _PATH_HINT if dotted else suggestion(key, entries) or adding
        problem = Problem("unknown-name", keys, f"{above} does not define {quoted(key)}", hint)
        raise ScenarioError(at(change.position, problem))
    if removes:
        entries.pop(key, None)
    else:
        entries[key] = _changed(entries.get(key), expected, keys, depth + 1, change)
    return node.holding(entries) if node else Node(entries, change.position)
