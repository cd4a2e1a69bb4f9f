"""Generated scenarios for the packet study."""

import json
import tempfile
from pathlib import Path

import rich.style  # noqa: F401  # importing it draws from `random`, which a strategy may not do
from hypothesis import assume
from hypothesis import strategies as st

import greenctl
from greenctl.studies.packet.runner import prepare


def load(document):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "generated.yaml"
        path.write_text(json.dumps(document))
        return greenctl.load(path)


def one_cell(radio=None, traffic=None, deadline_ms=20, users=1, **sections):
    """A cell whose users get exactly 10 Mbit/s with the whole band: an SNR of 1, and no fading."""
    return {
        "radios": {"r": {"active_w": 10, "idle_w": 4, "tx_w": 1, "radius_m": 50, **(radio or {})}},
        "bands": {"b": {"bandwidth_mhz": 10}},
        "channel": {"model": "power-law", "exponent": 2, "noise_dbm": 10, "fading": "none"},
        "sites": {"s": {"x_m": 0, "y_m": 0}},
        "cells": {"c": {"site": "s", "band": "b", "radio": "r"}},
        "ue_types": {
            "t": {
                "traffic": traffic
                or {"model": "ftp3", "size_bytes": 500, "mean_interarrival_ms": 20},
                "deadline_ms": deadline_ms,
            }
        },
        "ue_groups": {"g": {"mix": {"t": 1}, "positions_m": [[10, 0]] * users}},
        **sections,
    }


@st.composite
def radios(draw):
    direct = draw(st.booleans())
    power, sleep = 4.0, {}
    for number in range(draw(st.integers(0, 3))):
        power *= draw(st.sampled_from([0.3, 0.7]))
        time = draw(st.sampled_from([0, 0.071, 0.5, 1, 2.5, 10]))
        sleep[f"level-{number}"] = {
            "power_w": power,
            "transition_ms": time,
            "hold_ms": draw(st.sampled_from([0, 0.07, 1, 3.2])),
            "transition_j": draw(st.sampled_from([0, 0.004])) if time and direct else 0,
        }
    zooms = {
        "in": {"radius_m": 45, "active_w": 8, "tx_w": 0.5},
        "out": {"radius_m": 130, "active_w": 13, "tx_w": 2},
    }
    adapt = {
        "antennas_pct": [100, 50],
        "tx_offset_db": draw(st.sampled_from([0, [0, -6]])),
        "bandwidth_pct": draw(st.sampled_from([100, [100, 50]])),
        "switch_ms": draw(st.sampled_from([0, 0.3, 3])),
    }
    return {
        **({"adapt": adapt} if draw(st.booleans()) else {}),
        "active_w": 10,
        "idle_w": 4,
        "tx_w": 1,
        "radius_m": 90,
        "zoom": {name: zoom for name, zoom in zooms.items() if draw(st.booleans())},
        "sleep": sleep,
        "sleep_entry": "direct" if direct else "stepwise",
    }


@st.composite
def documents(draw):
    kinds = {name: draw(radios()) for name in "ab"}
    cells = draw(st.integers(1, 4))
    offsets = st.tuples(st.integers(0, cells - 1), st.integers(-60, 60), st.integers(3, 60))
    users = draw(st.lists(offsets, min_size=1, max_size=6))
    bands = {
        name: {"bandwidth_mhz": 10, "sharing": draw(st.sampled_from(["shared", "per-link"]))}
        for name in ("x", "y")
    }
    if draw(st.booleans()):
        bands["x"] |= {"ssb_period_ms": draw(st.sampled_from([10, 40])), "scs_khz": 15}
    cycle_ms, on_ms = draw(st.sampled_from([(20, 10), (32, 4), (160, 8)]))
    bands["x"] |= {"dtx": {"cycle_ms": cycle_ms, "on_ms": on_ms}}
    return {
        "radios": kinds,
        "bands": bands,
        "channel": {
            "model": "power-law",
            "noise_dbm": draw(st.sampled_from([-90, -55])),
            "fading": draw(st.sampled_from(["rayleigh", "none"])),
            "interference": draw(st.booleans()),
            "rate": draw(st.sampled_from(["shannon", "attenuated"])),
        },
        "sites": {f"s{n}": {"x_m": 70 * n, "y_m": 0} for n in range(cells)},
        "cells": {
            f"c{n}": {
                "site": f"s{n}",
                "band": draw(st.sampled_from("xxy")),
                "radio": draw(st.sampled_from("ab")),
            }
            for n in range(cells)
        },
        "ue_types": {
            name: {
                "traffic": {
                    "model": "ftp3",
                    "size_bytes": draw(st.sampled_from([100, 3000, 40000])),
                    "mean_interarrival_ms": draw(st.sampled_from([0.7, 15, 80])),
                },
                "deadline_ms": draw(st.sampled_from([2, 12, 50])),
            }
            for name in ("t", "u")
        },
        "ue_groups": {
            "g": {
                "mix": {"t": 0.5, "u": 0.5},
                "positions_m": [[70 * n + x, y] for n, x, y in users],
            }
        },
        "control": {
            lever: draw(st.sampled_from([True, True, True, False]))
            for lever in ("idle", "sleep", "zoom", "association")
        },
        "handover": {"interruption_ms": draw(st.sampled_from([0, 0, 2.5, 60]))},
        "simulation": {
            "slot_ms": draw(st.sampled_from([1, 1, 0.5, 2])),
            "duration_s": 0.6,
            "replications": 2,
            "seed": draw(st.integers(0, 9)),
        },
    }


@st.composite
def setups(draw):
    try:
        scenario = load(draw(documents()))
    except greenctl.ScenarioError:
        assume(False)
    return prepare(scenario)
