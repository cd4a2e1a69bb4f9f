"""Spreading users over carriers, a stated utilization, and the periods of a day."""

import numpy as np
import pytest

import greenctl
from greenctl.studies.packet.network.compile import compile_packet_network
from greenctl.studies.packet.network.loads import estimate_loads
from greenctl.studies.packet.network.periods import PeriodNetworks
from greenctl.studies.packet.simulation.utilization import no_sleep_utilization

SECOND = {"band": "cc2", "radio": "aau", "layers": 2, "antenna": {"columns": 8}}


@pytest.fixture
def two_carriers(scenario_file):
    def load(second=None, bandwidth_mhz=100, **sections):
        band = {"band": "n78", "bandwidth_mhz": bandwidth_mhz, "scs_khz": 30, "carrier_ghz": 3.7}
        layout = {"cells": {"second": SECOND | (second or {})}}
        sections = {"load": None, "bands": {"cc2": band}, "layout": layout} | sections
        return greenctl.load(scenario_file("nes-macro", **sections))

    return load


def load_by_carrier(network):
    return np.bincount(network.cells.carrier, estimate_loads(network).load) / 21


@pytest.mark.parametrize("association", [True, False])
def test_two_equal_carriers_share_the_load(two_carriers, association):
    network = compile_packet_network(two_carriers(control={"association": association}))
    first, second = load_by_carrier(network)
    assert second == pytest.approx(first, rel=0.25)


def test_a_narrow_carrier_is_used_only_once_the_wide_one_fills(two_carriers):
    def narrow_load(gap_ms):
        traffic = {"ftp": {"traffic": {"mean_interarrival_ms": gap_ms}}}
        return load_by_carrier(compile_packet_network(two_carriers(None, 40, ue_types=traffic)))[1]

    assert narrow_load(2000) < 0.002
    assert narrow_load(80) > 0.2


def test_a_bias_still_steers_users(two_carriers):
    first, second = load_by_carrier(compile_packet_network(two_carriers({"bias_db": -60})))
    assert second < 0.05 * first


@pytest.mark.parametrize("percent", [10, 40])
def test_no_sleep_uses_the_stated_share_on_other_traffic(compiled, percent):
    network = compiled("nes-macro", load={"utilization_pct": percent})
    assert 100 * no_sleep_utilization(network, seed=5) == pytest.approx(percent, rel=0.02)


def test_a_stated_load_keeps_the_proportions_of_the_traffic(compiled):
    plain, scaled = (compiled("phone-traces", load=load) for load in ({}, {"utilization_pct": 2}))
    pairs = list(zip(plain.user_types, scaled.user_types, strict=True))
    ratios = [after.mean_gap_s / before.mean_gap_s for before, after in pairs]
    ratios += [after.trace.time_s[-1] / before.trace.time_s[-1] for before, after in pairs]
    assert ratios == pytest.approx([ratios[0]] * len(ratios))
    assert ratios[0] != pytest.approx(1)


def test_a_load_that_empty_cells_put_out_of_reach_is_refused(findings):
    found = findings("nes-macro", ue_groups={"street": {"count": 4}})
    assert found["load-out-of-reach"].severity == "error"


def test_a_cell_that_is_off_neither_serves_nor_disturbs(two_carriers):
    periods = PeriodNetworks(two_carriers(radios={"aau": {"off_w": 50}}))
    off = np.random.default_rng(0).random(42) < 0.5
    network = periods.network(0.5, off)

    assert not np.isin(np.flatnonzero(off), network.links.cell).any()
    assert not np.isin(np.flatnonzero(off), network.links.interferer).any()
    assert (network.links.cell[:, 0] >= 0).all()
    assert {network.radios[radio].level_w for radio in network.cells.radio[off]} == {(50,)}
    offered_bps = estimate_loads(periods.network()).offered_bps.sum()
    assert estimate_loads(network).offered_bps.sum() == pytest.approx(offered_bps / 2)


def test_a_carrier_that_is_off_alone_saves_only_down_to_its_muted_power(two_carriers):
    unit = {"radio_unit": "shared"}
    layout = {"cell": unit, "cells": {"second": SECOND | unit}}
    radios = {"aau": {"off_w": 50, "muted_w": 150}}
    off = np.isin(np.arange(42), (0, 1, 2))
    off_w = PeriodNetworks(two_carriers(layout=layout, radios=radios)).off_w(off)
    assert off_w[:3].tolist() == [50, 50, 150]


def test_a_periods_states_give_the_network_of_a_scenario_that_states_them(scenario_file):
    def scenario(**north):
        return greenctl.load(scenario_file("plan-and-sleep", cells={"north": north}))

    derived = PeriodNetworks(scenario()).network(states={0: "L2S2"})
    stated = compile_packet_network(scenario(state="L2S2"))

    assert derived.radios == stated.radios
    assert np.array_equal(derived.links.cell, stated.links.cell)
    assert derived.links.snr == pytest.approx(stated.links.snr)
