"""What a draft says of the network: what the export shows, and the least that must be assumed."""

from dataclasses import dataclass

import numpy as np

from greenctl.scenario import spectrum
from greenctl.studies.counters.ingest.draft.carriers import (
    Entry,
    Facts,
    draft_bands,
    propose_covering,
)
from greenctl.studies.counters.ingest.draft.names import (
    bands_in_names,
    sectors_by_numbering,
    sectors_in_names,
    share_sectors,
)
from greenctl.studies.counters.ingest.draft.survey import Survey, explain_gaps
from greenctl.studies.counters.ingest.inventory import within_sites
from greenctl.studies.counters.ingest.readings import Readings

MAX_LAYERS = 8
"""Of a downlink to one user (TS 38.211 clause 7.3.1.3)."""


@dataclass(frozen=True)
class Proposal:
    """The mappings by cell have the cells that the export tells of."""

    entries: dict[str, Entry]
    band_of: dict[str, str]
    sectors: dict[str, str]
    layers: dict[str, int]
    covered_by: dict[str, list[str]]
    """By band."""
    gaps: dict[str, str]
    """The keys `blank` and `zero`."""
    from_names: list[str]
    """What was read out of the cells' names."""
    is_by_numbering: bool
    """Whether the sectors rest only on how each site's cells are numbered."""

    @property
    def mutes_layers(self) -> bool:
        """No export shows that radios can, and it slows every user, so shutdowns come first."""
        return max(self.layers.values(), default=1) > 1 and not self.covered_by


def propose(survey: Survey, readings: Readings) -> Proposal:
    names = readings.names

    def setting(key: str) -> list[float | None]:
        values = readings.settings.get(survey.settings.get(key, ""), np.full(len(names), np.nan))
        return [None if np.isnan(value) else round(float(value), 1) for value in values]

    bands, from_names = readings.bands or readings.file_sets, []
    if not bands and (bands := bands_in_names(names)):
        from_names.append("band")
    sectors = within_sites(readings.sectors, readings.stations)
    if not share_sectors(sectors) and (named := sectors_in_names(bands)):
        sectors = named
        from_names.append("sector")
    in_mhz = "mhz" in survey.settings.get("width", "").lower()
    prbs = setting("prbs")
    if "period_min" not in survey.keys:
        prbs = [_per_subframe(count, readings.clock.step_s) for count in prbs]
    sizes = zip(setting("channel"), setting("width"), prbs, strict=True)
    facts = (Facts(bands.get(name), *size, in_mhz) for name, size in zip(names, sizes, strict=True))
    band_of, entries = draft_bands(dict(zip(names, facts, strict=True)))
    if not readings.stations and _repeat_across_sites(sectors, band_of):
        sectors = {}
    numbered = {}
    if not share_sectors(sectors):
        carriers = {
            name: (band_of[name], channel)
            for name, channel in zip(names, setting("channel"), strict=True)
            if entries[band_of[name]].carrier.mhz
        }
        numbered = sectors_by_numbering(readings.stations, carriers)
    covered_by = propose_covering(band_of, numbered or sectors, entries)
    is_by_numbering = bool(numbered and covered_by)
    sectors = numbered if is_by_numbering else sectors
    antennas = dict(zip(names, setting("antennas"), strict=True))
    layers = {
        name: int(min(count, MAX_LAYERS))
        for name, count in antennas.items()
        if count and count >= 1
    }
    paired = {*covered_by, *(band for covers in covered_by.values() for band in covers)}
    linked = np.array([band_of[name] in paired and name in sectors for name in names])
    gaps = explain_gaps(readings, linked)
    return Proposal(
        entries, band_of, sectors, layers, covered_by, gaps, from_names, is_by_numbering
    )


def _per_subframe(prbs: float | None, step_s: int) -> float | None:
    """Ericsson's LTE counter adds up the PRBs available in every millisecond."""
    mean = (prbs or 0) / (1000 * step_s)
    return mean if mean in spectrum.LTE_RBS.values() else prbs


def _repeat_across_sites(sectors: dict[str, str], band_of: dict[str, str]) -> bool:
    """Without the site, ids such as 1, 2 and 3 put many cells of a band in each sector."""
    return 2 * len({(sector, band_of[name]) for name, sector in sectors.items()}) <= len(sectors)
