import json

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

import greenctl
from greenctl.studies.counters.forecast import model as forecast_model
from greenctl.studies.counters.forecast.forms import Forms
from greenctl.studies.counters.forecast.training import train
from greenctl.studies.counters.planning.baselines import Baselines
from greenctl.studies.counters.planning.fleet import compile_fleet
from greenctl.studies.counters.planning.hardware import OFF
from greenctl.studies.counters.planning.routines import Routines
from greenctl.studies.counters.plot_data import CounterPlotData
from greenctl.support.problems import InputError
from greenctl.support.progress import silent

BOOSTER = {"band": "narrow", "radio": "plain", "covered_by": ["c00"]}
COLUMNS = {"time": "time", "cell": "cell", "load": "load", "users": "users", "volume": "volume"}


@pytest.mark.parametrize(
    ("model", "cut", "blank", "zero"),
    [
        ("tree", 0, "unknown", "unknown"),
        ("boosting", 37, "unknown", "idle"),
        ("tree", 96, "unknown", "off"),
        ("tree", 37, "off", "off"),
        ("tree", 96, "off", "idle"),
        ("tree", 110, "off", "unknown"),
    ],
)
def test_no_decision_changes_when_later_data_changes(
    scenario, daily_loads, table_of, model, cut, blank, zero
):
    def decisions(loads):
        users, volume = ({c: v**power * 50 for c, v in loads.items()} for power in (0.8, 1.1))
        export = table_of(loads, 15, users=users, volume=volume)
        stated = {"columns": COLUMNS, "holdout_days": 2, "load_unit": "peak"}
        path = scenario(export, stated | {"blank": blank, "zero": zero}, cells={"c01": BOOSTER})
        fleet = compile_fleet(greenctl.load(path, set={"optimizers.cart.model": model}))
        routines, baselines = Routines(fleet), Baselines(fleet)
        policy = train(fleet, routines, silent)[0]
        forms = Forms(fleet, routines, policy)
        plans = [forms.held_out(form).plan for form in ("day-ahead", "live", "standing")]
        return policy, plans + [
            baselines.plan(n) for n in ("night", "threshold", "tuned-threshold")
        ]

    loads, first, rng = daily_loads(5, 6, 96), 4 * 96 + cut, np.random.default_rng(0)
    policy, plans = decisions(loads)
    for load in loads.values():
        load[first:] = rng.choice([0.0, 2.0, 2.0, np.nan], len(load)).repeat(8)[first : len(load)]
    loads["c01"][first:] = 0.5  # A shutdown that does harm is the one thing that is taken back.
    same_policy, changed = decisions(loads)

    assert same_policy == policy
    for before, after in zip(plans, changed, strict=True):
        np.testing.assert_array_equal(before[:, : cut + 1], after[:, : cut + 1])
    day_end = (cut // 96 + 1) * 96
    np.testing.assert_array_equal(plans[0][:, :day_end], changed[0][:, :day_end])
    np.testing.assert_array_equal(plans[2], changed[2])
    assert all((plan == OFF).any() for plan in plans[:3])
    assert (plans[1] != changed[1]).any()


def test_the_limit_holds_when_days_get_noisier_than_in_training(scenario, daily_loads):
    loads, rng = daily_loads(100, 9), np.random.default_rng(2)
    for load in loads.values():
        load[-96:] = (load[-96:] * rng.lognormal(0, 0.12, 96)).clip(0, 1)
    report = greenctl.optimize(scenario(loads, {"holdout_days": 4, "plan": "live"}), "cart")
    assert report.qos.shortfall_pct <= 1.1
    assert report.backtest.share_of_foresight_pct > 70


def test_a_cell_without_history_stays_at_full_capacity(scenario, daily_loads):
    loads = daily_loads(10, 5)
    loads["c00"][:-20] = np.nan
    report = greenctl.optimize(scenario(loads), "cart")
    assert list(report.cells["c00"].states) == ["L2S2"]
    assert report.cells["c01"].saving_pct > 5
    assert report.full_capacity_pct == pytest.approx(100 * 20 / (20 + 9 * 24))


@pytest.mark.parametrize("hours", [25, 48, 60, 96])
def test_a_short_export_saves_nothing_and_says_so(scenario, daily_loads, hours):
    report = greenctl.optimize(scenario({"a": daily_loads(1, 4)["c00"][:hours]}), "cart")
    assert (report.energy.saving_pct, report.qos.shortfall_pct) == (0, 0)
    assert "stays at full capacity" in report.warnings[0]


def test_a_saved_run_gives_the_same_backtest_or_says_why_not(
    scenario, daily_loads, table_of, tmp_path
):
    loads, run = daily_loads(10, 6), tmp_path / "run"
    trained = greenctl.optimize(scenario(loads), "cart", out=run)
    again = greenctl.evaluate(scenario(loads), run)
    assert (again.cells, again.day_ahead, again.warnings) == (
        trained.cells,
        trained.day_ahead,
        None,
    )
    other = greenctl.evaluate(scenario(loads, {"holdout_days": 3}, qos={"max_load_pct": 50}), run)
    assert "qos.max_load_pct" in other.warnings[0]
    assert "may have seen them" in other.warnings[1]
    with pytest.raises(InputError, match="steps of 60 min"):
        greenctl.evaluate(scenario(table_of(loads, 30)), run)


def test_the_command_leaves_a_schedule_for_the_whole_next_day(cli, examples, tmp_path):
    result = cli("optimize", examples / "fleet-counters.yaml", "--algo", "cart", "--out", "run")
    assert result.exit_code == 0
    assert len(result.stdout.splitlines()) <= 24
    schedule = pl.read_csv(tmp_path / "run/schedule.csv")
    for _, rows in schedule.group_by("cell"):
        assert [*rows["from"], "2026-03-17 00:00"] == ["2026-03-16 00:00", *rows["until"]]
    off = schedule.filter(carrier="off")
    assert len(off) > 0
    assert off["cell"].str.ends_with("n78").all()
    eight = "2026-03-16 08:00"
    protected = schedule.filter(pl.col("from") <= eight, pl.col("until") > eight)
    assert protected["capacity_pct"].to_list() == [100] * 21
    thresholds = pl.read_csv(tmp_path / "run/thresholds.csv").filter(carrier="off")
    assert len(thresholds) > 0
    assert (thresholds["covering_activation_pct"] < thresholds["covering_deactivation_pct"]).all()
    figures = CounterPlotData(**json.loads((tmp_path / "run/figures.json").read_bytes()))
    assert np.shape(figures.hours.capacity_pct) == (21, 24)
    assert len(figures.fleet.forecast_pct) == 96


def test_saved_boosted_trees_predict_as_scikit_learn_does(monkeypatch):
    rng, fitted = np.random.default_rng(0), []
    fit = HistGradientBoostingRegressor.fit
    monkeypatch.setattr(
        HistGradientBoostingRegressor, "fit", lambda *a: fitted.append(a[0]) or fit(*a)
    )
    names = forecast_model.TREE_FEATURES
    inputs = rng.random((1500, len(names)), dtype=np.float32)
    start, trees = forecast_model._boost(inputs, names, 0.1 + inputs[:, 3] * rng.random(1500), 0)
    copied = np.exp(start + forecast_model._sum_of(trees, inputs, names))
    np.testing.assert_allclose(copied, fitted[0].predict(inputs))
    assert np.ptp(copied) > 0.2


def test_real_counters(shared):
    report = greenctl.optimize(shared / "scenarios/fleet-counters.yaml", "cart")
    for form, least_pct in ((report, 70), (report.day_ahead, 77), (report.live, 80)):
        assert form.qos.met
        assert form.backtest.share_of_foresight_pct >= least_pct
    assert (len(report.cells), len(report.held_out.unscored_cells)) == (666, 296)


def test_real_activity(shared):
    changes = {
        "counters.file": str(shared / "data/milan"),
        "counters.columns": {"time": "time", "cell": "square_id", "load": "internet"},
        "counters.load_unit": "peak",
        "counters.holdout_days": 14,
    }
    report = greenctl.optimize(shared / "scenarios/fleet-counters.yaml", "cart", set=changes)
    assert all(form.qos.met for form in (report, report.day_ahead, report.live))
    assert report.live.backtest.share_of_foresight_pct >= 88


def scheduled_capacity(folder):
    """Return the fleet's mean capacity at noon."""
    rows = pl.read_csv(folder / "schedule.csv", try_parse_dates=True)
    noon = rows["from"].min().replace(hour=12)
    return rows.filter(pl.col("from") <= noon, pl.col("until") > noon)["capacity_pct"].mean()


def test_a_coming_holiday_lowers_the_schedule_and_a_past_one_does_not(
    scenario, daily_loads, tmp_path
):
    def planned(name, quiet_days, holidays=()):
        loads = daily_loads(30, 25)
        for load in loads.values():
            load.reshape(-1, 24)[[5, 6, 12, 13, 19, 20, *quiet_days]] *= 0.2
        path = scenario(loads, {"holidays": list(holidays), "holdout_days": 8})
        greenctl.optimize(path, out=tmp_path / name)
        return scheduled_capacity(tmp_path / name)

    usual = planned("usual", [])
    assert planned("past", [18]) > usual - 3
    assert planned("coming", [], ["2026-06-26"]) < usual - 10


def test_a_schedule_is_as_careful_as_its_backtest_asks(scenario, daily_loads, table_of, tmp_path):
    loads = daily_loads(30, 13)
    rng = np.random.default_rng(1)
    for load in loads.values():
        load[-48:] = (load[-48:] * rng.lognormal(0, 0.5, 48)).clip(0, 1)
    ahead = {name: load[-24:] for name, load in loads.items()}
    path = scenario({name: load[:-24] for name, load in loads.items()})
    assert not greenctl.optimize(path, out=tmp_path / "run").day_ahead.qos.met
    short = 0
    for row in (
        pl.read_csv(tmp_path / "run/schedule.csv")
        .filter(pl.col("capacity_pct") < 100)
        .rows(named=True)
    ):
        hours = slice(int(row["from"][11:13]), int(row["until"][11:13]) or 24)
        short += (ahead[row["cell"]][hours] > 0.8 * row["capacity_pct"] / 100).sum()
    assert short <= 0.01 * 30 * 24
