"""Radios as tables of moves, presets, and the `control` switches."""

import numpy as np
import pytest

import greenctl


def moves(radio):
    return {(m.source, m.destination): (1e3 * m.time_s, 1e3 * m.energy_j) for m in radio.moves}


def macro(compiled, band=None, **keys):
    radios, bands = {"macro": keys}, {"n78": band or {"dl_share_pct": 100}}
    return compiled("urban-macro", radios=radios, bands=bands, layout={"hex": {"rings": 0}}).radios[
        0
    ]


def test_a_stepwise_move_draws_the_power_of_the_state_being_left(compiled):
    found = moves(compiled().radios[0])
    expected = {
        (0, 1): (0.071, 0.071 * 2.3),
        (1, 0): (0.071, 0.071 * 1.5),
        (1, 2): (1, 1.5),
        (2, 1): (1, 0.4),
        (2, 3): (10, 4),
        (3, 2): (10, 3),
    }
    assert found == {move: pytest.approx(cost) for move, cost in expected.items()}


def test_without_idle_leaving_awake_draws_full_power(compiled):
    radio = compiled(control={"idle": False}).radios[0]
    assert not radio.can_idle
    assert moves(radio)[0, 1] == pytest.approx((0.071, 0.071 * 6.9))


@pytest.mark.parametrize(
    ("base", "control", "levels"),
    [
        ("three-cell", {"sleep": False}, ("idle",)),
        ("three-cell", {"deepest_sleep": "light"}, ("idle", "micro", "light")),
        ("urban-macro", {"deepest_sleep": "micro"}, ("idle",)),
        ("urban-macro", {"deepest_sleep": "light"}, ("idle", "light")),
    ],
)
def test_control_caps_the_depth(compiled, base, control, levels):
    radio = compiled(base, control=control).radios[0]
    assert radio.level_names == levels
    assert len(radio.moves) == 2 * (len(levels) - 1)


def test_without_zoom_a_cell_holds_the_level_that_its_own_users_need(compiled):
    network = compiled(control={"zoom": False})
    held = [[zoom.name for zoom in network.radios[radio].zooms] for radio in network.cells.radio]

    assert held == [["nominal"], ["out"], ["nominal"]]
    assert network.links.cell.tolist() == [[1, -1], [0, 1], [2, -1], [2, -1], [1, -1]]
    assert not network.links.min_zoom.any()


@pytest.mark.parametrize(
    ("preset", "active", "idle", "light", "tx_dbm"),
    [
        ("cat1-set1", 280, 55, 25, 55),
        ("cat1-set2", 200, 50, 25, 49),
        ("cat1-set3", 152, 38, 25, 33),
        ("cat2-set1", 32, 5.5, 2.1, 55),
        ("cat2-set2", 26, 5, 2.1, 49),
        ("cat2-set3", 17.6, 3, 2.1, 33),
    ],
)
def test_tr38864_presets_scale_to_active_w(scenario_file, preset, active, idle, light, tx_dbm):
    radios = {"macro": {"preset": f"tr38864-{preset}", "active_w": 20 * active}}
    radio = greenctl.load(scenario_file("urban-macro", radios=radios)).radios["macro"]

    powers = [radio.idle_w, *(level.power_w for level in radio.sleep.values())]
    assert powers == pytest.approx([20 * idle, 20 * light, 20])
    assert radio.tx_dbm == tx_dbm


@pytest.mark.parametrize(
    ("category", "active", "level", "power", "time_ms", "extra"),
    [
        (1, 280, 1, 25, 6, 90),
        (1, 280, 2, 1, 50, 1000),
        (2, 32, 1, 2.1, 640, 1088),
        (2, 32, 2, 1, 10_000, 17_000),
    ],
)
def test_a_tr38864_sleep_costs_its_power_over_the_time_plus_e(
    compiled, category, active, level, power, time_ms, extra
):
    found = moves(macro(compiled, preset=f"tr38864-cat{category}-set1", active_w=active))

    assert set(found) == {(0, 1), (1, 0), (0, 2), (2, 0)}
    round_trip = np.add(found[0, level], found[level, 0])
    assert round_trip == pytest.approx([time_ms, power * time_ms + extra])


def test_category_2_deep_sleep_beats_light_only_above_14_47_s(compiled):
    radio = macro(compiled, preset="tr38864-cat2-set1", active_w=32)

    def sleep_j(level, seconds):
        time_ms, energy_mj = moves(radio)[0, level]
        return 2 * energy_mj / 1e3 + radio.level_w[level] * (seconds - 2 * time_ms / 1e3)

    assert sleep_j(2, 14.46) > sleep_j(1, 14.46)
    assert sleep_j(2, 14.47) < sleep_j(1, 14.47)


@pytest.mark.parametrize(("efficiency_pct", "expected"), [(100, 178.75), (76, 189.41)])
def test_tr38864_power_at_a_quarter_of_the_transmit_power(compiled, efficiency_pct, expected):
    zoom = {"quarter": {"tx_offset_db": -6.0206}}
    radio = macro(compiled, active_w=280, zoom=zoom, backoff_efficiency_pct=efficiency_pct)
    assert [zoom.active_w for zoom in radio.zooms] == pytest.approx([expected, 280], abs=0.005)


def test_tr38864_power_with_half_of_the_transceivers(compiled):
    network = compiled(
        "urban-macro",
        radios={"macro": {"active_w": 280, "muted_w": 55}},
        sleep_tables={"t": {"period_slots": 3, "states": [{"dl_slots": 0}, {"dl_slots": 3}]}},
        layout={"cell": {"sleep_table": "t", "state": "L1S1"}},
    )
    assert network.radios[0].zooms[0].active_w == pytest.approx(167.5)
    assert network.cells.rate_scale_hz == pytest.approx(100e6)
    assert (network.cells.full_load_w == 280).all()


@pytest.mark.parametrize(
    ("kind", "full_load_w", "idle_w", "sleep_w"),
    [
        ("macro", 1344 / 3, 260, 150),
        ("rrh", 840 / 3, 168, 112),
        ("micro", 144.76, 112, 78),
        ("pico", 14.64, 13.6, 8.6),
        ("femto", 10.4, 9.6, 5.8),
    ],
)
def test_earth_presets_are_one_sector(compiled, kind, full_load_w, idle_w, sleep_w):
    radio = macro(compiled, preset=f"earth-{kind}", active_w=None)
    assert (radio.zooms[0].active_w, *radio.level_w) == pytest.approx(
        (full_load_w, idle_w, sleep_w)
    )


def test_a_presets_values_can_be_overridden_one_by_one(compiled):
    radio = macro(compiled, idle_w=300, tx_w=40, sleep={"deep": {"hold_ms": 5}})
    assert radio.level_w == pytest.approx((300, 1100 * 25 / 280, 1100 / 280))
    assert radio.hold_s == (0, 0, 0.005)


def test_a_held_state_has_the_capacity_studys_power_and_capacity(compiled):
    cells = {"north": {"state": "L2S2"}, "south-east": {"state": "L1S0"}}
    network = compiled("plan-and-sleep", cells=cells)
    north, off, top = (network.radios[radio] for radio in network.cells.radio)

    share = 1.5 / 4
    assert north.level_w == pytest.approx((220 + share * 180, 140))
    assert north.zooms[0].active_w == pytest.approx(220 + share * (180 + 0.8 * 700))
    assert network.cells.rate_scale_hz == pytest.approx(np.array([share, 0, 1]) * 320e6)
    assert (off.level_w[0], off.ssb_period_s, top.level_w[0]) == (220, 0, 400)
    assert 1 not in network.links.cell
    assert 1 not in network.links.interferer


@pytest.mark.parametrize(
    ("band", "ssb_period_ms", "downlink_share"),
    [
        ({"band": "n78"}, 20, 0.75),
        ({"band": "n3"}, 20, 1),
        ({"band": "b40", "rat": "lte"}, 5, 0.75),
        ({"duplex": "tdd"}, 0, 0.75),
        ({"band": "n78", "ssb_period_ms": 0, "dl_share_pct": 100}, 0, 1),
        ({}, 0, 1),
    ],
)
def test_a_3gpp_carrier_has_its_ssbs_and_its_uplink_unasked(
    compiled, band, ssb_period_ms, downlink_share
):
    network = compiled(bands={"access": band})
    assert network.radios[0].ssb_period_s == pytest.approx(ssb_period_ms / 1000)
    assert network.cells.rate_scale_hz == pytest.approx([20e6 * downlink_share] * 3)
