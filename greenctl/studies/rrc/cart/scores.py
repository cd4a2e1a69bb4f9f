"""How well saved trees choose states."""

from collections.abc import Sequence

import numpy as np

from greenctl.studies.rrc.cart.fit import Examples, TrainedCell
from greenctl.studies.rrc.report import Confusion, Scores, TreeReport
from greenctl.support.tree_model import Tree
from greenctl.support.trees import predict


def accuracy_pct(tree: Tree, examples: Examples) -> float:
    """Return how often the tree gives the state that is needed."""
    return 100 * float(np.mean(predict(tree, examples.rows) == examples.needed))


def score_cell(cell: TrainedCell) -> TreeReport:
    """Score a tree on its held-out populations.

    The sensitive accuracies are the paper's eqs. 3 and 4, which forgive one state and no more.
    """
    tree, needed = cell.policy.tree, cell.held_out.needed
    chosen = predict(tree, cell.held_out.rows)
    excess = chosen - needed
    occurring, places = np.unique([needed, chosen], return_inverse=True)
    counts = np.zeros((len(occurring), len(occurring)), dtype=np.int64)
    np.add.at(counts, tuple(places.reshape(2, -1)), 1)
    return TreeReport(
        accuracy_pct=100 * np.mean(excess == 0),
        under_provisioned_pct=100 * np.mean(excess < 0),
        over_provisioned_pct=100 * np.mean(excess > 0),
        qos_sensitive_accuracy_pct=100 * np.mean((excess == 0) | (excess == 1)),
        ee_sensitive_accuracy_pct=100 * np.mean((excess == 0) | (excess == -1)),
        training_accuracy_pct=accuracy_pct(tree, cell.training),
        nodes=len(tree.feature),
        depth=tree.depth(),
        leaf_populations=cell.leaf_populations,
        feature_importance=dict(zip(tree.features, cell.importance.tolist(), strict=True)),
        confusion=Confusion(
            states=[cell.policy.states[step] for step in occurring], counts=counts.tolist()
        ),
    )


def mean_scores(cells: Sequence[Scores]) -> dict[str, float]:
    """Return each score's mean over cells."""
    return {
        name: float(np.mean([getattr(cell, name) for cell in cells]))
        for name in Scores.model_fields
    }
