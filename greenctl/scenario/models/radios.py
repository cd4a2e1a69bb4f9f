"""Radios: what a cell draws, and how it sleeps and zooms."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from greenctl.scenario.models.base import (
    Integer,
    Name,
    NonNegative,
    Number,
    Percent,
    Positive,
    Section,
)
from greenctl.scenario.models.radio_presets import PRESET_NAMES, PresetName, radio_preset

Decibels = Annotated[Number, Field(ge=-200, le=200)]


def _preset_may_supply(schema: dict[str, Any]) -> None:
    schema.pop("required", None)


class SleepLevel(Section):
    """One depth of sleep."""

    model_config = ConfigDict(json_schema_extra=_preset_may_supply)

    power_w: NonNegative
    """Power drawn at this level."""
    transition_ms: NonNegative = 0
    """Time to enter this level, and again to leave it upward."""
    transition_j: NonNegative = 0
    """Additional energy of entering this level, and again of leaving it upward."""
    hold_ms: NonNegative = 0
    """Least time spent at this level on every entry."""


class ZoomLevel(Section):
    """A coverage size other than the nominal one."""

    radius_m: Positive | None = None
    """Coverage radius at this level. By default the radio's."""
    active_w: Positive | None = None
    """Power drawn while sending at this level. By default it follows the transmit power."""
    tx_w: Positive | None = None
    """Transmit power at this level. By default the radio's."""
    tx_offset_db: Decibels | None = None
    """Transmit power relative to the radio's, instead of `tx_w`."""


class Radio(Section):
    """A kind of radio unit."""

    model_config = ConfigDict(json_schema_extra=_preset_may_supply)

    preset: PresetName | None = None
    """A published power model. It supplies the keys left out here, scaled to `active_w`."""
    active_w: Positive
    """Power at full load. Only an EARTH preset can supply it."""
    idle_w: NonNegative | None = None
    """Power when awake with no traffic. By default `active_w`."""
    muted_w: NonNegative | None = None
    """Power when awake with everything in the sleep table off."""
    off_w: NonNegative | None = None
    """Power with the carrier shut down."""
    tx_w: Positive | None = None
    """Transmit power, over all layers. The packet study needs this or `tx_dbm`."""
    tx_dbm: Decibels | None = None
    """Transmit power, instead of `tx_w`."""
    tx_dependent_pct: Percent = 100
    """The share of `active_w` - `idle_w` that changes in proportion to transmit power."""
    backoff_efficiency_pct: Annotated[Number, Field(gt=0, le=100)] = 100
    """The amplifier's relative efficiency below half of the nominal transmit power."""
    radius_m: Positive | None = None
    """Coverage radius. Without it, coverage follows the channel."""
    zoom: dict[Name, ZoomLevel] = {}
    """Zoom levels beside the nominal one."""
    sleep: dict[Name, SleepLevel] = {}
    """Sleep levels, from the lightest to the deepest."""
    sleep_entry: Literal["stepwise", "direct"] = "stepwise"
    """`stepwise` moves one level at a time, drawing the power of the state being left. `direct`
    moves between awake and any level, drawing that level's power."""
    ssb_beams: Annotated[Integer, Field(ge=1, le=64)] = 1
    """Synchronisation blocks in each burst. Each takes four symbols at `active_w`."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, stated: Any) -> Any:
        if not isinstance(stated, dict) or stated.get("preset") not in PRESET_NAMES:
            return stated
        try:
            active_w = TypeAdapter(Positive).validate_python(stated.get("active_w"))
        except ValidationError:
            active_w = None  # The field's own validation reports it.
        values = radio_preset(stated["preset"], active_w).values
        if stated.keys() & {"tx_w", "tx_dbm"}:
            values = {key: value for key, value in values.items() if key not in ("tx_w", "tx_dbm")}
        return _overlay(values, stated)

    @property
    def awake_w(self) -> float:
        """`idle_w`, or its default."""
        return self.active_w if self.idle_w is None else self.idle_w

    @property
    def transmit_w(self) -> float | None:
        """The nominal transmit power, however it was stated."""
        return self.tx_w if self.tx_dbm is None else 10 ** (self.tx_dbm / 10 - 3)

    def tx_ratio(self, level: ZoomLevel) -> float:
        """Return a zoom level's transmit power over the nominal one."""
        if level.tx_w is not None and self.transmit_w is not None:
            return level.tx_w / self.transmit_w
        return 10 ** ((level.tx_offset_db or 0) / 10)

    def sending_w(self, level: ZoomLevel) -> float:
        """Return the power drawn while sending at a zoom level (TR 38.864 clause 5.1)."""
        if level.active_w is not None:
            return level.active_w
        ratio, dependent = self.tx_ratio(level), self.tx_dependent_pct / 100
        efficiency = self.backoff_efficiency_pct / 100 if ratio < 0.5 else 1
        saved = dependent * (1 - ratio / efficiency)
        return self.active_w - saved * (self.active_w - self.awake_w)


def _overlay(base: dict[str, Any], stated: dict[str, Any]) -> dict[str, Any]:
    merged = base | stated
    for key in base.keys() & stated.keys():
        if isinstance(base[key], dict) and isinstance(stated[key], dict):
            merged[key] = _overlay(base[key], stated[key])
    return merged
