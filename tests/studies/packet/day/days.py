"""Small networks with a day."""

import numpy as np

from greenctl.studies.packet.day.budgets import Budget
from greenctl.studies.packet.day.planner import Planner
from tests.studies.packet.networks import load

PROFILE = [15, 15, 60, 100, 90, 40]
TABLE = {"period_slots": 10, "states": [{"dl_slots": 0}, {"dl_slots": 4}, {"dl_slots": 8}]}


def town(sites=2, seed=0, gap_ms=2000, sites_at=None, **sections):
    """Sites in a row, each with one sector of a low and a mid band, and 60 users."""
    cells = {
        f"{layer}{site}": {"site": f"s{site}", "band": band, "radio": radio, "layers": 2}
        for site in range(sites)
        for layer, band, radio in (("low", "n28", "rru"), ("mid", "n78", "aau"))
    }
    document = {
        "name": "town",
        "radios": {
            "rru": {"active_w": 550, "idle_w": 200, "off_w": 50, "tx_dbm": 46},
            "aau": {"active_w": 1100, "idle_w": 400, "off_w": 100, "tx_dbm": 53},
        },
        "bands": {
            "n28": {"bandwidth_mhz": 20, "scs_khz": 15},
            "n78": {"bandwidth_mhz": 100, "scs_khz": 30, "carrier_ghz": 3.5},
        },
        "channel": {"model": "uma", "high_loss_buildings_pct": 0},
        "sites": {f"s{n}": {"x_m": 300 * (n // 2), "y_m": 300 * (n % 2)} for n in range(sites)},
        "cells": cells,
        "ue_types": {
            "phone": {
                "traffic": {"model": "ftp3", "size_bytes": 500_000, "mean_interarrival_ms": gap_ms},
                "deadline_ms": 1000,
            }
        },
        "ue_groups": {"street": {"count": 60 * sites, "indoor_pct": 50, "mix": {"phone": 1}}},
        "day": {"profile": PROFILE},
        "qos": {"min_throughput_mbps": 10, "coverage_rsrp_dbm": -115, "max_coverage_loss_pct": 2},
        "simulation": {"seed": seed},
    }
    return load(_merged(document, {"sites": sites_at or {}, **sections}))


def _merged(base, changes):
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    merged = base | {key: _merged(base.get(key), value) for key, value in changes.items()}
    return {key: value for key, value in merged.items() if value is not None}


def budgets_of(planner: Planner):
    return [Budget.of(planner.scenario, planner.model, share, 0) for share in planner.shares]


def power_w(planner, plan):
    totals = [planner.model.totals(*period) for period in zip(planner.shares, plan, strict=True)]
    return np.array(totals)[:, 0]
