"""What a cell's users get at each load, fitted to the cell's own history."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

_FULL = 1.02
"""Users still get a little at full load."""
_LEAST_READINGS = 12
_PRIOR_WEIGHT = 0.05
"""Of the slope of processor sharing, in the units of the sum of squares of log(free share)."""
_TELLING_LOAD = 0.1
"""Below this, throughput comes from a few small packets, and counts for less."""
_BLOCK_CELLS = 500


@dataclass(frozen=True)
class Throughput:
    """T(load) = exp(intercept) x (1.02 - load) ^ slope, in Mbit/s. Arrays are [cell].

    Slope 1 is processor sharing, in which a user gets the resources that others leave free. Beyond
    the loads seen, the slope is at least that. A cell with too few readings is NaN.
    """

    intercept: NDArray[np.float64]
    slope: NDArray[np.float64]
    highest_load: NDArray[np.float64]

    def predict(self, cell: ArrayLike, load: ArrayLike, capacity: ArrayLike = 1.0) -> NDArray:
        """Return the throughput with `capacity` left on: capacity x T(load / capacity)."""
        at = np.asarray(cell)
        free, edge = _log_free(np.divide(load, capacity)), _log_free(self.highest_load[at])
        slope = self.slope[at]
        beyond = (np.maximum(slope, 1) - slope) * np.minimum(free - edge, 0)
        return np.exp(self.intercept[at] + slope * free + beyond) * capacity

    def most_load(self, least_mbps: float, capacity: NDArray) -> NDArray[np.float64]:
        """Return the load at which `predict` falls to `least_mbps`, as [cell, step], or else -1."""
        slope, edge = self.slope[:, None], _log_free(self.highest_load)[:, None]
        spare = self.intercept[:, None] + slope * edge - np.log(least_mbps / capacity)
        free = edge - spare / np.where(spare > 0, np.maximum(slope, 1), np.maximum(slope, 1e-9))
        load = (_FULL - np.exp(np.minimum(free, 1))) * capacity
        return np.where(load >= 0, load, -1)


def fit_throughput(load: NDArray[np.float32], mbps: NDArray[np.float32]) -> Throughput:
    """Fit by weighted least squares in logarithms. Both are [cell, period]."""
    fits = np.full((3, len(load)), np.nan)
    for first in range(0, len(load), _BLOCK_CELLS):
        rows = np.s_[first : first + _BLOCK_CELLS]
        known = (load[rows] > 0) & (mbps[rows] > 0)
        seen = np.where(known, load[rows], 0).astype(np.float64)
        weight, x, y = np.minimum(seen / _TELLING_LOAD, 1), _log_free(seen), np.zeros(seen.shape)
        np.log(mbps[rows], out=y, where=known)
        total = np.where(known.sum(axis=1) >= _LEAST_READINGS, weight.sum(axis=1), np.nan)
        mean_x, mean_y = ((weight * values).sum(axis=1) / total for values in (x, y))
        x -= mean_x[:, None]
        products, squares = ((weight * x * values).sum(axis=1) for values in (y, x))
        slope = np.maximum((products + _PRIOR_WEIGHT) / (squares + _PRIOR_WEIGHT), 0)
        fits[:, rows] = mean_y - slope * mean_x, slope, seen.max(axis=1, initial=0)
    return Throughput(*fits)


def _log_free(load: NDArray) -> NDArray:
    return np.log(_FULL - np.minimum(load, 1))
