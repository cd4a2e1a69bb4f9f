"""Whatever an export says of its carriers, the drafted bands are valid."""

from itertools import product

import numpy as np
import pytest

import greenctl
from greenctl.studies.counters.ingest.draft.carriers import Facts, draft_bands

NAMES = (None, "F1", "3", "41", "78", "B20", "b31", "n1", "n13", "n78", "n258", "L800", "NR3500")


@pytest.mark.parametrize("channel", [None, 1300, 6300, 40_000, 428_000, 640_000, 9_999_999])
def test_every_drafted_band_is_valid(scenario, channel):
    widths, prbs = (None, 0.2, 1.4, 8, 20, 50, 100, 400, 20_000), (None, 6, 66, 100, 106, 273, 7e6)
    kinds = product(NAMES, [channel], widths, prbs, (False, True))
    _, entries = draft_bands({str(kind): Facts(*kind) for kind in kinds})
    bands = {name: entry.keys for name, entry in entries.items()}
    stated = {"cell": {"band": next(iter(bands)), "radio": "rru"}}
    assert (
        greenctl.load(scenario({"a": np.full(48, 0.3)}, stated, bands=bands)).bands.keys()
        == bands.keys()
    )


@pytest.mark.parametrize(
    ("facts", "keys"),
    [
        (Facts("41", None, 100, None, True), {"band": "n41", "bandwidth_mhz": 100, "scs_khz": 30}),
        (Facts("B41", None, 100, None, False), {"band": "b41", "rat": "lte", "bandwidth_mhz": 20}),
        (Facts("n78", None, None, 106, False), {"band": "n78", "bandwidth_mhz": 40, "scs_khz": 30}),
        (Facts("n1", None, None, 106, False), {"band": "n1", "bandwidth_mhz": 20, "scs_khz": 15}),
        (Facts("L18", None, 15_000, None, False), {"rat": "lte", "bandwidth_mhz": 15}),
    ],
)
def test_a_width_is_read_by_what_the_band_allows(facts, keys):
    assert [entry.keys for entry in draft_bands({"a": facts})[1].values()] == [keys]
