"""CART for RRC demand: one classification tree for each cell, from user counts to a state."""

import warnings
from dataclasses import dataclass, fields, replace
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from greenctl.scenario.models.cart import CartSettings
from greenctl.studies.rrc.cart.gaps import fill_gaps
from greenctl.studies.rrc.cart.policy import (
    DEMAND_FEATURES,
    CellPolicy,
    DemandFeatures,
    TrainedGroup,
    UserLoad,
)
from greenctl.studies.rrc.cart.populations import DataSet, distinct_rows
from greenctl.studies.rrc.cart.prediction import feature_rows
from greenctl.studies.rrc.demand import LEAST_LIMIT
from greenctl.studies.rrc.network import RrcCell, RrcNetwork
from greenctl.support.tree_model import LEAF, Tree
from greenctl.support.trees import export_tree, predict

LEAF_SIZES = (1, 3, 10, 30, 100)
UNDER_PROVISIONING_COST = 50
"""In choosing a leaf size, a state too low counts as this many states too high."""
THRESHOLD_DECIMALS = 4


@dataclass(frozen=True)
class Hyperparameters:
    """The settings of `optimizers.cart`, with the defaults or the preset filled in."""

    sampling: Literal["random", "grid"] = "random"
    labels: Literal["exact", "simulated"] = "exact"
    features: Literal["demand", "users"] = "demand"
    leaves: Literal["highest", "majority"] = "highest"
    leaf_populations: int | None = None
    max_splits: int | None = None
    guard: bool = True
    studies: bool = False
    held_out_share: float = 0.15


PAPER = Hyperparameters("grid", "simulated", "users", "majority", 5, None, False, True, 0.3)


def resolve_hyperparameters(settings: CartSettings) -> Hyperparameters:
    """Return the preset or the defaults, under the keys that are stated."""
    base = PAPER if settings.preset == "paper" else Hyperparameters(guard=not settings.demand_file)
    stated = {field.name: getattr(settings, field.name, None) for field in fields(Hyperparameters)}
    changes: dict[str, Any] = {key: value for key, value in stated.items() if value is not None}
    return replace(base, **changes)


@dataclass(frozen=True)
class Examples:
    """A cell's feature rows, and the step of its ladder that each one needs."""

    names: list[str]
    rows: NDArray[np.float64]
    needed: NDArray[np.int64]
    case: NDArray[np.int64]
    """Equal for rows with the same user counts."""

    def subset(self, chosen: NDArray | slice) -> "Examples":
        return Examples(self.names, self.rows[chosen], self.needed[chosen], self.case[chosen])

    def merged(self) -> tuple["Examples", NDArray[np.int64]]:
        """Return each distinct example once, and how often it occurs."""
        first, which = distinct_rows(np.column_stack([self.case, self.needed]))
        return self.subset(first), np.bincount(which)


@dataclass(frozen=True)
class TrainedCell:
    """A cell's saved tree, and what it was trained and is scored on."""

    policy: CellPolicy
    importance: NDArray[np.float64]
    leaf_populations: int
    training: Examples
    held_out: Examples


def trained_groups(network: RrcNetwork, data: DataSet) -> dict[str, TrainedGroup]:
    """Return the range of counts that training sees."""
    seen = data.populations[~data.held_out]
    return {
        group.name: TrainedGroup(min=least, max=most, mix=dict(group.mix))
        for group, least, most in zip(network.groups, seen.min(0), seen.max(0), strict=True)
    }


def train_cell(
    network: RrcNetwork,
    index: int,
    data: DataSet,
    groups: dict[str, TrainedGroup],
    params: Hyperparameters,
    seed: int,
) -> TrainedCell:
    """Fit the tree of the cell at `index` to the populations that are not held out."""
    cell, quantile = network.cells[index], data.demand[index].quantile
    ladder, known = cell.ladder, ~np.isnan(quantile)
    steps, names = ladder.steps_by_bearers, [network.groups[group].name for group in cell.groups]
    counts = data.populations[:, list(cell.groups)][known]
    # One group's count already orders its demand.
    derived = params.features == "demand" and len(names) > 1
    demand = _demand_features(cell, network.shortfall_limit) if derived else None
    first, case = distinct_rows(counts)
    examples = Examples(
        [f"{name} users" for name in names] + (DEMAND_FEATURES if demand else []),
        feature_rows(counts[first], [groups[name] for name in names], demand)[case],
        np.searchsorted(ladder.known_bearers[steps[:-1]], quantile[known]),
        case,
    )
    training, held_out = (examples.subset(data.held_out[known] == side) for side in (False, True))
    if demand and data.labels == "measured":
        demand = demand.model_copy(update={"max_busy_demand": float(training.rows[:, -1].max())})
    if params.leaf_populations is None and data.labels != "exact":
        params = replace(params, leaf_populations=_best_leaf_size(training, params, seed))
    taught = training
    is_default = (params.features, params.leaves, data.labels) == ("demand", "highest", "exact")
    if is_default and len(names) == 1:
        taught = _with_gaps_filled(training, cell, groups[names[0]], network.shortfall_limit)
    tree, importance = fit_tree(taught, params, seed)
    policy = CellPolicy(
        groups=names,
        demand=demand,
        states=[ladder.names[state] for state in steps],
        bearers=ladder.known_bearers[steps].tolist(),
        tree=tree,
    )
    return TrainedCell(policy, importance, params.leaf_populations or 1, training, held_out)


def _with_gaps_filled(
    training: Examples, cell: RrcCell, group: TrainedGroup, limit: float
) -> Examples:
    """Add the counts between training counts of one group, labelled by interpolation."""
    counts, first = np.unique(training.rows[:, 0].astype(np.int64), return_index=True)
    demand, ladder = _demand_features(cell, limit), cell.ladder

    def busy_demand(users: NDArray[np.int64]) -> NDArray[np.float64]:
        return feature_rows(users[:, None], [group], demand)[:, -1]

    added, bearers = fill_gaps(cell, limit, counts, training.needed[first], busy_demand)
    needed = np.searchsorted(ladder.known_bearers[ladder.steps_by_bearers[:-1]], bearers)
    return Examples(
        training.names,
        np.vstack([training.rows, added[:, None]]),
        np.concatenate([training.needed, needed]),
        np.concatenate([training.case, training.case.max() + 1 + np.arange(len(added))]),
    )


def fit_tree(
    examples: Examples, params: Hyperparameters, seed: int, criterion: str = "gini"
) -> tuple[Tree, NDArray[np.float64]]:
    """Return a tree, and the importance of each feature."""
    distinct, repeats = examples.merged()
    # A cell that no group loads has no features, and scikit-learn needs one.
    rows = distinct.rows if examples.names else np.zeros((len(repeats), 1))
    leaf_share = ((params.leaf_populations or 1) - 0.5) / repeats.sum()
    model = DecisionTreeClassifier(
        criterion=criterion,
        min_weight_fraction_leaf=min(leaf_share, 0.5),
        max_leaf_nodes=params.max_splits and min(params.max_splits, len(rows)) + 1,
        random_state=seed,
    )
    fit_classifier(model, rows, distinct.needed, repeats)
    if params.leaves == "majority":
        values, thresholds = model.classes_[model.tree_.value[:, 0].argmax(axis=1)], None
    else:
        values, thresholds = _conservative_tree(model.tree_, model.apply(rows), distinct)
    tree = export_tree(model.tree_, examples.names, values, thresholds)
    return tree, model.feature_importances_[: len(examples.names)]


def fit_classifier(model: Any, *arguments: NDArray) -> Any:
    """Fit a classifier, which takes a long ladder with few examples for a mistake."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        return model.fit(*arguments)


def _conservative_tree(
    fitted: Any, leaf: NDArray[np.int64], examples: Examples
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Give each leaf the highest state among its examples, and each gap to its higher side."""
    nodes, features = fitted.node_count, examples.rows.shape[1]
    highest = np.zeros(nodes, dtype=np.int64)
    np.maximum.at(highest, leaf, examples.needed)
    order = np.argsort(leaf)
    leaves, starts = np.unique(leaf[order], return_index=True)
    least, most = np.zeros((2, nodes, features))
    least[leaves] = np.minimum.reduceat(examples.rows[order], starts)
    most[leaves] = np.maximum.reduceat(examples.rows[order], starts)

    thresholds = fitted.threshold.copy()
    left, right, feature = fitted.children_left, fitted.children_right, fitted.feature
    for node in np.flatnonzero(left != LEAF)[::-1]:
        low, high = left[node], right[node]
        least[node], most[node] = np.minimum(least[low], least[high]), most[[low, high]].max(0)
        highest[node] = max(highest[low], highest[high])
        below, above = most[low, feature[node]], least[high, feature[node]]
        thresholds[node] = _threshold(below, above, rising=highest[high] >= highest[low])
    return highest, thresholds


def _threshold(below: float, above: float, rising: bool) -> float:
    """Return a short number between two examples, next to the one that needs less."""
    scale = 1 if below % 1 == above % 1 == 0 else 10**THRESHOLD_DECIMALS
    short = (np.ceil(below * scale) if rising else np.ceil(above * scale) - 1) / scale
    return short if below <= short < above else below


def _demand_features(cell: RrcCell, limit: float) -> DemandFeatures:
    moments = (cell.moments[:, list(kinds)].tolist() for kinds in cell.kinds)
    loads = [UserLoad(mean=m, variance=v, third_moment=t) for m, v, t in moments]
    deviations = -NormalDist().inv_cdf(min(max(limit, LEAST_LIMIT), 0.5))
    return DemandFeatures(loads=loads, deviations=deviations)


def _best_leaf_size(training: Examples, params: Hyperparameters, seed: int) -> int:
    """Choose how far to pool noisy demand, on a quarter of the training populations."""
    checking = np.arange(len(training.needed)) % 4 == 3
    if not checking.any():
        return 1
    fitting, checked = training.subset(~checking), training.subset(checking)

    def cost(size: int) -> float:
        tree, _ = fit_tree(fitting, replace(params, leaf_populations=size), seed)
        excess = predict(tree, checked.rows) - checked.needed
        return float(np.where(excess < 0, -UNDER_PROVISIONING_COST * excess, excess).sum())

    return min(LEAF_SIZES, key=cost)
