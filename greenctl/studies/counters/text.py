"""A backtest on counters for the terminal: the verdict, the policies, and what the data held."""

from collections.abc import Iterator, Mapping
from itertools import islice

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.amounts import percent
from greenctl.reporting.console import BAD, CAUTION, FAINT, GOOD, plain, table
from greenctl.reporting.verdicts import Standing, better_baseline
from greenctl.studies.counters.report import CounterBaseline, CounterReport
from greenctl.support.wording import counted, few, how_many_named

_MOST_NAMED = 4
_LEAST_PCT = 0.05
"""Less is shown as 0.0%."""


def render(report: CounterReport) -> RenderableType:
    """Return the report, verdict first. It is as long for a fleet as for one cell."""
    evidence = _policies(report), Text(), *_findings(report), *_details(report)
    return Group(*_verdict(report), Text(), *evidence)


def _verdict(report: CounterReport) -> Iterator[Text]:
    energy, qos, backtest = report.energy, report.qos, report.backtest
    held_out, days = report.held_out, report.held_out.days
    span = f"{days:.3g} held-out day{'' if days == 1 else 's'}"
    if held_out.unscored_periods:
        share = held_out.scored_periods / (held_out.scored_periods + held_out.unscored_periods)
        span = f"the {min(share, 0.999):.1%} of {span} that could be scored"
    saving_pct = round(energy.saving_pct, 1) + 0
    amounts = backtest.saved_kwh, backtest.saved_cost, backtest.saved_co2_kg
    saved = _amounts(report, amounts, 1, -1 if saving_pct < 0 else 1)
    subject = f"the {report.plan} plan" if report.plan else report.policy
    saving = f"{subject} saves {saving_pct:.1f}% against as-operated"
    if saving_pct < 0:
        saving = f"{subject} uses {-saving_pct:.1f}% more than as-operated"
    saving += f"{': ' + saved if saved else ''} in {span}"
    yield Text.assemble(plain(f"{report.scenario}: ", "bold"), plain(saving))
    short = f": short in {percent(qos.shortfall_pct)} of periods (limit {qos.max_shortfall_pct:g}%"
    if interval := qos.shortfall_range_pct:
        short += f"; 95% interval {interval.low:.2f} to {interval.high:.2f}%"
    short += ")"
    if qos.congested_pct > qos.max_shortfall_pct:
        short += f", besides {qos.congested_pct:.2f}% congested with all that could be on"
    if not qos.met and qos.shortfall_pct <= qos.max_shortfall_pct:
        short = f": the network as operated does harm. The plan itself is{short[1:]}"
    yield Text.assemble(("QoS met", GOOD) if qos.met else ("QoS missed", BAD), short)
    if report.plan and qos.shortfall_pct > qos.max_shortfall_pct:
        remedy = "add the worst hours to `protected_hours`, or give the worst cells `keep_on`"
        yield plain(f"Do not deploy it as it is: {remedy}.", BAD)
    yield from _harms(report)
    yield from _losses(report)
    if report.assumptions:
        within = report.range.saving_pct if report.range else None
        extent = ""
        if within and within.high - within.low >= _LEAST_PCT:
            extent = f", and may be {within.low:.1f} to {within.high:.1f}%"
        yield plain(f"The saving rests on assumed values{extent}.", CAUTION)
    if report.plan != "standing" and report.day_ahead and not report.day_ahead.qos.met:
        missed = "Planning a day ahead missed the limit, so schedule.csv has a wider margin."
        yield plain(missed, CAUTION)
    rules = {
        name: Standing(other.energy.mean_power_w, other.qos.met)
        for name, other in (report.baselines or {}).items()
        if name not in ("foresight", "no-sleep", "as-operated")
    }
    if (better := better_baseline(Standing(energy.mean_power_w, True), rules)) is not None:
        yield plain(f"A plain rule saves more within the limit: {better}.", CAUTION)


def _losses(report: CounterReport) -> Iterator[Text]:
    if (users := report.users) is None:
        if report.energy.saving_pct >= _LEAST_PCT:
            yield plain("What users lose in speed is not known without a throughput column.")
        return
    said = (
        f"While the plan saves, users of the {counted(users.cells, 'cell')} that it loads or turns"
        f" down lose a median {users.median_loss_pct:.0f}% of their throughput, and at worst"
        f" {users.worst_loss_pct:.0f}% ({users.worst_cell})."
    )
    if (moved := users.moved_loss_pct) is not None:
        change = f"lose a median {moved:.0f}%" if moved >= 0 else f"gain a median {-moved:.0f}%"
        said += f" Users of the carriers that are off {change} on the covering cells."
    yield plain(f"{said} The least expected is {users.least_throughput_mbps:.1f} Mbit/s.")


def _harms(report: CounterReport) -> Iterator[Text]:
    harmful = report.existing.harmful if report.existing else {}
    named = how_many_named(len(harmful), _MOST_NAMED)
    for name, harm in islice(harmful.items(), named):
        remedy = "The plan keeps it on then." if report.plan else ""
        yield plain(
            f"Harm: the {harm.kind} of {name} at {', '.join(harm.hours)} loads"
            f" {', '.join(harm.overloaded)} up to {harm.peak_load_pct:.0f}%, beyond the limits in"
            f" {counted(harm.periods, 'period')}. "
            + (remedy if harm.kind == "shutdown" else "Switch that mode off then."),
            BAD,
        )
    if len(harmful) > named:
        yield plain(f"Harm: {len(harmful) - named} more, under `existing` in JSON", BAD)


def _amounts(
    report: CounterReport, amounts: tuple[float | None, ...], digits: int, sign: int = 1
) -> str:
    kwh, cost, co2_kg = amounts
    parts = (
        (kwh, digits, "kWh"),
        (cost, 2 * digits, report.energy.currency or "in cost"),
        (co2_kg, digits, "kg of CO2"),
    )
    return ", ".join(
        f"{round(sign * value, places) + 0:,.{places}f} {unit}"
        for value, places, unit in parts
        if value is not None
    )


def _policies(report: CounterReport) -> RenderableType:
    forms = {"standing": report.standing, "day-ahead": report.day_ahead, "live": report.live}
    own = forms.pop(report.plan or "", None) or CounterBaseline(
        energy=report.energy, qos=report.qos, backtest=report.backtest
    )
    policies = {f"{report.policy}, {report.plan}" if report.plan else report.policy: own}
    policies |= {f"{report.policy}, {form}": other for form, other in forms.items() if other}
    policies |= report.baselines or {}
    if not (report.existing or report.export.already_off_periods) and report.baselines:
        del policies["no-sleep"]  # It is then the same as as-operated.
    columns = {"kWh": "kwh", report.energy.currency or "Cost": "cost", "kg CO2": "co2_kg"}
    columns = {k: field for k, field in columns.items() if getattr(own.backtest, field) is not None}
    rows = table("Policy", *columns, "Saving", "Of foresight", "Short", "Switches/day")
    for name, policy in policies.items():
        share = policy.backtest.share_of_foresight_pct
        rows.add_row(
            plain(name, "bold" if policy is own else ""),
            *(f"{getattr(policy.backtest, field):,.0f}" for field in columns.values()),
            f"{round(policy.energy.saving_pct, 1) + 0:.1f}%",
            "" if share is None else f"{share:.1f}%",
            plain(f"{policy.qos.shortfall_pct:.2f}%")
            if policy.qos.met
            else plain(f"! {policy.qos.shortfall_pct:.2f}%", BAD),
            f"{policy.backtest.switches_per_cell_day:.1f}",
        )
    return rows


def _findings(report: CounterReport) -> Iterator[Text]:
    backtest, within = report.backtest, report.range and report.range.saved_kwh_per_year
    year = backtest.saved_kwh_per_year, backtest.saved_cost_per_year, backtest.saved_co2_kg_per_year
    if report.energy.saving_pct <= -_LEAST_PCT and (more := _amounts(report, year, 0, -1)):
        yield plain(f"A year of such days takes {more} more.")
    elif report.energy.saving_pct >= _LEAST_PCT and (saved := _amounts(report, year, 0)):
        basis = "over plausible values" if report.assumptions else "if the stated watts are right"
        extent = f" ({within.low:,.0f} to {within.high:,.0f} kWh {basis})" if within else ""
        yield plain(f"A year of such days saves {saved}{extent}.")
    if (existing := report.existing) and existing.saving_pct:
        kept = (
            f" The plan keeps the routine of {few(existing.kept, _MOST_NAMED)}."
            if existing.kept
            else ""
        )
        yield plain(f"Shutdowns in the export already save {existing.saving_pct:.1f}%.{kept}")
    if report.off_all_day:
        yield plain(
            "Could stay off all day, and does in windows.csv: "
            + few(report.off_all_day, _MOST_NAMED)
        )
    by_reason: dict[str, list[str]] = {}
    for name, reason in (report.kept_on or {}).items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in islice(by_reason.items(), _MOST_NAMED):
        yield plain(f"Kept on: {few(names, _MOST_NAMED)} ({reason})")
    if (users := report.users) and users.beyond_seen_pct:
        yield plain(
            f"Throughput is extrapolated in {percent(users.beyond_seen_pct)} of the periods that"
            " the plan loads: the cell was never that busy on the training days."
        )
    if rolling := report.day_by_day:
        yield plain(
            f"Each of the last {rolling.days} days, planned from the days before it: saves"
            f" {rolling.saving_pct:.1f}%, short in {percent(rolling.shortfall_pct)}",
            CAUTION if rolling.shortfall_pct > report.qos.max_shortfall_pct else "",
        )
    yield from (plain(sentence, CAUTION) for sentence in report.assumptions or ())
    if (changes := report.changes) is not None:
        cells = counted(len({change.cell for change in changes}), "cell")
        yield plain(f"Since the last plan: {f'{cells} changed' if changes else 'no change'}")
        named = how_many_named(len(changes), _MOST_NAMED)
        for change in changes[:named]:
            before, now = (", ".join(each) or "always on" for each in (change.before, change.now))
            yield plain(f"  {change.cell}, {change.days} days: {before} -> {now}")
        if len(changes) > named:
            yield plain(f"  and {len(changes) - named} more in changes.csv")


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
        "congested with all that could be on in {}": qos.congested_pct,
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
