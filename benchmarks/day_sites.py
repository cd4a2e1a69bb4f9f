"""A day on 125 real sites in Melbourne, from the EUA data set. Skipped where that is absent."""

import tempfile
from pathlib import Path

import greenctl
from benchmarks.day import USERS_PER_CELL, tuned_cost
from benchmarks.inputs import extending
from benchmarks.measure import EXAMPLES, Result

SITES = EXAMPLES.parent.parent / "shared" / "data" / "sites" / "site-optus-melbCBD.csv"
CELLS = 750


def run() -> list[Result]:
    if not SITES.is_file():
        print(f"  skipped: there is no {SITES}")
        return []
    changes = f"layout: {{hex: null, site_list: {{file: '{SITES}'}}}}\n"
    changes += f"ue_groups: {{street: {{count: {USERS_PER_CELL * CELLS}}}}}"
    with tempfile.TemporaryDirectory() as name:
        out = Path(name) / "run"
        cost = tuned_cost(extending(Path(name), "city-day", changes), out)
        report = greenctl.open_run(out).report.to_dict()
    missed = sum(not period["met"] for period in report["day"]["periods"])
    return [
        Result("evaluate --policy tuned, 750 cells, 24 periods", cost.seconds, "s", at_most=600),
        Result("its peak memory", cost.peak_mb, "MB", at_most=4000),
        Result("tuned saves", report["energy"]["saving_pct"], "%"),
        Result("threshold saves", report["baselines"]["threshold"]["energy"]["saving_pct"], "%"),
        Result("tuned misses a limit in", missed, "periods", at_most=0),
    ]
