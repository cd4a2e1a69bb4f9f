"""What validation says of radios, placement, coverage and load."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.runs.validation import validate_file
from greenctl.studies.packet.network.describe import describe_packets


def radio(**keys):
    return {"radios": {"small-cell": keys}}


def users(**keys):
    return {"ue_groups": {"users": keys}}


def downloader(**keys):
    return {"ue_types": {"downloader": keys}}


RARE = {
    "deadline_ms": 0.5,
    "traffic": {"model": "ftp3", "size_bytes": 10, "mean_interarrival_ms": 1e5},
}
ERRORS = [
    ("power-order", radio(idle_w=7), "`idle_w` (7 W) is above `active_w`"),
    ("power-order", radio(zoom={"in": {"active_w": 2}}), "less than idling"),
    ("sleep-not-cheaper", radio(sleep={"deep": {"power_w": 0.4}}), "no less than `light`"),
    ("sleep-not-cheaper", radio(idle_w=1.5), "no less than `idle_w`"),
    ("instant-transition", radio(sleep={"deep": {"transition_ms": 0, "transition_j": 1}}), "1 J"),
    ("reserved-name", radio(sleep={"idle": {"power_w": 0}}), "`idle`"),
    ("reserved-name", radio(zoom={"nominal": {}}), "nominal"),
    ("conflicting-keys", radio(tx_dbm=30), "`tx_dbm`"),
    ("conflicting-keys", radio(zoom={"in": {"tx_offset_db": -1}}), "`tx_offset_db`"),
    ("conflicting-keys", users(drop="uniform"), "`positions_m`, `drop`"),
    ("missing-key", radio(tx_w=None), "transmit power"),
    ("missing-key", {"channel": None}, "`channel`"),
    ("missing-key", {"channel": {"model": "uma"}}, "frequency"),
    ("missing-key", {"cells": {"bs1": {"site": None}}}, "`site`"),
    ("missing-key", downloader(deadline_ms=None), "no deadline"),
    ("missing-key", users(positions_m=None), "no size"),
    ("missing-key", {"layout": {"cell": {"band": "access", "radio": "small-cell"}}}, "no sites"),
    ("unknown-name", {"control": {"deepest_sleep": "ligth"}}, "`ligth`"),
    ("unknown-5qi", downloader(deadline_ms=None, five_qi=200), "200"),
    ("no-time-left", downloader(deadline_ms=None, five_qi=85, core_delay_ms=5), "85"),
    ("count-mismatch", users(count=6), "5 positions"),
    ("no-users", users(count=0, positions_m=None), "no user"),
    ("no-downlink", {"bands": {"access": {"dl_share_pct": 0}}}, "downlink"),
    ("ssb-period", {"bands": {"access": {"ssb_period_ms": 2.5}}}, "whole number"),
    ("uncovered-user", {"sites": {"east": {"x_m": 300}}}, "94.12 m away and reaches 60 m"),
    ("no-coverage", {"channel": {"noise_dbm": 30, "min_sinr_db": 0}}, "any user"),
]
WARNINGS = [
    ("overload", downloader(traffic={"mean_interarrival_ms": 0.4}), "`bs2` is overloaded"),
    ("deadline-too-short", downloader(deadline_ms=1.2), "even in an empty network"),
    ("transmits-more-than-drawn", radio(tx_w=43), "43 W"),
    ("zoom-order", radio(zoom={"in": {"active_w": 7}}), "`in`"),
    ("no-idle-power", radio(idle_w=None, zoom={"in": None}), "against full load"),
    ("not-covered-by", {"cells": {"bs3": {"covered_by": ["bs1"]}}}, "1 user of `bs3`"),
    (
        "type-without-users",
        users(mix={"downloader": 0.99, "rare": 0.01}) | {"ue_types": {"rare": RARE}},
        "`rare` gets none of 5 users",
    ),
    (
        "deadline-too-short",
        users(mix={"downloader": 0.8, "rare": 0.2}) | {"ue_types": {"rare": RARE}},
        "packets of `rare`",
    ),
    (
        "maybe-lte",
        {
            "bands": {"b3": {"bandwidth_mhz": 10, "carrier_ghz": 1.8}},
            "cells": {"bs1": {"band": "b3"}},
        },
        "named like an LTE band",
    ),
    (
        "mixed-channels",
        {"bands": {"access": {"carrier_ghz": 2}}, "cells": {"bs1": {"channel": "umi"}}},
        "both are in use",
    ),
    ("no-effect", users(indoor_pct=80), "`indoor_pct`"),
    (
        "uncovered-users",
        users(positions_m=None, count=50, area={"x_m": [0, 300], "y_m": [0, 300]}),
        "dropped users",
    ),
]


@pytest.mark.parametrize(("code", "change", "part"), ERRORS)
def test_errors(findings, code, change, part):
    found = findings(**change)[code]
    assert found.severity == "error"
    assert part in found.message


@pytest.mark.parametrize(("code", "change", "part"), WARNINGS)
def test_warnings(findings, code, change, part):
    found = findings(**change)
    assert {name: one.severity for name, one in found.items()} == {code: "warning"}
    assert part in found[code].message


def test_the_user_just_outside_the_nominal_radius_is_pointed_at(examples):
    (found,) = validate_file(examples / "three-cell.yaml").diagnostics
    line = (examples / "three-cell.yaml").read_text().splitlines()[found.line - 1]

    assert (found.code, found.severity) == ("beyond-nominal-zoom", "warning")
    assert "50.17 m" in found.message
    assert "[149.17, 141.26]" in line


@pytest.mark.parametrize("name", ["urban-macro", "site-list", "two-layers", "plan-and-sleep"])
def test_sound_networks_get_no_warning(findings, name):
    assert findings(name) == {}


def test_users_of_a_shared_band_add_up_and_those_with_their_own_do_not(findings):
    traffic = downloader(traffic={"mean_interarrival_ms": 0.7})
    assert findings(**traffic) == {}
    assert "overload" in findings(**traffic, bands={"access": {"sharing": "shared"}})


def test_a_5qi_gives_the_deadline(compiled):
    kind = compiled(**downloader(deadline_ms=None, five_qi=3, core_delay_ms=20)).user_types[0]
    assert kind.deadline_s == pytest.approx(0.03)


def test_a_layout_may_not_reuse_a_cells_name(findings):
    cells = {"site1-1": {"site": "a", "band": "n78", "radio": "macro"}}
    assert "duplicate-cell" in findings(
        "urban-macro", cells=cells, sites={"a": {"x_m": 0, "y_m": 0}}
    )


def some(**values):
    options = {
        key: value if isinstance(value, st.SearchStrategy) else st.sampled_from(value)
        for key, value in values.items()
    }
    return st.fixed_dictionaries({}, optional=options)


MODELS = ["power-law", "uma", "umi", "rma"]
CHANGES = some(
    radios=some(
        macro=some(
            preset=["earth-pico", "tr38864-cat2-set3"],
            active_w=[1e-6, 1e12],
            tx_dbm=[-200, 0, 200],
            radius_m=[1e-3, 200, 1e9],
            sleep_entry=["stepwise"],
            adapt=[{"antennas_pct": [0.1, 100], "tx_offset_db": -60}, {"bandwidth_pct": 2}],
            zoom=[{"a": {"tx_offset_db": -200}}, {"a": {"radius_m": 900}, "b": {"tx_w": 1e9}}],
        )
    ),
    bands=some(n78=some(ssb_period_ms=[None, 1, 160], sharing=["per-link"], dl_share_pct=[1e-9])),
    channel=some(
        model=MODELS,
        exponent=[0.01, 10],
        noise_dbm=[-200, 200],
        fading=["rayleigh"],
        interference=[False],
        rate=["shannon"],
        coverage_snr_db=[30],
    ),
    load=some(utilization_pct=[1e-6, 30, 99.9]),
    control=some(zoom=[False], association=[False], idle=[False], deepest_sleep=["micro"]),
    layout=some(
        hex=some(rings=[0, 1], isd_m=[1, 1e5], sectors=[1, 6], wrap_around=[False]),
        cell=some(
            channel=MODELS,
            layers=[1, 64],
            bias_db=[-200, 200],
            antenna=some(
                height_m=[1.01, 1.5, 13.5, 1000],
                tilt_deg=[-90, 0, 90],
                elements=[1, 64],
                columns=[256],
            ),
        ),
    ),
    ue_groups=st.fixed_dictionaries(
        {
            "street": st.one_of(
                some(height_m=[1.5, 13.5, 22.5], area=[{"x_m": [0, 0], "y_m": [0, 1e-9]}]).map(
                    lambda keys: keys | {"count": 12}
                ),
                st.just({"count": 2, "drop": None, "positions_m": [[0, 0], [1e8, -1e8]]}),
            )
        }
    ),
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(changes=CHANGES)
def test_whatever_validates_compiles_to_finite_figures(scenario_file, changes):
    try:
        scenario = greenctl.load(scenario_file("urban-macro", **changes))
    except greenctl.ScenarioError as error:
        assert all(diagnostic.line for diagnostic in error.diagnostics)
        return
    figures = str(describe_packets(scenario).model_dump())
    assert ": nan" not in figures
    assert "inf," not in figures
