"""A day from the scenario to the report, judged in the slot kernel."""

import csv
import io
import threading

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.studies.packet.day import runner
from greenctl.studies.packet.day.coupled.state import OFF
from greenctl.studies.packet.day.coverage import judge_coverage
from greenctl.studies.packet.day.planner import Planner
from greenctl.studies.packet.policies.rules import no_sleep
from greenctl.studies.packet.simulation.measure import RunLength, measure
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split
from tests.studies.packet.day.days import PROFILE, TABLE, town

ADAPT = {"aau": {"adapt": {"antennas_pct": [100, 50], "tx_offset_db": [0, -6]}}}
SLEEP = {"aau": {"sleep": {"light": {"power_w": 150, "transition_ms": 6}}}}
TARIFF = {"price_per_kwh": {"00:00-08:00": 0.1, "08:00-24:00": 0.3}, "co2_g_per_kwh": 250}
SHORT = {"duration_s": 10, "replications": 2}


def without_timing(report):
    return report.model_dump(exclude={"timing"})


@pytest.fixture(scope="module")
def scenario():
    return town(radios=ADAPT, tariff=TARIFF, gap_ms=1000)


@pytest.fixture(scope="module")
def tuned(scenario):
    return runner.evaluate(scenario, "tuned")


def test_a_days_energy_is_the_sum_of_its_periods(tuned):
    report, day = tuned.report, tuned.report.day
    kwh = np.array([4 * period.power_w / 1000 for period in day.periods])
    assert [period.kwh for period in day.periods] == pytest.approx(kwh)
    expected = kwh.sum(), 0.1 * kwh[:2].sum() + 0.3 * kwh[2:].sum(), 0.25 * kwh.sum()
    assert (day.kwh, day.cost, day.co2_kg) == pytest.approx(expected)
    assert report.energy.mean_power_w == pytest.approx(day.kwh / 0.024)
    assert report.energy.cost_per_year == pytest.approx(365 * day.cost)
    by_state_j = sum(use.energy_j for c in report.cells.values() for use in c.states.values())
    assert by_state_j == pytest.approx(3.6e6 * day.kwh)


def test_the_levers_add_up_to_a_saving_beyond_the_operators_rule(tuned):
    report = tuned.report
    adds_pct = {lever.name: lever.adds_pct for lever in report.day.levers}
    assert list(adds_pct) == ["shutdown", "adaptation"] and min(adds_pct.values()) > 0
    assert sum(adds_pct.values()) == pytest.approx(report.energy.saving_pct)
    assert adds_pct["shutdown"] >= report.baselines["threshold"].energy.saving_pct > 0


def test_the_days_qos_is_that_of_its_worst_period(tuned):
    qos, periods = tuned.report.qos, tuned.report.day.periods
    assert qos.met and all(period.met for period in periods)
    assert qos.coverage_loss_pct == max(period.coverage_loss_pct for period in periods) > 0
    assert qos.throughput_loss_pct == max(period.throughput_loss_pct for period in periods)
    assert qos.user_throughput_p5_mbps == min(p.user_throughput_p5_mbps for p in periods)


def test_the_windows_hold_the_plan_that_was_judged(tuned):
    off = np.zeros(len(PROFILE), int)
    for row in csv.DictReader(io.StringIO(tuned.files["windows.csv"].decode("utf-8-sig"))):
        first, end = (int(row[key][:2]) // 4 for key in ("from", "until"))
        assert (row["days"], row["carrier"], row["layers_on"]) == ("all", "off", "0")
        off[np.arange(first, end + len(off) * (end < first)) % len(off)] += 1
    assert off.tolist() == [period.cells_off for period in tuned.report.day.periods]


def test_the_result_does_not_depend_on_the_number_of_threads(scenario, tuned, monkeypatch):
    threads = 3 if numba.config.NUMBA_NUM_THREADS == 1 else 1
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
    again = runner.evaluate(scenario, "tuned")
    assert without_timing(again.report) == without_timing(tuned.report)
    assert again.files == tuned.files


def test_the_baseline_is_the_policy_threshold(scenario, tuned):
    alone = greenctl.evaluate(scenario, "threshold")
    assert alone.energy == tuned.report.baselines["threshold"].energy
    off = {name for name, cell in alone.cells.items() if "off" in cell.states}
    assert off and off <= {"mid0", "mid1"}


@pytest.mark.parametrize("policy", ["no-sleep", "wake-on-arrival", "tuned"])
def test_a_flat_day_without_shutdown_is_the_single_period(policy):
    same = {"radios": SLEEP, "control": {"shutdown": False}, "simulation": SHORT}
    same["qos"] = dict.fromkeys(["coverage_rsrp_dbm", "max_coverage_loss_pct"])
    day = greenctl.evaluate(town(1, day={"profile": [100, 100, 100]}, **same), policy)
    single = greenctl.evaluate(town(1, day=None, **same), policy)
    assert single.day is None and len(day.day.periods) == 3
    for field in ("mean_power_w", "saving_pct", "kwh_per_year"):
        assert getattr(day.energy, field) == pytest.approx(getattr(single.energy, field))
    for field in ("late_pct", "throughput_mbps", "user_throughput_p5_mbps", "packets"):
        assert getattr(day.qos, field) == pytest.approx(getattr(single.qos, field))


@pytest.fixture(scope="module")
def planner():
    area = {"x_m": [-100, 400], "y_m": [-100, 400]}
    return Planner(town(3, ue_groups={"street": {"area": area}}))


@settings(max_examples=8)
@given(st.lists(st.booleans(), min_size=6, max_size=6).filter(any))
def test_a_cell_that_is_off_never_serves_covers_or_interferes(planner, is_on):
    is_on, share = np.array(is_on), np.full(1, 0.3)
    names, whole = planner.networks.steps.cells, planner.scenario
    initial = planner.networks.initial(share, is_on.astype(int))
    links = initial.network.links
    assert not np.isin(np.append(links.cell, links.interferer), np.flatnonzero(~is_on)).any()

    # The rest must do exactly what they do in a network that never had those cells.
    kept = {name: whole.cells[name] for name, on in zip(names, is_on, strict=True) if on}
    fewer = Planner(whole.model_copy(update={"cells": kept}))
    own, other = (
        measure(Runs(state, 0, Split.EVALUATION), no_sleep(state), RunLength(5000, 0))
        for state in (initial, fewer.networks.initial(share))
    )
    assert own.cell_w[~is_on] == pytest.approx(np.tile([50, 100], 3)[~is_on])
    assert own.cell_w[is_on] == pytest.approx(other.cell_w)
    planned = judge_coverage(whole, planner.networks.compiled, np.stack([is_on, is_on & False]))
    alone = judge_coverage(fewer.scenario, fewer.networks.compiled, np.zeros((1, len(kept)), bool))
    assert ((planned.is_covered & ~planned.is_lost[:, 0]) == alone.is_covered).all()
    assert planned.loss_pct[1] == 100


def test_groups_that_peak_apart_get_their_own_cells():
    def group(x_m, profile):
        area = {"x_m": [x_m - 100, x_m + 100], "y_m": [-100, 100]}
        return {"count": 60, "area": area, "mix": {"phone": 1}, "profile": profile}

    scenario = town(
        sites_at={"s0": {"x_m": 0, "y_m": 0}, "s1": {"x_m": 3000, "y_m": 0}},
        ue_groups={"street": None, "homes": group(0, [100, 0]), "offices": group(3000, [0, 100])},
        day={"profile": None},
        gap_ms=1000,
    )
    planner = Planner(scenario)
    is_on = dict(zip(planner.networks.steps.cells, (planner.best != OFF).T.tolist(), strict=True))
    assert is_on["mid0"] == [True, False] and is_on["mid1"] == [False, True]
    assert is_on["low0"][1] and is_on["low1"][0], "a place without traffic stays covered"


def test_held_states_are_a_lever_of_their_own():
    cells = {f"mid{site}": {"sleep_table": "t"} for site in range(2)}
    day = {"never_off": ["*"], "profile": [10, 100]}
    outcome = runner.evaluate(
        town(cells=cells, sleep_tables={"t": TABLE}, day=day, radios={"aau": {"muted_w": 150}}),
        "tuned",
    )
    [lever] = outcome.report.day.levers
    assert lever.name == "held states" and lever.adds_pct > 5 and outcome.report.qos.met
    assert b",on," in outcome.files["windows.csv"] and b",off," not in outcome.files["windows.csv"]


def test_a_rule_uses_its_limit_on_throughput_at_every_load():
    limits = {"max_throughput_loss_pct": 20, "min_throughput_mbps": None}
    scenario = town(
        1, radios=SLEEP, qos=limits, control={"shutdown": False}, day={"profile": [5, 50, 100]}
    )
    report = greenctl.evaluate(scenario, "tuned")
    assert all(15 < period.throughput_loss_pct <= 20 for period in report.day.periods)


def test_one_overloaded_period_is_warned_of_and_misses_qos(caplog):
    report = greenctl.evaluate(town(1, day={"profile": [50, 2000]}), "no-sleep")
    assert [period.met for period in report.day.periods] == [True, False]
    assert not report.qos.met and all(text.startswith("12:00: ") for text in report.qos.missed)
    assert "warning[overload]" in caplog.text


def test_a_level_of_coverage_that_few_places_reach_is_pointed_out():
    with pytest.raises(greenctl.ScenarioError, match="did you mean -115"):
        greenctl.evaluate(town(1, qos={"coverage_rsrp_dbm": 115}), "threshold")
    report = greenctl.evaluate(town(1, qos={"coverage_rsrp_dbm": -60}), "threshold")
    assert "of the places are covered with everything on" in report.warnings[-1]


def test_a_period_without_traffic_draws_what_idle_cells_do():
    night = greenctl.evaluate(town(1, day={"profile": [0, 100]}), "tuned").day.periods[0]
    assert night.met and night.cells_off == 1
    assert night.power_w == pytest.approx(200 + 100, rel=0.02)


def test_rules_hold_on_lighter_and_heavier_days(tmp_path):
    def day(profile):
        return town(gap_ms=10_000, ue_groups={"street": {"count": 600}}, day={"profile": profile})

    trained = greenctl.optimize(day(PROFILE), "cart", out=tmp_path / "cart")
    assert trained.day.rules and "street_load_pct" in (tmp_path / "cart" / "rules.txt").read_text()
    for factor in (0.85, 1.15):
        report = greenctl.evaluate(day([factor * pct for pct in PROFILE]), tmp_path / "cart")
        assert report.qos.met and not report.warnings
        assert report.energy.saving_pct >= 0.9 * report.baselines["tuned"].energy.saving_pct > 10
    beyond = greenctl.evaluate(day([50, 140]), tmp_path / "cart")
    assert [period.cells_off > 0 for period in beyond.day.periods] == [True, False]


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_one_learned_policy_acts_inside_the_plan_all_day(tmp_path, algo):
    """The cell that can adapt is on in the busiest period alone, so that is where it learns."""
    sections = {"radios": ADAPT, "day": {"profile": [10, 20, 100]}, "simulation": SHORT}
    scenario = town(1, gap_ms=1000, optimizers={algo: {"steps": 3000}}, **sections)
    report = greenctl.optimize(scenario, algo, out=tmp_path / "run")
    assert report.training.steps >= 3000 and report.day.levers[1].adds_pct > 0
    assert report.cells["mid0"].states["off"].time_pct == pytest.approx(200 / 3)
    assert set(report.baselines) == {"no-sleep", "threshold", "tuned"}
    assert greenctl.evaluate(scenario, tmp_path / "run").energy == report.energy


def test_a_python_policy_is_called_from_one_thread(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    threads = set()

    def first_option(choice):
        threads.add(threading.get_ident())
        return 0

    brief = {"duration_s": 0.5, "warmup_s": 0, "replications": 2}
    scenario = town(
        1, radios=SLEEP, day={"profile": [50, 100], "never_off": ["*"]}, simulation=brief
    )
    assert len(greenctl.evaluate(scenario, first_option).day.periods) == 2
    assert threads == {threading.get_ident()}


def test_the_terminal_shows_one_screen_and_the_page_every_chart(cli, examples, tmp_path):
    small = ["--set=layout.hex.rings=0", "--set=ue_groups.street.count=300"]
    day = [examples / "city-day.yaml", *small, "--set=day.profile=[15,40,100,70]"]
    assert "Day: 4 periods of 6 h, with 15% to 100%" in cli("show", *day).stdout
    shown = cli("evaluate", *day, "--policy", "tuned", "--out", "run")
    lines = shown.stdout.splitlines()
    assert shown.exit_code == 0 and len(lines) <= 25 and max(map(len, lines)) <= 80
    assert cli("report", "run", "--out", "page").exit_code == 0
    page = (tmp_path / "page" / "report.html").read_text("utf-8")
    for title in ("Power over", "What each lever adds", "Load and QoS", "The plan", "Cells on and"):
        assert title in page
