"""Measured energy by station, on the periods of the counters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.capacity.counters.clock import HOUR_S, step_text
from greenctl.capacity.counters.fleet import Fleet
from greenctl.capacity.counters.grid import averaged, to_grid
from greenctl.capacity.counters.readings import amounts
from greenctl.capacity.counters.rows import Layout, blamed_on, read_rows
from greenctl.scenario.models.counters import MeasuredEnergy, names_in
from greenctl.scenario.wording import listed
from greenctl.tables.errors import TableError


@dataclass(frozen=True)
class Meters:
    """The stations that have both cells and energy readings."""

    names: list[str]
    of_cell: NDArray[np.int64]
    """Each cell's station, or -1."""
    power: NDArray[np.float32]
    """Mean power as [station, period]: in watts, unless the unit is `relative`."""
    first: int
    factor: int
    """These periods start at the counters' period `first`, and each spans `factor` of them."""
    unmatched: list[str]
    """Metered stations without cells."""


def read_meters(fleet: Fleet, energy: MeasuredEnergy) -> Meters:
    """Read the energy export. Raises ProblemsFound."""
    with blamed_on("measured_energy", "file"):
        return _read(fleet, energy)


def _read(fleet: Fleet, energy: MeasuredEnergy) -> Meters:
    columns, clock, zone = energy.columns, fleet.readings.clock, fleet.counters.timezone
    layout = Layout(names_in(columns.time), names_in(columns.station), {columns.energy: amounts})
    rows = read_rows(energy, layout, zone)
    grid = to_grid(rows, zone)
    if grid.clock.zoned != clock.zoned:
        message = "only one of the counters and the energy gives its times with an offset from UTC"
        raise TableError(message, "state `counters.timezone`")
    step_s, power = grid.clock.step_s, grid.values[columns.energy]
    power = power * {"wh": HOUR_S / step_s, "kwh": 1000 * HOUR_S / step_s}.get(energy.unit, 1)
    period_s = max(step_s, clock.step_s)
    lead_s = (grid.clock.start_s - clock.start_s) % period_s
    if period_s % step_s or period_s % clock.step_s or lead_s % min(step_s, clock.step_s):
        steps = (
            f"{step_text(step_s)} do not line up with the counters' of {step_text(clock.step_s)}"
        )
        raise TableError(f"the energy's periods of {steps}")
    first = lead_s // clock.step_s
    factor = period_s // clock.step_s
    # The energy's own periods, from the first shared boundary to the counters' end.
    own = np.arange((clock.periods - first) // factor * (period_s // step_s))
    own += (clock.start_s + first * clock.step_s - grid.clock.start_s) // step_s
    inside = (own >= 0) & (own < grid.clock.periods)
    if not inside.any():
        ends = f"{grid.clock.label(0)} to {grid.clock.label(grid.clock.periods)}"
        raise TableError(f"the energy is from {ends}, when there are no counters")
    power = np.where(inside, power[:, own.clip(0, grid.clock.periods - 1)], np.float32(np.nan))

    stations = [fleet.readings.stations.get(name, name) for name in fleet.readings.names]
    if not columns.station and len(rows.names) == 1:
        stations = rows.names * len(stations)  # One meter for everything.
    with_cells = set(stations)
    matched = [number for number, name in enumerate(rows.names) if name in with_cells]
    if not matched:
        message = f"none of the stations {listed(rows.names[:3])} is in the counters"
        hint = f"they have {listed(sorted(with_cells)[:3])}; see `counters.columns.station`"
        raise TableError(message, hint)
    index = {rows.names[number]: place for place, number in enumerate(matched)}
    return Meters(
        names=list(index),
        of_cell=np.array([index.get(station, -1) for station in stations]),
        power=averaged(power[matched], period_s // step_s),
        first=first,
        factor=factor,
        unmatched=[name for name in rows.names if name not in with_cells],
    )
