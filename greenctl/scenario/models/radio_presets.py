"""Published power models, as values for a radio's keys."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

PresetName = Literal[
    "tr38864-cat1-set1",
    "tr38864-cat1-set2",
    "tr38864-cat1-set3",
    "tr38864-cat2-set1",
    "tr38864-cat2-set2",
    "tr38864-cat2-set3",
    "earth-macro",
    "earth-rrh",
    "earth-micro",
    "earth-pico",
    "earth-femto",
]
PRESET_NAMES: tuple[str, ...] = get_args(PresetName)
IDLE_LEVEL = "micro"
"""What TR 38.864 calls a radio that is awake with nothing to send."""

# By category: micro sleep and active downlink power for each set, in relative units.
_TR38864_AWAKE = {"1": ((55, 280), (50, 200), (38, 152)), "2": ((5.5, 32), (5, 26), (3, 17.6))}
# By category: power, and the time (ms) and additional energy (units x ms) of going down and up.
_TR38864_SLEEP: dict[str, dict[str, tuple[float, float, float]]] = {
    "1": {"light": (25, 6, 90), "deep": (1, 50, 1000)},
    "2": {"light": (2.1, 640, 1088), "deep": (1, 10_000, 17_000)},
}
_TR38864_TX_DBM = (55, 49, 33)
# For one transceiver: highest transmit power, power at zero load, slope, power asleep.
_EARTH = {
    "macro": (20, 130, 4.7, 75),
    "rrh": (20, 84, 2.8, 56),
    "micro": (6.3, 56, 2.6, 39),
    "pico": (0.13, 6.8, 4.0, 4.3),
    "femto": (0.05, 4.8, 8.0, 2.9),
}
_EARTH_TRANSCEIVERS_PER_CELL = 2
_LTE_SYMBOL_MS = 0.071


@dataclass(frozen=True)
class Preset:
    """A radio's values, and where they come from."""

    source: str
    values: dict[str, Any]
    assumed: tuple[str, ...]
    """The keys that the source does not give."""
    is_relative: bool = False
    """Whether the powers are in the source's relative units, and not in watts."""


def radio_preset(name: str, active_w: float | None = None) -> Preset:
    """Return a preset, with the power that it draws scaled to `active_w` at full load."""
    family, *kind = name.split("-")
    if family == "earth":
        return _earth(kind[0], active_w)
    return _tr38864(kind[0].removeprefix("cat"), int(kind[1].removeprefix("set")), active_w)


def _tidy(value: float) -> float:
    return float(f"{value:.12g}")


def _tr38864(category: str, number: int, active_w: float | None) -> Preset:
    micro, active = _TR38864_AWAKE[category][number - 1]
    unit_w = 1 if active_w is None else active_w / active
    values = {
        "active_w": _tidy(active * unit_w),
        "idle_w": _tidy(micro * unit_w),
        "tx_dbm": _TR38864_TX_DBM[number - 1],
        "tx_dependent_pct": 60,
        "sleep_entry": "direct",
        "sleep": {
            level: {
                "power_w": _tidy(power * unit_w),
                "transition_ms": both_ways_ms / 2,
                "transition_j": _tidy(energy * unit_w / 1000 / 2),
            }
            for level, (power, both_ways_ms, energy) in _TR38864_SLEEP[category].items()
        },
    }
    source = f"3GPP TR 38.864 clause 5.1, category {category}, set {number}"
    return Preset(source, values, assumed=(), is_relative=active_w is None)


def _earth(kind: str, active_w: float | None) -> Preset:
    tx_w, zero_load_w, slope, sleep_w = _EARTH[kind]
    full_load_w = zero_load_w + slope * tx_w
    scale = _EARTH_TRANSCEIVERS_PER_CELL if active_w is None else active_w / full_load_w
    values = {
        "active_w": _tidy(full_load_w * scale),
        "idle_w": _tidy(zero_load_w * scale),
        "tx_w": tx_w * _EARTH_TRANSCEIVERS_PER_CELL,
        "tx_dependent_pct": 100,
        "sleep": {"micro": {"power_w": _tidy(sleep_w * scale), "transition_ms": _LTE_SYMBOL_MS}},
    }
    source = f"EARTH (Auer et al. 2011, table 2), one {kind} sector of two transceivers"
    return Preset(source, values, assumed=("sleep.micro.transition_ms",))
