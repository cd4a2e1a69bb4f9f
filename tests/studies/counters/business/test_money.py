from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

import greenctl

HOURS, HELD_OUT = 6 * 24, 3 * 24


@pytest.fixture(params=["2023-03-22", "2023-10-25"])
def billed(request, scenario):
    """An export on Berlin's clock, which changes on the held-out days."""
    first = datetime.fromisoformat(request.param).replace(tzinfo=UTC)
    times = [first + timedelta(hours=hour) for hour in range(HOURS)]
    load = np.random.default_rng(0).uniform(0, 0.7, HOURS).round(2)
    local = (f"{time.astimezone(ZoneInfo('Europe/Berlin')):%Y-%m-%d %H:%M}" for time in times)
    export = "time,cell,load\n" + "".join(f"{t},a,{v}\n" for t, v in zip(local, load, strict=True))

    def backtest(**tariff):
        path = scenario(export, {"timezone": "Europe/Berlin", "holdout_days": 3}, tariff=tariff)
        return greenctl.evaluate(path, "no-sleep").backtest

    return backtest, times, (200 + 300 * load[-HELD_OUT:]) / 1000


def test_money_is_the_sum_of_kwh_times_price(billed, write):
    backtest, times, kwh = billed
    per_mwh = np.random.default_rng(1).normal(10, 80, HOURS).round(2)
    rows = (f"{time.isoformat()},{price}\n" for time, price in zip(times, per_mwh, strict=True))
    write("prices.csv", "Datetime,Price (EUR/MWh)\n" + "".join(rows))
    assert backtest(price_per_kwh="prices.csv").cost == pytest.approx(
        kwh @ per_mwh[-HELD_OUT:] / 1000, abs=1e-6
    )


def test_co2_is_the_sum_over_a_published_table(billed, shared):
    backtest, times, kwh = billed
    path = shared / "data/grid/DE-LU_2023_carbon.csv"
    header, *rows = (row.split(",") for row in path.read_text("utf-8").splitlines())
    by_time = {row[0]: float(row[5]) for row in rows}
    grams = [by_time[f"{time:%Y-%m-%d %H:%M:%S}"] for time in times[-HELD_OUT:]]
    table = {"file": str(path), "columns": {"value": header[5]}}
    assert backtest(co2_g_per_kwh=table).co2_kg == pytest.approx(kwh @ grams / 1000)
