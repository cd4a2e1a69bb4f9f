"""The RRC study over a day."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.scenario.diagnostics import ScenarioError

TARIFF = {"price_per_kwh": {"00:00-12:00": 0.1, "12:00-24:00": 0.4}, "co2_g_per_kwh": 250}


@settings(max_examples=5)
@given(st.lists(st.sampled_from([0, 20, 60, 100, 200]), min_size=2, max_size=2), st.booleans())
def test_a_day_is_its_periods_run_alone(testbed, users, profile, hotspot_apart):
    own = profile[::-1] if hotspot_apart else profile
    changes = {"day.profile": profile, "ue_groups.hotspot.profile": own, "tariff": TARIFF}
    report = greenctl.evaluate(testbed, "exact", set=changes)
    alone = [
        greenctl.evaluate(testbed, "exact", set=users(pct * 5 // 2, pct * 3, pct * 2, hot * 8))
        for pct, hot in zip(profile, own, strict=True)
    ]
    night, noon = (12 * run.energy.mean_power_w / 1000 for run in alone)
    day = report.day
    assert [p.states for p in day.periods] == [
        {name: cell.state for name, cell in run.cells.items()} for run in alone
    ]
    expected = night + noon, 0.1 * night + 0.4 * noon, 0.25 * (night + noon)
    assert (day.kwh, day.cost, day.co2_kg) == pytest.approx(expected)
    assert report.energy.cost_per_year == pytest.approx(365 * day.cost)
    assert sum(c.mean_power_w for c in report.cells.values()) == pytest.approx(day.kwh / 0.024)
    assert report.qos.met == all(run.qos.met for run in alone)


def test_one_overloaded_hour_misses_the_limit_and_is_shown(testbed, cli, tmp_path):
    profile = f"ue_groups.sector-2.profile={[50] * 19 + [220] + [50] * 4}"
    run = tmp_path / "run"
    shown = cli("evaluate", testbed, "--policy", "exact", "--set", profile, "--out", run)
    report = greenctl.open_run(run).report
    assert (shown.exit_code, report.qos.overloaded_cells) == (4, ["n28", "n78-2"])
    assert report.cells["n78-2"].period == "19:00"
    assert "19:00" in shown.stdout
    rows = csv.reader((run / "states.csv").read_text().splitlines())
    hours = [row[1:3] for row in rows if row[0] == "n78-2"]
    assert hours == [["00:00", "19:00"], ["19:00", "20:00"], ["20:00", "24:00"]]
    assert cli("report", run, "--out", tmp_path / "page").exit_code == 0
    assert "States over the day" in (tmp_path / "page" / "report.html").read_text("utf-8")


def test_saved_trees_follow_a_day_and_warn_once(testbed, trained):
    changes = {"day.profile": [10, 10, 50, 100, 130, 70]}
    trees, exact = (greenctl.evaluate(testbed, p, set=changes) for p in (trained[0], "exact"))
    assert trees.day.periods[2:] == exact.day.periods[2:]
    (warning,) = trees.warnings
    assert warning.startswith("at 00:00 and in 1 later period, the population is below")


def test_trees_are_trained_up_to_the_days_peak(testbed):
    hotspot = {"ue_groups.hotspot.count_range": None, "ue_groups.hotspot.profile": [5, 260]}
    report = greenctl.optimize(testbed, "cart", set=hotspot | {"optimizers.cart.populations": 500})
    assert report.users["hotspot"] == 2080
    assert report.cells["n258"].decided_by != "range"


def test_a_day_past_the_limit_is_refused(testbed):
    with pytest.raises(ScenarioError, match="the busiest period has"):
        greenctl.load(testbed, set={"day.profile": [5000], "ue_groups.hotspot.count": 10**6})
