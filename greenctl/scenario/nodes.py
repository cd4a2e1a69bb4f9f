"""A scenario as it was written: values in their own spelling, each with its position."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from greenctl.support.problems import KeyPath


@dataclass(frozen=True, eq=False)
class Source:
    """A file or an argument that states values."""

    label: str
    folder: Path
    """What the paths that it states are relative to."""
    text: str = field(default="", repr=False)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def resolve(self, stated: str) -> Path:
        """Return the absolute form of a path stated here, with either kind of slash."""
        expanded = os.path.expanduser(stated.replace("\\", "/"))  # noqa: PTH111  # never raises
        return Path(os.path.normpath(self.folder / expanded))


class Position(NamedTuple):
    """A stretch of one line of a source, counted from 0."""

    source: Source
    line: int = 0
    column: int = 0
    length: int = 1


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A mapping, a list, a scalar's text, or None for null. Trees share nodes: never edit one."""

    value: "dict[str, Node] | list[Node] | str | None"
    position: Position
    key_position: Position | None = None

    def child(self, key: str | int) -> "Node | None":
        if isinstance(self.value, dict):
            return self.value.get(str(key))
        if isinstance(self.value, list) and isinstance(key, int) and 0 <= key < len(self.value):
            return self.value[key]
        return None

    def find(self, path: KeyPath) -> "Node | None":
        node: Node | None = self
        for key in path:
            node = node.child(key) if node else None
        return node

    def nearest(self, path: KeyPath) -> "Node":
        """Return the node at `path`, or the last one on the way there."""
        child = self.child(path[0]) if path else None
        return child.nearest(path[1:]) if child else self

    @property
    def entries(self) -> "dict[str, Node]":
        """A mapping's entries. Anything else has none."""
        return self.value if isinstance(self.value, dict) else {}

    def holding(self, value: "dict[str, Node] | list[Node]") -> "Node":
        """Return a node in the same place with another value."""
        return Node(value, self.position, self.key_position)


def node_of(value: Any, position: Position) -> Node:
    """Return a Python value as if it had been written at `position`."""
    if isinstance(value, Mapping):
        return Node({str(key): node_of(item, position) for key, item in value.items()}, position)
    if isinstance(value, list | tuple):
        return Node([node_of(item, position) for item in value], position)
    if isinstance(value, bool):
        return Node(str(value).lower(), position)
    if hasattr(value, "tolist"):  # numpy's arrays and scalars
        return node_of(value.tolist(), position)
    return Node(None if value is None else str(value), position)


@dataclass(frozen=True)
class Origin:
    """The tree that a scenario was built from. It has no part in comparing scenarios."""

    tree: Node | None = field(default=None, compare=False)
    values: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The scenario's fields as built. A copy that has others no longer matches the tree."""
