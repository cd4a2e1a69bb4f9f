"""Where the figures of a radio with a preset come from."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.console import CAUTION, plain, table
from greenctl.scenario.models.radio_presets import radio_preset
from greenctl.scenario.models.radios import Radio
from greenctl.support.documents import Part

ORIGINS = {
    "cited": "cited",
    "scaled": "cited ratio, scaled to active_w",
    "assumed": "assumed",
    "stated": "stated in the scenario",
}


Origin = Literal["cited", "scaled", "assumed", "stated"]


class PresetValue(Part):
    """One figure of a radio that has a preset."""

    value: float | str
    origin: Origin
    """From the source; from it and scaled to `active_w`; our assumption; or the user's own."""


class PresetView(Part):
    """Where a radio's figures come from."""

    preset: str
    source: str
    values: dict[str, PresetValue]


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, value


def describe_preset(radio: Radio) -> PresetView:
    assert radio.preset is not None
    preset = radio_preset(radio.preset, radio.active_w)
    scaled, published = dict(_flat(preset.values)), dict(_flat(radio_preset(radio.preset).values))
    apart = {"preset", "power_unit", "adapt"}
    stated = dict(_flat(radio.model_dump(exclude_defaults=True, exclude=apart)))

    def origin(key: str, value: object) -> Origin:
        if key == "ssb_beams" and key not in stated:
            return "assumed"
        if value != scaled.get(key) or (key == "active_w" and value != published[key]):
            return "stated"
        if key in preset.assumed:
            return "assumed"
        return "cited" if value == published[key] else "scaled"

    values = {
        key: PresetValue(value=value, origin=origin(key, value))
        for key, value in _flat(radio.model_dump())
        if key in stated or key in scaled or key == "ssb_beams"
    }
    return PresetView(preset=radio.preset, source=preset.source, values=values)


def preset_text(name: str, preset: PresetView) -> RenderableType:
    rows = table("Key", "Origin", "Value", text_columns=2)
    for key, entry in preset.values.items():
        value = entry.value if isinstance(entry.value, str) else f"{entry.value:,.5g}"
        style = CAUTION if entry.origin == "assumed" else ""
        rows.add_row(plain(key), plain(ORIGINS[entry.origin], style), plain(value))
    return Group(Text.assemble(plain(f"Preset of {name}", "bold"), f"  {preset.source}"), rows)
