"""Radios' power coefficients from the energy that their stations used.

    P_cell = idle + load (active - idle) + sum over modes m of b_m x_m    while it is on
    P_cell = off                                                          while it is off
    P_station = overhead + sum of its cells' P_cell + its own terms

This is the EARTH project's linear model, in watts, with load as a share of the resource blocks.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.radios import Radio
from greenctl.studies.counters.calibration.meters import Meters
from greenctl.studies.counters.calibration.station_fit import Fit, Station, fit_stations
from greenctl.studies.counters.ingest.clock import DAY_S
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.support.problems import Problem, ProblemsFound

IDLE, LOAD, OFF, MODES = range(4)
"""A radio's coefficients, in order. The saving modes follow one another from MODES."""
OVERHEAD = -1
_FAR_BETTER, _LEAST_SPARE_PERIODS, _PERIODS_SAMPLED = 0.7, 24, 20_000


@dataclass(frozen=True)
class RadioModel:
    """A fit to the training days, and each station's sums over the held-out ones."""

    radios: list[str]
    per_radio: int
    fit: Fit
    in_use: NDArray[np.bool_]
    """Whether any training period bears on each coefficient. The overhead is used if it shows."""
    highest_load: NDArray[np.float64]
    """By radio."""
    training_periods: int
    periods: NDArray[np.int64]
    """[station]: held-out periods."""
    measured: NDArray[np.float64]
    """[station]: the sum of their measured power."""
    error: NDArray[np.float64]
    """[station]: the sum of their absolute errors."""
    shared_error: NDArray[np.float64]
    """Without the stations' own terms."""
    stated_error: float
    """Of the coefficients that the scenario states."""
    stated_scale: float
    """What a stated watt is in the measured unit: 1, unless that is relative."""
    held_out: list[Station]

    def error_of(self, radios: Sequence[Radio], watts: float) -> float:
        """Return the held-out error of these radios with the common overhead, and nothing else.

        `watts` is what one unit of the measured power is in the radios' unit.
        """
        coefficients = _coefficients_of(radios, self.per_radio) / watts
        coefficients[OVERHEAD] = self.fit.coefficients[OVERHEAD]
        return _error(self.held_out, coefficients)


def periods_out_of_step(fleet: Fleet, meters: Meters) -> int:
    """Return 1 or -1 if the energy, moved by that many periods, fits the load far better.

    That happens where only one export's times end their periods. Only training days count.
    """
    training = max(fleet.readings.holdout_start - meters.first, 0) // meters.factor
    lags, errors, fitted = (0, 1, -1), np.zeros(3), 0
    powers = np.stack([meters.moved(lag).power[:, :training] for lag in lags], axis=2)
    per_radio = MODES + len(fleet.readings.saving_modes)
    for number in range(len(meters.names)):
        cells = np.flatnonzero(meters.of_cell == number)
        columns = _station(fleet, meters, number, cells, np.arange(len(cells)), per_radio).shared
        rows = np.column_stack([powers[number], columns[:training]]).astype(np.float64)
        power, loads = np.hsplit(rows[~np.isnan(rows).any(axis=1)], [len(lags)])
        if len(loads) > _LEAST_SPARE_PERIODS + loads.any(axis=0).sum():
            errors += np.abs(power - loads @ np.linalg.lstsq(loads, power)[0]).sum(axis=0)
            fitted += len(loads)
        if fitted >= _PERIODS_SAMPLED:
            break
    return lags[errors.argmin()] if errors.min() < _FAR_BETTER * errors[0] else 0


def calibrate_radios(
    fleet: Fleet, meters: Meters, relative: bool, with_overhead: bool = True
) -> RadioModel:
    """Fit on the training days, and measure the error on the rest. Raises ProblemsFound."""
    readings = fleet.readings
    of_cell = [cell.radio for cell in fleet.inventory.cells.values()]
    radios = list(dict.fromkeys(of_cell))
    radio = np.array([radios.index(name) for name in of_cell])
    per_radio = MODES + len(readings.saving_modes)
    starts = meters.first + meters.factor * np.arange(meters.power.shape[1])
    is_training, is_held_out = (
        starts + meters.factor <= readings.holdout_start,
        starts >= readings.holdout_start,
    )
    training, held_out = [], []
    for number in range(len(meters.names)):
        cells = np.flatnonzero(meters.of_cell == number)
        station = _station(fleet, meters, number, cells, radio[cells], per_radio)
        complete = ~np.isnan(station.power + station.shared.sum(axis=1))
        training.append(_during(station, complete & is_training))
        held_out.append(_during(station, complete & is_held_out))
    for part, days in ((training, "training"), (held_out, "held-out")):
        if not any(station.power.any() for station in part):
            message = f"no station has energy and the load of all its cells on the {days} days"
            hint = "see that both exports cover them, or change `counters.holdout_days`"
            raise ProblemsFound(Problem("nothing-to-fit", ("measured_energy",), message, hint))

    coefficients = len(radios) * per_radio + 1
    separable = with_overhead and _overhead_is_separable(training, coefficients, per_radio)
    fit = fit_stations(training, coefficients) if separable else None
    if fit is None or fit.coefficients[OVERHEAD] < 0:
        for station in (*training, *held_out):
            station.shared[:, OVERHEAD] = 0
        fit = fit_stations(training, coefficients)
    in_use = np.zeros(coefficients, dtype=bool)
    for station in training:
        in_use[station.coefficients] |= station.shared.any(axis=0)
    stated = _coefficients_of([fleet.scenario.radios[name] for name in radios], per_radio)
    scale = 1.0
    if relative:
        drawn = sum((s.shared @ stated[s.coefficients]).sum() for s in training)
        scale = sum(s.power.sum() for s in training) / (drawn or 1)
    residuals = [s.power - s.shared @ fit.coefficients[s.coefficients] for s in held_out]
    peaks = np.fmax.reduce(readings.load[:, : readings.holdout_start], axis=1, initial=0)
    metered = meters.of_cell >= 0
    return RadioModel(
        radios=radios,
        per_radio=per_radio,
        fit=fit,
        in_use=in_use,
        highest_load=np.array(
            [peaks[metered & (radio == r)].max(initial=0) for r in range(len(radios))]
        ),
        training_periods=sum(len(station.power) for station in training),
        periods=np.array([len(station.power) for station in held_out]),
        measured=np.array([station.power.sum() for station in held_out]),
        error=np.array(
            [
                np.abs(m - s.own @ own).sum()
                for m, s, own in zip(residuals, held_out, fit.own, strict=True)
            ]
        ),
        shared_error=np.array([np.abs(residual).sum() for residual in residuals]),
        stated_error=_error(held_out, stated * scale),
        stated_scale=scale,
        held_out=held_out,
    )


def _error(stations: list[Station], coefficients: NDArray[np.float64]) -> float:
    return sum(np.abs(s.power - s.shared @ coefficients[s.coefficients]).sum() for s in stations)


def _station(
    fleet: Fleet, meters: Meters, number: int, cells: NDArray, radio: NDArray, per_radio: int
) -> Station:
    """Return all of a station's periods, with NaN where a reading is missing."""
    readings, power = fleet.readings, meters.power[number].astype(np.float64)
    window = cells, slice(meters.first, meters.first + meters.factor * len(power))
    off = readings.already_off[window]
    load, *modes = (
        np.where(off, 0, a[window]) for a in (readings.load, *readings.saving_modes.values())
    )
    by_cell = np.stack([~off, load, off, *modes], axis=2, dtype=np.float32)
    by_cell = by_cell.reshape(len(cells), len(power), meters.factor, per_radio).mean(axis=2)
    present = np.unique(radio)
    ones = np.ones(len(power), dtype=np.float32)
    shared = np.column_stack([*(by_cell[radio == r].sum(axis=0) for r in present), ones])
    total, mean_load = by_cell.sum(axis=0), by_cell[:, :, LOAD]
    # The load's curve and the day's cycle, as of cooling, are left to each station.
    bend = (np.sqrt(mean_load) - mean_load).sum(axis=0)
    wall_s = readings.clock.wall_s[window[1]][:: meters.factor]
    turn, day = 2 * np.pi / DAY_S * wall_s, wall_s // DAY_S
    own = np.column_stack([ones, total[:, LOAD:], bend, np.sin(turn), np.cos(turn)])
    coefficients = np.append(present[:, None] * per_radio + np.arange(per_radio), OVERHEAD)
    return Station(coefficients, shared, own.astype(np.float32), power, day - day.min())


def _during(station: Station, kept: NDArray[np.bool_]) -> Station:
    shared, own = station.shared[kept], station.own[kept]
    return Station(station.coefficients, shared, own, station.power[kept], station.day[kept])


def _overhead_is_separable(stations: list[Station], coefficients: int, per_radio: int) -> bool:
    """Tell whether stations differ enough in their cells to tell an overhead from idle power."""
    measured = [station for station in stations if len(station.power)]
    counts = np.zeros((len(measured), coefficients))
    for row, station in zip(counts, measured, strict=True):
        row[station.coefficients] = station.shared[0]
    cells = (counts[:, IDLE:-1:per_radio] + counts[:, OFF:-1:per_radio]).round()
    with_overhead = np.column_stack([cells, np.ones(len(cells))])
    return bool(np.linalg.matrix_rank(with_overhead) > np.linalg.matrix_rank(cells))


def _coefficients_of(radios: Sequence[Radio], per_radio: int) -> NDArray[np.float64]:
    stated = np.zeros((len(radios), per_radio))
    for row, radio in zip(stated, radios, strict=True):
        row[:MODES] = radio.awake_w, radio.active_w - radio.awake_w, radio.off_w or 0
    return np.append(stated, 0)
