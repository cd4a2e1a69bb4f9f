"""The charts of a business case and of a proof."""

from collections.abc import Iterator
from datetime import date

from matplotlib.dates import AutoDateLocator, DateFormatter
from matplotlib.figure import Figure

from greenctl.reporting.chart import BLUE, GREY, INK, RED, Chart, name_rows, plain_ticks
from greenctl.studies.counters.business.sheets import money_header
from greenctl.studies.counters.report import CounterReport
from greenctl.studies.counters.verification.report import Verification
from greenctl.studies.counters.verification.text import estimates

_MOST_SITES = 12


def case_charts(report: CounterReport) -> Iterator[Chart]:
    """Yield charts in money, or else in kWh, or else in percent."""
    backtest = report.backtest
    field, label = "saving_pct", "Saving (%)"
    if backtest.saved_cost_per_year is not None:
        field, label = "saved_cost_per_year", f"Saved, {money_header(report)}"
    elif backtest.saved_kwh_per_year is not None:
        field, label = "saved_kwh_per_year", "Saved, kWh a year"
    if report.risk_curve:
        yield _against_risk(report, field, label)
    by_site: dict[str, float] = {}
    for cell in report.cells.values():
        if cell.site and field != "saving_pct":
            by_site[cell.site] = by_site.get(cell.site, 0) + (getattr(cell, field) or 0)
    if len(by_site) > 1:
        best = dict(sorted(by_site.items(), key=lambda item: -item[1])[:_MOST_SITES])
        caption = f"The {len(best)} sites that save most." if len(by_site) > len(best) else ""
        yield _bars("saving-by-site", "Where the saving is", caption, best, label, "site")


def _against_risk(report: CounterReport, field: str, label: str) -> Chart:
    points, limit = report.risk_curve or [], report.qos.max_shortfall_pct
    risks, savings = [p.shortfall_pct for p in points], [getattr(p, field) for p in points]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot(risks, savings, "o-", color=GREY, clip_on=False)
        axes.axvline(limit, color=RED, ls="--", lw=1, label="The limit")
        for risk, saving, point in zip(risks, savings, points, strict=True):
            if point.chosen:
                axes.plot(risk, saving, "o", color=BLUE, ms=9, label="This plan", clip_on=False)
        axes.set(xlabel="Time too busy or too slow (%)", ylabel=label)
        axes.set_xlim(left=0)
        axes.set_ylim(bottom=min(0, *savings))
        plain_ticks(axes.yaxis)
        axes.legend(loc="lower center")

    caption = "Each point is the same kind of plan with another safety margin."
    data = {"shortfall_pct": risks, field: savings}
    return Chart("saving-against-risk", "Saving against risk", caption, data, draw)


def proof_charts(result: Verification) -> Iterator[Chart]:
    days, saving = list(result.daily_saving_pct), list(result.daily_saving_pct.values())

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.bar(list(map(date.fromisoformat, days)), saving, color=BLUE)  # type: ignore[arg-type]
        axes.axhline(result.saving_pct, color=INK, ls="--", lw=1)
        axes.xaxis.set_major_locator(AutoDateLocator(minticks=2, maxticks=8))
        axes.xaxis.set_major_formatter(DateFormatter("%d %b"))
        axes.set_ylabel("Saving (%)")

    caption = "As a share of the changed sites' energy in a day. The line is the mean."
    yield Chart(
        "saving-by-day", "Saving by day", caption, {"day": days, "saving_pct": saving}, draw
    )
    if len(found := estimates(result)) > 1:
        caption = "Uncorrected meters take growth and weather for part of the change."
        yield _bars("estimates", "Estimates of the saving", caption, found, "kWh", "estimate")


def _bars(
    name: str, title: str, caption: str, values: dict[str, float], label: str, key: str
) -> Chart:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.barh(range(len(values)), list(values.values()), color=BLUE, height=0.6)
        name_rows(axes, list(values))
        axes.set_xlabel(label)
        plain_ticks(axes.xaxis)

    return Chart(name, title, caption, {key: list(values), label: list(values.values())}, draw)
