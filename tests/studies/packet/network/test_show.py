"""`greenctl show`."""

import json

import pytest


@pytest.fixture
def shown(cli):
    def show(path, *arguments):
        result = cli("show", path, "--format", "json", *arguments)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return show


def test_the_link_budget_load_and_sleep_ladder(shown, examples):
    packet = shown(examples / "three-cell.yaml")["packet"]
    link = packet["users"]["users[5]"]["links"][0]

    assert (link["cell"], link["zoom"], link["distance_m"]) == ("bs2", "out", 50.17)
    assert (link["gain_db"], link["rx_dbm"], link["snr_db"]) == pytest.approx(
        (-59.51, -21.13, 58.87), abs=0.01
    )
    assert packet["cells"]["bs1"]["load_pct"] == pytest.approx(100 * 16 / 3 / 397.1, rel=0.002)
    # Down and up through micro, with its hold each way, and light's own hold.
    light = packet["radios"][0]["sleep"]["light"]
    assert light["round_trip_ms"] == pytest.approx(2 * (0.071 + 0.07 + 1) + 1)


def test_a_presets_figures_say_where_they_come_from(shown, scenario_file):
    radios = {"macro": {"idle_w": 300}, "pico": {"preset": "earth-pico"}}
    view = shown(scenario_file("urban-macro", radios=radios))
    macro, pico = (
        {key: figure["origin"] for key, figure in view["presets"][name]["values"].items()}
        for name in radios
    )

    assert (macro["active_w"], macro["idle_w"], macro["tx_dbm"]) == ("stated", "stated", "cited")
    assert (macro["sleep.deep.power_w"], macro["sleep.deep.transition_ms"]) == ("scaled", "cited")
    assert (pico["active_w"], pico["sleep.micro.transition_ms"]) == ("cited", "assumed")


def test_sleep_levels_that_do_not_fit_between_ssbs_are_marked(shown, examples):
    sleep = shown(examples / "urban-macro.yaml")["packet"]["radios"][0]["sleep"]
    assert [level["fits_between_ssbs"] for level in sleep.values()] == [True, False]


def test_break_even_repays_the_transitions(shown, scenario_file):
    radios = {"macro": {"active_w": 280, "sleep": {"light": {"transition_j": 0.3}}}}
    sleep = shown(scenario_file("urban-macro", radios=radios))["packet"]["radios"][0]["sleep"]
    assert sleep["light"]["break_even_ms"] == pytest.approx(600 / (55 - 25))


def test_a_thousand_cells_take_about_a_screen_or_two(cli, scenario_file):
    output = cli("show", scenario_file("urban-macro", layout={"hex": {"rings": 10}})).stdout
    assert "993 cells at 331 sites" in output
    assert len(output.splitlines()) < 80


def test_all_lists_every_user(cli, examples):
    output = cli("show", examples / "site-list.yaml", "--all").stdout
    assert output.count("town[") == 200


def test_ladders_follow_the_packet_network(cli, examples):
    output = cli("show", examples / "plan-and-sleep.yaml", "--set", "cells.north.state=L2S1").stdout
    assert output.index("massive-mimo at L2S1") < output.index("L4S4")


def test_names_stay_text(cli, scenario_file):
    cell = {"site": "north", "band": "access", "radio": "small-cell"}
    output = cli("show", scenario_file(cells={"bs1": None, "[b]:100:\x1b": cell})).stdout
    assert output.count("[b]:100:\\x1b") == 4
