"""What users lose, and the limits that keep a carrier on for them."""

import numpy as np
import polars as pl
import pytest

import greenctl
from greenctl.studies.counters.planning.backtest import Backtester
from greenctl.studies.counters.planning.fleet import compile_fleet
from greenctl.studies.counters.planning.users import user_impact

CELLS = {
    "macro": {"band": "wide", "radio": "plain"},
    "b": {"band": "wide", "radio": "plain", "covered_by": ["macro"]},
}
COLUMNS = {"time": "time", "cell": "cell", "load": "load"}
NIGHT = np.arange(12 * 24) % 24 < 8


@pytest.fixture
def pair(scenario, table_of):
    """A carrier and its cover, with 10% load each for eight hours a night, and 60% by day."""

    def make(uplink=0.05, counters=(), **qos):
        load = np.where(NIGHT, 0.1, 0.6)
        mbps = {"macro": 40 * (1.02 - load), "b": 80 * (1.02 - load)}
        export = table_of(
            dict.fromkeys(CELLS, load), mbps=mbps, uplink=dict.fromkeys(CELLS, uplink)
        )
        columns = COLUMNS | {"throughput_mbps": "mbps", "uplink_load": "uplink"}
        stated = {"columns": columns} | dict(counters)
        return scenario(export, stated, cells=CELLS, qos={"max_load_pct": 80} | qos)

    return make


def test_the_loss_follows_each_cells_own_curve(cli, pair):
    users = greenctl.optimize(pair()).users
    assert (users.worst_cell, users.median_loss_pct, users.moved_loss_pct) == (
        "macro",
        pytest.approx(100 * (1 - 0.82 / 0.92), rel=1e-4),
        pytest.approx(100 * (1 - 40 * 0.82 / (80 * 0.92)), rel=1e-4),
    )
    assert users.least_throughput_mbps == pytest.approx(40 * 0.82, rel=1e-4)
    verdict = " ".join(cli("optimize", pair(), "--out", "run").stdout.split("\n\n")[0].split())
    assert all(loss in verdict for loss in ("11%", "55%", "32.8 Mbit/s"))


@pytest.mark.parametrize(
    ("keys", "reason"),
    [({"min_throughput_mbps": 34}, "less than 34 Mbit/s"), ({"uplink": 0.45}, "uplink")],
)
def test_a_limit_keeps_the_carrier_on_and_is_named(pair, keys, reason):
    report = greenctl.optimize(pair(**keys))
    assert reason in report.kept_on["b"]
    for plan in (report.standing, report.day_ahead, report.live, *report.baselines.values()):
        assert plan.backtest.shutdown_pct == 0 or not plan.qos.met


@pytest.mark.parametrize(
    ("column", "value", "hours"), [("keep_on", "NSA anchor", 0), ("protected_hours", "0-2", 6)]
)
def test_the_inventory_keeps_a_carrier_on(scenario, write, column, value, hours):
    write("cells.csv", f"cell,covered_by,{column}\nmacro,,\nb,macro,{value}\nc,macro,")
    loads = dict.fromkeys(("macro", "b", "c"), np.where(NIGHT, 0.05, 0.6))
    report = greenctl.optimize(scenario(loads, {"inventory": "cells.csv", "cell": CELLS["macro"]}))
    off = [report.cells[name].states.get("off") for name in "bc"]
    assert [24 * use.time_pct / 100 if use else 0 for use in off] == pytest.approx([hours, 8])
    assert report.kept_on == (None if hours else {"b": value})


@pytest.fixture
def before_the_trial(shared, tmp_path):
    table = pl.read_csv(shared / "data/trial/counters.csv.gz", infer_schema=False)
    table.filter(pl.col("Start Time") < "2026-03-30").write_csv(tmp_path / "before.csv")
    changes = {"counters.file": str(tmp_path / "before.csv")}
    return greenctl.load(shared / "scenarios/trial.yaml", set=changes)


def test_the_trials_weak_sectors_stay_on(shared, before_the_trial, tmp_path):
    for name, scenario in (("early", before_the_trial), ("all", shared / "scenarios/trial.yaml")):
        report = greenctl.optimize(scenario, "cart", out=tmp_path / name)
        windows = pl.read_csv(tmp_path / name / "windows.csv")
        assert not windows["cell"].str.starts_with("SYN001-1").any()
        assert "uplink" in report.kept_on["SYN001-1-L2600"]
        weak = windows.filter(pl.col("cell").str.starts_with("SYN006-1"))
        assert all("06:00" <= row["from"] < row["until"] for row in weak.rows(named=True))
        assert report.standing.qos.met


def test_the_trials_throughput_is_foreseen_from_the_weeks_before(shared, before_the_trial):
    fleet = compile_fleet(before_the_trial)
    trial = compile_fleet(greenctl.load(shared / "scenarios/trial.yaml"))
    week, start = 7 * 24, fleet.readings.holdout_start
    plan = trial.as_operated(start + week, start + 2 * week)
    expected = user_impact(fleet, Backtester(fleet, start).score(plan))[1]["throughput_mbps"]
    nights = trial.readings.already_off.any(axis=0)
    covers = np.flatnonzero(~np.isnan(expected))
    measured = trial.readings.throughput_mbps[covers][:, nights]
    assert len(covers) == 30
    assert np.median(np.abs(expected[covers] / measured.mean(axis=1) - 1)) < 0.03
    assert np.median(np.abs(expected[covers, None] / measured - 1)) < 0.1
