"""The techniques of TR 38.864, one at a time, through the slot kernel."""

import numpy as np
import pytest

import greenctl
from tests.studies.packet.networks import load, one_cell


@pytest.mark.parametrize(
    ("policy", "adapt", "saving_pct", "loss_pct"),
    [
        ("static", {"antennas_pct": 100, "tx_offset_db": -3}, 11.5, 3.0),
        ("static", {"antennas_pct": 100, "tx_offset_db": -6}, 16.2, 7.5),
        ("static", {"antennas_pct": 50, "tx_offset_db": 0}, 17.1, 12.3),
        ("wake-on-arrival", {}, 17.1, 26.9),
    ],
)
def test_light_load_matches_an_independent_prototype(examples, policy, adapt, saving_pct, loss_pct):
    changes = {
        "load": None,
        "ue_types.ftp.traffic.mean_interarrival_ms": 280,
        "radios.aau.adapt": {"antennas_pct": 100} | adapt,
        "simulation": {"duration_s": 5, "replications": 2},
    }
    reports = [
        greenctl.evaluate(examples / "tr38864.yaml", policy, set=changes, seed=seed)
        for seed in range(3)
    ]
    figures = [
        (r.energy.saving_pct, r.qos.throughput_loss_pct, r.energy.no_sleep_power_w / 21)
        for r in reports
    ]
    assert np.mean(figures, axis=0) == pytest.approx([saving_pct, loss_pct, 97.9], abs=1.5)
    assert reports[0].energy.kwh_per_year is None


def test_cell_dtx_matches_the_arithmetic():
    # Awake for 10 ms in 40, with two moves of 1 ms at 4 and 1 W. Three packets in four arrive in
    # the 30 ms between, and wait half of that.
    rare = {"model": "ftp3", "size_bytes": 5, "mean_interarrival_ms": 20}
    document = one_cell({"sleep": {"light": {"power_w": 1, "transition_ms": 1}}}, rare, 100)
    document["bands"]["b"]["dtx"] = {"cycle_ms": 40, "on_ms": 10}
    report = greenctl.evaluate(load(document), "cell-dtx")
    assert report.energy.mean_power_w == pytest.approx((11 * 4 + 29 * 1) / 40, rel=0.002)
    assert report.qos.delay_mean_ms == pytest.approx((31 * 15.5 + 9 * 0.5) / 40, rel=0.01)


def test_tables_in_relative_units_name_no_watts(cli, examples):
    short = "--set", "simulation={duration_s: 1, replications: 2}", "--set", "load=null"
    variants = "--variant", "baseline,sleep-ssb-160ms", "--jobs", 1
    text = cli("compare", examples / "tr38864.yaml", *variants, *short).stdout
    assert "power units" in text
    assert " W" not in text


def test_a_sweeps_table_keeps_the_load_asked_for_beside_the_load_used(examples):
    small = {"layout.hex.rings": 0, "ue_groups.street.count": 6}
    loads = {"load.utilization_pct": [10]}
    sweep = greenctl.sweep(examples / "tr38864.yaml", loads, variant="power-6db", set=small, jobs=1)
    assert sweep.columns()["load.utilization_pct"] == [10]
    assert sweep.columns()["reported.load.utilization_pct"][0] > 10.1
