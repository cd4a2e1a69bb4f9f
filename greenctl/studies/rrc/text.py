"""The RRC study's report for the terminal: the verdict, the cells, and how the trees did."""

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.amounts import four_digits, percent, yearly
from greenctl.reporting.console import BAD, CAUTION, FAINT, GOOD, plain, table
from greenctl.reporting.energy import saving_pct
from greenctl.studies.rrc.report import (
    CartTraining,
    Consumption,
    RrcBaseline,
    RrcCellReport,
    RrcDay,
    RrcReport,
    Studies,
)
from greenctl.support.wording import counted, listed

MOST_CELLS = 12
MOST_PERIODS, MOST_STATE_COLUMNS = 8, 5
_NOTES = {"guard": "raised by the guard", "range": "outside the range"}


def render(report: RrcReport) -> RenderableType:
    """Return the report, verdict first."""
    parts = [_verdict(report), _cells(report)]
    if report.day and len(report.day.periods) > 1:
        parts.append(_periods(report.day))
    if report.baselines:
        parts.append(_policies(report, report.baselines))
    if report.training:
        parts.append(_trees(report.training))
        if report.training.studies:
            parts.append(_studies(report.training.studies))
    return Group(*[line for part in parts for line in (Text(), part)][1:])


def _verdict(report: RrcReport) -> RenderableType:
    energy, qos = report.energy, report.qos
    saving = (
        f"{report.policy} saves {energy.saving_pct:.2f}%: {energy.mean_power_w:,.2f} W against "
        f"{energy.no_sleep_power_w:,.2f} W with everything on"
    )
    worst = (
        f": the worst cell is short {percent(qos.worst_cell_shortfall_pct)} of "
        f"{'its worst period' if report.day else 'the time'} "
        f"(limit {qos.max_shortfall_pct:g}%)"
    )
    lines = [
        Text.assemble(plain(f"{report.scenario}: ", "bold"), plain(saving)),
        Text.assemble(("QoS met", GOOD) if qos.met else ("QoS missed", BAD), worst),
    ]
    if qos.overloaded_cells:
        lines.append(plain(f"Overloaded with everything on: {listed(qos.overloaded_cells)}", BAD))
    if qos.under_provisioned_cells:
        lines.append(plain(f"Left with too little on: {listed(qos.under_provisioned_cells)}", BAD))
    exact = (report.baselines or {}).get("exact")
    if exact and (extra_w := energy.mean_power_w - exact.energy.mean_power_w) > 1e-9:
        lines.append(plain(f"The exact policy is better: it draws {extra_w:,.2f} W less.", CAUTION))
    users = counted(sum(report.users.values()), "user")
    if (day := report.day) and day.kwh is not None:
        own, full = _consumption(day, day.currency), _consumption(day.no_sleep, day.currency)
        lines.append(plain(f"A day: {own}; with everything on: {full}"))
    users = f"up to {users}" if report.day else users
    lines.append(plain(f"With {users}; extrapolated to a year: {yearly(energy)}", FAINT))
    return Group(*lines)


def _consumption(used: Consumption, currency: str | None) -> str:
    parts = [f"{four_digits(used.kwh or 0)} kWh"]
    if used.cost is not None:
        parts.append(f"{four_digits(used.cost)} {currency or 'in cost'}")
    if used.co2_kg is not None:
        parts.append(f"{four_digits(used.co2_kg)} kg of CO2")
    return ", ".join(parts)


def _periods(day: RrcDay) -> RenderableType:
    """Return the day in a few rows, each with the period of its hours that is hardest."""
    cells = list(day.periods[0].states)[:MOST_STATE_COLUMNS]
    rows = table("Period", "Users", "Power (W)", "Saving", "QoS")
    for name in cells:
        rows.add_column(plain(name))
    step = -(-len(day.periods) // MOST_PERIODS)
    for first in range(0, len(day.periods), step):
        period = max(day.periods[first : first + step], key=lambda p: (not p.met, p.power_w))
        rows.add_row(
            period.start,
            f"{sum(period.users.values()):,}",
            f"{period.power_w:,.2f}",
            f"{saving_pct(period.power_w, period.no_sleep_power_w):.1f}%",
            Text("met", GOOD) if period.met else Text("missed", BAD),
            *(period.states[name] for name in cells),
        )
    which = f"The hardest of every {step} periods. " if step > 1 else ""
    return Group(rows, plain(f"{which}A saved run's states.csv has every cell and period.", FAINT))


def _cells(report: RrcReport) -> RenderableType:
    cells, title = list(report.cells.items()), None
    if len(cells) > MOST_CELLS:
        cells.sort(key=lambda item: -item[1].shortfall_pct)
        title = f"The {MOST_CELLS} of {len(cells):,} cells that are short most often"
    if report.day:
        title = f"{title or 'Each cell'}, in the hardest period; power is the day's mean"
    quantile = f"{100 - report.qos.max_shortfall_pct:g}%"
    headers = ["Bearers", quantile, "Capacity", "Short", "Asked Mbit/s", "Power (W)"]
    rows = table("Cell", "State", *headers, "", title=title, text_columns=2)
    rows.columns[-1].justify = "left"
    for name, cell in cells[:MOST_CELLS]:
        rows.add_row(
            plain(name),
            cell.state,
            f"{cell.bearers.mean:,.1f} ± {cell.bearers.deviation:,.1f}",
            f"{cell.demand_bearers:,}",
            f"{cell.capacity_bearers:,}",
            f"{cell.shortfall_pct:.2f}%",
            f"{cell.cell_throughput_mbps.mean:,.1f}",
            f"{cell.mean_power_w:,.2f}",
            _note(cell),
        )
    return rows


def _note(cell: RrcCellReport) -> Text:
    if cell.demand_bearers > cell.full_capacity_bearers:
        return Text("overloaded", BAD)
    if cell.demand_bearers > cell.capacity_bearers:
        return Text("too low", BAD)
    return Text(_NOTES.get(cell.decided_by or "", ""), CAUTION)


def _policies(report: RrcReport, baselines: dict[str, RrcBaseline]) -> RenderableType:
    rows = table("Policy", "Power (W)", "Saving", "Worst cell short", "QoS")
    results: dict[str, RrcReport | RrcBaseline] = {report.policy: report, **baselines}
    for name, result in results.items():
        rows.add_row(
            plain(name),
            f"{result.energy.mean_power_w:,.2f}",
            f"{result.energy.saving_pct:.2f}%",
            f"{result.qos.worst_cell_shortfall_pct:.2f}%",
            Text("met", GOOD) if result.qos.met else Text("missed", BAD),
        )
    return rows


def _trees(training: CartTraining) -> RenderableType:
    cells = list(training.cells.items())
    scored = (
        f"Trees alone, on {counted(training.held_out_populations, 'population')} never trained on "
        f"({training.steps:,} trained on, {training.labels} demand)"
    )
    if len(cells) > MOST_CELLS:
        cells.sort(key=lambda item: item[1].accuracy_pct)
        scored += f": the {MOST_CELLS} least accurate"
    headers = ["Right", "Too low", "QoS acc.", "EE acc.", "Nodes", "Depth"]
    rows = table("Cell", "Main feature", *headers, text_columns=2)
    for name, scores in [*cells[:MOST_CELLS], (None, training)]:
        shares = (
            scores.accuracy_pct,
            scores.under_provisioned_pct,
            scores.qos_sensitive_accuracy_pct,
            scores.ee_sensitive_accuracy_pct,
        )
        percentages = [f"{share:.2f}%" for share in shares]
        if name is None:
            rows.add_row("mean", "", *percentages, style="bold")
            continue
        tree = training.cells[name]
        importance = tree.feature_importance
        main = max(importance, key=importance.__getitem__) if tree.depth else "-"
        rows.add_row(plain(name), plain(main), *percentages, f"{tree.nodes:,}", str(tree.depth))
    files = "The run's folder has the trees (rules.txt, policy.json) and the data (demand.csv)."
    return Group(plain(scored, "bold"), rows, plain(files, FAINT))


def _studies(studies: Studies) -> RenderableType:
    rows = table("Model", "Training", "Held out", "Seconds")
    for name, fit in studies.models.items():
        shares = f"{fit.training_accuracy_pct:.2f}%", f"{fit.accuracy_pct:.2f}%"
        rows.add_row(plain(name), *shares, f"{fit.seconds:.2f}")
    curves = {
        "share of the data (%)": studies.learning_curve,
        "populations in a leaf": studies.leaf_populations,
        "most splits": studies.max_splits,
    }
    lines = [
        plain(
            f"By {name}: "
            + ", ".join(f"{p.value}: {p.accuracy_pct:.1f}%" for p in [*points[:-1:3], points[-1]])
        )
        for name, points in curves.items()
    ]
    return Group(rows, *lines)
