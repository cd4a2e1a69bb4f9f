from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from greenctl.radio.tariffs import dated_rates, day_rates
from greenctl.reporting.energy import summarize_energy
from greenctl.scenario.models.tariff import Tariff
from greenctl.support.problems import InputError

BERLIN = ZoneInfo("Europe/Berlin")
ALL = slice(None)
NIGHT_AND_DAY = {"22:00-06:00": 0.12, "06:00-22:00": 0.24}


@dataclass
class Clock:
    start_s: int
    step_s: int
    offset_s: np.ndarray
    zoned: bool


def moments(start, count, step_min=60):
    first = datetime.fromisoformat(start).replace(tzinfo=UTC)
    return [(first + timedelta(minutes=step_min * n)).astimezone(BERLIN) for n in range(count)]


def clock_of(start, count, step_min=60, zoned=True):
    times = moments(start, count, step_min)
    offset_s = np.array([int(time.utcoffset().total_seconds()) * zoned for time in times])
    return Clock(int(times[0].timestamp()), step_min * 60, offset_s, zoned)


@pytest.fixture
def prices(write):
    def make(rows, header="Datetime,Price (EUR/MWh)", **keys):
        path = write("prices.csv", "\n".join([header, *(f"{t},{v}" for t, v in rows)]))
        return Tariff(price_per_kwh={"file": path, **keys})

    return make


def test_a_period_across_a_change_of_price_gets_the_mean():
    tariff = Tariff(price_per_kwh={"22:30-06:00": 0.1, "06:00-22:30": 0.3}, co2_g_per_kwh=250)
    rates = day_rates(tariff, 24)
    assert rates.price_per_kwh[[5, 6, 21, 22, 23]].tolist() == [0.1, 0.3, 0.3, 0.2, 0.1]
    assert set(rates.co2_g_per_kwh) == {250}


@given(st.integers(1, 200), st.integers(1, 23), st.floats(-1, 1))
@settings(max_examples=25)
def test_a_flat_load_costs_the_same_in_any_steps(periods, hour, price):
    tariff = Tariff(price_per_kwh={f"0-{hour}": price, f"{hour}-24": 0.3})
    bill = day_rates(tariff, periods).bill(np.full(periods, 24 / periods))
    assert bill.cost == pytest.approx(hour * price + (24 - hour) * 0.3, abs=1e-9)


@pytest.mark.parametrize(
    ("spans", "cause"),
    [
        ({"22:00-06:00": 1}, "no span holds 06:00"),
        ({"22:00-07:00": 1, "06:00-22:00": 2}, "overlaps"),
        ({"night": 1}, "not a span"),
    ],
)
def test_spans_must_cover_the_day_once(spans, cause):
    with pytest.raises(ValidationError, match=cause):
        Tariff(price_per_kwh=spans)


def test_times_of_day_follow_the_wall_clock():
    rates = dated_rates(Tariff(price_per_kwh=NIGHT_AND_DAY), clock_of("2026-03-28", 72), ALL)
    hours = [time.hour for time in moments("2026-03-28", 72)]
    assert rates.price_per_kwh.tolist() == [0.24 if 6 <= hour < 22 else 0.12 for hour in hours]


FORMS = {
    "offsets": ("Datetime", lambda t: t.isoformat(), {}),
    "utc": ("Datetime (UTC)", lambda t: f"{t.astimezone(UTC):%Y-%m-%d %H:%M}", {}),
    "wall": ("Datetime", lambda t: f"{t:%Y-%m-%d %H:%M}", {}),
    "zone": ("Datetime", lambda t: f"{t:%Y-%m-%d %H:%M}", {"timezone": "Europe/Berlin"}),
    "spans": ("MTU (CET/CEST)", lambda t: f"{t:%d.%m.%Y %H:%M} - 01.01.2027 00:00", {}),
    "hours": ("Date,Hours", lambda t: f"{t:%Y-%m-%d,%H:%M}-{t + timedelta(minutes=15):%H:%M}", {}),
    "ends": ("End", lambda t: (t.astimezone(UTC) + timedelta(minutes=15)).isoformat(), {}),
}


@pytest.mark.parametrize("start", ["2026-03-28", "2026-10-24"])
@pytest.mark.parametrize("form", FORMS)
def test_money_is_the_plain_sum_through_clock_changes_and_negative_prices(prices, start, form):
    rng, (header, written, keys) = np.random.default_rng(0), FORMS[form]
    per_mwh, kwh = rng.normal(20, 60, 4 * 72).round(2), rng.random((3, 72))
    rows = zip(map(written, moments(start, 4 * 72, 15)), per_mwh, strict=True)
    tariff = prices(rows, f"{header},Price (EUR/MWh)", **keys)
    bill = dated_rates(tariff, clock_of(start, 72), ALL).bill(kwh)
    plain = sum(kwh[:, n // 4].sum() / 4 * price / 1000 for n, price in enumerate(per_mwh))
    assert (bill.cost, bill.currency) == (pytest.approx(plain), "EUR")


def test_a_market_may_change_its_step(prices):
    times = moments("2026-06-01", 24) + moments("2026-06-02", 96, 15) + moments("2026-06-03", 24)
    tariff = prices((time.isoformat(), time.astimezone(UTC).day) for time in times)
    rates = dated_rates(tariff, clock_of("2026-06-01", 72), ALL)
    assert rates.price_per_kwh == pytest.approx(np.repeat([0.001, 0.002, 0.003], 24))


def test_monthly_prices_hold_until_the_next(prices):
    tariff = prices([("2026-01-01", 20), ("2026-02-01", 30), ("2026-03-01", 40)], "Month,ct/kWh")
    rates = dated_rates(tariff, clock_of("2026-01-31", 40, 1440, zoned=False), ALL)
    assert rates.price_per_kwh == pytest.approx([0.2] + [0.3] * 28 + [0.4] * 11)


def test_a_hole_is_refused_only_where_it_is_billed_and_no_mean_is_asked_for(prices):
    rows = [(t.isoformat(), t.hour) for t in moments("2026-06-01", 72)]
    del rows[30]
    clock = clock_of("2026-06-01", 72)
    with pytest.raises(InputError, match=r"no value for 1 of .* 2026-06-02 08:00"):
        dated_rates(prices(rows), clock, ALL)
    assert dated_rates(prices(rows), clock, slice(48, 72)).price_per_kwh[30] == 0.008
    assert dated_rates(prices(rows, missing="mean"), clock, ALL).price_per_kwh[30] == 0.008


@pytest.mark.parametrize(
    ("header", "value", "cause"),
    [
        ("Time,Price", 80, "names no unit"),
        ("Time,Price DE,Price FR", "0.1,0.2", "just one column"),
        ("Time (UTC),Price", 0.1, "local time is not known"),
    ],
)
def test_what_a_table_leaves_open_is_asked(prices, header, value, cause):
    tariff = prices([(f"2026-06-01 {hour:02}:00", value) for hour in range(24)], header)
    with pytest.raises(InputError, match=cause):
        day_rates(tariff, 24)


def test_two_areas_in_one_table_are_refused(prices):
    rows = [(f"2026-06-01 {hour:02}:00", price) for hour in range(24) for price in (50, 60)]
    with pytest.raises(InputError, match="rows that differ"):
        day_rates(prices(rows), 1)


def test_a_published_carbon_table(shared):
    path, column = shared / "data/grid/DE-LU_2023_carbon.csv", "Carbon Intensity gCO₂eq/kWh (LCA)"
    plain = np.array([float(row.split(",")[5]) for row in path.read_text().splitlines()[1:]])
    with pytest.raises(InputError, match="just one column"):
        day_rates(Tariff(co2_g_per_kwh=path), 1)
    tariff = Tariff(co2_g_per_kwh={"file": path, "columns": {"value": column}})
    kwh = np.random.default_rng(0).random(len(plain))
    bill = dated_rates(tariff, clock_of("2023-01-01", len(plain)), ALL).bill(kwh)
    assert bill.co2_kg == pytest.approx(kwh @ plain / 1000)


def test_a_year_is_priced_as_the_periods_were_and_relative_power_not_at_all():
    tariff = Tariff(price_per_kwh=NIGHT_AND_DAY, currency="EUR")
    assert summarize_energy(1000, 1, 1, tariff).cost_per_year == pytest.approx(8760 * 0.2)
    at_night = day_rates(tariff, 24).bill(np.arange(24) < 6)
    assert summarize_energy(1000, 1, 1, tariff, bill=at_night).cost_per_year == 8760 * 0.12
    relative = summarize_energy(1, 2, 2, tariff, is_relative=True, total_j=5)
    assert (relative.kwh_per_year, relative.cost_per_year, relative.total_j) == (None,) * 3
