"""Learning a day's plan as rules from load to state, with CART (Breiman et al., 1984).

1. Loads are drawn around the day's own: each period on lighter and heavier days.
2. A regression tree cuts them into ranges of like load.
3. The search makes one plan for each range, for the highest load in it.
4. Each cell gets a classification tree from load to its state in those plans.

So the cells that the rules leave off at any load were searched together, for at least that load.
"""

from collections.abc import Callable

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from greenctl.studies.packet.day.rules import CellRule, DayRules, feature_name
from greenctl.studies.packet.day.steps import CellSteps
from greenctl.support.arrays import Floats, Ints
from greenctl.support.trees import export_tree

DAY_FACTORS = (0.7, 1.3)
GROUP_FACTORS = (0.9, 1.1)
"""Groups with profiles of their own also move against one another."""
SAMPLES = 20_000
RANGES, RANGES_WITH_GROUPS = 24, 40


def sample_loads_pct(shares: Floats, seed: int) -> Floats:
    """Return [N, G] loads around those of [T, G] `shares`, in steps that read well."""
    random = np.random.default_rng(seed)
    profiles, profile = np.unique(shares, axis=1, return_inverse=True)
    loads = profiles[random.integers(len(shares), size=SAMPLES)]
    loads = loads * random.uniform(*DAY_FACTORS, (SAMPLES, 1))
    if profiles.shape[1] > 1:
        loads *= random.uniform(*GROUP_FACTORS, loads.shape)
    return np.ceil(100 * loads[:, profile.ravel()] - 1e-9)


def learn_rules(
    steps: CellSteps,
    groups: tuple[str, ...],
    load_pct: Floats,
    offered_bps: Floats,
    search: Callable[[Floats], Ints],
) -> DayRules:
    """`offered_bps` is [G]. `search` gives [R, C] steps for [R, G] shares in order of load."""
    has_groups = np.unique(load_pct, axis=1).shape[1] > 1
    # Of groups that move alike, the first speaks for all.
    is_read = np.isin(np.arange(len(groups)), np.unique(load_pct, axis=1, return_index=True)[1])
    features = load_pct * is_read
    ranges = DecisionTreeRegressor(
        max_leaf_nodes=RANGES_WITH_GROUPS if has_groups else RANGES, random_state=0
    ).fit(features, load_pct * offered_bps / offered_bps.sum())
    leaf = np.unique(ranges.apply(features), return_inverse=True)[1]
    highest = np.zeros((leaf.max() + 1, len(groups)))
    np.maximum.at(highest, leaf, load_pct)
    order = np.argsort(highest @ offered_bps)
    plans = search(highest[order] / 100)[np.argsort(order)]

    features, first = np.unique(features, axis=0, return_index=True)
    names, cells = list(map(feature_name, groups)), {}
    for cell in np.flatnonzero((plans != steps.top).any(axis=0)).tolist():
        fitted = DecisionTreeClassifier(random_state=0).fit(features, plans[leaf[first], cell])
        # A threshold goes on the highest load that the left side has seen, not half way.
        nodes = fitted.decision_path(features).tocsc()
        at_most = [
            features[nodes.indices[nodes.indptr[left] : nodes.indptr[left + 1]], feature].max()
            if left > 0
            else 0
            for left, feature in zip(fitted.tree_.children_left, fitted.tree_.feature, strict=True)
        ]
        majority = fitted.tree_.value[:, 0].argmax(axis=1)
        cells[steps.cells[cell]] = CellRule(
            states=[steps.name(cell, step) for step in fitted.classes_],
            tree=export_tree(fitted.tree_, names, majority, np.array(at_most, dtype=float)),
        )
    most_pct = dict(zip(groups, load_pct.max(axis=0).tolist(), strict=True))
    return DayRules(highest_load_pct=most_pct, cells=cells)
