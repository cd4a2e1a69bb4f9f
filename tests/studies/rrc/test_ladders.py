import pytest

import greenctl
from greenctl.radio.carriers import compile_carrier
from greenctl.radio.ladders import compile_ladder
from greenctl.reporting import ladder_text
from greenctl.reporting.console import show
from greenctl.reporting.ladder_views import describe_ladders
from greenctl.scenario.models.bands import Band


@pytest.mark.parametrize(
    ("name", "keys", "expected"),
    [
        ("n28", {"bandwidth_mhz": 10, "scs_khz": 15}, (52, 0, "FR1", "fdd", 780.5e6)),
        ("n78", {"bandwidth_mhz": 100, "scs_khz": 30}, (273, 1, "FR1", "tdd", 3550e6)),
        ("n258", {"bandwidth_mhz": 100, "scs_khz": 60}, (132, 2, "FR2", "tdd", 25875e6)),
        ("b", {"band": "N78", "bandwidth_mhz": 100, "scs_khz": 60}, (135, 2, "FR1", "tdd", 3550e6)),
        ("B20", {"rat": "lte", "bandwidth_mhz": 10}, (50, 0, "FR1", "fdd", 806e6)),
        ("L", {"rat": "lte", "band": "3", "bandwidth_mhz": 1.4}, (6, 0, "FR1", "fdd", 1842.5e6)),
        ("x", {"bandwidth_mhz": 12, "scs_khz": 30, "rbs": 30}, (30, 1, "FR1", None, None)),
        ("1", {"bandwidth_mhz": 20}, (None, None, None, None, None)),
    ],
)
def test_a_carrier_follows_from_its_name_width_and_spacing(name, keys, expected):
    c = compile_carrier(name, Band(**keys))
    assert (c.rbs, c.numerology, c.frequency_range, c.duplex, c.centre_hz) == expected


def test_derived_bearers_and_power_match_table_6(testbed):
    stated = greenctl.load(testbed).sleep_tables["mmwave"].states
    bare = [state.model_dump(include={"dl_slots", "bwps"}, exclude_none=True) for state in stated]
    scenario = greenctl.load(testbed, set={"sleep_tables.mmwave.states": bare})
    derived = compile_ladder(scenario, scenario.cells["n258"]).layer_states
    assert [state.bearers for state in derived] == [0, 85, 234, 427, 642, 712, 855]
    for ours, papers in zip(derived, stated, strict=True):
        assert ours.bearers == pytest.approx(papers.bearers_per_layer or 0, rel=0.02)
        assert ours.relative_power == pytest.approx(papers.relative_power, abs=0.021)


def test_power_follows_the_share_left_on_and_the_load(testbed):
    radio = {"active_w": 500, "idle_w": 200, "muted_w": 100}
    scenario = greenctl.load(testbed, set={"radios.mmwave": radio})
    ladder = compile_ladder(scenario, scenario.cells["n258"])
    state = ladder.names.index("L2S3")
    assert ladder.bearers[state] == 846 + 422
    assert ladder.power_w(state, 0.1) == pytest.approx(100 + 0.75 * 100 + 0.1 * 300)
    assert ladder.power_w(ladder.top, 1) == 500


def test_a_cell_without_a_sleep_table_stays_on(testbed):
    cell = greenctl.evaluate(testbed, "exact", set={"cells.n28.sleep_table": None}).cells["n28"]
    assert (cell.state, cell.capacity_bearers, cell.mean_power_w) == ("on", 70, 5)


def test_the_ladder_is_drawn_with_its_slots_and_bwps(testbed, capsys):
    scenario = greenctl.load(testbed, set={"cells.n78-3.bwps": ["low"]})
    show(ladder_text.render(describe_ladders(scenario, scenario.cells)))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "n78-1, n78-3 n78, FR1, TDD, 100 MHz, 30 kHz (numerology 1), 273 RBs" in lines
    assert "L1S3 DDDD..UUUU ###.. 4 4 285.1 0.75 25% 422" in lines
