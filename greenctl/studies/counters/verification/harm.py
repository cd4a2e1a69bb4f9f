"""The cells whose load, throughput or carried traffic got worse with the change.

Covering cells are meant to fill up and slow down a little. Harm is what goes past the scenario's
limits, more often than the cell's own past and the growth of traffic explain.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, stdtr

from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.verification.changes import Change, summed
from greenctl.studies.counters.verification.expected import expected, shift_variance, with_placebos
from greenctl.studies.counters.verification.periods import Periods, ratio
from greenctl.studies.counters.verification.report import CellOutcome

FALSE_ALARMS = 0.02
"""The chance that a harmless change has any cell named, shared among all the tests."""
LOST_TRAFFIC, LOST_THROUGHPUT = 0.05, 0.5
"""The least shares that count. The second holds where `qos.min_throughput_mbps` is not stated."""
_LEAST_DAYS, _LEAST_PLACEBOS = 3, 5


@dataclass(frozen=True)
class _Finding:
    cell: int
    chance: float
    words: str


@dataclass(frozen=True)
class _Counter:
    """One counter of the cells that felt the change, as [cell, period]. NaN in all other slots."""

    values: NDArray[np.float32]
    growth: NDArray[np.float32]
    """[cell, 1]: what those slots would read after the change without it, over what they did."""
    usual: NDArray[np.float32]
    """[cell]: that expected mean."""
    after: NDArray[np.float32]
    """[cell]: the mean after the change."""


def cell_outcomes(fleet: Fleet, periods: Periods, change: Change) -> dict[str, CellOutcome]:
    """Return how each cell fared that stayed on while it felt the change."""
    readings, qos = fleet.readings, fleet.scenario.qos
    cells = np.flatnonzero(change.felt.any(axis=1))
    load, uplink, throughput = (
        None if values is None else _counter(values[:, periods.span], periods, change, cells)
        for values in (readings.load, readings.uplink_load, readings.throughput_mbps)
    )
    assert load is not None
    allowed, findings = qos.max_shortfall_pct / 100, list[_Finding]()
    for counter, name in ((load, "load"), (uplink, "uplink load")):
        if counter is not None:
            words = f"{name} above {qos.max_load_pct:g}%"
            findings += _past_limit(counter, 1, qos.max_load_pct / 100, periods, allowed, words)
    if throughput is not None:
        least = qos.min_throughput_mbps
        words = f"throughput below {f'{least:g} Mbit/s' if least else 'half of the usual'}"
        limit = least or LOST_THROUGHPUT * throughput.usual[:, None]
        findings += _past_limit(throughput, -1, limit, periods, allowed, words)
    is_on = ~np.isnan(load.after)
    lost = {} if readings.volume is None else _lost_traffic(fleet, periods, change)
    for row in np.flatnonzero(is_on).tolist():
        share, chance = lost.get(change.group[cells[row]], (0, 1))
        if share >= LOST_TRAFFIC:
            findings.append(_Finding(row, chance, f"its sector carried {share:.0%} less traffic"))
    tests = is_on.sum() * (1 + (uplink is not None) + (throughput is not None)) + len(lost)
    harm: dict[int, list[str]] = {}
    for finding in (finding for finding in findings if finding.chance * tests < FALSE_ALARMS):
        harm.setdefault(finding.cell, []).append(finding.words)
    return {
        fleet.names[cells[row]]: CellOutcome(
            sector=fleet.inventory.sectors.get(fleet.names[cells[row]]),
            load_pct=100 * float(load.after[row]),
            expected_load_pct=_known(100 * load.usual[row]),
            throughput_mbps=_known(throughput.after[row]) if throughput else None,
            expected_throughput_mbps=_known(throughput.usual[row]) if throughput else None,
            harm=harm.get(row),
        )
        for row in np.flatnonzero(is_on).tolist()
    }


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _counter(values: NDArray, periods: Periods, change: Change, cells: NDArray) -> _Counter:
    usual = expected(values, periods, change.felt, ~change.felt.any(axis=1))[cells]
    values = np.where(change.felt[cells][:, periods.slot], values[cells], np.float32(np.nan))
    # Where a cell is now off, its past is no comparison for the slots in which it is still on.
    is_read = periods.by_slot(values, after=True)[1] > 0
    values[~is_read[:, periods.slot]] = np.nan
    counts = ~np.isnan(values + usual) & periods.is_after

    def mean(part: NDArray, where: NDArray = counts) -> NDArray:
        return ratio(part.sum(axis=1, where=where), where.sum(axis=1))

    growth = ratio(mean(usual), mean(periods.profile(values)[:, periods.slot]), 1)
    after = mean(values, ~np.isnan(values) & periods.is_after)
    return _Counter(values, np.nan_to_num(growth, nan=1)[:, None], mean(usual), after)


def _past_limit(
    counter: _Counter,
    side: int,
    limit: NDArray | float,
    periods: Periods,
    allowed: float,
    words: str,
) -> Iterator[_Finding]:
    """Compare the hours past a limit with those before the change, had traffic then grown alike.

    Given their total, the hours after are binomial if nothing changed. Counts are divided by
    their dispersion between days, since bad hours come in runs.
    """
    values, before = counter.values, periods.days_before
    grown = np.where(periods.is_after, values, values * counter.growth)
    past = periods.by_day(side * grown > side * limit) * min(periods.hours, 1)
    read = periods.by_day(~np.isnan(values)) * min(periods.hours, 1)
    (then, now), (read_then, read_now) = (
        (part[:, :before].sum(axis=1), part[:, before:].sum(axis=1)) for part in (past, read)
    )
    rate = ratio(then, read_then)
    means = rate[:, None] * read[:, :before]
    pearson = ratio((past[:, :before] - means) ** 2, means, 0).sum(axis=1)
    dispersion = np.maximum(pearson / np.maximum((read[:, :before] > 0).sum(axis=1) - 1, 1), 1)
    hours_after = periods.days_after * 24 / max(periods.hours, 1)
    is_material = now - rate * read_now > allowed * hours_after
    days = (past[:, before:] > 0).sum(axis=1)
    for row in np.flatnonzero(is_material & (days >= min(_LEAST_DAYS, int(periods.days_after)))):
        share = read_now[row] / (read_now[row] + read_then[row])
        chance = betainc(now[row] / dispersion[row], then[row] / dispersion[row] + 1, share)
        often = f"{now[row] / read_now[row]:.0%} of the changed hours (expected {rate[row]:.0%})"
        yield _Finding(int(row), float(chance), f"{words} in {often}")


def _lost_traffic(fleet: Fleet, periods: Periods, change: Change) -> dict[int, tuple[float, float]]:
    """Return each changed group's share of traffic lost, and the chance of that without harm."""
    readings, slots = fleet.readings, change.group_slots
    assert readings.volume is not None
    volume = np.where(readings.already_off[:, periods.span], 0, readings.volume[:, periods.span])
    volume[np.isnan(volume).mean(axis=1) > 0.5] = 0
    volume, is_changed = summed(volume, change.group), slots.any(axis=1)
    tested = with_placebos(slots)
    usual = expected(volume, periods, tested, ~is_changed)
    counts = tested[:, periods.slot] & ~np.isnan(volume + usual)
    daily = ratio(periods.by_day(volume * counts), periods.by_day(usual * counts))
    then, now = np.hsplit(daily, [periods.days_before])
    days_then, days_now = ((~np.isnan(part)).sum(axis=1) for part in (then, now))
    lost = ratio(np.nansum(then, axis=1), days_then) - ratio(np.nansum(now, axis=1), days_now)
    deviation = np.sqrt(shift_variance(then, np.maximum(days_now, 1)))
    scores = np.nan_to_num(lost / np.maximum(deviation, 1e-3))
    if (~is_changed).sum() >= _LEAST_PLACEBOS:
        scores /= max(1.4826 * np.median(np.abs(scores[~is_changed])), 1)
    chances = stdtr(np.maximum(days_then - 1, 1), -scores)
    return {g: (float(lost[g]), float(chances[g])) for g in np.flatnonzero(is_changed).tolist()}
