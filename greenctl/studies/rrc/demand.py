"""The exact distribution of the bearers that a cell's users ask for.

Users are independent, so with n_k users of kind k, each holding bearers with distribution p_k,
it is IFFT(prod_k FFT(p_k)^n_k). The transform is taken over a window around the mean, outside
which Bernstein's inequality leaves less than 1e-16.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.rrc.network import RrcCell

LOG_NEGLIGIBLE = 37
ROUNDING = 1e-12
LEAST_LIMIT = 1e-9
"""A limit below this cannot be told from rounding, and counts as none: all demand must fit."""
BLOCK_VALUES = 1 << 17


class Statistics(NamedTuple):
    """Of a number of bearers, with one entry for each population."""

    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]
    quantile: NDArray[np.float64]


@dataclass(frozen=True)
class Demand:
    """One population's demand on one cell."""

    bearers: NDArray[np.int64]
    """[value] the window of demand, rising in steps of one."""
    probability: NDArray[np.float64]
    """[value]"""
    total: Statistics
    per_user: Statistics

    @property
    def needed(self) -> int:
        """The fewest bearers that keep the limit."""
        return int(self.total.quantile[0])

    def shortfall(self, capacity: int) -> float:
        """Return the probability that demand exceeds `capacity`."""
        return round(float(self.probability[self.bearers > capacity].sum()), 12)

    def carried(self, capacity: int) -> float:
        """Return the mean of the demand that fits in `capacity`."""
        return float(self.probability @ np.minimum(self.bearers, capacity))


def exact_demand(cell: RrcCell, population: NDArray[np.int64], limit: float) -> Demand:
    """Return the demand that the network's `population` puts on `cell`."""
    users = cell.users_by_kind(population[None, list(cell.groups)])
    ((_, first, probability),) = _distributions(cell, users)
    total = _statistics(cell, users, _quantile(first, probability, limit), limit)
    bearers = first[0] + np.arange(probability.shape[1])
    return Demand(bearers, probability[0].clip(0), total, held_per_user(cell, users, limit))


def exact_statistics(cell: RrcCell, users: NDArray[np.float64], limit: float) -> Statistics:
    """Return the demand of each row of `users` [population, kind].

    The quantile is the fewest bearers that demand exceeds with a probability within `limit`.
    """
    quantile = np.empty(len(users))
    for rows, first, probability in _distributions(cell, users):
        quantile[rows] = _quantile(first, probability, limit)
    return _statistics(cell, users, quantile, limit)


def held_per_user(cell: RrcCell, users: NDArray[np.float64], limit: float) -> Statistics:
    """Return how many bearers a user holds on this cell, among those who hold any."""
    holders = users @ cell.holding
    holders[:, 0] = 0
    share = holders / np.maximum(holders.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    bearers = np.arange(share.shape[1])
    mean = share @ bearers
    variance = (share * (bearers - mean[:, None]) ** 2).sum(axis=1)
    return Statistics(mean, np.sqrt(variance), _quantile(np.zeros(len(users)), share, limit))


def window_sizes(cell: RrcCell, users: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return how many values of demand are computed for each row of `users`."""
    third = (cell.holding.shape[1] - 1) * LOG_NEGLIGIBLE / 3
    reach = third + np.sqrt(third**2 + 2 * LOG_NEGLIGIBLE * (users @ cell.moments[1]))
    needed = np.minimum(users @ cell.moments[0], reach) + reach + 4
    power = 2 ** np.ceil(np.log2(needed)).astype(np.int64)
    return np.where(4 * needed <= 3 * power, 3 * power // 4, power)


def _distributions(
    cell: RrcCell, users: NDArray[np.float64]
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]]:
    """Yield some rows, the first value of each one's window, and the probabilities from there."""
    sizes, mean = window_sizes(cell, users), users @ cell.moments[0]
    for size in set(sizes.tolist()):
        angle = 2 * np.pi * np.fft.rfftfreq(size)
        transform = np.fft.rfft(cell.holding, size)
        log_size, phase = np.log(np.abs(transform).clip(1e-300, 1)), np.angle(transform)
        log_size[:, 0] = 0
        alike, block = np.flatnonzero(sizes == size), max(BLOCK_VALUES // size, 1)
        for rows in (alike[start : start + block] for start in range(0, len(alike), block)):
            first = np.maximum(mean[rows].astype(np.int64) - size // 2, 0)
            exponent = users[rows] @ log_size
            # Many users leave only a few frequencies, and the rest need no exponential.
            kept = np.flatnonzero(exponent.max(axis=0) > -LOG_NEGLIGIBLE)
            turn = users[rows] @ phase[:, kept] + np.outer(first, angle[kept])
            spectrum = np.zeros(exponent.shape, dtype=complex)
            spectrum[:, kept] = np.exp(exponent[:, kept] + 1j * turn)
            yield rows, first, np.fft.irfft(spectrum, size)


def _quantile(first: NDArray, probability: NDArray[np.float64], limit: float) -> NDArray:
    at_least = probability[:, :0:-1].cumsum(axis=1)
    return (first + np.count_nonzero(at_least > limit + ROUNDING, axis=1)) * float(limit < 1)


def _statistics(
    cell: RrcCell, users: NDArray[np.float64], quantile: NDArray[np.float64], limit: float
) -> Statistics:
    mean, variance, _ = cell.moments
    if limit < LEAST_LIMIT:
        quantile = users @ ((cell.holding > 0) * np.arange(cell.holding.shape[1])).max(axis=1)
    return Statistics(users @ mean, np.sqrt(users @ variance), quantile)
