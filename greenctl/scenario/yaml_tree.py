"""YAML text to a tree of nodes. Scalars stay text until the language says what they are."""

import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError

from greenctl.scenario import limits
from greenctl.scenario.diagnostics import refusal
from greenctl.scenario.nodes import Node, Position, Source
from greenctl.scenario.syntax_errors import syntax_error
from greenctl.support.wording import quoted

_NULLS = {"", "~", "null", "Null", "NULL"}
_STANDARD_TAGS = {
    f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool", "map", "seq")
}
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_CHARACTERS_PER_VALUE = 32


def parse(source: Source, start: int = 0) -> Node:
    """Return the tree of a source's text, from the column `start` of its first line on."""
    if bad := _UNPRINTABLE.search(source.text):
        lines = source.text[: bad.start()].split("\n")
        position = Position(source, len(lines) - 1, len(lines[-1]))
        message = f"the control character U+{ord(bad.group()):04X} is not allowed in YAML"
        raise refusal(position, "encoding", message, "remove it, and save the file as UTF-8")
    text = source.text[start:]
    errors = []
    # libyaml is 20 times faster, but refuses some YAML 1.2 that the Python parser reads.
    for pure in (False, True):
        try:
            return _Builder(source, YAML(typ="safe", pure=pure).parse(text), start).document()
        except MarkedYAMLError as error:
            errors.append(error)
        except (ValueError, OverflowError, AssertionError):  # a bad escape or %YAML directive
            break
    if not errors:
        raise refusal(Position(source), "syntax", "this is not valid YAML")
    raise syntax_error(source, max(reversed(errors), key=lambda e: e.problem_mark.line), start)


class _Builder:
    """Builds nodes from parser events, refusing what would grow without bound."""

    def __init__(self, source: Source, stream: Iterator[Any], shift: int) -> None:
        self.source, self.stream, self.shift = source, stream, shift
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.values = self.aliased = self.deepest = 0

    def document(self) -> Node:
        root = Node(None, Position(self.source))
        for event in self.stream:
            if isinstance(event, events.NodeEvent):
                node = self.node(event, 0)
                if root.value is None:
                    root = node
                elif node.value is not None:
                    hint = "remove the `---` above it, or split the file"
                    raise refusal(node.position, "syntax", "a second document starts here", hint)
        return root

    def position(self, event: Any) -> Position:
        start, end = event.start_mark, event.end_mark
        length = max(1, end.column - start.column) if start.line == end.line else 1
        return Position(self.source, start.line, start.column + self.shift, length)

    def node(self, event: Any, depth: int) -> Node:
        position, kind = self.position(event), type(event)
        if kind is events.AliasEvent:
            return self.alias(event.anchor, position, depth)
        tag = event.tag
        if tag is not None and tag not in _STANDARD_TAGS:
            hint = "`extends` brings in other files; text that starts with `!` needs quotes"
            raise refusal(position, "syntax", f"the tag {quoted(tag)} has no meaning here", hint)
        values_before, deepest_before, self.deepest = self.values, self.deepest, depth
        self.check_depth(position)
        self.values += 1
        if kind is events.ScalarEvent:
            self.values += len(event.value) // _CHARACTERS_PER_VALUE
            is_null = not event.style and tag is None and event.value in _NULLS
            node = Node(None if is_null else event.value, position)
        elif kind is events.SequenceStartEvent:
            node = Node([self.node(item, depth + 1) for item in self.until_end()], position)
        else:
            node = Node(self.entries(depth + 1), position)
        if event.anchor is not None:
            self.anchors[event.anchor] = (node, self.values - values_before, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_before)
        return node

    def until_end(self) -> Iterator[Any]:
        for event in self.stream:
            if isinstance(event, events.CollectionEndEvent):
                return
            yield event

    def check_depth(self, position: Position) -> None:
        if self.deepest > limits.NESTING:
            message = f"values are nested deeper than the limit of {limits.NESTING} levels"
            raise refusal(position, "limit", message)

    def alias(self, name: str, position: Position, depth: int) -> Node:
        if name not in self.anchors:
            message = f"{quoted('*' + name)} names no anchor that is complete above it"
            raise refusal(position, "syntax", message, "text that starts with `*` needs quotes")
        node, values, height = self.anchors[name]
        self.values += values
        self.aliased += values
        self.deepest = max(self.deepest, depth + height)
        self.check_depth(position)
        if self.aliased > limits.ALIASED_VALUES:
            message = f"aliases repeat more than the limit of {limits.ALIASED_VALUES:,} values"
            raise refusal(position, "limit", message)
        return Node(node.value, node.position)

    def entries(self, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merges = False
        for event in self.until_end():
            key = self.node(event, depth)
            name = event.value if isinstance(event, events.ScalarEvent) else key.value
            if not isinstance(name, str):
                hint = "put a name that starts with a bracket in quotes"
                raise refusal(key.position, "syntax", "a key must be a name", hint)
            if name in own:
                first = (own[name].key_position or key.position).line + 1
                message = f"{quoted(name)} is already given on line {first}"
                raise refusal(key.position, "duplicate-key", message, "remove or rename one")
            own[name] = self.node(next(self.stream), depth)
            own[name].key_position = key.position
            merges |= name == "<<" and not getattr(event, "style", None)
        return _merged(own.pop("<<")) | own if merges else own


def _merged(merge: Node) -> dict[str, Node]:
    """Return the entries that a `<<` brings. Of several mappings, the earlier wins."""
    entries: dict[str, Node] = {}
    for mapping in merge.value if isinstance(merge.value, list) else [merge]:
        if not isinstance(mapping.value, dict):
            position = merge.key_position or merge.position
            raise refusal(position, "syntax", "`<<` takes a mapping, or a list of mappings")
        for name, node in mapping.value.items():
            entries.setdefault(name, node)
    return entries
