"""A draft's carriers: each cell's band, width and sector, and which bands may cover which."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import permutations
from typing import Literal, NamedTuple

from greenctl.scenario import spectrum

Rat = Literal["lte", "nr", "other"]

_RATS: dict[str, Rat] = {
    **dict.fromkeys(("l", "lte", "4g", "fdd", "tdd"), "lte"),
    **dict.fromkeys(("n", "nr", "5g"), "nr"),
    **dict.fromkeys(("u", "umts", "3g", "g", "gsm", "2g", "nb", "nbiot"), "other"),
}
_NOMINAL_MHZ = {450, 600, 700, 800, 850, 900, 1400, 1500, 1700, 1800, 1900, 2100, 2300, 2500, 2600}
_NOMINAL_MHZ |= {3400, 3500, 3600, 3700, 3800, 26000, 28000}
_NOMINAL = re.compile(rf"({'|'.join(_RATS)})?[ _-]?(\d{{2,5}}) ?(?:m|mhz)?")
_LAST_EARFCN = 70_705
_TDD_FROM_MHZ = 3000
_WIDEST_MHZ = 400


class Carrier(NamedTuple):
    """What a name or a channel number says."""

    mhz: float | None = None
    rat: Rat | None = None
    band: str | None = None
    """The 3GPP band."""

    @property
    def operating(self) -> spectrum.OperatingBand | None:
        return spectrum.NR_BANDS.get(self.band or "") or spectrum.LTE_BANDS.get(self.band or "")


class Facts(NamedTuple):
    """What an export says of one cell's carrier."""

    name: str | None
    channel: float | None
    width: float | None
    """In MHz, kHz or, for LTE, resource blocks."""
    prbs: float | None
    is_width_in_mhz: bool


class Entry(NamedTuple):
    """An entry under `bands`."""

    carrier: Carrier
    keys: dict[str, str | float | bool]


def carrier_named(text: str, is_number_a_band: bool = True) -> Carrier | None:
    """Read names such as `n78`, `Band 3`, `L800`, `L18` and `NR_2100`."""
    text = text.strip().lower()
    if is_number_a_band and (number := re.fullmatch(r"(?:band\W*)?(\d{1,3})", text)):
        band = spectrum.named_band(f"b{number[1]}") or spectrum.named_band(f"n{number[1]}")
    else:
        band = spectrum.named_band(text)
    if band and (operating := Carrier(band=band).operating):
        mhz = (operating.low_mhz + operating.high_mhz) / 2
        return Carrier(mhz, "nr" if band[0] == "n" else "lte", band)
    if match := _NOMINAL.fullmatch(text):
        mhz = int(match[2]) * (100 if match[1] and len(match[2]) == 2 else 1)
        return Carrier(mhz, _RATS.get(match[1])) if mhz in _NOMINAL_MHZ else None
    return None


def draft_bands(facts: Mapping[str, Facts]) -> tuple[dict[str, str], dict[str, Entry]]:
    """Return the name of each cell's entry under `bands`, and the entries."""
    spacings = {sizes[0][0] for f in set(facts.values()) if len(sizes := _nr_sizes(f.prbs)) == 1}
    usual_khz = spacings.pop() if len(spacings) == 1 else None
    entry_of = {own: _entry(own, usual_khz) for own in set(facts.values())}
    stems = {own: own.name or entry.carrier.band or "carrier" for own, entry in entry_of.items()}
    kinds = {own: (stems[own], str(entry.keys)) for own, entry in entry_of.items()}
    kinds_of_stem = Counter(stem for stem, _ in set(kinds.values()))
    names: dict[tuple[str, str], str] = {}
    entries: dict[str, Entry] = {}
    for own in sorted(
        kinds, key=lambda own: (entry_of[own].carrier.mhz or 0, kinds[own], str(own))
    ):
        if kinds[own] not in names:
            name, entry = stems[own], entry_of[own]
            # A 3GPP name would hold the entry to that band's widths.
            if kinds_of_stem[name] > 1 or ("band" not in entry.keys and spectrum.named_band(name)):
                size = f"{own.prbs:g}rb" if own.prbs else f"{entry.keys['bandwidth_mhz']:g}mhz"
                name = f"{name}-{size}"
            while name in entries:
                name += "+"
            names[kinds[own]], entries[name] = name, entry
    return {cell: names[kinds[own]] for cell, own in facts.items()}, entries


def _nr_sizes(prbs: float | None) -> list[tuple[float, float]]:
    """Return the spacings in kHz and the widths in MHz that have this many resource blocks."""
    return [
        (khz, mhz)
        for group, khz in (("FR1", 15), ("FR1", 30), ("FR2", 120))
        for mhz, rbs in spectrum.NR_RBS[group, khz].items()
        if rbs == prbs
    ]


def _entry(facts: Facts, usual_khz: float | None) -> Entry:
    carrier = carrier_named(facts.name or "") or Carrier()
    if facts.channel is not None and carrier.rat != "other":
        rat: Rat = "lte" if facts.channel <= _LAST_EARFCN else "nr"
        if found := spectrum.band_of_channel(int(facts.channel), rat):
            carrier = Carrier(found[1], rat, found[0])
    is_too_wide = facts.is_width_in_mhz and (facts.width or 0) > max(spectrum.LTE_RBS)
    if is_too_wide and carrier.band:  # A band's bare number does not say that it is NR.
        carrier = carrier_named(f"n{carrier.band[1:]}") or Carrier(carrier.mhz, "nr")
    operating, mhz = carrier.operating, carrier.mhz or 0
    is_tdd = operating.duplex == "tdd" if operating else mhz >= _TDD_FROM_MHZ
    khz: float = 120 if mhz >= spectrum.FR2_FROM_MHZ else 30 if is_tdd else 15
    lte_widths = {rbs: width for width, rbs in spectrum.LTE_RBS.items()}
    width, is_assumed = facts.width, False
    if width and width > _WIDEST_MHZ:
        width /= 1e6 if width >= 1e6 else 1e3
    elif width and width > max(spectrum.LTE_RBS) and carrier.rat == "lte" and not is_too_wide:
        width = lte_widths.get(int(width))
    if (
        facts.prbs in lte_widths
        and carrier.rat != "nr"
        and width in (None, lte_widths[int(facts.prbs)])
    ):
        width, carrier = lte_widths[int(facts.prbs)], carrier._replace(rat=carrier.rat or "lte")
    elif not width and carrier.rat != "lte" and (sizes := _nr_sizes(facts.prbs)):
        is_assumed = len(sizes) > 1 and not (mhz or usual_khz)
        khz, width = min(sizes, key=lambda size: size[0] != (khz if mhz else usual_khz))
        is_tdd, carrier = is_tdd or khz > 15, carrier._replace(rat="nr")
    if not width or width > _WIDEST_MHZ:
        width, is_assumed = 100 if khz > 15 and carrier.rat != "lte" else 10, True
        if operating and operating.widths_mhz and width not in operating.widths_mhz:
            width = max(
                (w for w in operating.widths_mhz if w < width), default=operating.widths_mhz[0]
            )
    keys = _keys(carrier, width, khz, is_tdd)
    return Entry(carrier, keys | ({"width_assumed": True} if is_assumed else {}))


def _keys(
    carrier: Carrier, width: float, khz: float, is_tdd: bool
) -> dict[str, str | float | bool]:
    """Say as much as the standards allow of this width."""
    operating = carrier.operating
    keys: dict[str, str | float | bool] = {"bandwidth_mhz": width}
    if carrier.rat == "lte":
        is_standard = width in spectrum.LTE_RBS
        keys = {"rat": "lte"} | keys if is_standard else keys
    else:
        group = "FR2" if khz > 60 else "FR1"
        fitting = [k for k in (khz, 30, 15) if width in spectrum.NR_RBS.get((group, k), ())]
        if operating and operating.scs_khz:
            fitting = [k for k in fitting if k in operating.scs_khz]
        is_standard = bool(fitting)
        keys |= {"scs_khz": fitting[0]} if fitting else {}
    fits = operating and width <= operating.high_mhz - operating.low_mhz
    if (
        carrier.band
        and operating
        and is_standard
        and fits
        and width in (operating.widths_mhz or [width])
    ):
        return {"band": carrier.band} | keys
    return keys | ({"duplex": "tdd"} if is_tdd else {})


def propose_covering(
    band_of: Mapping[str, str], sectors: Mapping[str, str], entries: Mapping[str, Entry]
) -> dict[str, list[str]]:
    """Return, for each band, the lower ones that share a sector with it, the nearest first."""
    in_sector: dict[str, set[str]] = {}
    for cell, sector in sectors.items():
        in_sector.setdefault(sector, set()).add(band_of[cell])
    pairs = {pair for bands in in_sector.values() for pair in permutations(bands, 2)}
    covering = {
        band: [
            low
            for low in reversed(list(entries))
            if (band, low) in pairs and _may_cover(entries[low], entry)
        ]
        for band, entry in reversed(list(entries.items()))
    }
    return {band: covers for band, covers in covering.items() if covers}


def _may_cover(low: Entry, high: Entry) -> bool:
    """NR's users can fall back to LTE, but not the reverse, and they need an uplink."""
    below, above = low.carrier, high.carrier
    if not (below.mhz and above.mhz) or "other" in (below.rat, above.rat):
        return False
    is_lower = below.mhz < above.mhz and (below.band is None or below.band != above.band)
    is_sdl = below.operating is not None and below.operating.duplex == "sdl"
    return is_lower and not is_sdl and (below.rat != "nr" or above.rat == "nr")
