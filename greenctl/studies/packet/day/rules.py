"""A plan as rules from load to state: one decision tree for each cell, as they are stored."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from pydantic import FiniteFloat, model_validator

from greenctl.studies.packet.day.steps import CellSteps
from greenctl.support.arrays import Floats, Ints
from greenctl.support.documents import Part
from greenctl.support.tree_model import Tree
from greenctl.support.trees import predict
from greenctl.support.wording import visible

RULES_FILE, RULES_TEXT_FILE = "rules.json", "rules.txt"
_WHOLE_NAMES: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}


def feature_name(group: str) -> str:
    return f"{group}_load_pct"


class CellRule(Part):
    """The tree's values are indices into `states`."""

    states: list[str]
    tree: Tree

    def state(self, value: float) -> str:
        return self.states[int(value)]


class DayRules(Part):
    """Each tree reads the groups' loads, in % of their stated traffic."""

    version: Literal[1] = 1
    highest_load_pct: dict[str, FiniteFloat]
    """By group, the most that the trees have seen. Above it every cell is on."""
    cells: dict[str, CellRule]
    """A cell that is not here is always on."""

    @model_validator(mode="after")
    def _trees_fit(self) -> Self:
        features = list(map(feature_name, self.highest_load_pct))
        for rule in self.cells.values():
            is_known = set(rule.tree.value) <= set(range(len(rule.states)))
            if rule.tree.features != features or not is_known:
                raise ValueError("a tree names other loads or states than the file has")
        return self

    def plan(self, steps: CellSteps, load_pct: Floats) -> Ints:
        """Return [T, C] steps for [T, G] loads. A state that a cell may not hold leaves it on."""
        plan = np.tile(steps.top, (len(load_pct), 1))
        is_seen = (load_pct <= list(self.highest_load_pct.values())).all(axis=1)
        for cell, name in enumerate(steps.cells):
            if rule := self.cells.get(name):
                allowed = np.flatnonzero(steps.is_allowed[cell]).tolist()
                known = {steps.name(cell, step): step for step in allowed}
                by_value = np.array([known.get(state, steps.top[cell]) for state in rule.states])
                plan[is_seen, cell] = by_value[predict(rule.tree, load_pct[is_seen]).astype(int)]
        return plan

    def lines(self) -> Iterator[str]:
        """Cells that have the same rules are listed together."""
        highest = self.highest_load_pct.items()
        above = " or ".join(f"{feature_name(group)} > {pct:g}" for group, pct in highest)
        yield "# Loads are in % of the stated traffic. A cell that is not listed stays on."
        yield f"# Every cell is on if {above}."
        alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for name, rule in self.cells.items():
            alike[tuple(rule.tree.rules(rule.state))].append(name)
        for lines, names in sorted(alike.items(), key=lambda group: -len(group[1])):
            yield ""
            yield from textwrap.wrap(", ".join(names), 100, **_WHOLE_NAMES)
            yield from (f"  {line}" for line in lines)

    def files(self) -> dict[str, bytes]:
        text = "".join(f"{visible(line)}\n" for line in self.lines())
        return {RULES_FILE: self.model_dump_json().encode(), RULES_TEXT_FILE: text.encode()}
