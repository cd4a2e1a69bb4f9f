"""Candidates and interferers, against a plain calculation over all pairs."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network import propagation
from greenctl.studies.packet.network.antennas import Antennas
from greenctl.studies.packet.network.compile import compile_in_steps, compile_packet_network
from greenctl.studies.packet.network.links import find_links
from greenctl.studies.packet.network.loads import estimate_loads

places = st.tuples(st.floats(-100, 100), st.floats(-100, 100))


@st.composite
def scenarios(draw):
    radios = {
        "ranged": {
            "active_w": 10,
            "idle_w": 2,
            "tx_w": 4,
            "radius_m": 70,
            "zoom": {"out": {"radius_m": 110, "tx_w": 8}, "in": {"radius_m": 40, "tx_w": 1}},
        },
        "free": {"active_w": 99, "idle_w": 9, "tx_w": 20, "zoom": {"low": {"tx_offset_db": -9}}},
    }
    sites = draw(st.lists(places, min_size=1, max_size=24))
    cells = {
        str(index): {
            "site": str(index),
            "band": draw(st.sampled_from("aaab")),
            "radio": draw(st.sampled_from(list(radios))),
            "layers": draw(st.integers(1, 4)),
        }
        for index in range(len(sites))
    }
    traffic = {"model": "ftp3", "size_bytes": 100, "mean_interarrival_ms": 100}
    return Scenario.model_validate(
        {
            "name": "generated",
            "radios": radios,
            "bands": {"a": {"bandwidth_mhz": 20}, "b": {"bandwidth_mhz": 5}},
            "channel": {"model": "power-law", "noise_dbm": -30, "min_sinr_db": -3},
            "sites": {str(n): {"x_m": x, "y_m": y} for n, (x, y) in enumerate(sites)},
            "cells": cells,
            "ue_types": {"t": {"traffic": traffic, "deadline_ms": 10}},
            "ue_groups": {
                "g": {
                    "mix": {"t": 1},
                    "positions_m": draw(st.lists(places, min_size=1, max_size=5)),
                }
            },
        }
    )


@settings(max_examples=60)
@given(scenarios())
def test_links_agree_with_a_plain_calculation(scenario):
    network = compile_packet_network(scenario)
    links, cells = network.links, list(scenario.cells.values())
    for user, position in enumerate(network.users.position_m):
        metres = [math.dist(position, place) for place in network.cells.position_m]
        heard = [
            scenario.radios[cell.radio].tx_w * max(distance, 1) ** -3.5 / 1e-6
            for cell, distance in zip(cells, metres, strict=True)
        ]
        covering = {
            index: levels
            for index, cell in enumerate(cells)
            if (
                levels := [
                    level
                    for level, zoom in enumerate(network.radios[network.cells.radio[index]].zooms)
                    if metres[index] <= (zoom.radius_m or math.inf)
                    and heard[index] * zoom.tx_ratio / cell.layers > 10**-0.3
                ]
            )
        }
        found = [cell for cell in links.cell[user] if cell >= 0]
        assert links.cell[user, : len(found)].tolist() == found
        assert len(set(found)) == len(found)
        assert set(found) <= set(covering)
        for band in "ab":
            powers = [heard[cell] for cell in found if cells[cell].band == band]
            best = max((heard[cell] for cell in covering if cells[cell].band == band), default=0)
            assert powers == pytest.approx(sorted(powers, reverse=True))
            assert len(found) == 8 or max(powers, default=0) == pytest.approx(best)

        for link, cell in enumerate(found):
            band, layers = cells[cell].band, cells[cell].layers
            others = {
                other: heard[other] / layers
                for other in range(len(cells))
                if other != cell and cells[other].band == band
            }
            listed = [other for other in links.interferer[user, link] if other >= 0]
            powers = links.interferer_snr[user, link]
            assert links.snr[user, link] == pytest.approx(heard[cell] / layers)
            assert links.min_zoom[user, link] == covering[cell][0]
            assert powers[: len(listed)] == pytest.approx([others[other] for other in listed])
            assert powers[: len(listed)] == pytest.approx(sorted(others.values())[::-1][:16])
            total = powers.sum() + links.distant_snr[user, link]
            assert total == pytest.approx(sum(others.values()))


def test_the_three_cell_networks_coverage(compiled):
    links = compiled().links
    assert links.cell.tolist() == [[1, 2, -1], [0, 1, -1], [2, 0, -1], [2, -1, -1], [1, 2, 0]]
    assert links.min_zoom[:, 0].tolist() == [0, 1, 1, 0, 2]
    assert links.snr[4, 0] == pytest.approx(6.9 * 50.166**-3.5 / 1e-11, rel=1e-4)
    assert compiled(control={"association": False}).links.cell.tolist() == [[1], [0], [2], [2], [1]]


def test_a_bias_draws_users_to_a_cell(compiled):
    assert compiled(cells={"bs3": {"bias_db": 10}}).links.cell[:, 0].tolist() == [2, 0, 2, 2, 2]


def test_a_sector_faces_its_azimuth_clockwise_from_north(compiled):
    around = [[0, 30], [30, 0], [0, -30], [30 * math.cos(0.567), 30 * math.sin(0.567)]]
    gain = compiled(
        sites={"north": {"x_m": 0, "y_m": 0}},
        cells={"bs1": {"azimuth_deg": 90}, "bs2": None, "bs3": None},
        ue_groups={"users": {"positions_m": around}},
    ).links.path_gain[:, 0]
    assert 10 * np.log10(gain * 30**3.5) == pytest.approx([-23.0, 0, -23.0, -3], abs=0.01)


def test_cells_on_separate_bandwidth_parts_do_not_interfere(compiled):
    bwps = {"low": {"rbs": 53}, "high": {"rbs": 53}}
    network = compiled(
        channel={"interference": True},
        bands={"access": {"scs_khz": 15, "bwps": bwps}},
        cells={"bs1": {"bwps": ["low"]}, "bs2": {"bwps": ["high"]}, "bs3": {"bwps": ["low"]}},
    )
    assert network.cells.rate_scale_hz.tolist() == [10e6] * 3
    assert network.links.interferer[4, :, 0].tolist() == [-1, 0, 2]


def test_a_user_of_the_capacity_layer_keeps_a_coverage_cell(compiled):
    network = compiled("two-layers")
    is_low = np.array([name.endswith("-low") for name in network.cells.names])
    has_low = (is_low[network.links.cell] & (network.links.cell >= 0)).any(axis=1)

    assert has_low.all()
    assert is_low[network.links.cell[:, 0]].mean() < 0.2


def test_hearing_only_the_nearest_cells_changes_little(scenario_file):
    scenario = greenctl.load(scenario_file("urban-macro", layout={"hex": {"rings": 10}}))
    steps = compile_in_steps(scenario, ())
    near = steps.network.links
    every, _ = find_links(
        steps.deployment, steps.transmitters, steps.population, steps.network.rate, 1000
    )

    def sinr_db(links):
        others = links.interferer_snr[:, 0].sum(axis=1) + links.distant_snr[:, 0]
        return 10 * np.log10(links.snr[:, 0] / (1 + others) + 1e-9)

    error_db = np.abs(sinr_db(near) - sinr_db(every))
    assert 0 < error_db.mean() < 0.1
    assert (near.cell[:, 0] == every.cell[:, 0]).mean() > 0.99


def test_a_channel_model_is_one_function(scenario_file, monkeypatch):
    def fixed_loss_db(channel, paths):
        return np.full(paths.distance_m.shape, 70.0)

    model = propagation.Propagation(fixed_loss_db, cell_radius_m=50)
    monkeypatch.setitem(propagation.MODELS, "power-law", model)
    links = compile_packet_network(greenctl.load(scenario_file())).links
    assert links.path_gain[links.cell >= 0] == pytest.approx(1e-7)


def test_estimated_loads_are_close_to_the_simulated_ones(scenario_file):
    scenario = greenctl.load(
        scenario_file(
            "urban-macro",
            layout={"hex": {"rings": 1}},
            bands={"n78": {"ssb_period_ms": 0}},
            ue_groups={"street": {"count": 2100, "indoor_pct": 0}},
            simulation={"duration_s": 10, "replications": 2},
        )
    )
    network = compile_packet_network(scenario)
    idle_w = network.radios[0].level_w[0]
    report = greenctl.evaluate(scenario, "no-sleep")
    busy = (report.energy.mean_power_w / 21 - idle_w) / (0.75 * (1100 - idle_w))

    assert busy > 0.15
    assert estimate_loads(network).load.mean() == pytest.approx(busy, rel=0.1)


def test_links_are_found_again_only_when_something_behind_them_changes(compiled):
    first = compiled("urban-macro").links
    assert compiled("urban-macro", ue_types={"messaging": {"deadline_ms": 77}}).links is first
    for change in (
        {"simulation": {"seed": 9}},
        {"radios": {"macro": {"tx_dbm": 40}}},
        {"layout": {"cell": {"antenna": {"tilt_deg": 2}}}},
        {"channel": {"shadowing": False}},
    ):
        assert not np.array_equal(compiled("urban-macro", **change).links.snr, first.snr)
        assert np.array_equal(compiled("urban-macro").links.snr, first.snr)


def test_no_user_near_a_cell_falls_in_a_null_of_its_antenna():
    one = np.ones(1)
    antennas = Antennas(np.nan * one, 65 * one, 0 * one, 10 * one, 12 * one, np.array([10]))
    null_m = 8.5 / np.tan(np.arcsin(np.sin(np.radians(12)) + np.array([0.2, 0.4, 0.6])))
    gain_db = antennas.gain_db(np.zeros(3, int), np.outer(null_m, [1, 0]), np.array(1.5))
    assert (gain_db > -40).all()
