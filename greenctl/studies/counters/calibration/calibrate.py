"""Fitting a scenario's radios to measured energy, and writing them as YAML to extend."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from greenctl.scenario.diagnostics import located_in
from greenctl.scenario.loader import tree_of
from greenctl.scenario.models.radios import Radio
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.yaml_files import dump
from greenctl.studies.counters.calibration import fit as model
from greenctl.studies.counters.calibration.coefficients import Coefficients, next_steps
from greenctl.studies.counters.calibration.meters import Meters, read_meters
from greenctl.studies.counters.calibration.report import Calibration, CalibrationReport, RadioFit
from greenctl.studies.counters.planning.fleet import compile_fleet
from greenctl.support.problems import InputError, Problem, ProblemsFound
from greenctl.support.saving import write_folder
from greenctl.support.wording import counted, listed, quoted
from greenctl.tables.write import csv_bytes

YAML_FILE = "calibrated.yaml"
_FAR_FROM_FULL_LOAD = 0.6
_ORDER = ("active_w", "idle_w", "muted_w", "off_w")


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
        meters = read_meters(fleet, energy)
        is_stated = energy.time_marks or fleet.counters.time_marks
        lag = 0 if is_stated else model.periods_out_of_step(fleet, meters)
        meters = meters.moved(lag)
        result = model.calibrate_radios(fleet, meters, energy.unit == "relative")
    coefficients = Coefficients(fleet, result, energy.unit == "relative")
    radios = {name: coefficients.of_radio(number) for number, name in enumerate(result.radios)}
    measured = result.measured.sum()
    calibration = Calibration(
        error_pct=100 * result.error.sum() / measured,
        shared_error_pct=100 * result.shared_error.sum() / measured,
        stated_error_pct=100 * result.stated_error / measured,
        stations=len(meters.names),
        held_out_stations=int(np.count_nonzero(result.periods)),
        training_periods=result.training_periods,
        held_out_periods=int(result.periods.sum()),
        radios=radios,
        station_overhead_w=coefficients.overhead(),
        notes=[*coefficients.notes, *_notes(meters, result, lag)],
        next_steps=list(next_steps(radios)),
    )
    export = fleet.readings.quality
    report = CalibrationReport(scenario=scenario.name, calibration=calibration, export=export)
    files = {
        YAML_FILE: _yaml(scenario, calibration),
        "stations.csv": _stations_csv(meters, result, coefficients.watts),
        "report.json": json.dumps(report.to_dict(), indent=2).encode() + b"\n",
    }
    return Calibrated(report, files)


def _notes(meters: Meters, result: model.RadioModel, lag: int) -> Iterator[str]:
    if lag:
        which, side = ("counters'", "later") if lag > 0 else ("energy's", "earlier")
        yield (
            f"The energy fits far better one period {side}, and was moved there: the {which} times"
            " seem to end their periods. If so, state `time_marks: end` for them."
        )
    for name, load in zip(result.radios, result.highest_load, strict=True):
        if 0 < load < _FAR_FROM_FULL_LOAD:
            yield f"The load of {quoted(name)} peaks at {load:.0%}, so `active_w` is extrapolated."
    if meters.unmatched:
        stations = counted(len(meters.unmatched), "metered station")
        yield f"Left out, with no cells: {stations} ({listed(meters.unmatched[:3])})."
    if unmetered := int((meters.of_cell < 0).sum()):
        yield f"Left out, with no meter: {counted(unmetered, 'cell')}."


def _yaml(scenario: Scenario, calibration: Calibration) -> bytes:
    hides_overhead = calibration.station_overhead_w.fitted is None
    written = {
        name: _ordered(scenario.radios[name], fit, hides_overhead)
        for name, fit in calibration.radios.items()
    }
    heading = (
        "# Fitted to measured energy. Name this file last under `extends`.\n"
        "# A figure that the data left open appears only where it had to move with the others.\n"
    )
    values = {"version": 1, "abstract": True, "radios": {n: v for n, v in written.items() if v}}
    return heading.encode() + dump(values)


def _ordered(radio: Radio, fit: RadioFit, hides_overhead: bool) -> dict[str, float]:
    """Return the fitted coefficients, and the stated ones that would break active >= ... >= off.

    A rise in `idle_w` may be the station's overhead, which no sleep saves, so they rise with it.
    """
    rise_w = max((fit.idle_w.fitted or 0) - radio.awake_w, 0) * hides_overhead
    coefficients = {key: estimate for key in _ORDER if (estimate := getattr(fit, key)) is not None}
    values: dict[str, float] = {}
    ceiling = np.inf
    for place, (key, estimate) in enumerate(coefficients.items()):
        below = [f.fitted for f in list(coefficients.values())[place + 1 :] if f.fitted is not None]
        value = estimate.fitted
        if value is None and estimate.stated is not None:
            value = max([estimate.stated + rise_w, *below])
        if value is not None:
            ceiling = min(value, ceiling)
            if estimate.fitted is not None or ceiling != getattr(radio, key):
                values[key] = float(f"{ceiling:.4g}")
    return values if any(estimate.fitted is not None for estimate in coefficients.values()) else {}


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
