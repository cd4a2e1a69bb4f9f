"""Antenna, power and bandwidth adaptation, beams, and what a held state loses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import greenctl
from greenctl.scenario.levels import in_relative_units
from greenctl.scenario.models.radios import Radio, ZoomLevel
from greenctl.studies.packet.network.assumptions import assumed_figures
from greenctl.studies.packet.network.loads import estimate_loads

ONE_SITE = {"hex": {"rings": 0}}
NO_PRESET = {"preset": None, "active_w": 1000, "idle_w": 400, "tx_dbm": 53}


@pytest.fixture
def macro(compiled):
    """Compiles one site of nes-macro in the report's units, with the whole time for downlink."""

    def compile_macro(dl_share_pct=100, cell=None, control=None, **radio):
        return compiled(
            "nes-macro",
            load=None,
            radios={"aau": {"active_w": 280} | radio},
            bands={"n78": {"dl_share_pct": dl_share_pct}},
            layout=ONE_SITE | {"cell": cell or {}},
            ue_groups={"street": {"count": 12}},
            control=control or {},
        )

    return compile_macro


def by_name(network):
    return {point.name: point for point in network.radios[0].points}


@pytest.mark.parametrize(("efficiency_pct", "quarter_band"), [(100, 178.75), (76, 189.41)])
def test_the_test_values_of_tr38864(macro, efficiency_pct, quarter_band):
    network = macro(adapt={"bandwidth_pct": [100, 25]}, backoff_efficiency_pct=efficiency_pct)
    points = by_name(network)

    powers = [points[name].active_w for name in ("nominal", "50% antennas", "25% band")]
    assert powers == pytest.approx([280, 167.5, quarter_band], abs=0.005)


@given(antennas=st.floats(0.01, 1), transmit=st.floats(0.01, 1), a=st.floats(0, 1))
def test_sending_follows_the_formula_of_tr38864(antennas, transmit, a):
    radio = Radio(active_w=280, idle_w=55, tx_dependent_pct=100 * (1 - a))
    expected = 55 + antennas * 225 * (a + (1 - a) * transmit)
    assert radio.sending_w(ZoomLevel(), antennas, transmit) == pytest.approx(expected)


def test_the_served_user_alone_loses_beam_gain_and_none_falls_below_one(macro):
    adapt = {"antennas_pct": [50, 6.25], "tx_offset_db": -10, "bandwidth_pct": 50}
    points = by_name(macro(adapt=adapt))
    half, least = (points[f"{pct}% antennas, -10 dB, 50% band"] for pct in (50, 6.25))

    assert len(points) == 3
    assert (half.tx_ratio, half.signal_ratio) == pytest.approx((0.025, 0.05 * 4 / 8))
    assert least.signal_ratio == pytest.approx(0.00625 / 8)


def test_columns_raise_the_signal_and_lower_the_load_but_not_the_interference(macro):
    narrow, wide = (macro(cell={"antenna": {"columns": columns}}) for columns in (8, 1))

    assert narrow.links.snr[:, 0] == pytest.approx(8 * wide.links.snr[:, 0])
    assert narrow.links.interferer_snr[:, 0] == pytest.approx(wide.links.interferer_snr[:, 0])
    assert estimate_loads(narrow).load.sum() < estimate_loads(wide).load.sum()


@pytest.mark.parametrize("zoom", [True, False])
def test_static_is_the_lowest_values_and_nominal_has_everything_on(macro, zoom):
    radio = macro(zoom={"in": {"tx_offset_db": -2}}, control={"zoom": zoom}).radios[0]

    assert radio.points[radio.static_point].name == "25% antennas, -6 dB"
    assert radio.points[radio.nominal_point].name == "nominal"
    assert len(radio.points) == (18 if zoom else 9)
    assert list(by_name(macro(control={"adapt": False}))) == ["nominal"]


def test_adaptation_does_not_move_coverage(macro):
    adapting, plain = (macro(tx_dbm=20, control={"adapt": adapt}) for adapt in (True, False))

    assert 0 < (plain.links.cell[:, 0] < 0).sum() < 12
    assert np.array_equal(adapting.links.cell, plain.links.cell)
    assert {point.zoom for point in adapting.radios[0].points} == {0}


@pytest.mark.parametrize("dl_share_pct", [75, 50, 25])
def test_the_energy_of_a_bit_does_not_depend_on_the_tdd_share(macro, dl_share_pct):
    def above_idling(network):
        points = network.radios[0].points
        return [(point.active_w - 55) / network.cells.rate_scale_hz[0] for point in points]

    assert above_idling(macro(dl_share_pct)) == pytest.approx(above_idling(macro()))


def test_a_state_with_half_the_layers_radiates_half_and_loses_beam_gain(compiled):
    def north(state):
        cells = {"north": {"state": state, "antenna": {"columns": 8}}}
        users = {name: {"count": 10} for name in ("north", "south-east", "south-west")}
        links = compiled("plan-and-sleep", cells=cells, ue_groups=users).links
        user = np.flatnonzero(links.cell[:, 0] == 2)[0]
        heard = links.interferer_snr[user, 0][links.interferer[user, 0] == 0]
        return links.snr[0, 0], heard[0]

    (snr, heard), (held_snr, held_heard) = north("L4S4"), north("L2S4")
    # Half the power goes into half the layers, so each of them loses only the beam's 3 dB.
    assert (held_snr / snr, held_heard / heard) == pytest.approx((0.5, 0.5))


def test_a_radio_without_a_preset_scales_by_an_assumption_that_is_named(macro, scenario_file):
    assert by_name(macro(**NO_PRESET))["-6 dB"].active_w == pytest.approx(730.4, abs=0.1)

    def assumed(**radio):
        scenario = greenctl.load(scenario_file("nes-macro", radios={"aau": radio}))
        return " ".join(assumed_figures(scenario))

    assert "A = 0.4" in assumed(**NO_PRESET)
    assert "A = 0.4" not in assumed(**NO_PRESET, tx_dependent_pct=60) + assumed()


def test_a_preset_without_watts_is_in_the_reports_units(scenario_file):
    scenario = greenctl.load(scenario_file("nes-macro", radios={"aau": {"active_w": None}}))

    assert (scenario.radios["aau"].active_w, scenario.radios["aau"].idle_w) == (280, 55)
    assert in_relative_units(scenario)
    assert not in_relative_units(greenctl.load(scenario_file("nes-macro")))
