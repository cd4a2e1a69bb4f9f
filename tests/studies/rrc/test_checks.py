import pytest

import greenctl

IDENTITY = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
# Connected 1 is left only through connected 3, which sector-2 does not use.
LEFT_FROM_THE_TOP = [
    [0.8, 0.1, 0, 0, 0, 0.1],
    [0.1, 0.9, 0, 0, 0, 0],
    [0, 0, 0.5, 0, 0.5, 0],
    [0, 0, 0.5, 0.5, 0, 0],
    [0.5, 0, 0, 0, 0.5, 0],
    [0.5, 0, 0, 0, 0, 0.5],
]
TDD = "sleep_tables.tdd.states"


@pytest.mark.parametrize(
    ("path", "value", "code", "words"),
    [
        ("bands.n78.bwps.mid.rbs", 56, "bwp-overflow", "274 RBs, and it has 273"),
        ("bands.n78.scs_khz", 120, "band-spacing", "120 kHz"),
        ("bands.n78.scs_khz", None, "missing-key", "scs_khz"),
        ("bands.n78.scs_khz", 15, "band-width", "100 MHz at 15 kHz"),
        ("bands.n28.rbs", 60, "rbs-overflow", "10.8 MHz"),
        ("bands.n28.band", "b28", "unknown-band", "b28"),
        ("bands.n28.duplex", "tdd", "band-duplex", "FDD"),
        ("bands.n28.carrier_ghz", 3.5, "band-frequency", "outside band n28"),
        ("bands.n28.band", "n75", None, None),
        ("cells.n78-1.bwps", ["lwo"], "unknown-name", "no BWP `lwo`"),
        ("cells.n78-1.bwps", ["low", "low"], "repeated-name", "twice"),
        ("cells.n78-1.sleep_table", "mmwave", "unknown-name", "no BWP `b1`"),
        ("cells.n78-1.state", "L3S1", "unknown-state", "L3S1"),
        ("cells.n78-1.layers", 10**9, "limit", "limit"),
        ("radios.mmwave.muted_w", None, "missing-key", "muted_w"),
        (TDD, [{"dl_slots": 11}], "slots-overflow", "period of 10"),
        (TDD, [{"dl_slots": 6, "ul_slots": 6}], "slots-overflow", "6 uplink slots"),
        ("sleep_tables.fdd.states", [{"dl_slots": 10, "ul_slots": 10}], None, None),
        (TDD, [], "no-capacity", "no states"),
        (TDD, [{"dl_slots": 6}, {"dl_slots": 0}], "state-order", "carries nothing"),
        (TDD, [{"dl_slots": 6}, {"dl_slots": 3}], "state-order", "more than the last"),
        ("bearer.resource_elements", 10**9, "no-capacity", "one bearer"),
        ("ue_types.light.rrc.matrix", [[0.9, 0, 0], *IDENTITY[1:]], "rrc-row-sum", "idle sums to"),
        ("ue_types.light.rrc.matrix", [[1, 0], *IDENTITY[1:]], "rrc-form", "2 entries"),
        ("ue_types.light.rrc.matrix", IDENTITY, "rrc-not-stationary", "no single"),
        ("ue_types.light.rrc.matrix", LEFT_FROM_THE_TOP, "rrc-not-stationary", "cut to 2"),
        ("ue_types.light.rrc.attach", 0.1, "rrc-form", "beside `matrix`"),
        ("ue_types.heavy.rrc.detach", 0.7, "rrc-row-sum", "connected 1 sum to 1.1"),
        ("ue_types.heavy.rrc.add_bearer", [0.1], "rrc-form", "1 and 3"),
        ("ue_types.heavy.rrc", None, "missing-rrc", "`heavy`"),
        ("ue_groups.hotspot.bearers", [{"n259": 1}], "unknown-name", "n259"),
        ("ue_groups.hotspot.bearers", [{"n258": 1}] * 5, "too-many-states", "5 connected"),
        ("ue_groups.hotspot.bearers", [{}], "no-bearers", "no cell"),
        ("ue_groups.hotspot.count_range.min", 2000, "count-range", "above `max`"),
    ],
)
def test_one_mistake_is_named(testbed, path, value, code, words):
    try:
        greenctl.load(testbed, set={path: value})
        found = {}
    except greenctl.ScenarioError as error:
        found = {d.code: d.message for d in reversed(error.diagnostics)}
    assert list(found) == ([code] if code else [])
    assert not code or words in found[code]


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ("bands.n28.bandwidth_mhz=35", "unusual-width"),
        ("ue_types.heavy.rrc.attach=0", "rrc-never-connects"),
        (
            f"{TDD}=[{{dl_slots: 1, relative_power: 0.9}}, {{dl_slots: 3}}, {{dl_slots: 6}}]",
            "useless-state",
        ),
    ],
)
def test_a_doubtful_value_is_a_warning(cli, testbed, setting, code):
    result = cli("evaluate", testbed, "--policy", "exact", "--set", setting)
    assert result.exit_code == 0
    assert code in result.stderr
