"""The radios as calibrated.yaml holds them."""

from typing import Any

from greenctl.scenario.models.radios import Radio
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.yaml_files import dump
from greenctl.studies.counters.calibration.report import Calibration, Estimate, RadioFit
from greenctl.studies.counters.planning.fleet import Fleet

_NEAR_IDLE = 0.9
"""A stated low-power state above this share of the fitted `idle_w` no longer fits the radio."""
_HEADING = (
    b"# Fitted to measured energy. Name this file last under `extends`.\n"
    b"# A figure that the data left open appears only where it had to move with the others.\n"
)


def saved_radios(
    scenario: Scenario, fits: dict[str, RadioFit], hides_overhead: bool, is_relative: bool
) -> dict[str, dict[str, float]]:
    """Return the keys that change in each radio."""
    return {
        name: _changed(scenario.radios[name], fit, hides_overhead, is_relative)
        for name, fit in fits.items()
    }


def _changed(
    radio: Radio, fit: RadioFit, hides_overhead: bool, is_relative: bool
) -> dict[str, float]:
    """Return the fitted values, and the stated ones that must move to keep idle > muted > off."""
    values = {
        key: estimate.fitted
        for key in ("active_w", "idle_w", "off_w")
        if (estimate := getattr(fit, key)) and estimate.fitted is not None
    }
    idle_w = values.get("idle_w")
    if idle_w is not None:
        # A rise in `idle_w` may be the station's overhead, which no sleep saves.
        rise_w = max(idle_w - radio.awake_w, 0) * hides_overhead
        low_w = {key: w for key in ("muted_w", "off_w") if (w := getattr(radio, key)) is not None}
        is_too_high = max(low_w.values(), default=0) > _NEAR_IDLE * idle_w
        scale = idle_w / radio.awake_w if radio.awake_w and (is_relative or is_too_high) else 1
        for key, stated_w in low_w.items():
            moved_w = stated_w + rise_w if rise_w else stated_w * scale
            if moved_w != stated_w:
                values.setdefault(key, moved_w)
        off_w = values.get("off_w", 0)
        if radio.muted_w is not None and values.get("muted_w", radio.muted_w) < off_w:
            depth = (radio.awake_w - radio.muted_w) / ((radio.awake_w - (radio.off_w or 0)) or 1)
            values["muted_w"] = idle_w - depth * (idle_w - off_w)
    return {key: _rounded(value) for key, value in values.items()}


def scaled(radio: Radio, scale: float) -> dict[str, float]:
    stated = {key: getattr(radio, key) for key in ("active_w", "idle_w", "muted_w", "off_w")}
    return {key: _rounded(scale * value) for key, value in stated.items() if value is not None}


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def calibrated_yaml(
    fleet: Fleet, calibration: Calibration, saved: dict[str, dict[str, float]]
) -> bytes:
    unit = {"power_unit": "relative"} if calibration.is_relative else {}
    radios = {name: values | unit for name, values in saved.items() if values or unit}
    values: dict[str, Any] = {"version": 1, "abstract": True, "radios": radios}
    assumed = fleet.counters.assumed
    if "watts" in assumed and _determines_savings(fleet, calibration):
        values["counters"] = {"assumed": [kind for kind in assumed if kind != "watts"]}
    return _HEADING + dump(values)


def _determines_savings(fleet: Fleet, calibration: Calibration) -> bool:
    """Tell whether every power that a plan's saving rests on was fitted."""
    for cell in fleet.inventory.cells.values():
        fit = calibration.radios[cell.radio]
        needed: list[Estimate | None] = [fit.active_w, fit.idle_w]
        needed += [fit.off_w] if cell.covered_by else []
        needed += [fit.muted_w] if cell.sleep_table else []
        if any(estimate is None or estimate.fitted is None for estimate in needed):
            return False
    return True
