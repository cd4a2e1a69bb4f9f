"""Taking a tree out of scikit-learn, and running it without scikit-learn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenctl.support.tree_model import LEAF, Tree


def export_tree(
    fitted: Any, features: Sequence[str], values: NDArray, thresholds: NDArray | None = None
) -> Tree:
    """Copy a fitted estimator's `tree_`, leaving out the splits that change nothing.

    `values`, and `thresholds` if they replace the estimator's, have an entry for each of its nodes.
    """
    left, right = fitted.children_left, fitted.children_right
    is_leaf, values = left == LEAF, values.copy()
    for node in np.flatnonzero(~is_leaf)[::-1]:
        low, high = left[node], right[node]
        if is_leaf[low] and is_leaf[high] and values[low] == values[high]:
            is_leaf[node], values[node] = True, values[low]

    kept = [0]
    for parent in kept:
        if not is_leaf[parent]:
            kept += [left[parent], right[parent]]
    number = np.full(len(left), LEAF)
    number[kept] = np.arange(len(kept))
    splits = ~is_leaf[kept]
    thresholds = fitted.threshold if thresholds is None else thresholds
    return Tree(
        features=list(features),
        feature=np.where(splits, fitted.feature[kept], LEAF).tolist(),
        threshold=np.where(splits, thresholds[kept], 0.0).tolist(),
        left=np.where(splits, number[left[kept]], LEAF).tolist(),
        right=np.where(splits, number[right[kept]], LEAF).tolist(),
        value=np.where(splits, 0, values[kept]).tolist(),
    )


def predict(tree: Tree, rows: NDArray) -> NDArray:
    """Return the tree's value for each of the [row, feature] `rows`.

    This is plain numpy, since loading numba takes longer than walking one tree. The load forecast
    walks hundreds of trees over a fleet's history, and its compiled walk is four times as fast.
    """
    feature, threshold = np.array(tree.feature), np.array(tree.threshold)
    children = np.array([tree.right, tree.left])
    node = np.zeros(len(rows), dtype=np.int64)
    walking = np.flatnonzero(feature[node] != LEAF)
    while len(walking):
        at = node[walking]
        goes_left = rows[walking, feature[at]] <= threshold[at]
        node[walking] = at = children[goes_left.view(np.int8), at]
        walking = walking[feature[at] != LEAF]
    return np.array(tree.value)[node]
