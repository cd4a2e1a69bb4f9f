"""Measured energy by station, on the periods of the counters."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.counters import MeasuredEnergy, names_in
from greenctl.studies.counters.ingest.clock import HOUR_S, step_text
from greenctl.studies.counters.ingest.grid import SHARED_NAME, Grid, averaged, known_mean, to_grid
from greenctl.studies.counters.ingest.loads import amounts, falling_share
from greenctl.studies.counters.ingest.rows import Layout, Rows, blamed_on, marks_ends, read_rows
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import listed, quoted
from greenctl.tables.errors import TableError
from greenctl.tables.table import Table

ENERGY_ELSEWHEN = "energy-dates"
_UNIT = r"(k?wh?)\s*$"
_CONVERTIBLE = ({"wh": 1, "kwh": 1000}, {"w": 1, "kw": 1000})
_REGISTER_FALLS = 0.1
"""A running total falls only when it is reset. Energy per period falls about half of the time."""
_FAR_OFF, _OFF, _NEAR = 10, 3, 1.5
"""Factors between the measured power and that of the stated radios."""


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
    warnings: list[Problem]

    def moved(self, periods: int) -> "Meters":
        """Return the readings as those of so many periods later."""
        padded = np.pad(self.power, ((0, 0), (abs(periods),) * 2), constant_values=np.nan)
        return replace(self, power=padded[:, abs(periods) - periods :][:, : self.power.shape[1]])


def read_meters(fleet: Fleet, energy: MeasuredEnergy) -> Meters:
    """Read the energy export. Raises ProblemsFound."""
    with blamed_on("measured_energy", "file"):
        return _read(fleet, energy)


def _read(fleet: Fleet, energy: MeasuredEnergy) -> Meters:
    columns, clock = energy.columns, fleet.readings.clock
    zone = energy.timezone or fleet.counters.timezone
    layout = Layout(
        names_in(columns.time),
        [*names_in(columns.station), *names_in(columns.meter)],
        {columns.energy: partial(_readings, unit=energy.unit)},
        {"station": names_in(columns.station)} if columns.station and columns.meter else {},
        precision=np.float64,
    )
    rows = read_rows(energy, layout, zone)
    grid = _grid(rows, energy, zone)
    if grid.clock.zoned != clock.zoned:
        message = "the time zone is known for only one of the counters and the energy"
        raise TableError(message, "state `counters.timezone`")
    step_s = grid.clock.step_s
    watts = {"wh": HOUR_S / step_s, "kwh": 1000 * HOUR_S / step_s, "w": 1.0, "kw": 1000.0}
    power = _per_period(grid.values[columns.energy], rows.names, energy) * watts.get(energy.unit, 1)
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
        message = f"the energy is from {ends}, when there are no counters"
        raise TableError(message, "`calibrate` needs both for the same days", ENERGY_ELSEWHEN)
    power = np.where(inside, power[:, own.clip(0, grid.clock.periods - 1)], np.float32(np.nan))

    metered = rows.names
    if columns.meter:
        metered, power = _by_station(rows, power)
    stations = [fleet.readings.stations.get(name, name) for name in fleet.readings.names]
    if not columns.station and len(metered) == 1:
        stations = metered * len(stations)  # One meter for everything.
    stations = _spelled_as(metered, stations)
    with_cells = set(stations)
    matched = [number for number, name in enumerate(metered) if name in with_cells]
    if not matched:
        message = f"none of the stations {listed(metered[:3])} is in the counters"
        hint = f"they have {listed(sorted(with_cells)[:3])}; see `counters.columns.station`"
        raise TableError(message, hint)
    index = {metered[number]: place for place, number in enumerate(matched)}
    meters = Meters(
        names=list(index),
        of_cell=np.array([index.get(station, -1) for station in stations]),
        power=averaged(power[matched], period_s // step_s),
        first=first,
        factor=factor,
        unmatched=[name for name in metered if name not in with_cells],
        warnings=[note.problem(("measured_energy", "file")) for note in rows.warnings],
    )
    if energy.unit != "relative":
        _check_unit(fleet, meters, energy.unit, watts)
    return meters


def _readings(table: Table, column: str, unit: str) -> NDArray[np.float64]:
    """Read the column in `unit`. A value may state a unit of its own, as `0.5 kWh` does."""
    factors = next((each for each in _CONVERTIBLE if unit in each), None)
    if factors is None or not table.has_text(column, rf"(?i)\d\s*{_UNIT}"):
        return amounts(table, column)
    values = amounts(table.without(column, f"(?i){_UNIT}"), column)
    for row, text in enumerate(table.texts(column)):
        if own := re.search(f"(?i){_UNIT}", text):
            if own[1].lower() not in factors:
                hint = "state `unit: w` or `kw` for mean power, and `wh` or `kwh` for energy"
                raise table.error(row, column, f"cannot be converted to `unit: {unit}`", hint)
            values[row] *= factors[own[1].lower()] / factors[unit]
    return values


def _grid(rows: Rows, energy: MeasuredEnergy, zone: str | None) -> Grid:
    # A running total says by `cumulative` when it was read.
    ends = not energy.cumulative and marks_ends(energy, names_in(energy.columns.time), rows)
    try:
        return to_grid(rows, zone, ends)
    except TableError as error:
        if error.code != SHARED_NAME:
            raise
        hint = (
            "if a station has several meters, name the column that tells them apart as"
            " `columns.meter`; if the hour has a column of its own, list both under `columns.time`"
        )
        raise TableError(error.message, hint, error.code) from None


def _by_station(rows: Rows, power: NDArray) -> tuple[list[str], NDArray]:
    """Add up each station's meters. A period in which one of them has no reading has none."""
    stations = rows.attributes.get("station", {})
    names, station = np.unique([stations.get(n, "all") for n in rows.names], return_inverse=True)
    total = np.zeros((len(names), power.shape[1]))
    np.add.at(total, station, power)
    return names.tolist(), total


def _spelled_as(metered: list[str], stations: list[str]) -> list[str]:
    """Meters come from another system, which may write the same names in another letter case."""
    spellings: dict[str, set[str]] = {}
    for name in set(metered) - set(stations):
        spellings.setdefault(name.casefold(), set()).add(name)
    only = {key: names.pop() for key, names in spellings.items() if len(names) == 1}
    exact = set(metered)
    return [name if name in exact else only.get(name.casefold(), name) for name in stations]


def _per_period(readings: NDArray, names: list[str], energy: MeasuredEnergy) -> NDArray:
    """Return each period's own reading. One in which a running total was reset has none."""
    falls, column = falling_share(readings), quoted(energy.columns.energy)
    if energy.cumulative is None:
        if (rising := falls < _REGISTER_FALLS).any():
            station = quoted(names[rising.argmax()])
            message = f"{column} keeps rising at {station}, so it is a meter's running total"
            hint = (
                "state `cumulative: at_start` if each row was read at its time, or"
                " `cumulative: at_end` if at the end of the period that starts then"
            )
            raise ProblemsFound(Problem("running-total", ("measured_energy",), message, hint))
        return readings
    if (falling := falls > 2 * _REGISTER_FALLS).any():
        message = f"{column} often falls at {quoted(names[falling.argmax()])}: no running total"
        path = ("measured_energy", "cumulative")
        raise ProblemsFound(Problem("running-total", path, message, "leave `cumulative` out"))
    changes = np.diff(readings, axis=1, prepend=np.nan, append=np.nan)
    changes[changes < 0] = np.nan
    return changes[:, 1:] if energy.cumulative == "at_start" else changes[:, :-1]


def _check_unit(fleet: Fleet, meters: Meters, unit: str, watts: dict[str, float]) -> None:
    """Refuse readings that the stated radios are too far from: a fit would absorb any factor."""
    radios = [fleet.scenario.radios[cell.radio] for cell in fleet.inventory.cells.values()]
    idle_w, active_w = np.array([(radio.awake_w, radio.active_w) for radio in radios]).T
    cell_w = idle_w + np.nan_to_num(known_mean(fleet.readings.load, axis=1)) * (active_w - idle_w)
    stated_w = np.bincount(meters.of_cell + 1, cell_w)[1:]
    measured_w = known_mean(meters.power, axis=1)
    known = np.flatnonzero((measured_w > 0) & (stated_w > 0))
    if not len(known):
        return
    by_ratio = known[np.argsort(measured_w[known] / stated_w[known])]
    # The usual station shows a wrong unit, and an extreme one a unit of its own.
    usual = by_ratio[len(known) // 2]
    for station in (usual, by_ratio[0], by_ratio[-1]):
        ratio = measured_w[station] / stated_w[station]
        off = {u: np.exp(abs(np.log(ratio * w / watts[unit]))) for u, w in watts.items()}
        best = min(off, key=off.__getitem__)
        limit = _FAR_OFF**2 if station != usual else _OFF if off[best] < _NEAR else _FAR_OFF
        if off[unit] > limit:
            message = (
                f"with `unit: {unit}`, {quoted(meters.names[station])} draws"
                f" {measured_w[station]:,.1f} W, but its radios are stated at about"
                f" {stated_w[station]:,.0f} W"
            )
            fix = f"state `unit: {best}`" if off[best] < _OFF else "check the unit and the column"
            fix = fix if station == usual else "convert this station's readings to the others' unit"
            hint = f"{fix}; if the readings are right, state radios nearer to them"
            raise ProblemsFound(Problem("energy-unit", ("measured_energy", "unit"), message, hint))
