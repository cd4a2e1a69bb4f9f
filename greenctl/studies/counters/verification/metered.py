"""The saving as the meters show it, against the stations and hours that did not change.

Each changed station's power is regressed, over every period that the change did not touch, on

    P[t] = a[hour of t] + b traffic[t] + c standing[t] + g weather[t] + d after[t]

Traffic and standing power are modelled from the counters. In the changed slots they are the
expected values, before the change as after it, so that the errors before are of the same kind.
Weather is what the unchanged stations drew beyond their own counters, and `d` is the station's
own drift, which its unchanged hours show. The saving is the prediction less the reading.

The same method is tried on the unchanged stations, as placebos, and their mean is taken off. The
interval comes from the errors of whole days before the change. It is widened if the placebos
scatter by more than those errors explain.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from greenctl.studies.counters.calibration.meters import Meters
from greenctl.studies.counters.ingest.clock import HOUR_S
from greenctl.studies.counters.ingest.grid import averaged, known_mean
from greenctl.studies.counters.verification.changes import Change, summed
from greenctl.studies.counters.verification.expected import (
    LEAST_UNCHANGED_HOURS,
    expected,
    shift_variance,
    with_placebos,
)
from greenctl.studies.counters.verification.modelled import Draw, filled
from greenctl.studies.counters.verification.periods import LEAST_DAYS_BEFORE, SLOTS, Periods, ratio
from greenctl.support.problems import InputError

LEAST_METERED = 0.5
"""The share of a station's changed periods that must have a reading."""
LEAST_CONTROLS = 2
"""Unchanged stations that are needed where a station changed at all hours."""
_SPIKE, _OUTLIER_DEVIATIONS = 3, 6


@dataclass(frozen=True)
class Metered:
    """The changed stations whose meters can tell."""

    stations: NDArray[np.int64]
    saving_w: NDArray[np.float64]
    """[station, period], on the counters' periods."""
    ci95_wh: float
    power_w: NDArray[np.float64]
    """[station]: the mean after the change."""
    before_w: NDArray[np.float64]
    """[station]: the mean before it."""
    controls: int
    metered_share: float


@dataclass(frozen=True)
class _Steps:
    """The meters' periods, of an hour or more, that lie wholly on one side of the change."""

    members: NDArray[np.int64]
    """[step, k]: the counters' periods in each."""
    is_after: NDArray[np.bool_]
    day: NDArray[np.int64]
    hours: NDArray[np.float64]
    """[step, hour]: indicator columns."""

    def mean(self, values: NDArray) -> NDArray[np.float64]:
        return values[:, self.members].mean(axis=2, dtype=np.float64)


@dataclass(frozen=True)
class _Effect:
    saving_w: NDArray[np.float64]
    """[step]: NaN without a reading."""
    errors_w: NDArray[np.float64]
    """[day before]: summed over the day's steps."""
    drift_w: float


def metered_saving(meters: Meters, draw: Draw, periods: Periods, change: Change) -> Metered | None:
    """Return None if no changed station has enough readings. Raises InputError."""
    steps, power = _aligned(meters, periods)
    count = len(meters.names)
    slots = summed(change.felt, meters.of_cell, count) > 0
    is_changed = slots.any(axis=1)
    if not is_changed.any():
        return None
    tested = with_placebos(slots)
    in_slot = steps.mean(tested[:, periods.slot]) > 0
    is_usable = _has_readings(power, in_slot, steps)
    changed, controls = (np.flatnonzero(is_usable & kind) for kind in (is_changed, ~is_changed))
    if not len(changed):
        return None
    has_own_hours = (~in_slot & steps.is_after).sum(axis=1) * steps.members.shape[1] * (
        periods.hours
    ) >= LEAST_UNCHANGED_HOURS * periods.days_after
    if len(controls) < LEAST_CONTROLS and not has_own_hours[changed].all():
        raise InputError(
            "the data cannot tell the saving from traffic and weather: a station changed in"
            f" nearly all of its meter's periods, and fewer than {LEAST_CONTROLS} metered stations"
            " did not change. Add such stations, or model it with `--set measured_energy=null`"
        )

    measured = [
        summed(_without_gaps(part, periods), meters.of_cell, count)
        for part in (draw.traffic_w, draw.standing_w)
    ]
    usual = (
        expected(measured[0], periods, tested, ~is_changed),
        periods.profile(measured[1])[:, periods.slot],
    )
    read = np.stack([steps.mean(part) for part in measured], axis=2)
    loads = np.where(in_slot[:, :, None], np.stack([steps.mean(u) for u in usual], axis=2), read)
    beyond = np.array([_beyond_counters(power[s], read[s], steps) for s in controls])
    beyond = beyond.reshape(len(controls), len(steps.day))
    total, known = np.nansum(beyond, axis=0), (~np.isnan(beyond)).sum(axis=0)

    def effect(station: int, own: NDArray) -> _Effect:
        weather = ratio(total - np.nan_to_num(own), known - ~np.isnan(own), 0)
        columns = np.column_stack([steps.hours, loads[station], weather])
        return _effect(power[station], columns, in_slot[station], steps, has_own_hours[station])

    effects = [effect(station, np.full(len(total), np.nan)) for station in changed.tolist()]
    placebos = [effect(s, own) for s, own in zip(controls.tolist(), beyond, strict=True)]
    counts = in_slot & steps.is_after
    mean_w = known_mean(power, axis=1)
    found_w = np.array(
        [np.nanmean(p.saving_w[counts[s]]) for p, s in zip(placebos, controls, strict=True)]
    )
    # What the method finds where nothing changed is its bias. One station has no weather to go by.
    bias = found_w.sum() / mean_w[controls].sum() if len(controls) >= LEAST_CONTROLS else 0
    by_step = np.array([each.saving_w for each in effects]) - bias * mean_w[changed, None]
    found = (found_w - bias * mean_w[controls]) * counts[controls].sum(axis=1)
    share = float(np.mean(~np.isnan(by_step[counts[changed]])))
    ci95 = _half_width(effects, placebos, found, periods.days_after) / np.sqrt(share)
    if not len(controls):
        # Nothing shows how much of a drift by day also holds in the changed hours.
        drifts = np.array([each.drift_w for each in effects])
        ci95 = float(np.hypot(ci95, drifts @ counts[changed].sum(axis=1)))
    saving_w = np.full((len(changed), len(periods.slot)), np.nan)
    saving_w[:, steps.members] = by_step[:, :, None]
    is_counted = slots[changed][:, periods.slot] & periods.is_after
    is_counted[:, steps.members] = counts[changed][:, :, None]
    return Metered(
        stations=changed,
        saving_w=filled(saving_w, is_counted),
        ci95_wh=ci95 * steps.members.shape[1] * periods.hours,
        power_w=known_mean(power[changed][:, steps.is_after], axis=1),
        before_w=known_mean(power[changed][:, ~steps.is_after], axis=1),
        controls=len(controls),
        metered_share=share,
    )


def _aligned(meters: Meters, periods: Periods) -> tuple[_Steps, NDArray[np.float64]]:
    """Return the steps, and the power in them as [station, step] without impossible readings."""
    power = np.where(meters.power > 0, meters.power, np.float32(np.nan))
    usual = np.nan_to_num(np.array([_high(row) for row in power]))
    power[power > _SPIKE * usual[:, None]] = np.nan
    joined = max(HOUR_S // (meters.factor * periods.clock.step_s), 1)
    power, length = averaged(power, joined), joined * meters.factor
    starts = meters.first + length * np.arange(power.shape[1]) - periods.span.start
    ends = starts + length
    kept = (starts >= 0) & (ends <= len(periods.slot))
    kept &= (ends <= periods.before) | (starts >= periods.before)
    starts = starts[kept]
    hour = periods.slot[starts] % (SLOTS // 2)
    steps = _Steps(
        starts[:, None] + np.arange(length),
        starts >= periods.before,
        periods.day[starts],
        (hour[:, None] == np.unique(hour)).astype(np.float64),
    )
    return steps, power[:, kept].astype(np.float64)


def _high(readings: NDArray) -> float:
    known = readings[~np.isnan(readings)]
    return float(np.percentile(known, 90)) if len(known) else np.nan


def _has_readings(power: NDArray, in_slot: NDArray[np.bool_], steps: _Steps) -> NDArray[np.bool_]:
    known = ~np.isnan(power) & in_slot
    days = np.array([len(np.unique(steps.day[row & ~steps.is_after])) for row in known])
    after = ratio((known & steps.is_after).sum(axis=1), (in_slot & steps.is_after).sum(axis=1), 0)
    rest = ratio((~np.isnan(power) & steps.is_after).sum(axis=1), steps.is_after.sum(), 0)
    return (days >= LEAST_DAYS_BEFORE - 1) & (after >= LEAST_METERED) & (rest > 0)


def _without_gaps(watts: NDArray, periods: Periods) -> NDArray:
    """Give a period without counters the cell's usual value, so that its meter still counts."""
    usual = np.nan_to_num(periods.profile(watts))[:, periods.slot]
    return np.where(np.isnan(watts), usual, watts)


def _fit(power: NDArray, columns: NDArray, used: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
    """Return the least-squares coefficients, and the rows that they rest on: outliers are left."""
    used = used & ~np.isnan(power)
    coefficients = np.linalg.lstsq(columns[used], power[used], rcond=1e-9)[0]
    errors = np.abs(power - columns @ coefficients)
    deviation = 1.4826 * np.median(errors[used])
    is_outlier = used & (errors > max(_OUTLIER_DEVIATIONS * deviation, 0.1 * power[used].mean()))
    if is_outlier.any():
        used = used & ~is_outlier
        coefficients = np.linalg.lstsq(columns[used], power[used], rcond=1e-9)[0]
    return coefficients, used


def _scaled(columns: NDArray, hours: int) -> NDArray:
    """Centre and scale all but the hours' columns. One that hardly varies becomes 0."""
    rest = columns[:, hours:]
    spread = rest.std(axis=0)
    spread *= spread > 1e-4 * np.abs(rest).max(axis=0)
    return np.column_stack([columns[:, :hours], ratio(rest - rest.mean(axis=0), spread, 0)])


def _beyond_counters(power: NDArray, loads: NDArray, steps: _Steps) -> NDArray[np.float64]:
    """Return what a station drew beyond its counters, as a share of its mean power."""
    columns = _scaled(np.column_stack([steps.hours, loads, steps.is_after]), steps.hours.shape[1])
    coefficients, used = _fit(power, columns, np.ones(len(power), dtype=bool))
    beyond = power - columns[:, :-1] @ coefficients[:-1]
    return np.where(used, beyond / power[used].mean(), np.nan)


def _effect(
    power: NDArray, columns: NDArray, in_slot: NDArray[np.bool_], steps: _Steps, has_own_hours: bool
) -> _Effect:
    hours = steps.hours.shape[1]
    columns = np.column_stack([_scaled(columns, hours), steps.is_after * has_own_hours])
    coefficients, used = _fit(power, columns, ~(steps.is_after & (in_slot | (not has_own_hours))))
    saving_w = columns @ coefficients - power
    # An error in the unchanged hours moves `d`, and so the estimate.
    weights = np.where(in_slot, 1, -1.0 * has_own_hours * in_slot.sum() / max((~in_slot).sum(), 1))
    before = ~steps.is_after
    errors = np.bincount(steps.day[before], np.where(used, saving_w * weights, 0)[before])
    # Errors of the fit's own periods are smaller than those of new ones.
    fitted = used.sum()
    inflation = np.sqrt(fitted / max(fitted - (columns.shape[1] - hours), 1))
    # The further traffic and weather have moved from the fitted ones, the more its error counts.
    target = columns[in_slot & steps.is_after].sum(axis=0)
    influence = np.linalg.lstsq(columns[used].T, target, rcond=1e-9)[0]
    share = steps.is_after.sum() / before.sum()
    plain = np.square(weights * np.where(before, share, ~in_slot))[used].sum()
    direct = (in_slot & steps.is_after).sum()
    inflation *= np.sqrt(max((direct + influence @ influence) / (direct + plain), 1))
    return _Effect(saving_w, errors * inflation, float(coefficients[-1]))


def _half_width(
    effects: list[_Effect], placebos: list[_Effect], found: NDArray, days_after: float
) -> float:
    """Return half of the 95% interval of the summed saving, in watts times steps."""
    errors = np.sum([each.errors_w for each in effects], axis=0)
    deviation = float(np.sqrt(shift_variance(errors, days_after))) * days_after
    factor = float(stdtrit(max(len(errors) - 2, 1), 0.975))
    if placebos:
        variances = shift_variance(np.array([p.errors_w for p in placebos]), days_after)
        scores = ratio(np.square(found), variances * days_after**2, 1)
        # Two stations that agree with their errors are counted in, since few placebos say little.
        count = len(scores) + 2
        factor = max(factor, float(stdtrit(count, 0.975) * np.sqrt((scores.sum() + 2) / count)))
    return factor * deviation
