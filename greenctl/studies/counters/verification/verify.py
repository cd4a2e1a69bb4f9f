"""`verify`, from the export to the report."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenctl.radio.tariffs import Bill, dated_rates
from greenctl.reporting.energy import HOURS_PER_YEAR, summarize_energy
from greenctl.reporting.outcome import Outcome
from greenctl.reporting.report import Qos, Timing
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.planning.fleet import Fleet, compile_fleet
from greenctl.studies.counters.verification.adherence import (
    Planned,
    adherence,
    forecast_kwh_per_year,
    planned_periods,
)
from greenctl.studies.counters.verification.changes import (
    Change,
    asleep_share,
    day_of_change,
    find_change,
    sites_of,
)
from greenctl.studies.counters.verification.estimate import Estimate, estimate_saving
from greenctl.studies.counters.verification.harm import cell_outcomes
from greenctl.studies.counters.verification.periods import SLOTS, Periods, periods_around, ratio
from greenctl.studies.counters.verification.report import (
    CellOutcome,
    ChangedCell,
    SiteSaving,
    Verification,
    VerificationReport,
)
from greenctl.study import VERIFY, Trial
from greenctl.support.problems import InputError

_DAYS_PER_YEAR = HOURS_PER_YEAR / 24


def verify(scenario: Scenario, trial: Trial) -> Outcome:
    """Raises InputError where the data cannot tell."""
    started = time.perf_counter()
    fleet = compile_fleet(scenario)
    periods = periods_around(fleet, trial.since, trial.until)
    asleep = asleep_share(fleet, periods)
    planned = planned_periods(fleet, periods, trial.plan) if trial.plan else None
    change = find_change(
        fleet, periods, asleep, (planned.off, planned.lowered) if planned else None
    )
    warnings = list(_check_dates(asleep, periods, planned))
    estimate = estimate_saving(fleet, periods, asleep, change)
    cells = cell_outcomes(fleet, periods, change)
    harmed = [name for name, cell in cells.items() if cell.harm]
    clock, after = periods.clock, slice(periods.span.start + periods.before, periods.span.stop)
    tariff = scenario.tariff if estimate.has_unit else None
    rates = dated_rates(tariff, clock, after)[after]
    saved = rates.bill(estimate.saving_w[:, periods.before :] * periods.hours / 1000)
    power_w, hours = float(estimate.power_w.sum()), 24 * periods.days_after
    usual_w = power_w + 1000 * saved.kwh / hours
    energy = summarize_energy(
        power_w,
        usual_w,
        estimate.full_load_w,
        tariff,
        bill=rates.bill(np.ones(after.stop - after.start)),
        is_relative=not estimate.has_unit,
    )
    verification = Verification(
        since=clock.label(after.start),
        until=clock.label(after.stop),
        days=periods.days_after,
        days_before=periods.days_before,
        basis="meters" if estimate.metered else "model",
        saving_pct=energy.saving_pct,
        **(_totals(saved, periods) if estimate.has_unit else {}),
        **_of_meters(estimate, usual_w, hours),
        modelled_kwh=None if estimate.modelled_kwh is None else estimate.modelled_kwh.sum(),
        **(_of_plan(fleet, periods, planned, asleep, change) if planned else {}),
        changed_cells=[fleet.names[cell] for cell in change.cells],
        changed_count=len(change.cells),
        harmed_cells=harmed,
        harmed_count=len(harmed),
        harmful_changes=_beside(harmed, fleet, change),
        checked=_checked(fleet),
        **_throughput_losses(cells),
        daily_saving_pct=_daily(estimate, periods, usual_w),
        sites=_sites(estimate, periods),
        changes=_changes(fleet, periods, asleep, change),
        cells=cells,
    )
    report = VerificationReport(
        scenario=scenario.name,
        policy=VERIFY,
        seed=scenario.simulation.seed,
        energy=energy,
        qos=Qos(met=not harmed),
        timing=Timing(seconds=time.perf_counter() - started),
        assumptions=estimate.assumptions or None,
        warnings=[*warnings, *estimate.warnings] or None,
        verification=verification,
        export=fleet.readings.quality,
    )
    return Outcome(report)


def _check_dates(asleep: NDArray, periods: Periods, planned: Planned | None) -> Iterator[str]:
    """Yield warnings. Raises InputError if the days before are not all before the change."""
    day, since = day_of_change(asleep, periods), periods.date(periods.days_before)
    if day < periods.days_before:
        raise InputError(
            f"the data cannot tell what changed on {since}: those cells changed on"
            f" {periods.date(day)} already, so give that date"
        )
    if day > periods.days_before:
        yield f"most of the change came only on {periods.date(day)}, so a year is understated"
    if planned and planned.report.export.end[:16] > periods.clock.label(
        periods.span.start + periods.before
    ):
        yield f"the plan was made from days after {since}, so it is not the one that was tried"


def _totals(saved: Bill, periods: Periods) -> dict[str, Any]:
    bills = {"": saved, "_per_year": saved.times(_DAYS_PER_YEAR / periods.days_after)}
    return {
        f"saved_{part}{span}": getattr(bill, part)
        for span, bill in bills.items()
        for part in ("kwh", "cost", "co2_kg")
    }


def _of_meters(estimate: Estimate, usual_w: float, hours: float) -> dict[str, Any]:
    if (metered := estimate.metered) is None:
        return {}
    fields = {
        "saving_pct_ci95": 100 * metered.ci95_wh / hours / usual_w,
        "control_sites": metered.controls,
        "metered_pct": 100 * metered.metered_share,
    }
    in_kwh = {
        "saved_kwh_ci95": metered.ci95_wh / 1000,
        "before_after_kwh": (metered.before_w - metered.power_w).sum() * hours / 1000,
    }
    return fields | in_kwh if estimate.has_unit else fields


def _of_plan(
    fleet: Fleet, periods: Periods, planned: Planned, asleep: NDArray, change: Change
) -> dict[str, Any]:
    plan = adherence(fleet, planned, asleep, change)
    yearly = forecast_kwh_per_year(fleet, planned, plan)
    return {"plan": plan, "forecast_kwh": yearly and yearly * periods.days_after / _DAYS_PER_YEAR}


def _beside(harmed: list[str], fleet: Fleet, change: Change) -> list[str]:
    groups = change.group[np.isin(fleet.names, harmed)]
    return [fleet.names[cell] for cell in change.cells if change.group[cell] in groups]


def _checked(fleet: Fleet) -> list[str]:
    readings = fleet.readings
    counters = {
        "load": readings.load,
        "uplink load": readings.uplink_load,
        "throughput": readings.throughput_mbps,
        "carried traffic": readings.volume,
    }
    return [name for name, values in counters.items() if values is not None]


def _throughput_losses(cells: dict[str, CellOutcome]) -> dict[str, Any]:
    losses = [
        100 * (1 - cell.throughput_mbps / cell.expected_throughput_mbps)
        for cell in cells.values()
        if cell.throughput_mbps is not None and cell.expected_throughput_mbps
    ]
    if not losses:
        return {}
    return {"throughput_loss_pct": np.median(losses), "worst_throughput_loss_pct": max(losses)}


def _daily(estimate: Estimate, periods: Periods, usual_w: float) -> dict[str, float]:
    saved = periods.by_day(estimate.saving_w.sum(axis=0)) * periods.hours / 24
    return {
        periods.date(day): 100 * saved[day] / (usual_w or 1)
        for day in range(periods.days_before, len(saved))
    }


def _sites(estimate: Estimate, periods: Periods) -> dict[str, SiteSaving]:
    saving_w = estimate.saving_w[:, periods.before :].mean(axis=1)
    shares = ratio(saving_w, estimate.power_w + saving_w, 0)
    return {
        name: SiteSaving(
            metered=bool(estimate.is_metered[row]),
            saving_pct=100 * shares[row],
            saved_kwh=saving_w[row] * 24 * periods.days_after / 1000 if estimate.has_unit else None,
            modelled_kwh=None if estimate.modelled_kwh is None else estimate.modelled_kwh[row],
        )
        for row, name in enumerate(estimate.sites)
    }


def _changes(
    fleet: Fleet, periods: Periods, asleep: NDArray, change: Change
) -> dict[str, ChangedCell]:
    sums = (periods.by_slot(asleep[change.cells], after) for after in (False, True))
    hours = np.column_stack([24 * ratio(total.sum(1), count.sum(1)) for total, count in sums])
    changes = {}
    for cell, row in zip(change.cells, hours.tolist(), strict=True):
        name, (before, after) = fleet.names[cell], (None if np.isnan(h) else h for h in row)
        changes[name] = ChangedCell(
            site=sites_of(fleet).get(name),
            band=fleet.inventory.cells[name].band,
            hours=_spans(change.slots[cell].reshape(2, SLOTS // 2).any(axis=0)),
            hours_asleep_before=before,
            hours_asleep_after=after,
        )
    return changes


def _spans(hours: NDArray[np.bool_]) -> list[str]:
    """Return the marked hours of a day as spans, which may run past midnight."""
    starts = np.flatnonzero(hours & ~np.roll(hours, 1))
    ends = (start + np.argmin(np.roll(hours, -start)) for start in starts)
    spans = [f"{s:02}:00-{(e - 1) % 24 + 1:02}:00" for s, e in zip(starts, ends, strict=True)]
    return spans or ["00:00-24:00"]
