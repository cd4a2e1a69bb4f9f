"""A tree's text as the values that the models expect, so that `007` can be a name or a number."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from greenctl.scenario import limits
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Node
from greenctl.scenario.shapes import Shape, shape_of
from greenctl.scenario.units import in_unit_of
from greenctl.support.folders import tables_in
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import closest, quoted, suggestion

FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_OTHER_BASE = re.compile(r"0x[0-9a-fA-F]{1,15}|0o[0-7]{1,20}")


def number(text: str) -> int | float | None:
    """Return the number that a text spells, as an int where it is whole."""
    text = text.strip().replace("\u2212", "-")
    if not _NUMBER.fullmatch(text):
        return int(text, 0) if _OTHER_BASE.fullmatch(text) else None
    value = float(text)
    if not value.is_integer():
        return value
    with suppress(ValueError):
        return int(text)  # exact, also past 2**53
    return int(value)


def in_range(value: float) -> bool:
    return value == 0 or limits.SMALLEST_NUMBER <= abs(value) <= limits.LARGEST_NUMBER


def unknown_key(path: KeyPath, shape: Shape, written: object = None) -> Problem:
    """Return the problem with a key that its section does not have."""
    key = str(path[-1])
    if key[:1].isdigit():
        hint: str | None = "a comma ends a value: write numbers as 1.5 and 20000"
    elif ":" in key or "=" in key:
        hint = "a key is followed by a colon and a space"
    else:
        stem = key.rpartition("_")[0]
        other_unit = [k for k in shape.fields if k.rpartition("_")[0] in {stem or key, key}]
        hint = suggestion(key, shape.fields)
        if len(other_unit) == 1 and closest(key, shape.fields) in (None, other_unit[0]):
            hint = f"did you mean {quoted(other_unit[0])}?"
        for known in other_unit:
            if isinstance(written, str) and (form := in_unit_of(known, key, written)):
                hint = f"did you mean {quoted(known)}? Then write {form}"
    return Problem("unknown-key", path, f"unknown key {quoted(key)}", hint)


def data_paths(tree: Node) -> dict[KeyPath, Path]:
    """Return the files and folders that a scenario's tree names, by key."""
    reader = Reader()
    reader.value(tree, shape_of(Scenario))
    return reader.files


def data_files(tree: Node) -> list[Path]:
    """Return the files that a scenario's tree names, also through a folder, and that exist."""
    named = dict.fromkeys(data_paths(tree).values())
    found = (tables_in(path) if path.is_dir() else [path] for path in named)
    return [file for files in found for file in files if file.is_file()]


class Reader:
    """Converts a tree. What fits no expected type is left as text, for the models to refuse."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.files: dict[KeyPath, Path] = {}

    def value(self, node: Node, shape: Shape, path: KeyPath = ()) -> Any:
        written = node.value
        if isinstance(written, str):
            return self._scalar(written, node, shape, path)
        if isinstance(written, dict):
            return self._mapping(written, shape, path)
        if written is None:
            return None
        if shape.item is None:
            return []
        return [self.value(item, shape.item, (*path, i)) for i, item in enumerate(written)]

    def _mapping(self, entries: dict[str, Node], shape: Shape, path: KeyPath) -> dict[str, Any]:
        if len(shape.models) > 1:
            shape = shape.kind({k: n.value for k, n in entries.items() if isinstance(n.value, str)})
        values = {}
        for key, node in entries.items():
            expected = shape.fields.get(key) or shape.named
            if expected is None:
                if shape.models and len(self.problems) < limits.DIAGNOSTICS:
                    self.problems.append(unknown_key((*path, key), shape, node.value))
            elif node.value is not None or expected.anything:
                values[key] = self.value(node, expected, (*path, key))
            elif key not in shape.fields and len(self.problems) < limits.DIAGNOSTICS:
                message = f"{quoted(key)} is empty, and there is nothing of that name to remove"
                near = closest(key, entries.keys() - {key})
                hint = f"did you mean {quoted(near)}?" if near else "give it a value, or delete it"
                self.problems.append(
                    Problem("removes-nothing", (*path, key), message, hint, "warning")
                )
        return values

    def _scalar(self, text: str, node: Node, shape: Shape, path: KeyPath) -> Any:
        if text in shape.literals:
            return shape.literals[text]
        if shape.number or shape.literals or shape.anything:
            value = number(text)
            spelling_kept = not shape.anything or str(value) == text
            if value is not None and in_range(value) and spelling_kept:
                return value
        if shape.flag and text.lower() in FLAGS:
            return FLAGS[text.lower()]
        if shape.anything and text in ("true", "false"):
            return FLAGS[text]
        # Where a number would do too, only text that ends like a file's name is one.
        if shape.path and (not shape.number or re.search(r"\.[A-Za-z]\w*$", text)):
            self.files[path] = node.position.source.resolve(text)
            return self.files[path]
        return text

    def missing_files(self) -> list[Problem]:
        """Return a problem for each file that the tree names and that is not there."""
        problems = []
        for path, file in self.files.items():
            if not os.path.exists(file):  # noqa: PTH110  # never raises
                hint = "a path is relative to the file that states it"
                with suppress(OSError, ValueError):
                    if near := closest(file.name, sorted(p.name for p in file.parent.iterdir())):
                        hint = f"did you mean {quoted(near)}?"
                problems.append(Problem("missing-file", path, f"there is no file `{file}`", hint))
        return problems
