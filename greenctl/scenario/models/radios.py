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


SharePct = Annotated[Number, Field(ge=0.1, le=100)]
Backoff = Annotated[Number, Field(ge=-60, le=0)]


class Adapt(Section):
    """What a radio can turn down while it sends data. Each combination is an operating point."""

    antennas_pct: SharePct | Annotated[list[SharePct], Field(min_length=1)] = 100.0
    """The shares of the antennas that may be on."""
    tx_offset_db: Backoff | Annotated[list[Backoff], Field(min_length=1)] = 0.0
    """The power densities at each antenna, relative to the nominal one."""
    bandwidth_pct: SharePct | Annotated[list[SharePct], Field(min_length=1)] = 100.0
    """The shares of the band that may be used."""
    switch_ms: Annotated[Number, Field(ge=0, le=1000)] = 0
    """Time without data after the share of the antennas changes."""

    @property
    def values(self) -> list[list[float]]:
        """The distinct `antennas_pct`, `tx_offset_db` and `bandwidth_pct`, each list rising."""
        stated = (self.antennas_pct, self.tx_offset_db, self.bandwidth_pct)
        return [sorted(set(each)) if isinstance(each, list) else [each] for each in stated]


class Radio(Section):
    """A kind of radio unit."""

    model_config = ConfigDict(json_schema_extra=_preset_may_supply)

    preset: PresetName | None = None
    """A published power model. It supplies the keys left out here, scaled to `active_w`."""
    active_w: Positive
    """Power at full load. A TR 38.864 preset without it is in that report's relative units."""
    power_unit: Literal["w", "relative"] = "w"
    """`relative` says that the powers drawn are not watts, so results have no kWh, cost or CO2."""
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
    tx_dependent_pct: Percent = 60
    """The share of `active_w` - `idle_w` that changes in proportion to transmit power: 1 - A in
    TR 38.864. The default is that report's, and for your radio it is an assumption."""
    backoff_efficiency_pct: Annotated[Number, Field(gt=0, le=100)] = 100
    """The amplifier's relative efficiency below half of the nominal transmit power."""
    radius_m: Positive | None = None
    """Coverage radius. Without it, coverage follows the channel."""
    zoom: dict[Name, ZoomLevel] = {}
    """Zoom levels beside the nominal one."""
    adapt: Adapt | None = None
    """The antennas, power and bandwidth among which a policy may choose in each slot."""
    sleep: dict[Name, SleepLevel] = {}
    """Sleep levels, from the lightest to the deepest."""
    sleep_entry: Literal["stepwise", "direct"] = "stepwise"
    """`stepwise` moves one level at a time, drawing the power of the state being left. `direct`
    moves between awake and any level, drawing that level's power."""
    ssb_beams: Annotated[Integer, Field(ge=1, le=64)] = 1
    """Synchronisation blocks in each burst. Each takes four symbols and 20 resource blocks."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, stated: Any) -> Any:
        if not isinstance(stated, dict) or stated.get("preset") not in PRESET_NAMES:
            return stated
        try:
            active_w = TypeAdapter(Positive).validate_python(stated.get("active_w"))
        except ValidationError:
            active_w = None  # The field's own validation reports it.
        preset = radio_preset(stated["preset"], active_w)
        values = preset.values | ({"power_unit": "relative"} if preset.is_relative else {})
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

    def dynamic_share(self, antennas: float = 1, transmit: float = 1) -> float:
        """Return the share of `active_w` - `idle_w` that sending draws (TR 38.864 clause 5.1).

            s_a x (A + (1 - A) x s_f x s_p / eta)

        `antennas` is s_a. `transmit` is s_f x s_p, the bandwidth times the power density.
        """
        dependent = self.tx_dependent_pct / 100
        efficiency = self.backoff_efficiency_pct / 100 if transmit < 0.5 else 1
        return antennas * (1 - dependent * (1 - transmit / efficiency))

    def sending_w(self, level: ZoomLevel, antennas: float = 1, transmit: float = 1) -> float:
        """Return the power in a downlink symbol at a zoom level, with shares of what that uses."""
        ratio = self.tx_ratio(level)
        share, full_w = self.dynamic_share(antennas, ratio * transmit), self.active_w
        if level.active_w is not None:
            share, full_w = share / self.dynamic_share(1, ratio), level.active_w
        return full_w - (1 - share) * (full_w - self.awake_w)


def _overlay(base: dict[str, Any], stated: dict[str, Any]) -> dict[str, Any]:
    merged = base | stated
    for key in base.keys() & stated.keys():
        if isinstance(base[key], dict) and isinstance(stated[key], dict):
            merged[key] = _overlay(base[key], stated[key])
    return merged
