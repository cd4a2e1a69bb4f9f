"""The load forecast: a centre from earlier readings, and trees for how far load strays from it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from os import cpu_count
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from greenctl.studies.counters.forecast.features import FEATURES, LEVELS
from greenctl.studies.counters.forecast.policy import QuantileModel
from greenctl.studies.counters.forecast.profile import PROFILE_FEATURES, SCALE
from greenctl.support.jit import entry
from greenctl.support.tree_model import LEAF, Tree
from greenctl.support.trees import export_tree

Kind = Literal["tree", "boosting"]
TREE_FEATURES = (*FEATURES, "centre", "peak_over_centre", "last_over_centre")
_PEAK, _LAST = FEATURES.index("profile_peak"), FEATURES.index("last")
_PROFILE_LEAF_ROWS = 5000
_PRIOR_DAYS = 4
"""The days' worth of evidence that deviations from the usual day do not last."""
_LEAST_SPREAD = 0.003
_LEAF_ROWS = 600
_MOST_LEAVES = 200
_BOOSTING = {"learning_rate": 0.05, "max_leaf_nodes": 12, "min_samples_leaf": 200}
_ROUNDS = 100
_RIDGE = 1e-3


def fit_models(
    examples: list[tuple[NDArray, NDArray]], kind: Kind, seed: int
) -> list[QuantileModel]:
    """Fit side by side, each on one thread, so that sums round alike on any number of cores."""
    import_module("sklearn.ensemble" if kind == "boosting" else "sklearn.tree")  # Loads OpenMP.
    pool = ThreadPoolExecutor(cpu_count(), initializer=threadpool_limits, initargs=(1, "openmp"))
    with threadpool_limits(1), pool:
        return list(pool.map(lambda pair: _fit_model(pair[0], pair[1], kind, seed), examples))


def _fit_model(rows: NDArray[np.float32], target: NDArray, kind: Kind, seed: int) -> QuantileModel:
    """Fit the centre and spread of `target`, the root of the load. The margin is left at 0."""
    levels = np.column_stack([rows[:, : len(LEVELS)], np.ones(len(rows))])
    # Noisy cells count for less, so that they do not set the weights for steady ones.
    row_weight = 1 / (rows[:, FEATURES.index("usual_error")] + 0.05)
    scaled = levels * row_weight[:, None]
    gram = scaled.T @ scaled
    ridge = _RIDGE * gram[-1, -1] * np.eye(len(gram))
    weights = np.linalg.solve(gram + ridge, scaled.T @ (target * row_weight))
    centre = levels @ weights
    size = np.abs(target - centre) + _LEAST_SPREAD
    inputs = _tree_inputs(rows, centre)
    log_spread, spread = _fit_spread(inputs, TREE_FEATURES, size, kind, _LEAF_ROWS, seed)
    return QuantileModel(
        weights=dict(zip(LEVELS, weights.tolist(), strict=False)),
        intercept=weights[-1],
        log_spread=log_spread,
        spread=spread,
        margin=0,
    )


def fit_profile_model(
    rows: NDArray[np.float32],
    target: NDArray,
    deviations: Sequence[str],
    days: int,
    kind: Kind,
    seed: int,
) -> QuantileModel:
    """Fit how much of the `deviations` lasts, and by what factor the usual spread is off.

    All cells share a day's surprises, so the weights shrink by the count of `days`, not of rows.
    """
    import_module("sklearn.ensemble" if kind == "boosting" else "sklearn.tree")
    usual, scale = (rows[:, PROFILE_FEATURES.index(name)] for name in ("usual", SCALE))
    levels = rows[:, [PROFILE_FEATURES.index(name) for name in deviations]].astype(np.float64)
    with threadpool_limits(1):
        scaled = levels / scale[:, None]
        gram = scaled.T @ scaled
        ridge = np.diag(np.diag(gram) * _PRIOR_DAYS / days + 1e-9)
        weights = np.linalg.solve(gram + ridge, scaled.T @ ((target - usual) / scale)).clip(0, 1)
        size = (np.abs(target - usual - levels @ weights) + _LEAST_SPREAD) / scale
        log_spread, spread = _fit_spread(
            rows, PROFILE_FEATURES, size, kind, _PROFILE_LEAF_ROWS, seed
        )
    return QuantileModel(
        weights={"usual": 1, **dict(zip(deviations, weights.tolist(), strict=True))},
        intercept=0,
        log_spread=log_spread,
        spread=spread,
        scale=SCALE,
        margin=0,
    )


def _fit_spread(
    inputs: NDArray, names: Sequence[str], size: NDArray, kind: Kind, leaf_rows: int, seed: int
) -> tuple[float, list[Tree]]:
    """Return a constant and trees whose sum is the logarithm of the mean `size`."""
    from sklearn.tree import DecisionTreeRegressor

    if kind == "boosting":
        return _boost(inputs, names, size, seed)
    cart = DecisionTreeRegressor(
        min_samples_leaf=leaf_rows, max_leaf_nodes=_MOST_LEAVES, random_state=seed
    ).fit(_coarse(inputs), size)
    return 0.0, [export_tree(cart.tree_, names, np.log(cart.tree_.value.ravel()))]


def centre_and_spread(
    model: QuantileModel, features: NDArray[np.float32], names: Sequence[str]
) -> NDArray[np.float64]:
    """Return [2, ...] for `features` of [..., name]. The centre is NaN where they are."""
    rows = features.reshape(-1, len(names))
    centre = np.full(len(rows), model.intercept)
    for name, weight in model.weights.items():
        centre += weight * rows[:, names.index(name)].astype(np.float64)
    if model.scale is None:
        spread = np.exp(_sum_of(model.spread, _tree_inputs(rows, centre), TREE_FEATURES))
    else:
        spread = np.exp(_sum_of(model.spread, rows, names)) * rows[:, names.index(model.scale)]
    return np.reshape([centre, spread * np.exp(model.log_spread)], (2, *features.shape[:-1]))


def is_readable(model: QuantileModel | None, from_profile: bool) -> bool:
    """Tell whether a saved model names only features that this release has."""
    if model is None:
        return True
    levels, inputs = (PROFILE_FEATURES,) * 2 if from_profile else (FEATURES, TREE_FEATURES)
    used = {name for tree in model.spread for name in tree.features}
    is_scaled_alike = model.scale == (SCALE if from_profile else None)
    return is_scaled_alike and model.weights.keys() <= set(levels) and used <= set(inputs)


def _tree_inputs(rows: NDArray[np.float32], centre: NDArray) -> NDArray[np.float32]:
    middle = centre.astype(np.float32)
    return np.column_stack([rows, middle, rows[:, _PEAK] - middle, rows[:, _LAST] - middle])


def _coarse(inputs: NDArray[np.float32]) -> NDArray[np.float32]:
    """Round each column to a fifth of its deviation. Few distinct values sort much faster."""
    step = np.maximum(inputs.std(axis=0) / 5, np.float32(1e-6))
    return np.asfortranarray((inputs / step).round() * step)


def _boost(
    inputs: NDArray, names: Sequence[str], target: NDArray, seed: int
) -> tuple[float, list[Tree]]:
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
    trees = [_as_tree(predictor.nodes, names) for (predictor,) in fitted._predictors]
    return float(fitted._baseline_prediction.item()), trees


def _as_tree(nodes: NDArray, names: Sequence[str]) -> Tree:
    leaf = nodes["is_leaf"] > 0
    feature, left, right = (
        np.where(leaf, LEAF, nodes[field].astype(np.int64)).tolist()
        for field in ("feature_idx", "left", "right")
    )
    return Tree(
        features=list(names),
        feature=feature,
        threshold=np.where(leaf, 0.0, nodes["num_threshold"]).tolist(),
        left=left,
        right=right,
        value=np.where(leaf, nodes["value"], 0.0).tolist(),
    )


def _sum_of(
    trees: list[Tree], inputs: NDArray[np.float32], names: Sequence[str]
) -> NDArray[np.float64]:
    total = np.zeros(len(inputs))
    for tree in trees:
        columns = np.array([*map(names.index, tree.features), LEAF])
        children = np.array([tree.left, tree.right]).T.copy()
        nodes = (np.array(tree.threshold), children, np.array(tree.value, dtype=np.float64))
        _add_tree(total, np.ascontiguousarray(inputs), columns[tree.feature], *nodes)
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
