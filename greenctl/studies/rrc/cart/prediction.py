"""Running saved CART trees on a population. It needs no scikit-learn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from greenctl.radio.mixes import split_counts
from greenctl.studies.rrc.cart.policy import CartPolicy, DemandFeatures, TrainedGroup
from greenctl.support.trees import predict


@dataclass(frozen=True)
class Decision:
    """A state, and where the population lies against the range that was trained for."""

    state: str
    population: Literal["within", "below", "above"]


def feature_rows(
    counts: NDArray, groups: list[TrainedGroup], demand: DemandFeatures | None
) -> NDArray[np.float64]:
    """Return a tree's [population, feature] inputs for `counts` [population, the cell's groups].

    Busy demand is the Cornish-Fisher quantile, in bearers, whose formula `DemandFeatures` gives.
    """
    if demand is None:
        return counts.astype(float)
    mean, variance, third = np.zeros((3, len(counts)))
    for column, group, load in zip(counts.T, groups, demand.loads, strict=True):
        by_type = split_counts(column, group.mix.values())
        mean += by_type @ load.mean
        variance += by_type @ load.variance
        third += by_type @ load.third_moment
    z, skew = demand.deviations, third / np.where(variance > 0, variance, np.inf)
    return np.column_stack([counts, mean, mean + z * np.sqrt(variance) + (z**2 - 1) * skew / 6])


def decide(policy: CartPolicy, cell_name: str, users: Mapping[str, int]) -> Decision:
    """Return a cell's state. Nothing is extrapolated.

    Above the trained range everything is on. A count below it is taken as the least trained for.
    """
    cell = policy.cells[cell_name]
    groups = [policy.groups[name] for name in cell.groups]
    counts = np.array([[users[name] for name in cell.groups]], dtype=np.int64)
    least = np.array([group.min for group in groups], dtype=np.int64)
    row = feature_rows(np.maximum(counts, least), groups, cell.demand)
    busiest = cell.demand.max_busy_demand if cell.demand else None
    too_busy = busiest is not None and row[0, -1] > busiest
    if too_busy or (counts > [group.max for group in groups]).any():
        return Decision(cell.states[-1], "above")
    state = cell.states[predict(cell.tree, row)[0]]
    return Decision(state, "below" if (counts < least).any() else "within")
