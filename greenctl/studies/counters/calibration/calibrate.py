"""Fitting a scenario's radios to measured energy, and writing them as YAML to extend."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from greenctl.scenario.diagnostics import located_in
from greenctl.scenario.loader import tree_of
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.calibration import fit as model
from greenctl.studies.counters.calibration.coefficients import (
    Coefficients,
    is_unphysical,
    next_steps,
)
from greenctl.studies.counters.calibration.in_step import in_step
from greenctl.studies.counters.calibration.meters import Meters, read_meters
from greenctl.studies.counters.calibration.report import Calibration, CalibrationReport, RadioFit
from greenctl.studies.counters.calibration.saved import calibrated_yaml, saved_radios, scaled
from greenctl.studies.counters.planning.fleet import Fleet, compile_fleet
from greenctl.support.problems import InputError, Problem, ProblemsFound
from greenctl.support.saving import write_folder
from greenctl.support.wording import counted, few, listed
from greenctl.tables.write import csv_bytes

YAML_FILE = "calibrated.yaml"
_FAR_FROM_FULL_LOAD = 0.6


@dataclass(frozen=True)
class Calibrated:
    """A report, and the files of its folder."""

    report: CalibrationReport
    files: dict[str, bytes]

    def save(self, folder: Path) -> None:
        """Write the folder. Raises InputError if there is no coefficient to put in it."""
        if not self.report.calibration.has_coefficients:
            refusal = "the data determine no radio's figures, so nothing was saved"
            raise InputError("\n".join([refusal, *self.report.calibration.next_steps]))
        write_folder(folder, self.files)


def calibrate(scenario: Scenario) -> Calibrated:
    """Fit the radios that the counters' cells use. Raises InputError."""
    with located_in(tree_of(scenario)), threadpool_limits(1):
        energy = scenario.measured_energy
        if energy is None:
            hint = "add it, with the `file`, `columns` and `unit` of an energy export"
            message = "`calibrate` needs `measured_energy`"
            raise ProblemsFound(Problem("needs-energy", (), message, hint))
        fleet = compile_fleet(scenario)
        meters, moves = in_step(fleet, read_meters(fleet, energy))
        is_relative = energy.unit == "relative"
        result, coefficients, radios = _most_determined(fleet, meters, is_relative)
    overhead = coefficients.overhead()
    saved = saved_radios(scenario, radios, overhead.fitted is None, is_relative)
    for name in (name for name, fit in radios.items() if is_relative and not fit.idle_w.fitted):
        # Stated watts are on no scale beside fitted ratios, so they are brought to the fleet's.
        moved = scaled(scenario.radios[name], result.stated_scale * coefficients.watts)
        is_ordered = saved[name].get("active_w", np.inf) > moved.get("idle_w", 0)
        saved[name] = moved | saved[name] if is_ordered else moved
    as_saved = [scenario.radios[name].model_copy(update=saved[name]) for name in radios]
    measured = result.measured.sum()
    calibration = Calibration(
        saved_error_pct=100 * result.error_of(as_saved, coefficients.watts) / measured,
        error_pct=100 * result.error.sum() / measured,
        shared_error_pct=100 * result.shared_error.sum() / measured,
        stated_error_pct=100 * result.stated_error / measured,
        stations=len(meters.names),
        held_out_stations=int(np.count_nonzero(result.periods)),
        training_periods=result.training_periods,
        held_out_periods=int(result.periods.sum()),
        radios=radios,
        station_overhead_w=overhead,
        is_relative=is_relative,
        notes=[*coefficients.notes, *moves, *_notes(meters, result)],
        next_steps=list(next_steps(radios)),
    )
    export = fleet.readings.quality
    report = CalibrationReport(scenario=scenario.name, calibration=calibration, export=export)
    files = {
        YAML_FILE: calibrated_yaml(fleet, calibration, saved),
        "stations.csv": _stations_csv(meters, result, coefficients.watts),
        "report.json": json.dumps(report.to_dict(), indent=2).encode() + b"\n",
    }
    return Calibrated(report, files)


def _most_determined(
    fleet: Fleet, meters: Meters, is_relative: bool
) -> tuple[model.RadioModel, Coefficients, dict[str, RadioFit]]:
    """Fit with a station overhead, and without one if that makes more radios physical."""
    fits = []
    for with_overhead in (True, False):
        result = model.calibrate_radios(fleet, meters, is_relative, with_overhead)
        coefficients = Coefficients(fleet, result, is_relative)
        radios = {name: coefficients.of_radio(number) for number, name in enumerate(result.radios)}
        fits.append((result, coefficients, radios))
        if not result.in_use[model.OVERHEAD] or not any(map(is_unphysical, radios.values())):
            break
    return max(fits, key=lambda fit: sum(bool(r.idle_w.fitted) for r in fit[2].values()))


def _notes(meters: Meters, result: model.RadioModel) -> Iterator[str]:
    peaks = zip(result.radios, result.highest_load, strict=True)
    if light := [name for name, load in peaks if 0 < load < _FAR_FROM_FULL_LOAD]:
        yield f"The load stays low, so `active_w` is extrapolated: {few(light)}."
    if meters.unmatched:
        stations = counted(len(meters.unmatched), "metered station")
        yield f"Left out, with no cells: {stations} ({listed(meters.unmatched[:3])})."
    if unmetered := int((meters.of_cell < 0).sum()):
        yield f"Left out, with no meter: {counted(unmetered, 'cell')}."


def _stations_csv(meters: Meters, result: model.RadioModel, watts: float) -> bytes:
    measured = np.where(result.measured > 0, result.measured, np.nan)
    return csv_bytes(
        {
            "station": meters.names,
            "held_out_periods": result.periods,
            "error_pct": (100 * result.error / measured).round(2),
            "shared_error_pct": (100 * result.shared_error / measured).round(2),
            "own_idle_w": (result.fit.own[:, 0] * watts).round(2),
        }
    )
