"""A scenario as it compiles: presets, the packet study's network, and ladders."""

from collections.abc import Iterator, Mapping
from typing import Any

from greenctl.network.capacity_cells import capacity_cells
from greenctl.results.network import NetworkView, Origin, PresetValue, PresetView
from greenctl.scenario.models.radio_presets import radio_preset
from greenctl.scenario.models.radios import Radio
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.studies import PACKET, algos_of, policies_of
from greenctl.workflows.ladder_views import describe_ladders
from greenctl.workflows.packet.views import describe_packets


def describe(scenario: Scenario) -> NetworkView:
    """Compile a checked scenario, and describe the result."""
    cells = capacity_cells(scenario)
    if scenario.counters and scenario.counters.cell:
        cells["counters.cell"] = scenario.counters.cell
    return NetworkView(
        scenario=scenario.name,
        seed=scenario.simulation.seed,
        policies=policies_of(scenario),
        optimizers=list(algos_of(scenario)),
        presets={name: _preset(radio) for name, radio in scenario.radios.items() if radio.preset},
        packet=describe_packets(scenario) if PACKET.is_in(scenario) else None,
        ladders=describe_ladders(scenario, cells),
    )


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, value


def _preset(radio: Radio) -> PresetView:
    assert radio.preset is not None
    preset = radio_preset(radio.preset, radio.active_w)
    scaled, published = dict(_flat(preset.values)), dict(_flat(radio_preset(radio.preset).values))
    stated = dict(_flat(radio.model_dump(exclude_defaults=True, exclude={"preset"})))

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
