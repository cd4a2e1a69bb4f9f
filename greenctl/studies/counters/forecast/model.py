"""The load forecast: a centre from earlier readings, and trees for how far load strays from it."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from os import cpu_count
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from greenctl.studies.counters.forecast.features import FEATURES, LEVELS
from greenctl.studies.counters.forecast.policy import QuantileModel
from greenctl.support.jit import entry
from greenctl.support.tree_model import LEAF, Tree
from greenctl.support.trees import export_tree

TREE_FEATURES = (*FEATURES, "centre", "peak_over_centre", "last_over_centre")
_PEAK, _LAST = FEATURES.index("profile_peak"), FEATURES.index("last")
_LEAST_SPREAD = 0.003
_LEAF_ROWS = 600
_MOST_LEAVES = 200
_BOOSTING = {"learning_rate": 0.05, "max_leaf_nodes": 12, "min_samples_leaf": 200}
_ROUNDS = 100
_RIDGE = 1e-3


def fit_models(
    examples: list[tuple[NDArray, NDArray]], kind: Literal["tree", "boosting"], seed: int
) -> list[QuantileModel]:
    """Fit side by side, each on one thread, so that sums round alike on any number of cores."""
    import_module("sklearn.ensemble" if kind == "boosting" else "sklearn.tree")  # Loads OpenMP.
    pool = ThreadPoolExecutor(cpu_count(), initializer=threadpool_limits, initargs=(1, "openmp"))
    with threadpool_limits(1), pool:
        return list(pool.map(lambda pair: _fit_model(pair[0], pair[1], kind, seed), examples))


def _fit_model(
    rows: NDArray[np.float32], target: NDArray, kind: Literal["tree", "boosting"], seed: int
) -> QuantileModel:
    """Fit the centre and spread of `target`, the root of the load. The margin is left at 0."""
    from sklearn.tree import DecisionTreeRegressor

    levels = np.column_stack([rows[:, : len(LEVELS)], np.ones(len(rows))])
    # Noisy cells count for less, so that they do not set the weights for steady ones.
    row_weight = 1 / (rows[:, FEATURES.index("usual_error")] + 0.05)
    scaled = levels * row_weight[:, None]
    gram = scaled.T @ scaled
    ridge = _RIDGE * gram[-1, -1] * np.eye(len(gram))
    weights = np.linalg.solve(gram + ridge, scaled.T @ (target * row_weight))
    centre = levels @ weights
    inputs, error = _tree_inputs(rows, centre), target - centre
    size = np.abs(error) + _LEAST_SPREAD
    if kind == "tree":
        cart = DecisionTreeRegressor(
            min_samples_leaf=_LEAF_ROWS, max_leaf_nodes=_MOST_LEAVES, random_state=seed
        ).fit(_coarse(inputs), size)
        leaves = np.log(cart.tree_.value.ravel())
        log_spread, spread = 0.0, [export_tree(cart.tree_, TREE_FEATURES, leaves)]
    else:
        log_spread, spread = _boost(inputs, size, seed)
    return QuantileModel(
        weights=dict(zip(LEVELS, weights.tolist(), strict=False)),
        intercept=weights[-1],
        log_spread=log_spread,
        spread=spread,
        margin=0,
    )


def centre_and_spread(model: QuantileModel, rows: NDArray[np.float32]) -> tuple[NDArray, NDArray]:
    """Return both for each row of features. The centre is NaN where the row is."""
    centre = np.full(len(rows), model.intercept)
    for name, weight in model.weights.items():
        centre += weight * rows[:, FEATURES.index(name)].astype(np.float64)
    inputs = _tree_inputs(rows, centre)
    spread = np.exp(model.log_spread + _sum_of(model.spread, inputs))
    return centre, spread


def is_readable(model: QuantileModel) -> bool:
    """Tell whether a saved model names only features that this release has."""
    used = {name for tree in model.spread for name in tree.features}
    return model.weights.keys() <= set(FEATURES) and used <= set(TREE_FEATURES)


def _tree_inputs(rows: NDArray[np.float32], centre: NDArray) -> NDArray[np.float32]:
    middle = centre.astype(np.float32)
    return np.column_stack([rows, middle, rows[:, _PEAK] - middle, rows[:, _LAST] - middle])


def _coarse(inputs: NDArray[np.float32]) -> NDArray[np.float32]:
    """Round each column to a fifth of its deviation. Few distinct values sort much faster."""
    step = np.maximum(inputs.std(axis=0) / 5, np.float32(1e-6))
    return np.asfortranarray((inputs / step).round() * step)


def _boost(inputs: NDArray, target: NDArray, seed: int) -> tuple[float, list[Tree]]:
    from sklearn.ensemble import HistGradientBoostingRegressor

    fitted: Any = HistGradientBoostingRegressor(
        loss="gamma",
        max_iter=_ROUNDS,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=seed,
        **_BOOSTING,
    ).fit(inputs, target)
    # scikit-learn has no public way to these trees; a test holds the copy to its predictions.
    trees = [_as_tree(predictor.nodes) for (predictor,) in fitted._predictors]
    return float(fitted._baseline_prediction.item()), trees


def _as_tree(nodes: NDArray) -> Tree:
    leaf = nodes["is_leaf"] > 0
    feature, left, right = (
        np.where(leaf, LEAF, nodes[field].astype(np.int64)).tolist()
        for field in ("feature_idx", "left", "right")
    )
    return Tree(
        features=list(TREE_FEATURES),
        feature=feature,
        threshold=np.where(leaf, 0.0, nodes["num_threshold"]).tolist(),
        left=left,
        right=right,
        value=np.where(leaf, nodes["value"], 0.0).tolist(),
    )


def _sum_of(trees: list[Tree], inputs: NDArray[np.float32]) -> NDArray[np.float64]:
    total = np.zeros(len(inputs))
    for tree in trees:
        columns = np.array([*map(TREE_FEATURES.index, tree.features), LEAF])
        children = np.array([tree.left, tree.right]).T.copy()
        nodes = (np.array(tree.threshold), children, np.array(tree.value, dtype=np.float64))
        _add_tree(total, inputs, columns[tree.feature], *nodes)
    return total


@entry
def _add_tree(
    total: NDArray,
    inputs: NDArray,
    feature: NDArray,
    threshold: NDArray,
    children: NDArray,
    value: NDArray,
) -> None:
    for row in range(len(inputs)):
        node = 0
        while feature[node] != LEAF:
            node = children[node, int(inputs[row, feature[node]] > threshold[node])]
        total[row] += value[node]
