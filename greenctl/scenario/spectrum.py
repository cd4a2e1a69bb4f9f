"""3GPP's operating bands and resource block counts (TS 38.104, TS 38.101, TS 36.104)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import nrarfcn
from nrarfcn.tables import get_table

from greenctl.scenario.models.bands import Band, Duplex

RELEASE = 19
FR2_FROM_MHZ = 24_250
LTE_SCS_KHZ = 15
SUBCARRIERS_PER_RB = 12
TDD_DOWNLINK_PCT = 75
"""About that of the usual pattern, DDDSU."""
SSB_PERIOD_MS = {"nr": 20, "lte": 5}
NR_SSB_PERIODS_MS = (5, 10, 20, 40, 80, 160)


class OperatingBand(NamedTuple):
    """A band's downlink range. Spacings and widths are empty where we hold no list."""

    low_mhz: float
    high_mhz: float
    duplex: Duplex
    scs_khz: tuple[int, ...] = ()
    widths_mhz: tuple[int, ...] = ()


_LOW, _MID, _HIGH = (15, 30), (15, 30, 60), (60, 120)
_TO_25 = (5, 10, 15, 20, 25)
_FROM_50 = (50, 60, 70, 80, 90, 100)

# Subcarrier spacings in kHz and channel widths in MHz, for the bands in wide use.
_CHANNELS: dict[str, tuple[tuple[int, ...], tuple[int, ...]]] = {
    "n1": (_MID, (*_TO_25, 30, 40, 45, 50)),
    "n2": (_MID, (*_TO_25, 30, 35, 40)),
    "n3": (_MID, (*_TO_25, 30, 35, 40, 45, 50)),
    "n5": (_LOW, _TO_25),
    "n7": (_MID, (*_TO_25, 30, 35, 40, 50)),
    "n8": (_LOW, (5, 10, 15, 20, 35)),
    "n12": (_LOW, (5, 10, 15)),
    "n20": (_LOW, (5, 10, 15, 20)),
    "n25": (_MID, (*_TO_25, 30, 35, 40, 45)),
    "n28": (_LOW, (*_TO_25, 30, 40)),
    "n38": (_MID, (*_TO_25, 30, 40)),
    "n40": (_MID, (*_TO_25, 30, 40, *_FROM_50)),
    "n41": (_MID, (*_TO_25, 30, 35, 40, 45, *_FROM_50)),
    "n48": (_MID, (5, 10, 15, 20, 30, 40, *_FROM_50)),
    "n66": (_MID, (*_TO_25, 30, 35, 40, 45)),
    "n71": (_LOW, (*_TO_25, 30, 35)),
    "n75": (_MID, (*_TO_25, 30, 40, 50)),
    **dict.fromkeys(("n77", "n78"), (_MID, (10, 15, 20, 25, 30, 40, *_FROM_50))),
    "n79": (_MID, (10, 20, 30, 40, *_FROM_50)),
    **dict.fromkeys(("n257", "n258", "n260", "n261"), (_HIGH, (50, 100, 200, 400))),
}


def _downlink_bands(*tables: str) -> Iterator[tuple[str, OperatingBand]]:
    for table in tables:
        for name, uplink_mhz, _, low_mhz, high_mhz, mode in get_table(table, RELEASE).data:
            if low_mhz != "N/A":
                duplex: Duplex = "sdl" if uplink_mhz == "N/A" else mode.lower()
                channels = _CHANNELS.get(name, ((), ()))
                yield name.lower(), OperatingBand(low_mhz, high_mhz, duplex, *channels)


NR_BANDS = dict(_downlink_bands("bands_fr1", "bands_fr2"))
LTE_BANDS = dict(_downlink_bands("lte_bands"))
UPLINK_ONLY_BANDS = set(get_table("bands_fr1", RELEASE).get_column("band")) - NR_BANDS.keys()
_COMMON_BANDS = (78, 1, 3, 7, 20, 28, 8, 41, 77, 2, 66, 5, 12, 13, 71, 40, 38, 48, 42, 258, 261)
"""A rough order of use around the world, to choose among bands that overlap."""

LTE_RBS: dict[float, int] = {1.4: 6, 3: 15, 5: 25, 10: 50, 15: 75, 20: 100}

# By frequency range and spacing in kHz, then by width in MHz.
NR_RBS: dict[tuple[str, float], dict[float, int]] = {
    ("FR1", 15): {
        3: 15, 5: 25, 10: 52, 15: 79, 20: 106, 25: 133, 30: 160, 35: 188, 40: 216, 45: 242, 50: 270,
    },
    ("FR1", 30): {
        5: 11, 10: 24, 15: 38, 20: 51, 25: 65, 30: 78, 35: 92, 40: 106, 45: 119, 50: 133,
        60: 162, 70: 189, 80: 217, 90: 245, 100: 273,
    },
    ("FR1", 60): {
        10: 11, 15: 18, 20: 24, 25: 31, 30: 38, 35: 44, 40: 51, 45: 58, 50: 65,
        60: 79, 70: 93, 80: 107, 90: 121, 100: 135,
    },
    ("FR2", 60): {50: 66, 100: 132, 200: 264},
    ("FR2", 120): {50: 32, 100: 66, 200: 132, 400: 264},
}  # fmt: skip

_OCCUPIED_SHARE = 0.95
"""Of a channel that is not standard; the rest is guard band."""

NUMEROLOGY: dict[float, int] = {15 * 2**mu: mu for mu in range(7)}


def band_name(name: str, band: Band) -> str | None:
    """Return the 3GPP band of the entry `name`, as n78 or b20, or None if it names none we know."""
    text = (name if band.band is None else band.band).lower()
    prefix, known = ("b", LTE_BANDS) if band.rat == "lte" else ("n", NR_BANDS)
    # An entry called "1" is merely the first, and `band: 1` is band 1.
    if band.rat == "lte" and text.startswith("n"):
        text = prefix + text[1:]
    elif band.band is not None and text.isdigit():
        text = prefix + text
    return text if text in known else None


def operating_band(name: str, band: Band) -> OperatingBand | None:
    """Return what 3GPP says of the entry's band."""
    return (LTE_BANDS if band.rat == "lte" else NR_BANDS).get(band_name(name, band) or "")


def named_band(text: str) -> str | None:
    """Return the band that a text such as "B3", "n78" or "LTE band 3" names, or None."""
    match = re.fullmatch(r"(?:(lte|nr)\W*)?(band|b|n)?\W*(\d{1,3})", text.strip().lower())
    if match is None or (match[1] is None and match[2] in (None, "band")):
        return None
    name = f"{'n' if match[1] == 'nr' or match[2] == 'n' else 'b'}{int(match[3])}"
    return name if name in NR_BANDS or name in LTE_BANDS else None


def bands_at(mhz: float, rat: str) -> list[str]:
    """Return the bands whose downlink holds a frequency, the most common first."""
    known = LTE_BANDS if rat == "lte" else NR_BANDS
    names = [name for name, band in known.items() if band.low_mhz <= mhz <= band.high_mhz]
    rank = {number: place for place, number in enumerate(_COMMON_BANDS)}
    return sorted(names, key=lambda name: rank.get(int(name[1:]), len(rank)))


def band_of_channel(channel: int, rat: str) -> tuple[str, float] | None:
    """Return the band and the MHz of a downlink EARFCN or NR-ARFCN, or None if it is none.

    An NR-ARFCN gives only a frequency (TS 38.104 clause 5.4.2.1), so its band is the most common.
    """
    try:
        if rat == "lte":
            mhz = nrarfcn.get_frequency_by_lte_earfcn(int(channel))
            name = nrarfcn.get_band_by_lte_earfcn(int(channel))
            first, last = nrarfcn.get_lte_earfcn_range(name, "dl")
            return (name.lower(), mhz) if first <= channel <= last else None
        mhz = nrarfcn.get_frequency(int(channel))
    except ValueError:
        return None
    return next(((name, mhz) for name in bands_at(mhz, rat)), None)


def is_3gpp(name: str, band: Band) -> bool:
    """Return whether the entry is an NR or LTE carrier, by its `rat`, its `band` or its name."""
    stated = "rat" in band.model_fields_set or band.band is not None
    return stated or re.fullmatch(r"[bn]\d+", name.lower()) is not None


def duplex(name: str, band: Band) -> Duplex | None:
    """Return the stated duplex mode, or the band's, or that of the bands at its frequency."""
    operating = operating_band(name, band)
    if operating is None and band.carrier_ghz and is_3gpp(name, band):
        nearby = bands_at(1000 * band.carrier_ghz, band.rat)
        operating = (NR_BANDS | LTE_BANDS)[nearby[0]] if nearby else None
    return band.duplex or (operating.duplex if operating else None)


def downlink_share(name: str, band: Band) -> float:
    """Return the share of the time that carries the downlink."""
    usual_pct = TDD_DOWNLINK_PCT if duplex(name, band) == "tdd" else 100
    return (usual_pct if band.dl_share_pct is None else band.dl_share_pct) / 100


def ssb_period_ms(name: str, band: Band) -> float:
    """Return how often a cell must wake for its synchronisation signal, or 0 for never."""
    usual_ms = SSB_PERIOD_MS[band.rat] if is_3gpp(name, band) else 0
    return usual_ms if band.ssb_period_ms is None else band.ssb_period_ms


def centre_mhz(name: str, band: Band) -> float | None:
    """Return the stated centre frequency, or the middle of the band."""
    if band.carrier_ghz is not None:
        return band.carrier_ghz * 1000
    operating = operating_band(name, band)
    return (operating.low_mhz + operating.high_mhz) / 2 if operating else None


def spacing_khz(band: Band) -> float | None:
    """Return the stated subcarrier spacing, or LTE's only one."""
    return band.scs_khz or (LTE_SCS_KHZ if band.rat == "lte" else None)


def frequency_range(name: str, band: Band) -> str | None:
    """Return FR1 or FR2: from the frequency, or else from a spacing or width that only one has."""
    centre, spacing = centre_mhz(name, band), spacing_khz(band)
    if centre is not None:
        return "FR2" if centre >= FR2_FROM_MHZ else "FR1"
    if spacing is None:
        return None
    return "FR2" if spacing > 60 or (spacing == 60 and band.bandwidth_mhz > 100) else "FR1"


def usual_numerology(name: str, band: Band) -> tuple[float, float]:
    """Return the spacing in kHz and the RB count: as stated, or else as is usual for the width."""
    spacing, range_name = spacing_khz(band), frequency_range(name, band) or "FR1"
    if spacing is None:
        is_wide = duplex(name, band) == "tdd" or band.bandwidth_mhz > max(NR_RBS["FR1", 15])
        spacing = 120 if range_name == "FR2" else 30 if is_wide else 15
    standard = NR_RBS.get((range_name, spacing), {}).get(band.bandwidth_mhz)
    filling = _OCCUPIED_SHARE * 1000 * band.bandwidth_mhz / (SUBCARRIERS_PER_RB * spacing)
    return spacing, resource_blocks(name, band) or standard or filling


def rbs_by_width(name: str, band: Band) -> dict[float, int]:
    """Return the RB count of each standard width, at this carrier's spacing."""
    if band.rat == "lte":
        return LTE_RBS
    return NR_RBS.get((frequency_range(name, band) or "", band.scs_khz or 0), {})


def resource_blocks(name: str, band: Band) -> int | None:
    """Return the stated RB count, or the standard's."""
    return band.rbs or rbs_by_width(name, band).get(band.bandwidth_mhz)
