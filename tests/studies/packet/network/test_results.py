"""What the network's physics comes to, through the slot kernel."""

import numpy as np
import pytest

import greenctl

SHORT = {"duration_s": 20, "replications": 2}


@pytest.fixture
def report(scenario_file):
    def evaluate(policy, base="nes-macro", **sections):
        return greenctl.evaluate(scenario_file(base, simulation=SHORT, **sections), policy)

    return evaluate


def test_the_same_bits_take_the_same_energy_at_any_tdd_share(report):
    def power_w(dl_share_pct):
        sections = {
            "load": None,
            "bands": {"n78": {"dl_share_pct": dl_share_pct, "ssb_period_ms": 0}},
            "layout": {"hex": {"rings": 0, "sectors": 1}},
            "ue_groups": {"street": {"count": 2, "indoor_pct": 0}},
        }
        return report("no-sleep", **sections).energy.mean_power_w

    powers_w = [power_w(share) for share in (100, 75, 50, 25)]
    assert powers_w[0] > 1.1 * 1100 * 55 / 280
    assert powers_w == pytest.approx([powers_w[0]] * 4, rel=0.002)


def test_both_of_two_equal_carriers_carry_traffic(report):
    second = {"band": "cc2", "radio": "aau", "layers": 2, "antenna": {"columns": 8}}
    cells = report(
        "no-sleep",
        load=None,
        bands={"cc2": {"band": "n78", "bandwidth_mhz": 100, "scs_khz": 30, "carrier_ghz": 3.7}},
        layout={"hex": {"rings": 0}, "cells": {"second": second}},
        ue_groups={"street": {"count": 30}},
    ).cells
    above_idle_w = np.array([cell.mean_power_w for cell in cells.values()]) - 1100 * 55 / 280
    assert above_idle_w[1::2].sum() == pytest.approx(above_idle_w[::2].sum(), rel=0.25)
