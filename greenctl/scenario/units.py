"""The right way to write a number that was typed with a unit or with separators."""

import math
import re

from greenctl.support.wording import quoted

_SCALES: list[dict[str, float]] = [
    {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600},
    {"mw": 1e-3, "w": 1, "kw": 1e3},
    {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    {"cm": 1e-2, "m": 1, "km": 1e3},
    {"b": 1, "bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20},
    {"%": 1, "pct": 1},
    {"°": 1, "deg": 1},
]
_WITH_UNIT = re.compile(r"([-+]?[\d.]{1,20}(?:e[-+]?\d{1,2})?)\s*([^\d\s.,]{1,10})")
_GROUPED = re.compile(r"[-+]?\d{1,3}([,'\s]\d{3})+(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")


def right_form(key: str, text: str) -> str | None:
    """Return a hint that shows how to give `text` as the value of `key`."""
    text = text.strip()
    readings = []
    if _GROUPED.fullmatch(text) and not text.lstrip("+-").startswith("0"):
        readings.append(re.sub(r"[,'\s]", "", text))
    if _DECIMAL_COMMA.fullmatch(text):
        readings.append(text.replace(",", "."))
    if readings:
        return "write " + " or ".join(quoted(f"{key}: {reading}") for reading in readings)
    match = _WITH_UNIT.fullmatch(text)
    if match is None:
        return None
    try:
        value = _converted(float(match[1]), match[2].lower(), key.rpartition("_")[2])
    except (ValueError, OverflowError):
        return None
    if value is None:
        return "write a bare number, in the unit that the key ends in"
    reason = "a share is between 0 and 1" if match[2] == "%" else "the key gives the unit"
    reason = "the key gives the unit" if key.endswith("_pct") else reason
    return f"{reason}: write {quoted(f'{key}: {value:.10g}')}"


def in_unit_of(key: str, typed_key: str, text: str) -> str | None:
    """Return `key: value` for a value that was given under a key with another unit."""
    try:
        value = _converted(
            float(text), *(name.rpartition("_")[2].lower() for name in (typed_key, key))
        )
    except (ValueError, OverflowError):
        return None
    return None if value is None else quoted(f"{key}: {value:.10g}")


def _converted(value: float, unit: str, wanted: str) -> float | None:
    if unit == "dbm" and wanted != "dbm":
        value, unit = round(10 ** (value / 10), 3), "mw"
    if wanted == "dbm" and unit != "dbm":
        milliwatts = _converted(value, unit, "mw") if unit.endswith("w") else None
        return None if milliwatts is None else round(10 * math.log10(milliwatts), 2)
    for scale in _SCALES:
        if unit in scale and wanted in scale:
            return value * scale[unit] / scale[wanted]
    if unit == "%":
        return value / 100
    return value if unit == wanted else None
