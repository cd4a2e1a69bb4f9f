"""The operating points and sleep levels that a radio really offers, and its common signals."""

import math
from itertools import product
from typing import NamedTuple

from greenctl.scenario import spectrum
from greenctl.scenario.models.bands import SYMBOLS_PER_SLOT, Band
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.channel import TR38901_MODELS
from greenctl.scenario.models.radio_presets import IDLE_LEVEL
from greenctl.scenario.models.radios import Radio, SleepLevel, ZoomLevel
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.settings import Control
from greenctl.scenario.parts import cell_templates

NOMINAL_ZOOM = "nominal"
MOST_LEVELS = 32
MOST_OPERATING_POINTS = 64
_SSB_SYMBOLS = 4


class Adaptation(NamedTuple):
    """One combination of a radio's `adapt` values. The defaults turn nothing down."""

    antennas_pct: float = 100
    tx_offset_db: float = 0
    bandwidth_pct: float = 100


def adaptations(radio: Radio) -> list[Adaptation]:
    """Return every combination under `adapt`, the lowest first, and the one with everything on."""
    stated = product(*radio.adapt.values) if radio.adapt else ()
    return list(dict.fromkeys([*(Adaptation(*values) for values in stated), Adaptation()]))


def in_relative_units(scenario: Scenario) -> bool:
    """Return whether the radios in use state their power in relative units, and not in watts."""
    used = {cell.radio for cell in cell_templates(scenario).values()} or scenario.radios.keys()
    return any(r.power_unit == "relative" for name, r in scenario.radios.items() if name in used)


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


def band_of(scenario: Scenario, cell: CellTemplate) -> Band:
    """Return a cell's band in the packet study, where a 3GPP channel implies a 3GPP carrier."""
    band, model = scenario.bands[cell.band], scenario.channel and scenario.channel.model
    is_3gpp = (cell.channel or model) in TR38901_MODELS
    return band.model_copy(update={"rat": band.rat}) if is_3gpp else band


def ssb_period_ms(scenario: Scenario, cell: CellTemplate) -> float:
    """Return how often a cell sends its synchronisation signal, or 0 for never."""
    return spectrum.ssb_period_ms(cell.band, band_of(scenario, cell)) if cell.ssb else 0


def ssb_ms(scenario: Scenario, cell: CellTemplate) -> float:
    """Return the length of one burst of synchronisation blocks. LTE sweeps no beams."""
    band = band_of(scenario, cell)
    beams = 1 if band.rat == "lte" else scenario.radios[cell.radio].ssb_beams
    slot_ms = 15 / spectrum.usual_numerology(cell.band, band)[0]
    return beams * _SSB_SYMBOLS * slot_ms / SYMBOLS_PER_SLOT
