"""The tables of a business case."""

from collections.abc import Iterator
from datetime import timedelta

from greenctl.reporting.briefing import Sheet, Value
from greenctl.scenario.models.counters import minutes_of_day
from greenctl.studies.counters.planning.windows import Window
from greenctl.studies.counters.report import CounterCell, CounterReport

_YEARLY = ("saved_kwh_per_year", "saved_cost_per_year", "saved_co2_kg_per_year")
_FORMS = {"standing": "Fixed timetable", "day_ahead": "Daily schedule", "live": "Live controller"}
_RULES = {
    "night": "The same night hours everywhere",
    "threshold": "Load thresholds",
    "tuned-threshold": "Load thresholds, tuned",
    "foresight": "Knowing the future (a bound)",
}


def of_case(report: CounterReport, windows: list[Window]) -> list[Sheet]:
    sheets = [
        _totals(report, "site"),
        _totals(report, "band"),
        _windows(report, windows),
        _risk(report),
        _options(report),
        _users(report),
        Sheet("Kept on", {"Cell": None, "Reason": None}, list((report.kept_on or {}).items())),
    ]
    return [sheet.without_empty_columns() for sheet in sheets if sheet.rows]


def money_header(report: CounterReport) -> str:
    return f"{report.energy.currency or 'Money'} a year"


def _yearly_headers(report: CounterReport) -> dict[str, int | None]:
    return {"kWh a year": 0, money_header(report): 0, "kg CO2 a year": 0}


def _totals(report: CounterReport, key: str) -> Sheet:
    groups: dict[str, list[CounterCell]] = {}
    if any(getattr(cell, key) for cell in report.cells.values()):
        for cell in report.cells.values():
            groups.setdefault(getattr(cell, key) or "(not stated)", []).append(cell)
    rows: list[list[Value]] = []
    for name, cells in sorted(groups.items(), key=lambda item: -_saved_w(item[1])):
        saved_w, power_w = _saved_w(cells), sum(cell.mean_power_w for cell in cells)
        yearly = [[getattr(cell, field) for cell in cells] for field in _YEARLY]
        totals = [None if None in values else sum(values) for values in yearly]
        rows.append([name, len(cells), *totals, 100 * saved_w / (power_w + saved_w or 1)])
    headers = {key.capitalize(): None, "Cells": 0, **_yearly_headers(report), "Saving (%)": 1}
    note = "A band that takes on another's traffic uses more than before." * (key == "band")
    return Sheet(f"Savings by {key}", headers, rows, note)


def _saved_w(cells: list[CounterCell]) -> float:
    return sum(c.mean_power_w * c.saving_pct / (100 - c.saving_pct or 1) for c in cells)


def _windows(report: CounterReport, windows: list[Window]) -> Sheet:
    rows: list[list[Value]] = []
    for window in windows:
        cell = report.cells.get(window.cell)
        start, end = (timedelta(minutes=m) for m in minutes_of_day(window.span) or (0, 1440))
        days = "Weekends" if window.days == "weekend" else "Working days"
        state = "Carrier off" if window.carrier == "off" else f"Reduced to {window.state}"
        site, band = (cell.site, cell.band) if cell else (None, None)
        rows.append([site, window.cell, band, days, start, end, state])
    rows.sort(key=lambda row: (str(row[0]), str(row[1])))
    headers = dict.fromkeys(("Site", "Cell", "Band", "Days", "From", "Until", "State"))
    return Sheet("Each site's windows", headers, rows, "At all other times, everything is on.")


def _risk(report: CounterReport) -> Sheet:
    headers = {"Too busy or slow (%)": 2, "Saving (%)": 1, "kWh a year": 0, money_header(report): 0}
    rows: list[list[Value]] = [
        [
            *(point.shortfall_pct, point.saving_pct),
            *(point.saved_kwh_per_year, point.saved_cost_per_year),
            "This plan" if point.chosen else None,
        ]
        for point in report.risk_curve or ()
    ]
    note = "From the most careful plan to the boldest. This one was chosen before the test."
    return Sheet("Saving against risk", {**headers, "Choice": None}, rows, note)


def _options(report: CounterReport) -> Sheet:
    def rows() -> Iterator[list[Value]]:
        forms = {label: getattr(report, form) for form, label in _FORMS.items()}
        chosen = _FORMS[report.plan.replace("-", "_")] if report.plan else _RULES[report.policy]
        forms = {f"{chosen} (this plan)": report} | {k: v for k, v in forms.items() if k != chosen}
        rules = {label: (report.baselines or {}).get(name) for name, label in _RULES.items()}
        for label, result in (forms | rules).items():
            if result is not None:
                yearly = (getattr(result.backtest, field) for field in _YEARLY)
                risk = result.qos.shortfall_pct
                kept = "Kept" if risk <= report.qos.max_shortfall_pct else "Missed"
                yield [label, *yearly, result.energy.saving_pct, risk, kept]

    headers = {"Option": None, **_yearly_headers(report), "Saving (%)": 1}
    note = "What more automation, or a plain rule, would give on the same days."
    headers |= {"Too busy or slow (%)": 2, "Limit": None}
    return Sheet("Other ways", headers, list(rows()), note)


def _users(report: CounterReport) -> Sheet:
    affected = [(n, c) for n, c in report.cells.items() if c.throughput_loss_pct is not None]
    rows: list[list[Value]] = [
        [name, cell.site, cell.throughput_mbps, cell.throughput_loss_pct, cell.shortfall_pct]
        for name, cell in sorted(affected, key=lambda item: -(item[1].throughput_loss_pct or 0))
    ]
    headers = {"Cell": None, "Site": None, "Speed (Mbit/s)": 1, "Loss (%)": 0}
    note = "Expected while the plan is active, the worst first."
    return Sheet("Users' speed", {**headers, "Too busy or slow (%)": 2}, rows, note)
