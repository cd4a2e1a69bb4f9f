"""The paper's studies: five models compared (Table 9), the learning curve, and two settings."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from greenctl.studies.rrc.cart.fit import (
    Examples,
    Hyperparameters,
    TrainedCell,
    fit_classifier,
    fit_tree,
)
from greenctl.studies.rrc.report import CurvePoint, ModelFit, Studies
from greenctl.support.progress import Progress
from greenctl.support.trees import predict

Predictor = Callable[[NDArray[np.float64]], NDArray]
Learner = Callable[[Examples], Predictor]
TrainTest = tuple[Examples, Examples]

DATA_PCT = range(10, 101, 10)
LEAF_SIZES = (1, 5, 10, 20, 30, 40, 50)
SPLIT_LIMITS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
NEIGHBOURS = 4
MOST_SVM_EXAMPLES = 20_000
"""An SVM's training time grows with the square of this."""


def run_studies(
    cells: Sequence[TrainedCell], params: Hyperparameters, seed: int, progress: Progress
) -> Studies:
    """Run every study on the cells' own training and held-out populations."""
    splits = [(cell.training, cell.held_out) for cell in cells]
    learners: dict[str, Learner] = {
        "CART": partial(_tree, params, seed, "gini"),
        "ID3": partial(_tree, params, seed, "entropy"),
        f"KNN (k = {NEIGHBOURS})": _neighbours,
        "Random forest": partial(_forest, seed),
        "RBF SVM": _svm,
    }
    models = {}
    for done, (name, learner) in enumerate(learners.items()):
        progress("comparing models", done / len(learners), name)
        start = time.perf_counter()
        models[name] = ModelFit(**_fit(learner, splits), seconds=time.perf_counter() - start)

    def varied(setting: str, values: Sequence[int]) -> list[CurvePoint]:
        progress("varying the trees", 0, setting)
        changes: list[dict[str, Any]] = [{setting: value} for value in values]
        trees = (partial(_tree, replace(params, **change), seed, "gini") for change in changes)
        return [CurvePoint(value=v, **_fit(t, splits)) for v, t in zip(values, trees, strict=True)]

    rng = np.random.default_rng(seed)
    return Studies(
        models=models,
        learning_curve=[
            CurvePoint(value=pct, **_fit(learners["CART"], [_part(s, pct, rng) for s in splits]))
            for pct in DATA_PCT
        ],
        leaf_populations=varied("leaf_populations", LEAF_SIZES),
        max_splits=varied("max_splits", SPLIT_LIMITS),
    )


def _part(split: TrainTest, pct: int, rng: np.random.Generator) -> TrainTest:
    """Return a fresh random part of both sides of a split."""
    training, held_out = (
        side.subset(rng.permutation(len(side.needed))[: max(len(side.needed) * pct // 100, 1)])
        for side in split
    )
    return training, held_out


def _fit(learner: Learner, splits: Sequence[TrainTest]) -> dict[str, float]:
    """Return the accuracy on both sides of the splits, as means over cells."""
    right = []
    for training, held_out in splits:
        constant = np.ptp(training.needed) == 0 or not training.names
        model = partial(_constant, training) if constant else learner(training)
        right.append([_accuracy_pct(model, side) for side in (training, held_out)])
    trained, held = np.mean(right, axis=0)
    return {"training_accuracy_pct": trained, "accuracy_pct": held}


def _accuracy_pct(model: Predictor, examples: Examples) -> float:
    distinct, repeats = examples.merged()
    return 100 * float(np.average(model(distinct.rows) == distinct.needed, weights=repeats))


def _constant(examples: Examples, rows: NDArray[np.float64]) -> NDArray:
    return np.full(len(rows), np.bincount(examples.needed).argmax())


def _tree(params: Hyperparameters, seed: int, criterion: str, examples: Examples) -> Predictor:
    return partial(predict, fit_tree(examples, params, seed, criterion)[0])


def _neighbours(examples: Examples) -> Predictor:
    model = KNeighborsClassifier(min(NEIGHBOURS, len(examples.needed)))
    return fit_classifier(model, examples.rows, examples.needed).predict


def _forest(seed: int, examples: Examples) -> Predictor:
    model = RandomForestClassifier(random_state=seed)
    return fit_classifier(model, examples.rows, examples.needed).predict


def _svm(examples: Examples) -> Predictor:
    scaler = StandardScaler().fit(examples.rows)
    distinct, repeats = examples.merged()
    if len(repeats) > MOST_SVM_EXAMPLES:
        distinct, repeats = examples.subset(slice(MOST_SVM_EXAMPLES)).merged()
    if np.ptp(distinct.needed) == 0:
        return partial(_constant, distinct)
    model = fit_classifier(
        SVC(gamma="auto"), scaler.transform(distinct.rows), distinct.needed, repeats
    )
    return lambda rows: model.predict(scaler.transform(rows))
