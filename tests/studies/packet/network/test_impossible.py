"""Networks that cannot exist, and runs that would not end."""

import pytest

from greenctl.scenario.models.users import UeType

NO_SSBS = {"ssb_period_ms": 0}


def carrier(name, **band):
    return {"bands": {name: band}, "layout": {"cell": {"band": name}}}


def rural(**sections):
    return {"channel": {"model": "rma", "high_loss_buildings_pct": None}, **sections}


def radio(**keys):
    return {"radios": {"aau": keys}}


def files(**keys):
    return {"load": None, "ue_types": {"ftp": keys}}


@pytest.mark.parametrize(
    ("code", "key", "sections"),
    [
        ("band-width", "bandwidth_mhz", carrier("n13", bandwidth_mhz=50, scs_khz=15)),
        ("band-width", "bandwidth_mhz", carrier("n20", bandwidth_mhz=100)),
        ("band-width", "bandwidth_mhz", carrier("n77", bandwidth_mhz=400)),
        ("band-width", "bandwidth_mhz", carrier("b13", rat="lte", bandwidth_mhz=20)),
        ("no-downlink", "n80", carrier("n80", bandwidth_mhz=20, carrier_ghz=1.75)),
        (
            "frequency-range",
            "carrier_ghz",
            rural(**carrier("v", bandwidth_mhz=100, carrier_ghz=60)),
        ),
        ("height-range", "height_m", rural(layout={"cell": {"antenna": {"height_m": 2}}})),
        ("height-range", "height_m", rural(ue_groups={"street": {"height_m": 20}})),
        ("ssb-beams", "ssb_beams", radio(ssb_beams=64)),
        ("dtx-cycle", "dtx", {"bands": {"n78": {"dtx": {"cycle_ms": 20, "on_ms": 30}}}}),
        ("dtx-cycle", "on_ms", {"bands": {"n78": {"dtx": {"on_ms": 0.2}}}}),
        ("fraction-as-percent", "antennas_pct", radio(adapt={"antennas_pct": [1, 0.5]})),
        ("limit", "adapt", radio(adapt={"bandwidth_pct": list(range(10, 101, 10))})),
        ("limit", "transition_ms", radio(sleep={"deep": {"transition_ms": 1e9}})),
        ("limit", "hold_ms", radio(sleep={"light": {"hold_ms": 1e9}})),
        ("limit", "interruption_ms", {"handover": {"interruption_ms": 1e9}}),
        ("limit", "lookahead", {"optimizers": {"dqn": {"lookahead": 10**9}}}),
        ("limit", "steps", {"optimizers": {"ppo": {"steps": 10**12}}}),
        ("limit", "ppo", {"optimizers": {"ppo": {"minibatch": 1}}}),
        ("limit", "layers", {"layout": {"cell": {"layers": 10**9}}}),
        ("limit", "traffic", files(traffic={"mean_interarrival_ms": 1e-9})),
        ("limit", "slot_ms", {"simulation": {"slot_ms": 1e9}, "bands": {"n78": NO_SSBS}}),
        ("limit", "deadline_ms", files(deadline_ms=3_600_000)),
        ("limit", "simulation", files(traffic={"size_bytes": 10**13, "mean_interarrival_ms": 1e9})),
    ],
)
def test_it_is_refused_at_the_key(findings, code, key, sections):
    found = findings("nes-macro", **sections)[code]
    assert (found.severity, found.path.split(".")[-1]) == ("error", key)


@pytest.mark.parametrize(
    ("code", "cover"),
    [
        ("covers-itself", {"bs1": "bs1"}),
        ("cover-cycle", {"bs1": "bs2", "bs2": "bs3", "bs3": "bs1"}),
    ],
)
def test_cover_must_end_at_a_cell_that_stays_on(findings, code, cover):
    cells = {name: {"covered_by": [other]} for name, other in cover.items()}
    assert findings(cells=cells)[code].severity == "error"


def test_watts_and_relative_units_are_not_added_up(findings):
    assert "mixed-units" in findings("two-layers", radios={"low-band": {"active_w": None}})


def test_cells_without_ssbs_need_one_that_has_them(findings):
    assert "not-covered-by" in findings("nes-macro", layout={"cell": {"ssb": False}})


@pytest.mark.parametrize(
    "sections",
    [
        {"bands": {"n78": {"ssb_period_ms": 160}}, **radio(ssb_beams=8, active_w=None)},
        files(deadline_ms=3_600_000, traffic={"mean_interarrival_ms": 600_000}),
    ],
)
def test_the_possible_passes(findings, sections):
    assert not findings("nes-macro", **sections)


def test_5qis_have_their_delay_budgets():
    budgets = [UeType(five_qi=number).allowed_delay_ms for number in (66, 67, 79, 71, 90)]
    assert budgets == [100, 100, 50, 150, 20]
