"""The axes of a sweep: what `--vary` and `--seeds` ask for, and the axis of a Pareto front."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from greenctl.runs.sweeps.report import Value
from greenctl.scenario import limits
from greenctl.scenario.changes import Change, changes_from_values, split_argument
from greenctl.scenario.diagnostics import refusal
from greenctl.scenario.nodes import Node, Position, Source
from greenctl.scenario.values import in_range, number
from greenctl.scenario.yaml_tree import parse
from greenctl.support.problems import InputError
from greenctl.support.wording import quoted

SEED = "simulation.seed"
_DECIMAL = r"-?\d{1,18}(?:\.\d{1,18})?"
_RANGE = re.compile(rf"({_DECIMAL})\.\.({_DECIMAL})(?::({_DECIMAL}))?")


@dataclass(frozen=True)
class Step:
    """One value on an axis, and the changes that give it."""

    value: Value
    changes: tuple[Change, ...]


@dataclass(frozen=True)
class Axis:
    path: str
    steps: tuple[Step, ...]


def axis_from_argument(argument: str, option: str = "--vary") -> Axis:
    """Read `PATH=A,B,C`. Each value is YAML, or a range FIRST..LAST or FIRST..LAST:STEP."""
    sides = split_argument(argument)
    if sides is None or not sides[1].strip():
        raise InputError(f"{option} takes PATH=A,B,C, not {quoted(argument)}")
    path, listed = sides
    source = Source(option, Path.cwd(), f"{path}=[{listed}]")
    items = parse(source, len(path) + 1).value
    if not isinstance(items, list):
        raise InputError(f"{option} takes PATH=A,B,C, not {quoted(argument)}")
    if len(items) == 1 and isinstance(items[0].value, list):  # written as PATH=[A,B,C]
        items = items[0].value
    position = Position(source, length=len(path))
    return _axis(path, [Change(path, node, position) for item in items for node in _spread(item)])


def axis_from_values(path: str, values: Iterable[Any]) -> Axis:
    """Return the axis through some Python values."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"`vary` needs a list of values for {quoted(path)}")
    return _axis(path, [changes_from_values({path: value}, "vary")[0] for value in values])


def front_axis(path: str, steps: Mapping[float, Mapping[str, float]]) -> Axis:
    """Return the axis along which a study trades QoS for energy."""
    if all(list(values) == [path] for values in steps.values()):
        return axis_from_values(path, steps)
    changes = (tuple(changes_from_values(values, "--pareto")) for values in steps.values())
    return Axis(path, tuple(map(Step, steps, changes)))


def _spread(item: Node) -> Sequence[Node]:
    """Return the values of a range, or else the item itself."""
    if item.value == "000":
        hint = "a comma ends a value: write numbers as 1.5 and 20000"
        raise refusal(item.position, "bad-value", "`000` is part of a larger number", hint)
    match = _RANGE.fullmatch(item.value) if isinstance(item.value, str) else None
    if match is None:
        return [item]
    first, last, step = (Decimal(text or 1) for text in match.groups())
    if step <= 0 or last < first:
        hint = "write FIRST..LAST:STEP, from low to high, with a step above 0"
        raise refusal(item.position, "bad-value", f"the range {quoted(item.value)} is empty", hint)
    count = int((last - first) / step) + 1
    if count > limits.SWEEP_RUNS:
        message = f"the range has {count:,} values, and the limit is {limits.SWEEP_RUNS:,} runs"
        raise refusal(item.position, "limit", message)
    return [Node(f"{first + index * step:f}", item.position) for index in range(count)]


def _axis(path: str, changes: Sequence[Change]) -> Axis:
    if not changes:
        raise InputError(f"there is no value to try for {quoted(path)}")
    steps: dict[str, Step] = {}
    for change in changes:
        value = _value(change.value)
        if repr(value) in steps:
            message = f"{quoted(path)} is given the value {quoted(value)} twice"
            raise refusal(change.value.position, "bad-value", message)
        steps[repr(value)] = Step(value, (change,))
    return Axis(path, tuple(steps.values()))


def _value(node: Node) -> Value:
    text = _flow_text(node)
    if text in ("true", "false"):
        return text == "true"
    value = number(text)
    is_name = re.match(r"0\d", text)
    return text if value is None or is_name or not in_range(value) else value


def _flow_text(node: Node) -> str:
    if isinstance(node.value, dict):
        entries = (f"{key}: {_flow_text(value)}" for key, value in node.value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(node.value, list):
        return "[" + ", ".join(map(_flow_text, node.value)) + "]"
    return "null" if node.value is None else node.value
