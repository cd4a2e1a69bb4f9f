"""Where a state ends between two training counts, for a cell that one group loads.

A label in whole bearers does not say where in a gap the next state begins. The demand's quantile as
a real number does. It differs from the busy demand by a residual that changes slowly, so the
training counts on both sides bound it for the counts between them.
"""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.rrc.demand import LEAST_LIMIT, exact_demand
from greenctl.studies.rrc.network import RrcCell
from greenctl.support.arrays import Floats, Ints

NEIGHBOURS = 4
"""How many training counts on each side of a change of state bound the residual."""
MOST_FILLED = 200
"""At each change of state."""


def fill_gaps(
    cell: RrcCell, limit: float, counts: Ints, needed: Ints, busy_demand: Callable[[Ints], Floats]
) -> tuple[Ints, Floats]:
    """Return untrained counts near each change of state, and the bearers that each may need.

    `counts` are the distinct training counts, rising, and `needed` their states. Only their demand
    is computed. Where the residual is erratic, a count gets the higher of its neighbours' demands.
    """
    filled: dict[int, float] = {}
    bearer_step = max(int(np.gcd.reduce(np.flatnonzero(cell.holding.any(axis=0)))), 1)
    for edge in np.flatnonzero(np.diff(needed)) if LEAST_LIMIT <= limit <= 0.5 else ():
        near = counts[max(edge + 1 - NEIGHBOURS, 0) : edge + 1 + NEIGHBOURS]
        size = min(near[-1] - near[0] + 1, MOST_FILLED)
        missing = np.setdiff1d(np.linspace(near[0], near[-1], size).round().astype(np.int64), near)
        if not len(missing):
            continue
        quantile = np.array([_real_quantile(cell, limit, count, bearer_step) for count in near])
        known, wanted = busy_demand(near), busy_demand(missing)
        # An empty cell has no quantile to speak of, and two counts do not show a trend.
        residual = (quantile - known)[quantile > 0]
        bound = residual.max() + np.ptp(residual) / 2 if len(residual) > 2 else np.inf
        order = np.argsort(known)
        ceiling = np.maximum.accumulate(quantile[order])
        higher = ceiling[np.minimum(np.searchsorted(known[order], wanted), len(near) - 1)]
        bearers = bearer_step * np.ceil(np.minimum(wanted + bound, higher) / bearer_step)
        for count, value in zip(missing.tolist(), bearers.tolist(), strict=True):
            filled[count] = max(value, filled.get(count, 0))
    return np.array(list(filled), np.int64), np.array(list(filled.values()))


def _real_quantile(cell: RrcCell, limit: float, count: int, bearer_step: int) -> float:
    """Return where the shortfall meets the limit, interpolated on the normal scale."""
    population: NDArray[np.int64] = np.full(cell.groups[0] + 1, count)
    demand = exact_demand(cell, population, limit)
    if not demand.needed:
        return 0.0
    shortfalls = (
        demand.shortfall(demand.needed - bearer_step),
        limit,
        demand.shortfall(demand.needed),
    )
    low, at, high = (NormalDist().inv_cdf(min(max(p, 1e-12), 1 - 1e-12)) for p in shortfalls)
    return demand.needed - bearer_step * float(np.clip((at - high) / (low - high), 0, 1 - 1e-9))
