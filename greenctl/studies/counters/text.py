"""A backtest on counters for the terminal: the verdict, the policies, and what the data held."""

from collections.abc import Iterator, Mapping
from itertools import islice

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.amounts import percent
from greenctl.reporting.console import BAD, CAUTION, FAINT, GOOD, plain, table
from greenctl.studies.counters.report import CounterBaseline, CounterReport
from greenctl.support.wording import counted

_MOST_NAMED = 4


def render(report: CounterReport) -> RenderableType:
    """Return the report, verdict first. It is as long for a fleet as for one cell."""
    return Group(*_verdict(report), Text(), _policies(report), Text(), *_details(report))


def _verdict(report: CounterReport) -> Iterator[Text]:
    energy, qos, backtest = report.energy, report.qos, report.backtest
    saved = [f"{backtest.saved_kwh:,.1f} kWh"]
    if backtest.saved_cost is not None:
        saved.append(f"{backtest.saved_cost:,.2f} {energy.currency or 'in cost'}")
    if backtest.saved_co2_kg is not None:
        saved.append(f"{backtest.saved_co2_kg:,.1f} kg of CO2")
    held_out, days = report.held_out, report.held_out.days
    span = f"{days:.3g} held-out day{'' if days == 1 else 's'}"
    if held_out.unscored_periods:
        share = held_out.scored_periods / (held_out.scored_periods + held_out.unscored_periods)
        span = f"the {min(share, 0.999):.1%} of {span} that could be scored"
    saving = (
        f"{report.policy} saves {energy.saving_pct:.1f}% against as-operated:"
        f" {', '.join(saved)} in {span}"
    )
    yield Text.assemble(plain(f"{report.scenario}: ", "bold"), plain(saving))
    short = f": short in {percent(qos.shortfall_pct)} of periods (limit {qos.max_shortfall_pct:g}%)"
    if qos.congested_pct > qos.max_shortfall_pct:
        short += f", besides {qos.congested_pct:.2f}% congested with everything on"
    yield Text.assemble(("QoS met", GOOD) if qos.met else ("QoS missed", BAD), short)
    if report.day_ahead and not report.day_ahead.qos.met:
        missed = "Planning a day ahead missed the limit, so schedule.csv has a wider margin."
        yield plain(missed, CAUTION)
    better = [
        name
        for name, other in (report.baselines or {}).items()
        if name != "foresight" and other.qos.met and other.energy.saving_pct > energy.saving_pct
    ]
    if better:
        yield plain(f"A plain rule saves more within the limit: {', '.join(better)}.", CAUTION)


def _policies(report: CounterReport) -> RenderableType:
    own = CounterBaseline(energy=report.energy, qos=report.qos, backtest=report.backtest)
    policies = {report.policy: own}
    if report.day_ahead:
        policies[f"{report.policy}, day ahead"] = report.day_ahead
    policies |= report.baselines or {}
    if not report.export.already_off_periods and report.baselines:
        del policies["no-sleep"]  # It is then the same as as-operated.
    columns = {"kWh": "kwh", report.energy.currency or "Cost": "cost", "kg CO2": "co2_kg"}
    columns = {k: field for k, field in columns.items() if getattr(own.backtest, field) is not None}
    rows = table("Policy", *columns, "Saving", "Of foresight", "Short", "Switches/day")
    for name, policy in policies.items():
        share = policy.backtest.share_of_foresight_pct
        rows.add_row(
            plain(name, "bold" if policy is own else ""),
            *(f"{getattr(policy.backtest, field):,.0f}" for field in columns.values()),
            f"{policy.energy.saving_pct:.1f}%",
            "" if share is None else f"{share:.1f}%",
            plain(f"{policy.qos.shortfall_pct:.2f}%")
            if policy.qos.met
            else plain(f"! {policy.qos.shortfall_pct:.2f}%", BAD),
            f"{policy.backtest.switches_per_cell_day:.1f}",
        )
    return rows


def _details(report: CounterReport) -> Iterator[Text]:
    qos, held_out = report.qos, report.held_out
    if above := qos.cells_above_limit:
        yield plain(
            f"{counted(len(above), 'cell')} clearly above the limit: {_top(above)}", CAUTION
        )
    elif qos.shortfall_pct:
        yield plain(f"Worst cells: {_top({n: c.shortfall_pct for n, c in report.cells.items()})}")
    if qos.shortfall_pct:
        yield plain(f"Worst hours: {_top(qos.shortfall_by_hour_pct)}")
    shares = {
        "carriers shut down in {}": report.backtest.shutdown_pct,
        "congested with everything on in {}": qos.congested_pct,
        "at full capacity for want of history in {}": report.full_capacity_pct,
    }
    if said := [words.format(f"{pct:.2f}%") for words, pct in shares.items() if pct]:
        yield plain(f"Of all periods: {'; '.join(said)}")
    yield plain(_export(report), FAINT)
    cells = [f"{len(report.cells):,} scored from {held_out.start}"]
    for names, words in (
        (held_out.unscored_cells, "could not be scored"),
        (held_out.default_cells, "took the default cell"),
    ):
        if names:
            more = ", ..." if len(names) > 2 else ""
            cells.append(f"{len(names):,} {words} ({', '.join(names[:2])}{more})")
    yield plain(f"Cells: {'; '.join(cells)}", FAINT)
    if (yearly_kwh := report.backtest.saved_kwh_per_year) is not None:
        yearly = f"Extrapolated from the scored periods, a year's saving is {yearly_kwh:,.0f} kWh."
        yield plain(yearly, FAINT)


def _export(report: CounterReport) -> str:
    export = report.export
    counts = {
        "unsorted row": export.unsorted_rows,
        "repeated row": export.repeated_rows,
        "blank period": export.blank_periods,
        "missing row": export.periods_without_row,
        "zero period": export.zero_periods,
        "already-off period": export.already_off_periods,
        "clock change": export.clock_changes,
    }
    found = "".join(f", {counted(count, noun)}" for noun, count in counts.items() if count)
    return f"Export: {counted(export.rows, 'row')} in steps of {export.step_s / 60:g} min{found}"


def _top(shortfall_pct: Mapping[str, float]) -> str:
    worst = islice(sorted(shortfall_pct.items(), key=lambda item: -item[1]), _MOST_NAMED)
    return ", ".join(f"{name} ({pct:.1f}%)" for name, pct in worst if pct)
