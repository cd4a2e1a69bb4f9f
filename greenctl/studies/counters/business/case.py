"""The business case of a saved run: what to do, what it is worth, and what it risks.

The first screen has none of the tool's own words, such as the names of policies.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal

from greenctl.reporting.briefing import Amount, Briefing
from greenctl.reporting.saved_run import SavedRun
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.business import sheets
from greenctl.studies.counters.business.words import tariff_words
from greenctl.studies.counters.planning.windows import WINDOWS, Window, read_windows
from greenctl.studies.counters.report import CounterReport
from greenctl.support.wording import counted, few

_LEAST_SAVING_PCT = 0.05
_HOW = {
    "standing": "by a fixed timetable in the vendor's scheduler",
    "day-ahead": "by a schedule that a daily job renews",
    "live": "by a controller that decides in every period",
    "night": "at the same hours everywhere",
    "threshold": "by the vendor's load thresholds",
    "tuned-threshold": "by the vendor's load thresholds",
}


def business_case(run: SavedRun) -> Briefing | None:
    """Return None for a run that has no plan to deploy, such as that of a reference policy."""
    report = run.report
    if not isinstance(report, CounterReport) or (report.plan or report.policy) not in _HOW:
        return None
    windows = []
    if report.plan == "standing" and WINDOWS in run.files:
        run.read(WINDOWS)
        windows = read_windows(run.folder / WINDOWS)
    headline, tone = _recommendation(report, windows)

    def charts() -> Iterator:
        from greenctl.studies.counters.business.charts import case_charts

        return case_charts(report)

    return Briefing(
        title=f"{report.scenario}: the case for saving energy",
        headline=headline,
        tone=tone,
        amounts=list(_amounts(report)),
        facts={
            "What users lose": list(_users(report)),
            "What is assumed": list(_assumed(report, run.scenario)),
            **({"What runs already": existing} if (existing := list(_existing(report))) else {}),
        },
        sheets=sheets.of_case(report, windows),
        charts=charts,
        dates={
            "Counters from": date.fromisoformat(report.export.start[:10]),
            "Tested from": date.fromisoformat(report.held_out.start[:10]),
            "Counters until": date.fromisoformat(report.export.end[:10]),
        },
    )


def _recommendation(
    report: CounterReport, windows: list[Window]
) -> tuple[str, Literal["good", "caution", "bad"]]:
    qos, harmful = report.qos, list(report.existing.harmful) if report.existing else []
    first = f"First stop today's energy saving at {few(harmful)}: it overloads other cells. "
    first *= bool(harmful)
    if qos.shortfall_pct > qos.max_shortfall_pct or not (qos.met or harmful):
        return (
            f"{first}Do not deploy this plan yet: in the test, it missed the service limit.",
            "bad",
        )
    if report.energy.saving_pct < _LEAST_SAVING_PCT:
        rest = "Otherwise leave" if harmful else "Leave"
        return (
            f"{first}{rest} the network as it is: no more can be saved within the limits.",
            "caution",
        )
    if windows:
        off = {window.cell for window in windows if window.carrier == "off"}
        lowered = {window.cell for window in windows} - off
    else:
        off = {name for name, cell in report.cells.items() if "off" in cell.states}
        saving = (item for item in report.cells.items() if item[1].saving_pct > 0)
        lowered = {name for name, cell in saving if cell.states.keys() != {"on"}} - off
    actions = [f"switch off {counted(len(off), 'carrier')}"] * bool(off)
    actions += [f"turn down {counted(len(lowered), 'cell')}"] * bool(lowered)
    sites = {site for name in off | lowered if (c := report.cells.get(name)) and (site := c.site)}
    where = f" at {counted(len(sites), 'site')}" if sites else ""
    how = _HOW[report.plan or report.policy]
    action = f"{' and '.join(actions)}{where} in their quiet hours, {how}."
    action = f"{first}Then {action}" if first else action[0].upper() + action[1:]
    if report.off_all_day and windows:
        action += f" {len(report.off_all_day):,} of them can stay off all day."
    if report.assumptions:
        return f"{action} Confirm the assumed values first.", "caution"
    if report.range and report.range.saving_pct.low <= 0:
        return f"{action} The saving is not certain, so try it at a few sites first.", "caution"
    return action, "caution" if harmful else "good"


def _amounts(report: CounterReport) -> Iterator[Amount]:
    for label, field, unit in (
        ("Energy saved a year", "saved_kwh_per_year", "kWh"),
        ("Money saved a year", "saved_cost_per_year", report.energy.currency or ""),
        ("CO2 avoided a year", "saved_co2_kg_per_year", "kg"),
        ("Of the radios' energy", "saving_pct", "%"),
    ):
        value = getattr(report.energy if unit == "%" else report.backtest, field)
        if value is not None:
            span = getattr(report.range, field, None)
            yield Amount(label, value, unit, span and span.low, span and span.high)


def _users(report: CounterReport) -> Iterator[str]:
    users, qos = report.users, report.qos
    if users is None:
        yield "The loss of speed is not known: name a throughput column in the export to see it."
    else:
        yield (
            f"While the plan is active, downloads in the {counted(users.cells, 'cell')} that it"
            f" affects are typically {users.median_loss_pct:.0f}% slower, and at worst"
            f" {users.worst_loss_pct:.0f}% ({users.worst_cell})."
        )
        limit = users.min_throughput_mbps
        yield (
            f"The lowest speed expected is {users.least_throughput_mbps:,.1f} Mbit/s"
            + (f", against a limit of {limit:g}." if limit else ".")
        )
        if users.moved_loss_pct is not None and users.moved_loss_pct >= 0.5:
            yield f"Users moved to another carrier lose {users.moved_loss_pct:.0f}% of their speed."
    yield (
        f"In the test, the cells that it affects were too busy or too slow"
        f" {qos.shortfall_pct:.2f}% of the time. The limit is {qos.max_shortfall_pct:g}%."
    )


def _assumed(report: CounterReport, scenario: Scenario) -> Iterator[str]:
    for assumption in report.assumptions or ():
        words = assumption.removeprefix("Assumed: ").replace("`", "")
        yield words[:1].upper() + words[1:]
    days = report.held_out.days
    yield (
        f"The whole year is like the {days:.3g} day{'s' * (days != 1)} from"
        f" {report.held_out.start[:10]}, on which the plan was tested without having seen them."
    )
    if report.range:
        also = " and the assumed values" * bool(report.assumptions)
        watts = " or an error in the radios' stated power" * ("watts" not in _marks(scenario))
        yield f"The range covers the spread between those days{also}, but not the seasons{watts}."
    if report.backtest.kwh is None:
        yield "The radios' power has no unit, so there are no kWh, money or CO2."
    else:
        yield "Power comes from the radios' stated figures, without cooling or site equipment."
        yield from tariff_words(scenario.tariff, report.energy.currency)


def _marks(scenario: Scenario) -> Sequence[str]:
    return scenario.counters.assumed if scenario.counters else ()


def _existing(report: CounterReport) -> Iterator[str]:
    existing = report.existing
    if existing and existing.saving_pct >= _LEAST_SAVING_PCT:
        yield (
            f"Today's shutdowns and saving modes already save {existing.saving_pct:.1f}%."
            " The figures above come on top of that."
        )
    for name, harm in list(existing.harmful.items())[:3] if existing else ():
        yield (
            f"The {harm.kind} of {name} drives {few(harm.overloaded)} to"
            f" {harm.peak_load_pct:.0f}% load ({few(harm.hours)})."
        )
