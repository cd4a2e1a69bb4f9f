"""A saved plan on the periods of a later export, and whether the network followed it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.reporting.saved_run import SavedRun
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.windows import WINDOWS, read_windows
from greenctl.studies.counters.report import CounterReport
from greenctl.studies.counters.verification.changes import Change, sites_of
from greenctl.studies.counters.verification.periods import Periods, ratio
from greenctl.studies.counters.verification.report import Adherence
from greenctl.support.problems import InputError
from greenctl.support.wording import listed

FOLLOWED = 0.8
"""The share of a cell's planned time that the export must show for the plan to be followed."""


@dataclass(frozen=True)
class Planned:
    """When a plan's windows hold, as [cell, period]. Only periods after the change are marked."""

    report: CounterReport
    off: NDArray[np.bool_]
    lowered: NDArray[np.bool_]
    """The carrier is on, below its full state."""


def planned_periods(fleet: Fleet, periods: Periods, run: SavedRun) -> Planned:
    """Raises InputError."""
    if WINDOWS not in run.files or not isinstance(run.report, CounterReport):
        hint = "name the folder that `optimize --algo cart` saved, or leave the plan out"
        raise InputError(f"the run `{run.folder}` has no {WINDOWS}: {hint}")
    run.read(WINDOWS)
    windows, index = read_windows(run.folder / WINDOWS), {n: c for c, n in enumerate(fleet.names)}
    if not windows:
        raise InputError(f"the plan in `{run.folder}` changes nothing")
    if not any(window.cell in index for window in windows):
        names = listed(sorted({window.cell for window in windows})[:3])
        raise InputError(f"the export has none of the plan's cells, such as {names}")
    off, lowered = np.zeros((2, len(index), len(periods.slot)), dtype=bool)
    is_rest_day = fleet.is_rest_day[periods.span]
    spans = {span: periods.clock.overlapping([span]) for span in {w.span for w in windows}}
    for window in (window for window in windows if window.cell in index):
        holds = spans[window.span][periods.span] & (is_rest_day == (window.days == "weekend"))
        marks = off if window.carrier == "off" else lowered
        marks[index[window.cell]] |= holds & periods.is_after
    return Planned(run.report, off, lowered)


def adherence(fleet: Fleet, planned: Planned, asleep: NDArray, change: Change) -> Adherence:
    """Compare the plan with the export. A lower state shows only in a saving mode's column."""
    shows_modes = bool(fleet.readings.saving_modes)
    visible = (planned.off | planned.lowered & shows_modes) & ~np.isnan(asleep)
    kept = (visible & np.where(planned.off, asleep >= 0.5, asleep > 0)).sum(axis=1)
    in_plan = (planned.off | planned.lowered).sum(axis=1) > 0
    # A pilot changes some of the plan's sites, and leaves the others as they were.
    sites = np.array([sites_of(fleet).get(name, "") for name in fleet.names])
    is_missed = (kept < FOLLOWED * visible.sum(axis=1)) & in_plan[change.cells].any()
    left_out = np.setdiff1d(sites[is_missed], ["", *sites[change.cells]])
    in_plan &= ~np.isin(sites, left_out)
    visible, kept = visible & in_plan[:, None], kept * in_plan
    shares = ratio(kept, visible.sum(axis=1))
    missed = {
        fleet.names[cell]: 100 * float(shares[cell])
        for cell in sorted(np.flatnonzero(shares < FOLLOWED), key=lambda cell: shares[cell])
    }
    unplanned = [fleet.names[cell] for cell in change.cells if not in_plan[cell]]
    is_seen = bool(visible.any())
    return Adherence(
        followed=not missed and not unplanned if is_seen or unplanned else None,
        followed_pct=100 * kept.sum() / visible.sum() if is_seen else None,
        cells=int(np.count_nonzero(in_plan)),
        sites=len(set(sites[in_plan]) - {""}),
        sites_left_out=left_out.tolist(),
        missed_cells=missed,
        unplanned_cells=unplanned,
        unseen_cells=[fleet.names[cell] for cell in np.flatnonzero(in_plan & np.isnan(shares))],
    )


def forecast_kwh_per_year(fleet: Fleet, planned: Planned, kept: Adherence) -> float | None:
    """Return what the windows were to save in the export's cells, at the sites that took part."""
    report, sites, left_out = planned.report, sites_of(fleet), set(kept.sites_left_out)
    whole = (report.standing or report).backtest.saved_kwh_per_year
    by_cell = {name: cell.saved_kwh_per_year or 0 for name, cell in report.cells.items()}
    part = sum(by_cell.get(name, 0) for name in fleet.names if sites.get(name) not in left_out)
    return whole and whole * part / (sum(by_cell.values()) or 1)
