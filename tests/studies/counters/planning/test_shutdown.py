import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.studies.counters.planning.baselines import Baselines
from greenctl.studies.counters.planning.fleet import compile_fleet
from greenctl.studies.counters.planning.hardware import OFF
from greenctl.studies.counters.planning.planner import Planner
from greenctl.studies.counters.planning.scoring import SHORT, measured_need, score_plan

MACRO = {"band": "wide", "radio": "plain"}


def booster(*covers, **more):
    return {"band": "narrow", "radio": "plain", "covered_by": list(covers or ["macro"]), **more}


def flat(**loads):
    return {name: np.full(48, load) for name, load in loads.items()}


def powers(path, policy="foresight"):
    report = greenctl.evaluate(path, policy)
    return pytest.approx({name: cell.mean_power_w for name, cell in report.cells.items()}, rel=1e-6)


def test_foresight_takes_the_least_step_that_the_load_fits_in(scenario):
    path = scenario(flat(idle=0.0, just=0.2, over=0.21, full=0.9))
    assert powers(path) == {"idle": 125, "just": 125 + 60, "over": 150 + 63, "full": 200 + 270}
    qos = greenctl.evaluate(path, "foresight").qos
    assert (qos.shortfall_pct, qos.congested_pct) == (0, 25)


def test_totals_follow_from_power_and_tariff(scenario):
    path = scenario(flat(a=0.1), tariff={"price_per_kwh": 0.5, "co2_g_per_kwh": 200})
    totals = greenctl.evaluate(path, "foresight").backtest
    assert (totals.kwh, totals.saved_kwh) == pytest.approx((155 * 0.024, 75 * 0.024))
    assert (totals.cost, totals.co2_kg) == pytest.approx((totals.kwh / 2, totals.kwh / 5))


def test_offloaded_traffic_converts_by_rbs_and_draws_power_where_it_goes(scenario):
    path = scenario(flat(macro=0.3, b=0.4), cells={"macro": MACRO, "b": booster()})
    assert powers(path) == {"macro": 150 + 150 * (0.3 + 0.2), "b": 10}


def test_offloaded_traffic_converts_by_volume_where_given(scenario, table_of):
    export = table_of(flat(macro=0.3, b=0.4), volume=flat(macro=30.0, b=10.0))
    columns = {"time": "time", "cell": "cell", "load": "load", "volume": "volume"}
    path = scenario(export, {"columns": columns}, cells={"macro": MACRO, "b": booster()})
    assert powers(path) == {"macro": 150 + 150 * (0.3 + 0.1), "b": 10}


def test_carriers_go_off_only_while_they_fit_together(scenario):
    cells = {"macro": MACRO, "a": booster(), "b": booster()}
    assert powers(scenario(flat(macro=0.5, a=0.4, b=0.4), cells=cells)) == {
        "macro": 150 + 150 * 0.7,
        "a": 10,
        "b": 150 + 150 * 0.4,
    }


def test_cells_that_cover_each_other_are_never_both_off(scenario):
    cells = {"a": booster("b"), "b": booster("a")}
    assert powers(scenario(flat(a=0.1, b=0.1), cells=cells)) == {"a": 10, "b": 150 + 150 * 0.2}


@pytest.mark.parametrize(("other_load", "watts"), [(0.1, 20), (1.0, 100)])
def test_a_shared_radio_unit_goes_off_with_its_last_carrier(scenario, other_load, watts):
    shared = booster(radio="rru", radio_unit="u")
    path = scenario(
        flat(macro=0.4, a=0.1, b=other_load), cells={"macro": MACRO, "a": shared, "b": shared}
    )
    assert greenctl.evaluate(path, "foresight").cells["a"].mean_power_w == watts


def test_a_unit_that_saves_only_as_a_whole_is_still_shut_down(scenario):
    cells = {"macro": MACRO, "a": booster(radio_unit="u"), "b": booster(radio_unit="u")}
    assert powers(scenario(flat(macro=0.2, a=0.2, b=0.2), cells=cells)) == {
        "macro": 210,
        "a": 10,
        "b": 10,
    }


def test_an_inventory_may_name_the_covering_band(scenario, write):
    write(
        "cells.csv",
        "cell;sector;band;radio;sleep_table;covered_by\n7;s;wide;plain;none;\nb;s;narrow;plain;none;wide",
    )
    path = scenario({"007": np.full(48, 0.3), "b": np.full(48, 0.4)}, {"inventory": "cells.csv"})
    assert powers(path) == {"007": 225, "b": 10}


def test_offloaded_traffic_counts_in_the_covering_cells_shortfall(scenario):
    loads = flat(macro=0.2, b=0.1)
    loads["macro"][25], loads["b"][25] = 0.6, 0.6
    report = greenctl.evaluate(scenario(loads, cells={"macro": MACRO, "b": booster()}), "night")
    assert report.cells["macro"].shortfall_pct == pytest.approx(100 / 24)
    assert report.qos.shortfall_by_hour_pct["01:00"] == 50
    assert not report.qos.met


def test_the_threshold_rule_reacts_a_period_late_and_has_hysteresis(scenario):
    loads = flat(macro=0.2, b=0.2)
    loads["b"][26:32] = 0.1, 0.1, 0.4, 0.8, 0.4, 0.4
    fleet = compile_fleet(greenctl.load(scenario(loads, cells={"macro": MACRO, "b": booster()})))
    assert np.flatnonzero(Baselines(fleet).plan("threshold")[0] == OFF).tolist() == [3, 4, 5]


def test_protected_hours_stay_at_full_capacity(scenario):
    fleet = compile_fleet(greenctl.load(scenario(flat(a=0.1), {"protected_hours": "22:30-02:00"})))
    for policy in ("foresight", "threshold", "tuned-threshold"):
        assert np.flatnonzero(Baselines(fleet).plan(policy)[0] == 3).tolist() == [0, 1, 22, 23]


def test_any_plan_is_enough_for_its_own_forecast_and_keeps_the_dwell_time(scenario):
    ladder = {"radio": "rru", "layers": 2, "sleep_table": "half"}
    cells = {"a": booster("b", "d", **ladder), "b": booster("c", "d"), "c": booster("b", **ladder)}
    fleet = compile_fleet(greenctl.load(scenario(flat(a=0.1, b=0.1, c=0.1, d=0.1), cells=cells)))

    @settings(max_examples=150)
    @given(st.integers(0, 2**32), st.integers(1, 5))
    def check(seed, dwell):
        load = np.random.default_rng(seed).beta(0.7, 2, (4, 48)).astype(np.float32)
        fleet.readings.load[:] = load
        plan = Planner(fleet, dwell).plan(measured_need(fleet, 0, 48))
        assert not (score_plan(fleet, plan, 0).verdict == SHORT).any()
        for cell, steps in enumerate(plan):
            changes = np.flatnonzero(np.diff(steps)) + 1
            falls = steps[changes] < steps[changes - 1]
            assert (np.diff(changes)[falls[1:]] >= dwell).all()
            covers = [
                fleet.names.index(name)
                for name in cells.get("abcd"[cell], {}).get("covered_by", ())
            ]
            assert ((steps != OFF) | (plan[covers] != OFF).any(axis=0)).all()

    check()


def test_thresholds_do_not_wake_a_carrier_by_its_own_shutdown(cli, scenario, daily_loads):
    loads = dict(zip(("macro", "b"), daily_loads(2, 14).values(), strict=True))
    cells = {"macro": MACRO | {"band": "narrow"}, "b": booster(band="wide")}
    cli("evaluate", scenario(loads, cells=cells), "--policy", "tuned-threshold", "--out", "run")
    row = pl.read_csv("run/thresholds.csv").filter(cell="b").row(0, named=True)
    after_pct = row["covering_activation_pct"] + 2 * row["activation_pct"]
    assert 0 < after_pct < row["covering_deactivation_pct"]
