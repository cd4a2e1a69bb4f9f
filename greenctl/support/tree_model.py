"""A decision tree as plain data, and as rules that a person can read."""

from collections.abc import Callable, Iterator
from typing import Self

from pydantic import FiniteFloat, model_validator

from greenctl.support.documents import Part

LEAF = -1


class Tree(Part):
    """A binary tree. Every list but `features` has one entry for each node.

    Start at node 0. While `feature[node]` is not -1, go to `left[node]` if that feature is at
    most `threshold[node]`, and otherwise to `right[node]`. The answer is `value[node]`.
    """

    features: list[str]
    feature: list[int]
    threshold: list[FiniteFloat]
    left: list[int]
    right: list[int]
    value: list[int] | list[FiniteFloat]

    @model_validator(mode="after")
    def _every_walk_ends(self) -> Self:
        nodes = len(self.feature)
        columns = (self.threshold, self.left, self.right, self.value)
        if not nodes or any(len(column) != nodes for column in columns):
            raise ValueError("the tree's lists are empty or differ in length")
        children: list[int] = []
        for node, feature in enumerate(self.feature):
            if feature == LEAF:
                continue
            pair = self.left[node], self.right[node]
            if not 0 <= feature < len(self.features) or min(pair) <= node:
                raise ValueError(f"node {node} names no feature, or leads back up the tree")
            children += pair
        if sorted(children) != list(range(1, nodes)):
            raise ValueError("the nodes do not form one tree")
        return self

    def depth(self) -> int:
        """Return the most comparisons on the way to a leaf."""
        depths = [0] * len(self.feature)
        for node, feature in enumerate(self.feature):
            if feature != LEAF:
                depths[self.left[node]] = depths[self.right[node]] = depths[node] + 1
        return max(depths)

    def rules(self, outcome: Callable[[float], str] = "{:g}".format) -> Iterator[str]:
        """Yield one rule for each leaf, left to right. `outcome` puts a leaf's value in words."""
        pending: list[tuple[int, dict[int, tuple[float | None, float | None]]]] = [(0, {})]
        while pending:
            node, bounds = pending.pop()
            feature, threshold = self.feature[node], self.threshold[node]
            if feature == LEAF:
                tests = " and ".join(_between(self.features[f], *bounds[f]) for f in bounds)
                yield f"{'if ' + tests if tests else 'always'}: {outcome(self.value[node])}"
                continue
            low, high = bounds.get(feature, (None, None))
            pending.append((self.right[node], {**bounds, feature: (threshold, high)}))
            pending.append((self.left[node], {**bounds, feature: (low, threshold)}))


def _between(name: str, low: float | None, high: float | None) -> str:
    if high is None:
        return f"{name} > {low:.10g}"
    return f"{name} <= {high:.10g}" if low is None else f"{low:.10g} < {name} <= {high:.10g}"
