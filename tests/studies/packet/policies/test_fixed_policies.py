"""Whole runs of the fixed policies, against figures known from elsewhere."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings

import greenctl
from greenctl.studies.packet import runner as packet_study
from greenctl.studies.packet.simulation.streams import Split
from greenctl.studies.packet.text import render
from tests.studies.packet.networks import load, one_cell, setups

TRAFFIC = "ue_types.downloader.traffic."
HEAVIER = {TRAFFIC + "size_bytes": 50_000, TRAFFIC + "mean_interarrival_ms": 20}


@pytest.mark.parametrize(
    ("changes", "no_sleep_w", "on_arrival_w", "delay_ms", "tuned_w"),
    [
        ({}, 7.21, 1.967, 2.02, 1.545),
        ({"ue_types.downloader.deadline_ms": 50}, 7.21, 1.618, 11.1, 1.305),
        (HEAVIER, 8.05, 3.330, 2.59, 2.398),
    ],
)
def test_three_cells_match_an_independent_prototype(
    examples, changes, no_sleep_w, on_arrival_w, delay_ms, tuned_w
):
    scenario = greenctl.load(examples / "three-cell.yaml", changes)
    on_arrival, tuned = (greenctl.evaluate(scenario, name) for name in ("wake-on-arrival", "tuned"))
    assert on_arrival.energy.no_sleep_power_w == pytest.approx(no_sleep_w, rel=0.02)
    assert on_arrival.energy.mean_power_w == pytest.approx(on_arrival_w, rel=0.02)
    assert on_arrival.qos.delay_mean_ms == pytest.approx(delay_ms, rel=0.02)
    assert tuned.energy.mean_power_w <= 1.01 * tuned_w
    assert tuned.qos.met


def test_captured_packets_match_an_independent_prototype(shared):
    report = greenctl.evaluate(shared / "scenarios/phone-traces.yaml", "wake-on-arrival")
    assert report.energy.no_sleep_power_w == pytest.approx(6.91, rel=0.02)
    assert report.energy.mean_power_w == pytest.approx(1.28, rel=0.02)


def test_an_awake_cell_matches_the_arithmetic():
    # A packet takes 0.4 ms, one every 20 ms, and first waits half a slot on average.
    report = greenctl.evaluate(load(one_cell()), "no-sleep")
    assert report.energy.mean_power_w == pytest.approx(4 + 0.02 * 6, rel=0.001)
    assert report.cells["c"].states["active"].time_pct == pytest.approx(2, rel=0.01)
    assert report.qos.delay_p50_ms == pytest.approx(0.91, rel=0.02)
    assert report.energy.bits_per_joule == pytest.approx(200_000 / 4.12, rel=0.01)
    assert report.energy.kwh_per_year == pytest.approx(4.12 * 8.76, rel=0.001)


def test_reported_figures_use_only_the_end_of_a_trace(write):
    sizes = [100] * 701 + [1000] * 299
    rows = "".join(f"{number / 100},{size}\n" for number, size in enumerate(sizes))
    trace = {"model": "trace", "file": str(write("trace.csv", "time_s,size_bytes\n" + rows))}
    scenario = load(one_cell(traffic=trace, simulation={"duration_s": 30}))
    report = greenctl.evaluate(scenario, "no-sleep")
    assert report.qos.packets == pytest.approx(29_900, abs=10)
    assert report.cells["c"].states["active"].time_pct == pytest.approx(8, rel=0.01)
    assert "80.1 kbit/s" in report.warnings[0]
    judged = packet_study.prepare(scenario).tuned.measured
    assert judged.users["sent_bits"][0] / judged.users["delivered"][0] == pytest.approx(800)


def test_each_split_and_seed_has_its_own_traffic():
    setup = packet_study.prepare(load(one_cell()))
    runs, first_arrivals = setup.evaluation_runs(), set()
    for runs.split in Split:
        for runs.seed, replication in np.ndindex(2, 2):
            setup.fixed_policy("no-sleep").begin(runs, 0, replication)
            setup.fixed_policy("no-sleep").run_to(runs, 0)
            first_arrivals.add(runs.sim.users["next_arrival"].item())
    assert len(first_arrivals) == 12


def test_an_overloaded_network_misses_qos_and_exits_with_4(cli, examples):
    changes = ["--set", TRAFFIC + "size_bytes=2e6", "--set", "simulation.duration_s=5"]
    result = cli("evaluate", examples / "three-cell.yaml", "--policy", "no-sleep", *changes)
    assert result.exit_code == 4
    assert "QoS NOT met" in result.stdout


@settings(max_examples=8)
@given(setups())
def test_every_valid_scenario_runs_under_tuned(setup):
    report = packet_study.evaluate(setup.scenario, "tuned").report
    assert report.energy.floor_power_w <= report.energy.mean_power_w * (1 + 1e-9)
    assert report.energy.mean_power_w <= report.energy.no_sleep_power_w * 1.05 or not report.qos.met
    for cell in report.cells.values():
        assert sum(use.time_pct for use in cell.states.values()) == pytest.approx(100)
    assert render(report)


def test_tuned_falls_back_on_a_lighter_level_when_waking_leaves_no_time_to_send():
    sleep = {
        "light": {"power_w": 2, "transition_ms": 0.05},
        "deep": {"power_w": 1, "transition_ms": 2},
    }
    traffic = {"model": "ftp3", "size_bytes": 3500, "mean_interarrival_ms": 2000}
    report = greenctl.evaluate(load(one_cell({"sleep": sleep}, traffic, deadline_ms=4.5)), "tuned")
    assert report.qos.met
    assert report.energy.mean_power_w == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize("deadline_ms", [37, 50, 100])
def test_no_percentile_passes_the_deadline_when_nothing_is_late(deadline_ms):
    radio = {"sleep": {"light": {"power_w": 2, "transition_ms": 1}}}
    traffic = {"model": "ftp3", "size_bytes": 10, "mean_interarrival_ms": 500}
    document = one_cell(radio, traffic, deadline_ms, qos={"throughput_price_pct": 0})
    document["radios"]["r"]["sleep"]["light"]["transition_j"] = 0.2
    qos = greenctl.evaluate(load(document), "tuned").qos
    assert qos.late_pct < 0.5
    assert deadline_ms - 1.5 < qos.delay_p99_ms <= deadline_ms


@pytest.mark.parametrize(
    ("time", "per_s", "size", "per_byte"),
    [
        ("time_ms", 1e3, "Size (bits)", 8),
        ("timestampUs", 1e6, "size_kB", 1e-3),
        ("Items", 1, "Length", 1),
    ],
)
def test_a_traces_headers_give_its_units(write, time, per_s, size, per_byte):
    rows = "".join(f"{number * per_s / 50},{1250 * per_byte:g}\n" for number in range(100))
    file = str(write("trace.csv", f"{time},{size}\n{rows}"))
    trace = {"model": "trace", "file": file, "columns": {"time_s": time, "size_bytes": size}}
    (kind,) = packet_study.prepare(load(one_cell(traffic=trace))).network.user_types
    assert (kind.mean_gap_s, kind.size_bits) == pytest.approx((0.02, 10_000))


def test_the_timeline_shows_each_ssb(examples, tmp_path):
    changes = {"layout.hex.rings": 0, "ue_groups.street.count": 2, "simulation.duration_s": 1}
    greenctl.evaluate(examples / "urban-macro.yaml", "wake-on-arrival", set=changes, out=tmp_path)
    timeline = json.loads((tmp_path / "figures.json").read_text())["timeline"]
    for codes in timeline["cell_states"].values():
        states = np.array(timeline["states"])[codes]
        first = np.flatnonzero(states == "ssb")[0] % 20
        assert set(states[first::20]) <= {"ssb", "active"}


def with_a_meter(examples, deadline_ms):
    traffic = {"model": "ftp3", "size_bytes": 100, "mean_interarrival_ms": 5000}
    changes = {
        "qos.max_late_pct": 1,
        "ue_types.meter": {"deadline_ms": deadline_ms, "traffic": traffic},
        "ue_groups.meters": {"mix": {"meter": 1}, "positions_m": [[150, 190]]},
    }
    return greenctl.load(examples / "three-cell.yaml", changes)


def test_a_trickle_with_an_hours_deadline_does_not_set_the_length(examples):
    report = greenctl.evaluate(with_a_meter(examples, 3_600_000), "wake-on-arrival")
    assert report.simulated_s == pytest.approx(1200, rel=0.01)


def test_a_comparison_names_a_ue_type_that_misses_the_limit(examples):
    result = greenctl.compare(with_a_meter(examples, 0.5), policy="no-sleep")
    assert not result.rows[0].met
    assert re.match(r"UE type `meter` has [45]\d\.\d% of the", result.rows[0].missed[0])
