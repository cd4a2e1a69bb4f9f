"""How close DCCN's own output comes to the best phases, on channels that it was not trained on."""

from collections.abc import Iterator
from typing import Any

import greenctl
from benchmarks.measure import EXAMPLES, Result
from greenctl.studies.packet.network.compile import compile_packet_network
from greenctl.studies.packet.ris.surfaces import prepare_surfaces

PRACTICAL, ONE_BIT = {"ris.facade.amplitude": "practical"}, {"ris.facade.phase_bits": 1}
BLOCKED = {"ue_groups.users.blockage_db": 30}
PANEL = {"ris.facade.rows": 8, "ris.facade.phase_bits": 2}
CASES: dict[str, tuple[dict[str, Any], int, float | None]] = {
    "the example": ({}, 1, 98),
    "one bit": (ONE_BIT, 1, 95),
    "practical": (PRACTICAL, 3, 98),
    "practical, one bit": (PRACTICAL | ONE_BIT, 3, 95),
    "practical, blocked": (PRACTICAL | BLOCKED, 1, 98),
    "practical, one bit, blocked": (PRACTICAL | ONE_BIT | BLOCKED, 1, 95),
    "practical, two bits, blocked, 8 rows": (PRACTICAL | BLOCKED | PANEL, 1, None),
    "the paper's networks": ({"optimizers.dccn.preset": "paper"}, 1, None),
    "random phases": ({"ris.facade.controller": "random"}, 1, None),
}
"""By name: the changes to the example, the number of seeds, and the least share of the optimum."""


def run() -> Iterator[Result]:
    for name, (changes, seeds, least_pct) in CASES.items():
        for seed in range(seeds):
            scenario = greenctl.load(EXAMPLES / "three-cell-ris.yaml", changes, seed=seed)
            algo = None if "ris.facade.controller" in changes else "dccn"
            control = prepare_surfaces(scenario, compile_packet_network(scenario), algo)
            assert control
            report, label = control.report(0, 0, None, None), f"{name}, seed {seed}"
            optimum, ascent = report.share_of_optimum or 0, report.share_of_ascent or 0
            yield Result(f"{label}: share of the optimum", 100 * optimum, "%", least_pct)
            yield Result(f"{label}: share of ascent", 100 * ascent, "%")
