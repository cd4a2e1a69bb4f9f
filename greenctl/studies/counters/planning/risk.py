"""How often plans may be short, and how far a measured share or saving can be trusted."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtrc, stdtrit

from greenctl.studies.counters.report import Range

_SPENT_SHARE = 0.95
_Z_95 = 1.96
_DAYS_FOR_TWO_MEANS = 5
_BY_CHANCE = 0.01
_DEVIATIONS = 1.645 * np.sqrt(2.5)
"""One-sided 95%, for short periods that come in runs: their variance is 2.5 times Poisson's."""


def allowed_shortfalls(periods: ArrayLike, limit: float) -> NDArray[np.float64]:
    """Return how many of `periods` may be short so far, if the limit is to hold in the end.

    That is m - sqrt(m) - 1/2 with m = 0.95 x limit x periods: one Poisson deviation for chance,
    and 5% for days that differ.
    """
    expected = _SPENT_SHARE * limit * np.asarray(periods)
    return np.maximum(expected - np.sqrt(expected) - 0.5, 0)


def allowed_share(limit: float, validated: float, judged: float) -> float:
    """Return the share of `validated` periods that may be short, for `judged` ones to keep `limit`.

    It is m / judged, where m + k x sqrt(m) = limit x judged, and k counts the chance in both.
    """
    k = _DEVIATIONS * np.sqrt(1 + judged / validated)
    return float((np.sqrt(k * k + 4 * limit * judged) - k) ** 2 / 4 / judged)


def beyond_chance(short: NDArray, periods: ArrayLike, limit: float) -> NDArray[np.bool_]:
    """Mark where a cell at the limit would be short that often less than once in a hundred."""
    counts = np.broadcast_to(periods, short.shape)
    return (short > limit * counts) & (bdtrc(np.maximum(short - 1, 0), counts, limit) < _BY_CHANCE)


def shortfall_range(short: NDArray[np.int64], served: NDArray[np.int64]) -> Range:
    """Return Wilson's 95% interval in %, from counts as [cell, day].

    Short periods bunch by cell and by day, so the count of periods is divided by the larger of the
    two design effects: the variance between cell-days or days, over the binomial one.
    """
    periods = max(int(served.sum()), 1)
    share = short.sum() / periods
    excess, days = short - share * served, short.shape[1]
    by_day = (excess.sum(axis=0) ** 2).sum() * days / max(days - 1, 1)
    effect = max((excess**2).sum(), by_day) / max(periods * share * (1 - share), 1e-9)
    weight = _Z_95**2 * max(effect, 1) / periods
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    low, high = (100 * (share + weight / 2 + side * half) / (1 + weight) for side in (-1, 1))
    return Range(low=min(max(low, 0), 100 * share), high=max(min(high, 100), 100 * share))


def half_width(by_day: NDArray[np.float64], is_rest_day: NDArray[np.bool_]) -> float | None:
    """Return the half-width of the 95% interval of a mean over days, by Student's t.

    That weekends differ from working days is no chance, so with enough days each has its own mean.
    """
    known = ~np.isnan(by_day)
    days, kind = by_day[known], is_rest_day[known] & (known.sum() >= _DAYS_FOR_TWO_MEANS)
    groups = [days[kind == each] for each in np.unique(kind)]
    if (freedom := len(days) - len(groups)) < 1:
        return None
    variance = sum(len(group) * group.var() for group in groups) / freedom
    return float(stdtrit(freedom, 0.975) * np.sqrt(variance / len(days)))
