"""Which of a layout's carriers a row's band or channel number means."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from greenctl.scenario import spectrum
from greenctl.scenario.models.bands import Band
from greenctl.support.wording import listed, quoted
from greenctl.tables.errors import TableError
from greenctl.tables.layout import header_key

_TECHNOLOGIES = {
    "lte": r"lte|4g|e-?utra|^[lb]\W?\d",
    "nr": r"(?<![a-z])nr|5g(?!hz)|^n\W?\d",
    "older": r"gsm|dcs|umts|cdma|hspa|[23]g(?!hz)|^[guw]\W?\d|iot",
}
_NICKNAMES = {
    450: (31, 72, 73),
    600: (71, 105),
    700: (12, 13, 14, 17, 28, 29, 67, 68, 85),
    800: (18, 19, 20, 26, 27),
    850: (5, 18, 19, 26),
    900: (8,),
    1400: (32, 75, 76),
    1500: (11, 21, 32, 74, 75, 76),
    1700: (4, 66, 70),
    1800: (3, 9),
    1900: (2, 25, 39),
    2100: (1, 4, 65, 66),
    2300: (30, 40),
    2500: (7, 38, 41, 90),
    2600: (7, 38, 41, 90),
}
"""The bands that engineers call by a round frequency in MHz, often outside their downlink."""
_BEFORE_A_BAND = re.compile(r"(?i)(lte|nr|e-?utran?|band[ae]?|[ft]dd|[bln]|[\W_])*")
_HIGHEST_BAND = 263
_HIGHEST_EARFCN = 100_000
"""The NR-ARFCNs of all bands but the lowest few lie above, and all EARFCNs in use below."""
_NEAR = 0.08
"""How far a frequency may be from that of a carrier that names no 3GPP band."""


class Carrier(NamedTuple):
    """A cell of the layout that rows may pick."""

    key: str
    entry: str
    """Its name under `bands`."""
    rat: str
    number: int | None
    """Its 3GPP band, without the letter."""
    range_mhz: tuple[float, float] | None
    stated_mhz: float | None

    @classmethod
    def of(cls, key: str, entry: str, band: Band) -> "Carrier":
        name, operating = spectrum.band_name(entry, band), spectrum.operating_band(entry, band)
        mhz = band.carrier_ghz and band.carrier_ghz * 1000
        near = (mhz * (1 - _NEAR), mhz * (1 + _NEAR)) if mhz else None
        span = (operating.low_mhz, operating.high_mhz) if operating else near
        return cls(key, entry, band.rat, int(name[1:]) if name else None, span, mhz)


class RowBand(NamedTuple):
    """What a row says of its carrier. Any part may be empty."""

    channel: str
    band: str
    rat: str

    def __str__(self) -> str:
        return " ".join(filter(None, (self.rat, self.band, self.channel))) or "no band"


def pick_carrier(row: RowBand, carriers: Sequence[Carrier]) -> Carrier | None:
    """Return the carrier that a row means, or None. Raises TableError if it may mean several."""
    rat = _technology(row.rat) or _technology(row.band)
    if rat == "older":
        return None
    possible = [carrier for carrier in carriers if _technology(row.rat) in (None, carrier.rat)]
    texts = [header_key(text) for text in (row.channel, row.band) if text]
    found = [one for text in texts for one in possible if header_key(one.key) == text][:1]
    found = found or [one for one in possible if header_key(one.entry) in texts[:1]]
    found = found or _by_channel(row.channel, rat, carriers)
    if not found and not _is_channel(row.channel):
        found = [one for one in possible if header_key(one.entry) in texts]
        found = found or _by_band(row.band, [one for one in carriers if rat in (None, one.rat)])
    if len(found) > 1:
        message = f"rows on {quoted(row)} may be any of {listed([one.key for one in found])}"
        hint = (
            f"give the right one of `layout.cells` the key {quoted(row.channel or row.band)}, or "
            "tell them apart with `carrier_ghz` or `columns.rat`"
        )
        raise TableError(message, hint, "table-column")
    return next(iter(found), None)


def _technology(text: str) -> str | None:
    named = [rat for rat, pattern in _TECHNOLOGIES.items() if re.search(pattern, text.lower())]
    return "older" if "older" in named else named[0] if len(named) == 1 else None


def _is_channel(text: str) -> bool:
    return text.isascii() and text.isdigit()


def _by_channel(text: str, rat: str | None, carriers: Sequence[Carrier]) -> list[Carrier]:
    if not _is_channel(text):
        return []
    rat = "nr" if int(text) > _HIGHEST_EARFCN else rat or "lte"
    if (known := spectrum.band_of_channel(int(text), rat)) is None:
        return []
    band, mhz = known
    # Bands overlap, and only an EARFCN tells which of them is meant.
    found = [one for one in carriers if one.rat == rat and _spans(one, mhz)]
    exact = [one for one in found if rat == "lte" and f"b{one.number}" == band]
    return _nearest(exact or found, mhz)


def _by_band(text: str, carriers: list[Carrier]) -> list[Carrier]:
    """Read `B3`, `Band 3`, `n78`, `L1800`, `L18`, `1800 MHz`, `1842.5` or `3.5 GHz`."""
    text = re.sub(r"(?i)\b[45]g(?!hz)", "", text).strip()
    if not (match := re.search(r"(?i)(\d+(?:[.,]\d+)?)\s*(g)?", text)):
        return []
    value = float(match[1].replace(",", "."))
    if value <= _HIGHEST_BAND and not _BEFORE_A_BAND.fullmatch(text[: match.start()]):
        return []  # A name such as F3 or Layer 1.
    if value <= _HIGHEST_BAND and value.is_integer() and not match[2]:
        found = [one for one in carriers if one.number == value]
        # Layers are also called by their hundreds of MHz, as in L08 and L26.
        is_short = re.fullmatch(r"(?i)(l|nr?)\d\d?", text)
        return found + _by_frequency(100 * value, carriers) * bool(is_short and not found)
    return _by_frequency(value if value > _HIGHEST_BAND else round(1000 * value, 3), carriers)


def _by_frequency(mhz: float, carriers: list[Carrier]) -> list[Carrier]:
    if numbers := _NICKNAMES.get(int(mhz) if mhz % 1 == 0 else 0):
        unnamed = _nearest([c for c in carriers if c.number is None and _spans(c, mhz)], mhz)
        return [one for one in carriers if one.number in numbers] or unnamed
    return _nearest([one for one in carriers if _spans(one, mhz)], mhz)


def _spans(carrier: Carrier, mhz: float | None) -> bool:
    low, high = carrier.range_mhz or (1, 0)
    return mhz is not None and low <= mhz <= high


def _nearest(carriers: list[Carrier], mhz: float | None) -> list[Carrier]:
    """Tell carriers of one band apart, if each states its frequency."""
    gaps = [abs(one.stated_mhz - mhz) for one in carriers if one.stated_mhz and mhz]
    if len(gaps) < len(carriers):
        return carriers
    return [one for one, gap in zip(carriers, gaps, strict=True) if gap == min(gaps)]
