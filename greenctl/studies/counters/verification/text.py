"""A verification in words, for the terminal and the page: the saving, then the harm."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.console import BAD, CAUTION, FAINT, GOOD, plain, table
from greenctl.studies.counters.verification.report import (
    Adherence,
    Verification,
    VerificationReport,
)
from greenctl.support.wording import counted, few

_MOST_ROWS = 6


def render(report: VerificationReport) -> RenderableType:
    """Return the report in one screen."""
    result = report.verification
    harm = ("Harm", BAD) if result.harmed_cells else ("No harm", GOOD)
    lines = [
        Text.assemble(plain(f"{report.scenario}: ", "bold"), plain(saving_words(report))),
        Text.assemble(harm, plain(f": {harm_words(result)}")),
    ]
    for name in result.harmed_cells[:_MOST_ROWS]:
        lines.append(plain(f"  {name}: {(result.cells[name].harm or [''])[0]}"))
    if result.harmful_changes:
        lines.append(plain(undo_words(result)))
    if result.plan:
        lines.append(plain(plan_words(result.plan), "" if result.plan.followed else CAUTION))
    lines += [plain(assumption, CAUTION) for assumption in report.assumptions or ()]
    rows = table("Estimate", "kWh")
    for name, kwh in estimates(result).items():
        rows.add_row(name, f"{kwh:,.1f}")
    shown: list[RenderableType] = [Text(), rows] if rows.row_count > 1 else []
    details = [plain(line) for line in (change_words(result), users_words(result)) if line]
    faint = [plain(line, FAINT) for line in _method(report)]
    return Group(*lines, *shown, Text(), *details, *faint)


def saving_words(report: VerificationReport) -> str:
    result = report.verification
    parts = [plus_minus(result.saving_pct, result.saving_pct_ci95, "%")]
    if result.saved_kwh is not None:
        parts = [f"{plus_minus(result.saved_kwh, result.saved_kwh_ci95, ' kWh')}"]
    if result.saved_cost is not None:
        parts.append(f"{result.saved_cost:,.2f} {report.energy.currency or 'in cost'}")
    if result.saved_co2_kg is not None:
        parts.append(f"{result.saved_co2_kg:,.1f} kg of CO2")
    source = "by the meters" if result.basis == "meters" else "modelled"
    words = f"saved {', '.join(parts)} in {result.days:.3g} days, {source}"
    return words + ("; that cannot be told from no saving" if is_within_noise(result) else "")


def is_within_noise(result: Verification) -> bool:
    return result.saving_pct_ci95 is not None and abs(result.saving_pct) <= result.saving_pct_ci95


def plus_minus(value: float, half_width: float | None, unit: str) -> str:
    return f"{value:,.1f}{'' if half_width is None else f' ± {half_width:,.1f}'}{unit}"


def harm_words(result: Verification) -> str:
    if not result.harmed_cells:
        cells = counted(len(result.cells), "cell")
        return f"{cells} that stayed on kept their limits on {_joined(result.checked)}"
    sectors = [sector for name in result.harmed_cells if (sector := result.cells[name].sector)]
    sectors = list(dict.fromkeys(sectors))
    where = f", in sector{'s' * (len(sectors) > 1)} {few(sectors)}" if sectors else ""
    return f"{counted(result.harmed_count, 'cell')} got worse{where}"


def undo_words(result: Verification) -> str:
    return f"Undo the change in {few(result.harmful_changes)}."


def plan_words(plan: Adherence) -> str:
    if plan.followed is None:
        return "The export cannot show whether the plan was followed."
    parts = [f"The plan was {'followed' if plan.followed else 'not followed'}"]
    if plan.sites_left_out:
        parts[0] += f" at the {counted(plan.sites, 'site')} that took it up"
    if plan.followed_pct is not None:
        parts[0] += f": {plan.followed_pct:.0f}% of its hours were kept"
    for names, words in (
        (list(plan.missed_cells), "missed their windows"),
        (plan.unplanned_cells, "changed outside it"),
        (plan.unseen_cells, "cannot be seen in the export"),
    ):
        if names:
            parts.append(f"{len(names):,} of the cells {words} ({few(names, 2)})")
    rest = f" Nothing changed at {few(plan.sites_left_out)}, which the forecast leaves out."
    return "; ".join(parts) + "." + rest * bool(plan.sites_left_out)


def change_words(result: Verification) -> str:
    changes = result.changes.values()
    spans = list(dict.fromkeys(span for cell in changes for span in cell.hours))
    bands = list(dict.fromkeys(cell.band for cell in changes))
    return (
        f"Changed: {counted(result.changed_count, 'cell')} ({few(bands)}) at {few(spans, 2)}."
        f" Their sites used {result.saving_pct:.1f}% less: {few(list(result.sites), 5)}."
    )


def users_words(result: Verification) -> str | None:
    if result.throughput_loss_pct is None:
        return None
    return (
        f"In the changed hours, users of the cells that stayed on lost a median"
        f" {result.throughput_loss_pct:.0f}% of their throughput, and at worst"
        f" {result.worst_throughput_loss_pct:.0f}%."
    )


def estimates(result: Verification) -> dict[str, float]:
    named = {
        "Meters, corrected": result.saved_kwh if result.basis == "meters" else None,
        "The plan's forecast": result.forecast_kwh,
        "Modelled from the counters": result.modelled_kwh,
        "Meters, uncorrected": result.before_after_kwh,
    }
    return {name: kwh for name, kwh in named.items() if kwh is not None}


def method_words(result: Verification) -> str:
    words = f"From {result.since} to {result.until}, against the {result.days_before} days before"
    if result.control_sites is not None:
        words += f" and {counted(result.control_sites, 'unchanged site')}"
    if result.metered_pct is not None and result.metered_pct < 99.5:
        words += f"; {result.metered_pct:.0f}% of the changed hours have a reading"
    return f"{words}."


def _method(report: VerificationReport) -> Iterator[str]:
    result = report.verification
    yield method_words(result)
    if result.saved_kwh_per_year is not None:
        yield f"At that rate, a year's saving is {result.saved_kwh_per_year:,.0f} kWh."


def _joined(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
