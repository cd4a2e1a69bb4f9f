"""One saving for all the changed sites: from their meters, and modelled where there is none."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.levels import in_relative_units
from greenctl.studies.counters.calibration.in_step import in_step
from greenctl.studies.counters.calibration.meters import ENERGY_ELSEWHEN, Meters, read_meters
from greenctl.studies.counters.ingest.grid import known_mean
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.verification.changes import Change, sites_of, summed
from greenctl.studies.counters.verification.metered import Metered, metered_saving
from greenctl.studies.counters.verification.modelled import modelled_draw, modelled_saving_w
from greenctl.studies.counters.verification.periods import Periods
from greenctl.support.problems import ProblemsFound
from greenctl.support.wording import counted, listed


@dataclass(frozen=True)
class Estimate:
    """The changed sites. Power is in watts if `has_unit`."""

    sites: list[str]
    is_metered: NDArray[np.bool_]
    saving_w: NDArray[np.float64]
    """[site, period]"""
    power_w: NDArray[np.float64]
    """[site]: the mean after the change."""
    full_load_w: float
    modelled_kwh: NDArray[np.float64] | None
    """[site]. None if the radios have no unit."""
    has_unit: bool
    metered: Metered | None
    assumptions: list[str]
    warnings: list[str]


def estimate_saving(fleet: Fleet, periods: Periods, asleep: NDArray, change: Change) -> Estimate:
    """Raises InputError."""
    draw, (meters, moves) = modelled_draw(fleet, periods, asleep), _meters(fleet)
    metered = meters and metered_saving(meters, draw, periods, change)
    places = [sites_of(fleet).get(name, name) for name in fleet.names]
    if meters and metered:
        owners = zip(meters.of_cell, places, strict=True)
        places = [meters.names[station] if station >= 0 else place for station, place in owners]
    sites = sorted({places[cell] for cell in np.flatnonzero(change.felt.any(axis=1))})
    index = {name: number for number, name in enumerate(sites)}
    site = np.array([index.get(place, -1) for place in places])
    saving_w = summed(modelled_saving_w(draw, periods, change), site).astype(np.float64)
    cell_w = known_mean((draw.standing_w + draw.traffic_w)[:, periods.before :], axis=1)
    power_w = summed(np.nan_to_num(cell_w), site)
    active_w = np.array([ladder.active_w for ladder in fleet.ladders])
    radios_have_unit = not in_relative_units(fleet.scenario)
    modelled_kwh = saving_w.sum(axis=1) * periods.hours / 1000 if radios_have_unit else None
    is_metered, has_unit = np.zeros(len(sites), dtype=bool), radios_have_unit
    assumptions, warnings, scale = [], [], 1.0
    if meters and metered:
        rows = [index[meters.names[station]] for station in metered.stations]
        assert fleet.scenario.measured_energy is not None
        has_unit = fleet.scenario.measured_energy.unit != "relative"
        if not (has_unit and radios_have_unit):
            scale = metered.power_w.sum() / (power_w[rows].sum() or 1)
        saving_w, power_w = saving_w * scale, power_w * scale
        is_metered[rows], saving_w[rows], power_w[rows] = True, metered.saving_w, metered.power_w
        if others := [name for name, known in zip(sites, is_metered, strict=True) if not known]:
            assumptions.append(
                f"The saving of {counted(len(others), 'site')} with too few meter readings is"
                f" modelled, and the interval leaves out its error: {listed(others[:3])}."
            )
        assumptions += moves
        if not metered.controls:
            assumptions.append(
                "No metered site stayed as it was, so only the unchanged hours correct for weather."
            )
    else:
        assumptions.append(
            "The saving is modelled from the counters and the scenario's radios, not measured."
        )
        guesses = (guess for guess in fleet.inventory.assumed if guess.kind in ("watts", "blank"))
        assumptions += [f"Assumed: {guess.text}." for guess in guesses]
        if fleet.scenario.measured_energy is not None:
            warnings.append("the changed sites have too few meter readings around that date")
    full_load_w = float(active_w[site >= 0].sum() * scale)
    return Estimate(
        *(sites, is_metered, saving_w, power_w, full_load_w, modelled_kwh, has_unit),
        *(metered or None, assumptions, warnings),
    )


def _meters(fleet: Fleet) -> tuple[Meters | None, list[str]]:
    energy = fleet.scenario.measured_energy
    if energy is None:
        return None, []
    try:
        meters = read_meters(fleet, energy)
    except ProblemsFound as found:
        if all(problem.code == ENERGY_ELSEWHEN for problem in found.problems):
            return None, []
        raise
    return in_step(fleet, meters)
