"""What a forecast for a day or more ahead may know of a cell: its usual day, and how days differ.

Loads are square roots. Older days count for less, by half in two weeks.
"""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import HOUR_S
from greenctl.studies.counters.ingest.grid import known_mean
from greenctl.studies.counters.planning.fleet import Fleet

LASTING_DEVIATIONS = ("days_deviation",)
DEVIATIONS = (*LASTING_DEVIATIONS, "day_deviation", "yesterday_deviation", "recent_deviation")
"""How far the last three days, the last day, the same time in it, and the last hours were off."""
SCALE = "usual_spread"
PROFILE_FEATURES = ("usual", *DEVIATIONS, SCALE, "time_spread", "cell_spread", "slope")
DAYS_TO_LEARN_WEEKENDS = 9
_KEPT_PER_DAY = np.float32(0.5 ** (1 / 14))
_NEIGHBOUR_DAYS, _OTHER_KIND_DAYS = 2, 0.2
"""The days' worth of weight that the hours around, and the other kind of day, have in a mean."""
_PRIOR_VARIANCE, _PRIOR_READINGS = 0.06**2, 2
_LEAST_VARIANCE = 5e-4
"""Quiet cells' errors have the longest tails, which their variance does not show."""
_STALE_H = 72


class Profiles:
    """Running sums over some cells' readings, as [cell, kind of day, time of day]."""

    def __init__(self, fleet: Fleet, load: NDArray[np.float32], min_history_h: float) -> None:
        clock = self._clock = fleet.readings.clock
        self._load, self._origin = load, 0
        self._kind, self._time = fleet.is_rest_day.astype(np.int64), fleet.time_of_day
        self._least = max(clock.count(min_history_h * HOUR_S), 1)
        self._sums = np.zeros((4, len(load), 2, clock.per_day), dtype=np.float32)
        self._seen = np.zeros(len(load), dtype=np.int64)
        apart = np.abs(np.subtract.outer(*[np.arange(clock.per_day)] * 2))
        apart_h = np.minimum(apart, clock.per_day - apart) * clock.step_s / HOUR_S
        self._around = ((apart > 0) & (apart_h <= 1)).astype(np.float32)
        self._wider = np.maximum(1 - apart_h / 3, 0).astype(np.float32)

    def features(self, origin: int, kind: NDArray, time: NDArray) -> NDArray[np.float32]:
        """Return [cell, column, feature] for these kinds and times, from the days before `origin`.

        Origins must not go back. A cell with too little history is NaN.
        """
        self._advance(origin)
        clock, hour = self._clock, self._clock.count(HOUR_S)
        usual, time_spread, cell_spread, days = self._usual_day()
        last = np.arange(max(origin - 3 * clock.per_day, 0), origin)
        off_by = np.sqrt(self._load[:, last]) - usual[:, self._kind[last], self._time[last]]
        yesterday = np.zeros_like(usual[:, 0])
        yesterday[:, self._time[last[-clock.per_day :]]] = off_by[:, -clock.per_day :]
        lead_h = (time - self._time[origin]) % clock.per_day * clock.step_s / HOUR_S
        centre = usual[:, kind, time]
        # A change in traffic scales the whole day, so a quiet hour moves less than a busy one.
        shape = centre / (known_mean(centre, axis=1)[:, None] + 0.01)
        before, after = (usual[:, kind, (time + n) % clock.per_day] for n in (-hour, hour))
        # Few days leave both the mean and the variance unsure, as in Student's t.
        all_days = np.maximum(self._seen / clock.per_day, 1.5)[:, None, None]
        unsure = (1 + 1 / np.maximum(days, 0.5)) * all_days / (all_days - 1)
        spread = np.sqrt(time_spread * cell_spread * unsure.astype(np.float32))
        columns = (
            centre,
            _mean(off_by) * shape,
            _mean(off_by[:, -clock.per_day :]) * shape,
            np.nan_to_num(yesterday[:, time]),
            _mean(off_by[:, -2 * hour :]) * np.exp(-lead_h / 2),
            spread[:, kind, time],
            time_spread[:, 0, time],
            cell_spread[:, 0],
            np.nan_to_num(np.abs(after - before)),
        )
        rows = np.empty((*centre.shape, len(columns)), dtype=np.float32)
        for number, column in enumerate(columns):
            rows[:, :, number] = column
        recent = self._load[:, max(origin - clock.count(_STALE_H * HOUR_S), 0) : origin]
        rows[(self._seen < self._least) | np.isnan(recent).all(axis=1)] = np.nan
        knows_working_days = self._sums[0, :, 0].sum(axis=1) >= 0.4 * clock.per_day
        rows[~knows_working_days[:, None] & (kind == 0)] = np.nan
        return rows

    def _advance(self, origin: int) -> None:
        weights, squared_weights, total, squares = self._sums
        while self._origin < origin:
            length = (origin - self._origin - 1) % self._clock.per_day + 1
            day = np.s_[self._origin : self._origin + length]
            at, known = np.s_[:, self._kind[day], self._time[day]], self._load[:, day] >= 0
            load = np.where(known, self._load[:, day], 0)
            self._sums *= _KEPT_PER_DAY
            squared_weights *= _KEPT_PER_DAY
            weights[at] += known
            squared_weights[at] += known
            total[at] += np.sqrt(load)
            squares[at] += load
            self._seen += known.sum(axis=1)
            self._origin += length

    def _usual_day(self) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        """Return the mean, the deviation near each time and over all times, and the days seen."""
        sums, per_day = self._sums, self._clock.per_day
        tells_kinds = self._origin >= DAYS_TO_LEARN_WEEKENDS * per_day
        weights, squared_weights, total, squares = sums if tells_kinds else sums.sum(2)[:, :, None]
        with np.errstate(invalid="ignore"):
            own = total / weights
            around = (total @ self._around) / (weights @ self._around)
            parts = ((own, weights), (around, _NEIGHBOUR_DAYS), (own[:, ::-1], _OTHER_KIND_DAYS))
            usual = sum(np.nan_to_num(mean) * weight for mean, weight in parts) / sum(
                ~np.isnan(mean) * np.float32(weight) for mean, weight in parts
            )
            residual = np.nan_to_num(squares - total * own).clip(0).sum(axis=1)
            freedom = np.nan_to_num(weights - squared_weights / weights).clip(0).sum(axis=1)
        overall = (residual.sum(axis=1) + _PRIOR_READINGS * _PRIOR_VARIANCE) / (
            freedom.sum(axis=1) + _PRIOR_READINGS
        )
        near = (residual @ self._wider + 0.2 * overall[:, None]) / (freedom @ self._wider + 0.2)
        shape = sums.shape[1:]
        return (
            np.broadcast_to(usual, shape),
            np.sqrt(near + _LEAST_VARIANCE)[:, None],
            np.sqrt(overall + _LEAST_VARIANCE)[:, None, None],
            np.broadcast_to(weights, shape),
        )


def _mean(values: NDArray) -> NDArray[np.float64]:
    return np.nan_to_num(known_mean(values, axis=1))[:, None]
