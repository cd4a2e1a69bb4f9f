"""What a forecast may know of a cell: statistics of its readings before some earlier period.

Loads are square roots, in which busy and quiet cells vary about equally. The *profile* of a
period is the mean at that time of day over the week before, and a *deviation* is from it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import HOUR_S, Clock
from greenctl.support.jit import entry, inner

LEVELS = (
    "profile",
    "profile_peak",
    "profile_hour_before",
    "profile_hour_after",
    "week_before",
    "day_mean",
    "last",
    "last_faded",
    "deviation",
    "hour_deviation",
    "day_deviation",
    "users_deviation",
    "lasting_deviation",
)
"""Features that the forecast's centre is a weighted sum of."""
FEATURES = (
    *LEVELS,
    "age_h",
    "persistence",
    "profile_spread",
    "recent_error",
    "usual_error",
    "largest_rise",
    "weekend",
    "users",
)
_STATISTICS = 12
_PROFILE_DAYS = 7
_STALE_H = 72


@dataclass(frozen=True)
class History:
    """The readings that a forecast draws on, and how it reads them."""

    load: NDArray[np.float32]
    users: NDArray[np.float32] | None
    clock: Clock
    min_history_h: float
    is_rest_day: NDArray[np.bool_]
    """By period."""


def features_of(
    history: History, cell: NDArray[np.int64], period: NDArray[np.int64], origin: NDArray[np.int64]
) -> NDArray[np.float32]:
    """Return a row for each `cell` and `period`, from the readings before `origin` alone.

    Rows must be sorted by cell. One whose cell has too little history is NaN.
    """
    clock = history.clock
    users = np.full_like(history.load[:1], np.nan) if history.users is None else history.users
    least = max(clock.count(history.min_history_h * HOUR_S), 1)
    calendar = (clock.day_before, history.is_rest_day, clock.step_s / HOUR_S)
    rows = np.full((len(cell), len(FEATURES)), np.nan, dtype=np.float32)
    scratch = np.empty(history.load.shape[1]), np.zeros((history.load.shape[1] + 1, _STATISTICS))
    _fill(rows, history.load, users, cell, period, origin, least, *calendar, *scratch)
    return rows


@entry
def _fill(
    rows: NDArray,
    load: NDArray,
    users: NDArray,
    cells: NDArray,
    periods: NDArray,
    origins: NDArray,
    least: int,
    day_before: NDArray,
    weekend: NDArray,
    step_h: float,
    root: NDArray,
    past: NDArray,
) -> None:
    per_hour = max(round(1 / step_h), 1)
    width = min(per_hour // 2, 3)
    for row in range(len(cells)):
        cell, period, origin = cells[row], periods[row], min(origins[row], load.shape[1])
        if row == 0 or cell != cells[row - 1]:
            for earlier in range(len(root)):
                root[earlier] = np.sqrt(load[cell, earlier])
            present = users[min(cell, len(users) - 1)]
            _running_statistics(past, root, present, day_before, weekend, width, step_h)
        seen, at, last, hourly, daily, mean, recent, usual, rise, ues, surplus, lasting = past[
            origin
        ]
        age_h = (period - at) * step_h
        if seen < least or age_h > max(_STALE_H, step_h):
            continue
        calendar = (day_before, weekend, width, origin)
        profile, peak, spread, _, week = _profile(root, period, *calendar, mean)
        before = _profile(root, max(period - per_hour, 0), *calendar, profile)[0]
        after = _profile(root, min(period + per_hour, len(weekend) - 1), *calendar, profile)[0]
        fade = np.exp(-(age_h - step_h) / 2)
        deviation = last - _profile(root, int(at), day_before, weekend, width, int(at), mean)[0]
        values = (
            *(profile, peak, before, after, week, mean, last, (last - profile) * fade),
            *(deviation * fade, hourly * fade, daily, surplus * fade * last),
            lasting * deviation * fade,
            *(age_h, lasting, spread, np.sqrt(recent), np.sqrt(usual), rise),
            *(1.0 * weekend[period], ues),
        )
        for column in range(len(values)):
            rows[row, column] = values[column]


@inner
def _running_statistics(
    past: NDArray,
    root: NDArray,
    users: NDArray,
    day_before: NDArray,
    weekend: NDArray,
    width: int,
    step_h: float,
) -> None:
    """Write running statistics of the readings before period `p` to row `p` of `past`."""
    seen = at = last = hourly = daily = mean = recent = usual = rise = ues = surplus = 0.0
    users_per_load, deviation, lagged_products, squares = np.nan, 0.0, 0.0, 0.0
    per_hour, per_quarter_day = 1 - np.exp(-step_h), 1 - np.exp(-step_h / 6)
    per_day, per_week = 1 - np.exp(-step_h / 24), 1 - np.exp(-step_h / 168)
    for period in range(len(root)):
        value = root[period]
        if not np.isnan(value):
            seen += 1
            typical = mean if seen > 1 else value
            profile, _, _, days, _ = _profile(
                root, period, day_before, weekend, width, period, typical
            )
            previous = deviation if at == period - 1 else 0.0
            deviation = value - profile if days else 0.0
            lagged_products += previous * deviation - lagged_products * per_week
            squares += previous * previous - squares * per_week
            expected = profile + (hourly + daily) / 2 if days else (last if seen > 1 else value)
            error = value - expected
            recent += (error**2 - recent) * max(per_quarter_day, 1 / seen)
            usual += (error**2 - usual) * max(per_week, 1 / seen)
            rise = max(rise * (1 - per_day / 3), error)
            hourly += (deviation - hourly) * per_hour
            daily += (deviation - daily) * per_day * 2 / (1 + per_day)
            mean += (value - mean) * max(per_day, 1 / seen)
            at, last, surplus = period, value, 0.0
            if not np.isnan(users[period]):
                ues = np.sqrt(users[period])
                ratio = ues / (value + 0.05)
                users_per_load = ratio if np.isnan(users_per_load) else users_per_load
                # Users beyond what this load usually means.
                surplus = ratio / (users_per_load + 1e-9) - 1 if ues else 0.0
                users_per_load += (ratio - users_per_load) * max(per_day, 1 / seen)
        # How much of a deviation lasts into the next period, drawn toward what is common.
        lasting = (lagged_products + 0.02) / (squares + 0.05)
        statistics = (
            *(seen, 1.0 * at, last, hourly, daily, mean),
            *(recent, usual, rise, ues, min(surplus, 3.0), lasting),
        )
        for column in range(len(statistics)):
            past[period + 1, column] = statistics[column]


@inner
def _profile(
    root: NDArray,
    period: int,
    day_before: NDArray,
    weekend: NDArray,
    width: int,
    origin: int,
    otherwise: float,
) -> tuple[float, float, float, float, float]:
    """Return earlier days' mean, peak, spread and count at this time, and the week-old mean."""
    weights = total = squares = peak = days = 0.0
    week = np.nan
    earlier = period
    for age in range(1, _PROFILE_DAYS + 1):
        earlier = day_before[earlier]
        if earlier < 0:
            break
        count, day_total = 0, 0.0
        for near in range(max(earlier - width, 0), min(earlier + width + 1, origin)):
            if not np.isnan(root[near]):
                count, day_total, peak = count + 1, day_total + root[near], max(peak, root[near])
        if count:
            day_mean = day_total / count
            weight = 1.0 if weekend[earlier] == weekend[period] else 0.1
            weights, days = weights + weight, days + 1
            total, squares = total + weight * day_mean, squares + weight * day_mean**2
            week = day_mean if age == _PROFILE_DAYS and weight == 1 else week
    if not days:
        return otherwise, otherwise, 0.0, 0.0, otherwise
    mean = total / weights
    spread = np.sqrt(max(squares / weights - mean**2, 0.0))
    return mean, peak, spread, days, mean if np.isnan(week) else week
