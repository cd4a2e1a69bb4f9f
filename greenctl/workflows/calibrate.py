"""Fitting a scenario's radios to measured energy, and writing them as YAML to extend."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from greenctl.capacity.counters import calibration as model
from greenctl.capacity.counters.fleet import Fleet, compile_fleet
from greenctl.capacity.counters.meters import Meters, read_meters
from greenctl.problems import InputError, Problem, ProblemsFound
from greenctl.results.calibration import Calibration, CalibrationReport, Figure, RadioFit
from greenctl.scenario.diagnostics import located_in
from greenctl.scenario.loader import tree_of
from greenctl.scenario.models.radios import Radio
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.wording import counted, listed, quoted
from greenctl.scenario.yaml_tree import dump
from greenctl.tables.write import csv_bytes
from greenctl.workflows.saving import write_folder

YAML_FILE = "calibrated.yaml"
_WIDEST_INTERVAL = 0.25
"""A figure counts as determined if its 95% interval is within this share of the radio's power."""
_FAR_FROM_FULL_LOAD = 0.6
_ORDER = ("active_w", "idle_w", "muted_w", "off_w")
_UNMETERED = "no metered station has this radio"
_ENTANGLED = "the data cannot tell it from other figures"
_UNCERTAIN = "too uncertain: too few stations, or too little variation"
_FLAT = "energy does not rise with load"
_NEGATIVE = "the fit is negative: check the cells' radios"
_REMEDIES = {
    _UNMETERED: "add the energy of a station that has it",
    _ENTANGLED: "add stations with another mix of radios, or give radios that always occur"
    " together one name, to fit their mean; the load must also vary",
    _UNCERTAIN: "add more stations or days, with both quiet and busy hours",
    _FLAT: "see that both exports use the same clock and station names",
    _NEGATIVE: "see that the inventory gives each cell the right radio",
}


@dataclass(frozen=True)
class Calibrated:
    """A report, and the files of its folder."""

    report: CalibrationReport
    files: dict[str, bytes]

    def save(self, folder: Path) -> None:
        """Write the folder. Raises InputError if there is no figure to put in it."""
        if not self.report.calibration.has_figures:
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
        result = model.calibrate_radios(fleet, meters, energy.unit == "relative")
    figures = _Figures(fleet, result, energy.unit == "relative")
    radios = {name: figures.of_radio(number) for number, name in enumerate(result.radios)}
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
        station_overhead_w=figures.overhead(),
        notes=[*figures.notes, *_notes(meters, result)],
        next_steps=list(_next_steps(radios)),
    )
    export = fleet.readings.quality
    report = CalibrationReport(scenario=scenario.name, calibration=calibration, export=export)
    files = {
        YAML_FILE: _yaml(scenario, radios),
        "stations.csv": _stations_csv(meters, result, figures.watts),
        "report.json": json.dumps(report.to_dict(), indent=2).encode() + b"\n",
    }
    return Calibrated(report, files)


class _Figures:
    """Reads figures out of a fit, in watts."""

    def __init__(self, fleet: Fleet, result: model.Calibrated, relative: bool) -> None:
        self._fleet, self._result = fleet, result
        self._mean_power = result.measured.sum() / result.periods.sum()
        self.watts, self.notes = 1.0, list[str]()
        self._has_scale = not relative
        for number, name in enumerate(result.radios if relative else ()):
            first = number * result.per_radio
            active, ci95 = self._sum(first + model.IDLE, first + model.LOAD)
            if ci95 < _WIDEST_INTERVAL * active:
                self.watts, self._has_scale = fleet.scenario.radios[name].active_w / active, True
                self.notes.append(
                    "The energy is relative, so only ratios are fitted:"
                    f" `active_w` of {quoted(name)} is kept, and sets the scale."
                )
                break

    def of_radio(self, number: int) -> RadioFit:
        result = self._result
        radio, first = self._fleet.scenario.radios[result.radios[number]], number * result.per_radio
        idle, load, off = first + model.IDLE, first + model.LOAD, first + model.OFF
        active = self._figure(radio.active_w, (idle, load), _UNMETERED)
        awake = self._figure(radio.awake_w, (idle,), _UNMETERED, load)
        if active.fitted is not None and awake.fitted is not None and active.fitted < awake.fitted:
            active = Figure(stated=radio.active_w, undetermined=_FLAT)
        modes = {
            mode: self._figure(None, (first + model.MODES + place,), "never in use", idle, load)
            for place, mode in enumerate(self._fleet.readings.saving_modes)
        }
        muted = Figure(stated=radio.muted_w, undetermined="counters do not show a muted cell")
        shut_down = self._figure(radio.off_w, (off,), "no carrier was off", idle, load)
        return RadioFit(
            active_w=_not_negative(active),
            idle_w=_not_negative(awake),
            muted_w=None if radio.muted_w is None else muted,
            off_w=_not_negative(shut_down)
            if result.in_use[off] or radio.off_w is not None
            else None,
            saving_modes_w=modes or None,
        )

    def overhead(self) -> Figure:
        hidden = "the data do not tell it from `idle_w` and `off_w`, which include it"
        return self._figure(None, (model.OVERHEAD,), hidden, model.IDLE, model.LOAD)

    def _sum(self, *figures: int) -> tuple[float, float]:
        fit, chosen = self._result.fit, list(figures)
        variance = fit.covariance[np.ix_(chosen, chosen)].sum()
        return float(fit.figures[chosen].sum()), float(1.96 * np.sqrt(max(variance, 0)))

    def _figure(
        self, stated: float | None, parts: tuple[int, ...], if_unused: str, *rest: int
    ) -> Figure:
        """Return the sum of `parts`. With the `rest` of the radio's figures, it is to be judged."""
        value, ci95 = self._sum(*parts)
        if not self._result.in_use[parts[0]]:
            reason = if_unused
        elif ci95 > 10 * self._mean_power:
            reason = _ENTANGLED
        elif ci95 > _WIDEST_INTERVAL * max(
            abs(value), min(self._sum(*parts, *rest)[0], self._mean_power)
        ):
            reason = _UNCERTAIN
        elif not self._has_scale:
            reason = "relative energy needs one `active_w` that is determined"
        else:
            return Figure(stated=stated, fitted=value * self.watts, ci95=ci95 * self.watts)
        return Figure(stated=stated, undetermined=reason)


def _not_negative(figure: Figure) -> Figure:
    if figure.fitted is None or figure.ci95 is None or figure.fitted >= 0:
        return figure
    if figure.fitted + figure.ci95 >= 0:
        return figure.model_copy(update={"fitted": 0.0})
    return Figure(stated=figure.stated, undetermined=_NEGATIVE)


def _notes(meters: Meters, result: model.Calibrated) -> Iterator[str]:
    for name, load in zip(result.radios, result.highest_load, strict=True):
        if 0 < load < _FAR_FROM_FULL_LOAD:
            yield f"The load of {quoted(name)} peaks at {load:.0%}, so `active_w` is extrapolated."
    if meters.unmatched:
        stations = counted(len(meters.unmatched), "metered station")
        yield f"Left out, with no cells: {stations} ({listed(meters.unmatched[:3])})."
    if unmetered := int((meters.of_cell < 0).sum()):
        yield f"Left out, with no meter: {counted(unmetered, 'cell')}."


def _next_steps(radios: dict[str, RadioFit]) -> Iterator[str]:
    for reason, remedy in _REMEDIES.items():
        names = [
            n
            for n, r in radios.items()
            if reason in (r.active_w.undetermined, r.idle_w.undetermined)
        ]
        if names:
            yield f"To fit {listed(names)}: {remedy}."


def _yaml(scenario: Scenario, radios: dict[str, RadioFit]) -> bytes:
    written = {name: _ordered(scenario.radios[name], fit) for name, fit in radios.items()}
    heading = (
        "# Fitted to measured energy. Name this file last under `extends`.\n"
        "# A figure that the data left open appears only where it had to move to stay in order.\n"
    )
    values = {"version": 1, "abstract": True, "radios": {n: v for n, v in written.items() if v}}
    return heading.encode() + dump(values)


def _ordered(radio: Radio, fit: RadioFit) -> dict[str, float]:
    """Return the fitted figures, and the stated ones that would break active >= ... >= off."""
    figures = {key: figure for key in _ORDER if (figure := getattr(fit, key)) is not None}
    values: dict[str, float] = {}
    ceiling = np.inf
    for place, (key, figure) in enumerate(figures.items()):
        below = [f.fitted for f in list(figures.values())[place + 1 :] if f.fitted is not None]
        value = figure.fitted
        if value is None and figure.stated is not None:
            value = max([figure.stated, *below])
        if value is not None:
            ceiling = min(value, ceiling)
            if figure.fitted is not None or ceiling != getattr(radio, key):
                values[key] = float(f"{ceiling:.4g}")
    return values if any(figure.fitted is not None for figure in figures.values()) else {}


def _stations_csv(meters: Meters, result: model.Calibrated, watts: float) -> bytes:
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
