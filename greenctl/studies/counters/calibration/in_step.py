"""Bringing meters onto the counters' clock, where the readings show that they are on another."""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.calibration.fit import periods_out_of_step
from greenctl.studies.counters.calibration.meters import Meters
from greenctl.studies.counters.ingest.clock import DAY_S, HOUR_S
from greenctl.studies.counters.ingest.grid import known_mean
from greenctl.studies.counters.planning.fleet import Fleet

_WIDEST_OFFSET_S = 14 * HOUR_S
_MOST_STATIONS = 200
_STANDARD_ERRORS, _TIMES_BETTER = 6, 2


def in_step(fleet: Fleet, meters: Meters) -> tuple[Meters, list[str]]:
    """Return the meters, moved if need be, and a note if they were. Only training days count."""
    energy = fleet.scenario.measured_energy
    assert energy is not None
    period_s = fleet.readings.clock.step_s * meters.factor
    lag = 0 if energy.timezone else _clock_offset(fleet, meters, period_s)
    if abs(lag) > 1:
        note = (
            f"The energy was moved {abs(lag) * period_s / HOUR_S:g} h"
            f" {'later' if lag > 0 else 'earlier'}, where it follows the load. If the meters keep"
            " another clock, such as UTC, state `measured_energy.timezone`."
        )
        return meters.moved(lag), [note]
    is_stated = energy.time_marks or fleet.counters.time_marks
    if is_stated or not (lag := periods_out_of_step(fleet, meters)):
        return meters, []
    which, side = ("counters", "later") if lag > 0 else ("energy", "earlier")
    note = f"The energy was moved one period {side}: the {which} may need `time_marks: end`."
    return meters.moved(lag), [note]


def _clock_offset(fleet: Fleet, meters: Meters, period_s: int) -> int:
    """Return the periods by which the energy must move to share the load's chance ups and downs.

    The daily cycle is left out, since cooling has one of its own that peaks at another hour.
    """
    readings, most = fleet.readings, _WIDEST_OFFSET_S // period_s
    periods = min((readings.holdout_start - meters.first) // meters.factor, meters.power.shape[1])
    if most < 2 or periods <= 2 * most + 1:
        return 0
    stations = min(len(meters.names), _MOST_STATIONS)
    cells = np.flatnonzero((meters.of_cell >= 0) & (meters.of_cell < stations))
    window = cells, slice(meters.first, meters.first + meters.factor * periods)
    by_cell = np.where(readings.already_off[window], 0, readings.load[window])
    load = np.zeros((stations, periods))
    np.add.at(load, meters.of_cell[cells], by_cell.reshape(len(cells), periods, -1).mean(axis=2))
    load, power = (
        _surprises(values, DAY_S // period_s)
        for values in (load, meters.power[:stations, :periods])
    )
    lags = np.arange(-most, most + 1)
    agreement = np.array([(load * np.roll(power, lag, axis=1)).sum() for lag in lags])
    chance = np.sqrt(np.count_nonzero(load * power) or np.inf)
    least = max(_STANDARD_ERRORS * chance, _TIMES_BETTER * agreement[most - 1 : most + 2].max())
    return int(lags[agreement.argmax()]) if agreement.max() > least else 0


def _surprises(values: NDArray, per_day: int) -> NDArray[np.float64]:
    """Return the signs of each station's changes beyond those usual at that time of day."""
    changes = np.diff(values.astype(np.float64), axis=1)
    padded = np.pad(changes, ((0, 0), (0, -changes.shape[1] % per_day)), constant_values=np.nan)
    days = padded.reshape(len(values), -1, per_day)
    beyond = (days - known_mean(days, axis=1)[:, None]).reshape(len(values), -1)
    return np.sign(np.nan_to_num(beyond[:, : changes.shape[1]]))
