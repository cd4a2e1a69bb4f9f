"""Carriers that are off already, cells that fall silent, and days that are missing."""

import numpy as np
import polars as pl
import pytest

import greenctl
from greenctl.support.problems import InputError

CELLS = {
    "macro": {"band": "wide", "radio": "plain"},
    "b": {"band": "narrow", "radio": "plain", "covered_by": ["macro"]},
}


def with_zeros(where, days=8):
    load = np.full((days, 24), 0.2)
    load[where] = 0
    return {"macro": np.full(days * 24, 0.3), "b": load.ravel()}


@pytest.mark.parametrize(
    ("counters", "saved_hours"),
    [
        ({"blank": "off"}, 0),
        ({"zero": "off", "blank": "unknown"}, 0),
        ({"blank": "unknown"}, 0),
        ({"zero": "idle", "blank": "off"}, 4),
    ],
)
def test_nightly_zeros_are_saved_only_if_the_carrier_was_on(scenario, counters, saved_hours):
    path = scenario(with_zeros(np.s_[:, 1:5]), counters, cells=CELLS)
    report = greenctl.evaluate(path, "foresight")
    by_day_wh, by_night_wh = 140 + 150 * (0.2 - 0.1), 140
    assert 1000 * report.backtest.saved_kwh == pytest.approx(
        20 * by_day_wh + saved_hours * by_night_wh
    )
    assert report.export.zero_periods == (0 if saved_hours else 32)


@pytest.mark.parametrize("where", [np.s_[:, 1:5], np.s_[5:7, 1:5], np.s_[6:], np.s_[:]])
def test_zeros_that_recur_or_last_must_be_explained(scenario, where):
    with pytest.raises(InputError, match=r"(?s)exactly 0.*`b`.*zero: off"):
        greenctl.load(scenario(with_zeros(where), cells=CELLS))


def test_nightly_zeros_must_be_explained_without_covering_cells_too(scenario):
    with pytest.raises(InputError, match="exactly 0"):
        greenctl.load(scenario(with_zeros(np.s_[:, 1:5])))


def test_a_stray_zero_is_a_reading(scenario):
    path = scenario(with_zeros(np.s_[7, 3]), {"blank": "off"}, cells=CELLS)
    assert greenctl.evaluate(path, "foresight").export.already_off_periods == 0


def test_totals_hold_only_the_periods_that_were_scored(cli, scenario):
    load = np.full(6 * 24, 0.1)
    load[2 * 24 : 5 * 24] = np.nan
    path = scenario({"a": load}, {"holdout_days": 4})
    totals = greenctl.evaluate(path, "foresight").backtest
    assert (totals.kwh, totals.saved_kwh) == pytest.approx((155 * 0.024, 75 * 0.024))
    assert totals.saved_kwh_per_year == pytest.approx(75 * 8.76)
    said = " ".join(cli("evaluate", path, "--policy", "foresight").stdout.split())
    assert "1.8 kWh in the 25.0% of 4 held-out days that could be scored" in said


@pytest.mark.parametrize(
    ("hours", "value", "blank", "stays_on"),
    [
        (1, np.nan, "unknown", False),
        (48, np.nan, "unknown", True),
        (3, 0.0, "unknown", True),
        (5, np.nan, "off", True),
        (48, np.nan, "off", True),
    ],
)
def test_no_carrier_is_shut_down_onto_a_silent_cell(
    cli, scenario, daily_loads, hours, value, blank, stays_on
):
    loads = dict(zip(CELLS, daily_loads(2, 12).values(), strict=True))
    loads["macro"][-hours:] = value
    if blank == "off":
        loads["b"].reshape(-1, 24)[:, 1:5] = np.nan
    path = scenario(loads, {"blank": blank, "holdout_days": 4}, cells=CELLS)
    result = cli("optimize", path, "--algo", "cart", "--out", "plan")
    carrier = pl.read_csv("plan/schedule.csv").filter(cell="b")["carrier"]
    assert set(carrier) == ({"on"} if stays_on else {"on", "off"})
    assert ("no load is reported" in result.stderr) == stays_on


@pytest.mark.parametrize(
    "gap", [np.s_[-15:-9], np.s_[-12:-11], np.s_[-40:-12], np.s_[-24 * 5 :], np.s_[-24 * 6 : -3]]
)
def test_an_outage_is_not_scheduled_again_but_a_routine_is(cli, scenario, daily_loads, gap):
    loads = dict(zip(("hit", "nightly", "other"), daily_loads(3, 14).values(), strict=True))
    loads["hit"][gap] = np.nan
    loads["nightly"].reshape(-1, 24)[:, 1:5] = np.nan
    cli("optimize", scenario(loads, {"blank": "off", "holdout_days": 3}), "--out", "plan")
    off = pl.read_csv("plan/schedule.csv").filter(carrier="off").select("cell", "from", "until")
    assert off.rows() == [("nightly", "2026-06-15 01:00", "2026-06-15 05:00")]


@pytest.mark.parametrize(("days", "is_off"), [(19, False), (20, False), (21, True), (22, True)])
def test_a_weekday_routine_is_scheduled_on_weekdays_only(cli, scenario, daily_loads, days, is_off):
    loads = daily_loads(3, days)
    loads["c00"].reshape(-1, 24)[np.arange(days) % 7 < 5, 1:5] = np.nan
    cli("optimize", scenario(loads, {"blank": "off", "holdout_days": 3}), "--out", "plan")
    assert ("off" in pl.read_csv("plan/schedule.csv")["carrier"]) == is_off


def test_an_outage_of_zeros_does_not_lower_the_plan_a_week_later(cli, scenario, daily_loads):
    def at_noon(folder):
        rows = pl.read_csv(f"{folder}/schedule.csv").filter(cell="c00")
        return rows.filter(pl.col("from") <= "2026-06-23 12:00")["capacity_pct"][-1]

    loads = daily_loads(30, 22)
    cli("optimize", scenario(loads, {"holdout_days": 3}), "--out", "usual")
    loads["c00"][15 * 24 + 9 : 15 * 24 + 14] = 0
    cli("optimize", scenario(loads, {"holdout_days": 3}), "--out", "after")
    assert at_noon("after") >= at_noon("usual")


def test_a_cell_that_knows_only_a_weekend_stays_on_for_monday(cli, scenario, daily_loads):
    loads = daily_loads(5, 21)
    loads["c00"][:-48] = np.nan
    cli("optimize", scenario(loads, {"holdout_days": 3}), "--out", "plan")
    least = pl.read_csv("plan/schedule.csv").group_by("cell").agg(pl.min("capacity_pct"))
    assert least.filter(capacity_pct=100)["cell"].to_list() == ["c00"]
