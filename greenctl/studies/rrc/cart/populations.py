"""The populations that CART learns from, and each cell's demand for them."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.cart import MOST_POPULATIONS
from greenctl.studies.rrc.demand import Statistics, exact_statistics, window_sizes
from greenctl.studies.rrc.network import RrcCell, RrcNetwork
from greenctl.studies.rrc.simulation import STEPS
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.progress import Progress, silent

Labels = Literal["exact", "simulated", "measured"]

DEFAULT_POPULATIONS = range(2_000, 60_001)
DEFAULT_WORK, MOST_WORK = 1e9, 1e11
"""In values of demand computed, over all cells and populations."""
MOST_COUNTS = 200_000_000
MOST_SIMULATED_USER_STEPS = 1e12
SHARED_LEVEL_SHARE = 0.25
_PATH = ("optimizers", "cart")


@dataclass(frozen=True)
class Sample:
    """Populations in random order. No held-out population is among the others."""

    populations: NDArray[np.int64]
    """[population, group]"""
    held_out: NDArray[np.bool_]


@dataclass(frozen=True)
class DataSet(Sample):
    """A sample with the demand on each cell. Demand that was not measured is NaN."""

    labels: Labels
    demand: list[Statistics]


def distinct_rows(matrix: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return where each distinct row first occurs, and which of those each row is."""
    codes, bound = np.zeros(len(matrix), dtype=np.int64), 1
    for column in matrix.T:
        values = int(column.max()) + 1
        if bound * values >= 2**63:
            codes, bound = np.unique(codes, return_inverse=True)[1], len(matrix)
        codes, bound = codes * values + column, bound * values
    return np.unique(codes, return_index=True, return_inverse=True)[1:]


def hold_out(populations: NDArray[np.int64], share: float, rng: np.random.Generator) -> NDArray:
    """Mark a random share of the distinct populations, each with all its repeats."""
    first, which = distinct_rows(populations)
    if len(first) < 2:
        message = "there is only one population, so none is left to score the trees on"
        raise ProblemsFound(Problem("too-few-populations", _PATH, message, "widen the counts"))
    return rng.permutation(len(first))[which] < max(int(share * len(first)), 1)


def grid_sample(network: RrcNetwork, share: float, rng: np.random.Generator) -> Sample:
    """Return every combination of the groups' grid counts."""
    size = math.prod(len(group.counts) for group in network.groups)
    if size > MOST_POPULATIONS:
        message = f"the grid has more than the limit of {MOST_POPULATIONS:,} populations"
        hint = "use larger steps in `count_range`, or `sampling: random`"
        raise ProblemsFound(Problem("limit", _PATH, message, hint))
    _refuse_too_much(network, size)
    populations, place = np.empty((size, len(network.groups)), np.int64), rng.permutation(size)
    for column, group in zip(populations.T, network.groups, strict=True):
        place, step = np.divmod(place, len(group.counts))
        column[:] = group.counts.start + group.counts.step * step
    return Sample(populations, hold_out(populations, share, rng))


def random_sample(
    network: RrcNetwork, size: int | None, share: float, rng: np.random.Generator
) -> Sample:
    """Return distinct random populations. Those held out are uniform over the groups' ranges.

    Uniform counts of many groups nearly always add up to the middle, so training also gets
    populations in which the groups are full or empty together, and the two extremes.
    """
    if size is None:
        affordable = int(DEFAULT_WORK / _work_per_population(network))
        size = min(max(affordable, DEFAULT_POPULATIONS[0]), DEFAULT_POPULATIONS[-1])
    _refuse_too_much(network, size)
    least = np.array([group.counts.start for group in network.groups])
    most = np.array([group.most for group in network.groups])
    together = int(SHARED_LEVEL_SHARE * size)
    uniform = rng.integers(least, most, (size - together, len(least)), endpoint=True)
    level = rng.random((together, 1))
    level = level + 0.3 * rng.random((together, 1)) * rng.normal(size=(together, len(least)))
    shared = least + np.rint(level.clip(0, 1) * (most - least)).astype(np.int64)
    # The scenario's own population comes first among those held out.
    own = network.population.clip(least, most)
    drawn = np.vstack([least, most, own, uniform, shared])
    first = np.sort(distinct_rows(drawn)[0])
    candidates = np.flatnonzero((first >= 2) & (first < 3 + len(uniform)))
    if not len(candidates):
        return Sample(drawn[first], hold_out(drawn[first], share, rng))
    held_out = np.zeros(len(first), dtype=bool)
    held_out[candidates[: max(int(share * len(first)), 1)]] = True
    order = rng.permutation(len(first))
    return Sample(drawn[first[order]], held_out[order])


def exact_data(network: RrcNetwork, sample: Sample, progress: Progress = silent) -> DataSet:
    """Give each population its exact demand."""
    demand = []
    for index, cell in enumerate(network.cells):
        progress("computing demand", index / len(network.cells), f"{index:,} cells")
        counts = sample.populations[:, list(cell.groups)]
        first, which = distinct_rows(counts)
        found = exact_statistics(cell, cell.users_by_kind(counts[first]), network.shortfall_limit)
        demand.append(Statistics(*(values[which] for values in found)))
    return DataSet(sample.populations, sample.held_out, "exact", demand)


def simulated_data(
    network: RrcNetwork, sample: Sample, rng: np.random.Generator, progress: Progress = silent
) -> DataSet:
    """Give each population the demand of one run of the paper's simulation."""
    if float(sample.populations.sum()) * STEPS > MOST_SIMULATED_USER_STEPS:
        message = f"simulating takes more than the limit of {MOST_SIMULATED_USER_STEPS:g} steps"
        hint = "use fewer populations, or `labels: exact`"
        raise ProblemsFound(Problem("limit", _PATH, message, hint))
    from greenctl.studies.rrc.sampler import simulated_statistics

    demand = simulated_statistics(network, sample.populations, rng, progress)
    return DataSet(sample.populations, sample.held_out, "simulated", demand)


def _work_per_population(network: RrcNetwork) -> float:
    def at_most_users(cell: RrcCell) -> int:
        most = np.array([[network.groups[index].most for index in cell.groups]])
        return int(window_sizes(cell, cell.users_by_kind(most))[0])

    # A group's count costs about as much to draw, split and sort as a hundred values of demand.
    return sum(at_most_users(cell) + 100 * len(cell.groups) for cell in network.cells)


def _refuse_too_much(network: RrcNetwork, size: int) -> None:
    counts = size * (len(network.groups) + len(Statistics._fields) * len(network.cells))
    if counts > MOST_COUNTS or size * _work_per_population(network) > MOST_WORK:
        message = f"{size:,} populations are past the limit for a network of this size"
        hint = "state fewer `populations`, or use the `exact` policy, which needs no training"
        raise ProblemsFound(Problem("limit", _PATH, message, hint))
