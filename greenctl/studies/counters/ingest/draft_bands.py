"""A draft's carriers: their widths from the PRBs available, or else marked as assumed."""

import re
from collections.abc import Mapping

from greenctl.scenario import spectrum

UNNAMED = "carrier"


def _standard_widths() -> dict[int, str]:
    """Return the keys of each carrier whose count of RBs leaves no doubt of its size."""
    by_rbs: dict[int, list[str]] = {}
    for khz, more in ((15, ""), (30, ", duplex: tdd")):
        for mhz, rbs in spectrum.NR_RBS["FR1", khz].items():
            by_rbs.setdefault(rbs, []).append(f"bandwidth_mhz: {mhz}, scs_khz: {khz}{more}")
    lte = {rbs: f"rat: lte, bandwidth_mhz: {mhz}" for mhz, rbs in spectrum.LTE_RBS.items()}
    return {rbs: keys[0] for rbs, keys in by_rbs.items() if len(keys) == 1} | lte


def _assumed_width(band: str) -> str:
    if re.fullmatch(r"(?i)n2\d\d", band):
        return "bandwidth_mhz: 100, scs_khz: 120"
    if re.fullmatch(r"(?i)n(41|77|78|79)", band):
        return "bandwidth_mhz: 100, scs_khz: 30"
    if re.match(r"(?i)[bl]\d|lte", band):
        return "rat: lte, bandwidth_mhz: 10"
    return "bandwidth_mhz: 10, scs_khz: 15"


def draft_bands(
    cells: list[str], named: Mapping[str, str], available: Mapping[str, float]
) -> tuple[list[str], dict[str, str]]:
    """Return each cell's entry under `bands`, and the keys of each entry as YAML."""
    standard, usual = _standard_widths(), min(named.values(), default=UNNAMED)
    kinds = [
        (named.get(cell, usual), int(rbs) if (rbs := available.get(cell)) in standard else 0)
        for cell in cells
    ]
    distinct = sorted(set(kinds))
    names, entries = {}, {}
    for band, rbs in distinct:
        has_several = sum(other == band for other, _ in distinct) > 1
        names[band, rbs] = name = f"{band}-{rbs}rb" if rbs and has_several else band
        entries[name] = standard.get(rbs) or f"{_assumed_width(band)}, width_assumed: true"
        if spectrum.NR_BANDS.get(name.lower()):  # which says its own duplex mode
            entries[name] = entries[name].replace(", duplex: tdd", "")
    return [names[kind] for kind in kinds], entries
