"""What a counter would have read without the change, from the rows and hours that did not change.

    expected[row, t] = profile[row, slot of t] x common[t] x level[row, day of t]

The profile is the row's own mean before the change. The common factor is what the unchanged rows
read, over their profiles. The level is what the row read in its own unchanged hours of that day,
over what the first two factors give.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenctl.studies.counters.verification.periods import Periods, ratio

LEAST_UNCHANGED_HOURS = 4
"""In a day, for a row's own hours to serve as a control."""


def with_placebos(slots: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Give each unchanged row of [row, slot] the slots of a changed one, to be tested alike."""
    is_changed = slots.any(axis=1)
    tested = slots.copy()
    tested[~is_changed] = np.resize(slots[is_changed], tested[~is_changed].shape)
    return tested


def expected(
    values: NDArray, periods: Periods, tested: NDArray[np.bool_], is_control: ArrayLike
) -> NDArray[np.float32]:
    """Return [row, period] without reading a row's own `tested` [row, slot] after the change."""
    usual = periods.profile(values)[:, periods.slot]
    is_known = ~np.isnan(values + usual)
    read, normal = (np.where(is_known & np.c_[is_control], part, 0) for part in (values, usual))
    # A control leaves itself out, so that it is predicted as a changed row is.
    others = normal.sum(axis=0) - normal
    usual *= ratio(read.sum(axis=0) - read, others * (others > 1e-4 * normal), 1)
    own = is_known & ~tested[:, periods.slot]
    level = ratio(periods.by_day(values * own), periods.by_day(usual * own), 1)
    level[periods.by_day(own) * periods.hours < LEAST_UNCHANGED_HOURS] = 1
    return usual * level.astype(np.float32)[:, periods.day]


def shift_variance(daily: NDArray, days_after: float) -> NDArray[np.float64]:
    """Return the variance of (mean after - mean before), from [..., day] of errors before.

        s^2 (1 / n_after + 1 / n_before) (1 + r) / (1 - r)

    where r is the correlation of neighbouring days. NaN is a day without a value.
    """
    count = (~np.isnan(daily)).sum(axis=-1)
    centred = np.nan_to_num(daily - ratio(np.nansum(daily, axis=-1), count)[..., None])
    squares = (centred**2).sum(axis=-1)
    lagged = ratio((centred[..., 1:] * centred[..., :-1]).sum(axis=-1), squares, 0)
    # Its estimate from n days is low by about 1 / n.
    correlation = np.clip(lagged + ratio(np.ones(1), count, 0).reshape(count.shape), 0, 0.7)
    spread = ratio(squares, count - 1) * (1 + correlation) / (1 - correlation)
    return spread * (1 / days_after + 1 / np.maximum(count, 1))
