"""3GPP's operating bands and resource block counts (TS 38.104, TS 38.101, TS 36.101)."""

from typing import NamedTuple

from greenctl.scenario.models.bands import Band, Duplex

FR2_FROM_MHZ = 24_250
LTE_SCS_KHZ = 15
SUBCARRIERS_PER_RB = 12
TDD_DOWNLINK_PCT = 75
"""About that of the usual pattern, DDDSU."""
SSB_PERIOD_MS = {"nr": 20, "lte": 5}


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
_FR2_WIDTHS = (50, 100, 200, 400)

NR_BANDS = {
    "n1": OperatingBand(2110, 2170, "fdd", _MID, (*_TO_25, 30, 40, 45, 50)),
    "n2": OperatingBand(1930, 1990, "fdd", _MID, (*_TO_25, 30, 35, 40)),
    "n3": OperatingBand(1805, 1880, "fdd", _MID, (*_TO_25, 30, 35, 40, 45, 50)),
    "n5": OperatingBand(869, 894, "fdd", _LOW, _TO_25),
    "n7": OperatingBand(2620, 2690, "fdd", _MID, (*_TO_25, 30, 35, 40, 50)),
    "n8": OperatingBand(925, 960, "fdd", _LOW, (5, 10, 15, 20, 35)),
    "n12": OperatingBand(729, 746, "fdd", _LOW, (5, 10, 15)),
    "n13": OperatingBand(746, 756, "fdd"),
    "n14": OperatingBand(758, 768, "fdd"),
    "n18": OperatingBand(860, 875, "fdd"),
    "n20": OperatingBand(791, 821, "fdd", _LOW, (5, 10, 15, 20)),
    "n25": OperatingBand(1930, 1995, "fdd", _MID, (*_TO_25, 30, 35, 40, 45)),
    "n26": OperatingBand(859, 894, "fdd"),
    "n28": OperatingBand(758, 803, "fdd", _LOW, (*_TO_25, 30, 40)),
    "n29": OperatingBand(717, 728, "sdl"),
    "n30": OperatingBand(2350, 2360, "fdd"),
    "n34": OperatingBand(2010, 2025, "tdd"),
    "n38": OperatingBand(2570, 2620, "tdd", _MID, (*_TO_25, 30, 40)),
    "n39": OperatingBand(1880, 1920, "tdd"),
    "n40": OperatingBand(2300, 2400, "tdd", _MID, (*_TO_25, 30, 40, *_FROM_50)),
    "n41": OperatingBand(2496, 2690, "tdd", _MID, (*_TO_25, 30, 35, 40, 45, *_FROM_50)),
    "n46": OperatingBand(5150, 5925, "tdd"),
    "n48": OperatingBand(3550, 3700, "tdd", _MID, (5, 10, 15, 20, 30, 40, *_FROM_50)),
    "n65": OperatingBand(2110, 2200, "fdd"),
    "n66": OperatingBand(2110, 2200, "fdd", _MID, (*_TO_25, 30, 35, 40, 45)),
    "n67": OperatingBand(738, 758, "sdl"),
    "n70": OperatingBand(1995, 2020, "fdd"),
    "n71": OperatingBand(617, 652, "fdd", _LOW, (*_TO_25, 30, 35)),
    "n74": OperatingBand(1475, 1518, "fdd"),
    "n75": OperatingBand(1432, 1517, "sdl", _MID, (*_TO_25, 30, 40, 50)),
    "n77": OperatingBand(3300, 4200, "tdd", _MID, (10, 15, 20, 25, 30, 40, *_FROM_50)),
    "n78": OperatingBand(3300, 3800, "tdd", _MID, (10, 15, 20, 25, 30, 40, *_FROM_50)),
    "n79": OperatingBand(4400, 5000, "tdd", _MID, (10, 20, 30, 40, *_FROM_50)),
    "n96": OperatingBand(5925, 7125, "tdd"),
    "n104": OperatingBand(6425, 7125, "tdd"),
    "n257": OperatingBand(26500, 29500, "tdd", _HIGH, _FR2_WIDTHS),
    "n258": OperatingBand(24250, 27500, "tdd", _HIGH, _FR2_WIDTHS),
    "n259": OperatingBand(39500, 43500, "tdd"),
    "n260": OperatingBand(37000, 40000, "tdd", _HIGH, _FR2_WIDTHS),
    "n261": OperatingBand(27500, 28350, "tdd", _HIGH, _FR2_WIDTHS),
}

# Up to 75, an LTE band has the frequencies of the NR band with its number.
LTE_BANDS = {
    f"b{name[1:]}": OperatingBand(band.low_mhz, band.high_mhz, band.duplex)
    for name, band in NR_BANDS.items()
    if int(name[1:]) <= 75
} | {
    "b4": OperatingBand(2110, 2155, "fdd"),
    "b17": OperatingBand(734, 746, "fdd"),
    "b19": OperatingBand(875, 890, "fdd"),
    "b31": OperatingBand(462.5, 467.5, "fdd"),
    "b32": OperatingBand(1452, 1496, "sdl"),
    "b42": OperatingBand(3400, 3600, "tdd"),
    "b43": OperatingBand(3600, 3800, "tdd"),
}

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


def duplex(name: str, band: Band) -> Duplex | None:
    """Return the stated duplex mode, or the band's."""
    operating = operating_band(name, band)
    return band.duplex or (operating.duplex if operating else None)


def downlink_share(name: str, band: Band) -> float:
    """Return the share of the time that carries the downlink."""
    usual_pct = TDD_DOWNLINK_PCT if duplex(name, band) == "tdd" else 100
    return (usual_pct if band.dl_share_pct is None else band.dl_share_pct) / 100


def ssb_period_ms(name: str, band: Band) -> float:
    """Return how often a cell that gives coverage must wake, or 0 for never."""
    usual_ms = SSB_PERIOD_MS[band.rat] if operating_band(name, band) else 0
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


def rbs_by_width(name: str, band: Band) -> dict[float, int]:
    """Return the RB count of each standard width, at this carrier's spacing."""
    if band.rat == "lte":
        return LTE_RBS
    return NR_RBS.get((frequency_range(name, band) or "", band.scs_khz or 0), {})


def resource_blocks(name: str, band: Band) -> int | None:
    """Return the stated RB count, or the standard's."""
    return band.rbs or rbs_by_width(name, band).get(band.bandwidth_mhz)
