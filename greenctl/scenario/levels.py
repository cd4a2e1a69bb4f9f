"""The zoom and sleep levels that a radio really offers, and its SSB burst."""

import math

from greenctl.scenario import spectrum
from greenctl.scenario.models.bands import SYMBOLS_PER_SLOT, Band
from greenctl.scenario.models.radio_presets import IDLE_LEVEL
from greenctl.scenario.models.radios import Radio, SleepLevel, ZoomLevel
from greenctl.scenario.models.settings import Control

NOMINAL_ZOOM = "nominal"
MOST_LEVELS = 32
_SSB_SYMBOLS = 4


def zoom_levels(radio: Radio) -> dict[str, ZoomLevel]:
    """Return the nominal level and the others by growing coverage, each with its radius."""
    levels = {
        name: level.model_copy(update={"radius_m": level.radius_m or radio.radius_m})
        for name, level in ({NOMINAL_ZOOM: ZoomLevel()} | radio.zoom).items()
    }

    def coverage(name: str) -> tuple[float, float]:
        return levels[name].radius_m or math.inf, radio.tx_ratio(levels[name])

    return {name: levels[name] for name in sorted(levels, key=coverage)}


def depth_names(radio: Radio) -> dict[str, int]:
    """Return how many sleep levels each value of `control.deepest_sleep` leaves a radio."""
    idle = {IDLE_LEVEL: 0} if radio.preset else {}
    return idle | {name: depth for depth, name in enumerate(radio.sleep, 1)}


def allowed_sleep(radio: Radio, control: Control) -> dict[str, SleepLevel]:
    """Return the sleep levels that `control` leaves a radio."""
    depth = depth_names(radio).get(control.deepest_sleep or "", len(radio.sleep))
    return dict(list(radio.sleep.items())[: depth if control.sleep else 0])


def ssb_ms(radio: Radio, band: Band) -> float:
    """Return the length of one burst of synchronisation blocks."""
    slot_ms = 15 / (spectrum.spacing_khz(band) or 15)
    return radio.ssb_beams * _SSB_SYMBOLS * slot_ms / SYMBOLS_PER_SLOT
