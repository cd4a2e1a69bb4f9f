"""What a kWh costs and emits in each period, and what some energy then comes to."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenctl.scenario.models.tariff import DAY_MIN, Tariff, by_minute
from greenctl.support.problems import Problem

if TYPE_CHECKING:
    from greenctl.radio.rate_tables import RateSeries
    from greenctl.scenario.models.scenario import Scenario

DAY_S = 60 * DAY_MIN
Values = NDArray[np.float64]


class Periods(Protocol):
    """Evenly spaced periods with dates, as the clock of an export has them."""

    @property
    def start_s(self) -> int:
        """Seconds since 1970: in UTC if `zoned`, and otherwise on the wall clock."""

    @property
    def step_s(self) -> int: ...

    @property
    def offset_s(self) -> NDArray[np.int64]:
        """[period]: how far the wall clock is ahead of that scale."""

    @property
    def zoned(self) -> bool: ...


@dataclass(frozen=True)
class Bill:
    """Some energy, with its cost and emissions where the tariff states them."""

    kwh: float
    cost: float | None
    co2_kg: float | None
    currency: str | None

    def times(self, factor: float) -> Bill:
        cost, co2_kg = (
            None if part is None else part * factor for part in (self.cost, self.co2_kg)
        )
        return Bill(self.kwh * factor, cost, co2_kg, self.currency)


@dataclass(frozen=True)
class Rates:
    """Each period's mean price and emissions, as [period]. None where the tariff has none."""

    price_per_kwh: Values | None = None
    co2_g_per_kwh: Values | None = None
    currency: str | None = None

    def __getitem__(self, periods: slice | NDArray) -> Rates:
        price, co2_g = self.price_per_kwh, self.co2_g_per_kwh
        return Rates(
            None if price is None else price[periods],
            None if co2_g is None else co2_g[periods],
            self.currency,
        )

    def bill(self, kwh: ArrayLike) -> Bill:
        """Return the sum over periods of kWh x rate. `kwh` is [..., period]; NaN counts as 0."""
        energy = np.asarray(kwh)
        total = np.nansum(energy, axis=tuple(range(energy.ndim - 1)), dtype=np.float64)
        price, co2_g = self.price_per_kwh, self.co2_g_per_kwh
        return Bill(
            float(total.sum()),
            None if price is None else float(total @ price),
            None if co2_g is None else float(total @ co2_g) / 1000,
            self.currency,
        )


def day_rates(tariff: Tariff | None, periods: int) -> Rates:
    """Return the rates in equal steps from midnight. A table gives its mean at each time of day.

    Raises ProblemsFound.
    """
    starts_s, step_s = np.arange(periods) * DAY_S / periods, DAY_S / periods
    return _rates(
        tariff,
        lambda day: _in_day(day, starts_s, step_s),
        lambda series: (
            _in_day(series.mean_day(), starts_s, step_s) if periods > 1 else np.array([series.mean])
        ),
    )


def dated_rates(tariff: Tariff | None, clock: Periods, needed: slice | NDArray) -> Rates:
    """Return the rates in all the periods of a clock. Raises ProblemsFound.

    A table must hold the `needed` periods, which are those that are billed. For any other that it
    lacks, it gives its mean at that time of day.
    """
    wall_s = clock.start_s + clock.step_s * np.arange(len(clock.offset_s)) + clock.offset_s

    def from_table(series: RateSeries) -> Values:
        values = series.during(clock, needed)
        if (lacking := np.isnan(values)).any():
            values[lacking] = _in_day(series.mean_day(clock), wall_s[lacking], clock.step_s)
        return values

    return _rates(tariff, lambda day: _in_day(day, wall_s, clock.step_s), from_table)


def check(scenario: Scenario) -> Iterator[Problem]:
    """Read the tariff's tables. Raises ProblemsFound."""
    day_rates(scenario.tariff, 1)
    return iter(())


def _rates(
    tariff: Tariff | None,
    from_day: Callable[[Values], Values],
    from_table: Callable[[RateSeries], Values],
) -> Rates:
    if tariff is None:
        return Rates()
    found, currency = {}, tariff.currency
    for key in ("price_per_kwh", "co2_g_per_kwh"):
        stated = getattr(tariff, key)
        if isinstance(stated, dict):
            found[key] = from_day(np.array(by_minute(stated), dtype=np.float64))
        elif isinstance(stated, int | float):
            found[key] = from_day(np.full(DAY_MIN, float(stated)))
        elif stated is not None:
            from greenctl.radio.rate_tables import read_rates

            series = read_rates(tariff, key)
            found[key], currency = from_table(series), currency or series.currency
    return Rates(**found, currency=(currency or None) if "price_per_kwh" in found else None)


def _in_day(day: Values, starts_s: NDArray, step_s: float) -> Values:
    """Return the mean of `day`, which is [minute], over periods that start at these wall times."""
    # Differences from the first value are summed, so that a constant stays exact.
    integral = np.append(0, np.cumsum(day - day[0])) * 60

    def until(seconds: NDArray) -> Values:
        days, rest_s = np.divmod(seconds, DAY_S)
        return days * integral[-1] + np.interp(rest_s / 60, np.arange(DAY_MIN + 1), integral)

    starts_s = starts_s % DAY_S
    return (day[0] + (until(starts_s + step_s) - until(starts_s)) / step_s).round(12)
