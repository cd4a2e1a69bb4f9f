"""The proof after a trial: a saved verification as a manager reads it."""

from collections.abc import Iterator
from datetime import date
from typing import Literal, cast

from greenctl.reporting.briefing import Amount, Briefing, Sheet, Value
from greenctl.reporting.saved_run import SavedRun
from greenctl.studies.counters.business.words import tariff_words
from greenctl.studies.counters.verification import text
from greenctl.studies.counters.verification.report import Verification, VerificationReport


def proof(run: SavedRun) -> Briefing:
    report = cast(VerificationReport, run.report)
    result = report.verification
    tone: Literal["good", "caution", "bad"] = "good"
    if result.harmed_cells:
        tone = "bad"
    elif result.basis == "model" or text.is_within_noise(result) or result.saving_pct <= 0:
        tone = "caution"
    harm = text.harm_words(result)
    assumed = [*(report.assumptions or ()), *(f"Note: {w}." for w in report.warnings or ())]
    if result.saved_kwh is not None:
        assumed += [
            "The yearly figures assume that the whole year is like these days.",
            *tariff_words(run.scenario.tariff, report.energy.currency),
        ]

    def charts() -> Iterator:
        from greenctl.studies.counters.business.charts import proof_charts

        return proof_charts(result)

    return Briefing(
        title=f"{report.scenario}: the change of {result.since[:10]}",
        headline=f"The change {text.saving_words(report)}."
        + (
            f" It did harm: {harm}. {text.undo_words(result)}"
            if result.harmed_cells
            else " No cell was harmed."
        ),
        tone=tone,
        amounts=list(_amounts(report)),
        facts={
            "What changed": [
                text.change_words(result),
                *([text.plan_words(result.plan)] if result.plan else []),
            ],
            "What users lost": [*filter(None, [f"{harm}.", text.users_words(result)])],
            "What it rests on": [text.method_words(result), *assumed],
        },
        sheets=[sheet.without_empty_columns() for sheet in _sheets(result) if sheet.rows],
        charts=charts,
        dates={
            "Changed on": date.fromisoformat(result.since[:10]),
            "Measured until": date.fromisoformat(result.until[:10]),
        },
    )


def _amounts(report: VerificationReport) -> Iterator[Amount]:
    result = report.verification
    # Every total is the one estimate at some rate, so all share its relative interval.
    width = (
        result.saving_pct_ci95 and result.saving_pct and result.saving_pct_ci95 / result.saving_pct
    )
    for label, value, unit in (
        (f"Saved in {result.days:.3g} days", result.saved_kwh, "kWh"),
        ("Energy saved a year", result.saved_kwh_per_year, "kWh"),
        ("Money saved a year", result.saved_cost_per_year, report.energy.currency or ""),
        ("CO2 avoided a year", result.saved_co2_kg_per_year, "kg"),
        ("Of those sites' energy", result.saving_pct, "%"),
    ):
        if value is not None:
            ends = (value - abs(value * width), value + abs(value * width)) if width else ()
            yield Amount(label, value, unit, *ends)


def _sheets(result: Verification) -> Iterator[Sheet]:
    cells = result.cells.items()
    harm: list[list[Value]] = [[n, c.sector, words] for n, c in cells for words in c.harm or ()]
    yield Sheet("Harm", dict.fromkeys(("Cell", "Sector", "What got worse")), harm)
    note = "The correction is for traffic and weather." * (result.basis == "meters")
    estimates = list(text.estimates(result).items())
    yield Sheet("Estimates", {"Estimate": None, "kWh": 1}, estimates, note)
    yield Sheet(
        "Savings by site",
        {"Site": None, "From": None, "kWh": 1, "Modelled kWh": 1, "Saving (%)": 1},
        [
            [name, "meter" if s.metered else "model", s.saved_kwh, s.modelled_kwh, s.saving_pct]
            for name, s in result.sites.items()
        ],
    )
    kept = result.plan.missed_cells if result.plan else {}
    yield Sheet(
        "Changed cells",
        dict.fromkeys(("Cell", "Site", "Band", "Hours"))
        | {"Asleep before (h a day)": 1, "Asleep after (h a day)": 1, "Plan kept (%)": 0},
        [
            [
                *(name, cell.site, cell.band, ", ".join(cell.hours)),
                *(cell.hours_asleep_before, cell.hours_asleep_after, kept.get(name)),
            ]
            for name, cell in result.changes.items()
        ],
    )
    yield Sheet(
        "Cells that stayed on",
        {"Cell": None, "Load (%)": 0, "Expected load (%)": 0, "Mbit/s": 1, "Expected Mbit/s": 1},
        [
            [name, c.load_pct, c.expected_load_pct, c.throughput_mbps, c.expected_throughput_mbps]
            for name, c in sorted(cells, key=lambda item: -item[1].load_pct)
        ],
        "Means over the changed hours, and what they would have been without the change.",
    )
    days: list[list[Value]] = [
        [date.fromisoformat(day), pct] for day, pct in result.daily_saving_pct.items()
    ]
    yield Sheet("Savings by day", {"Day": None, "Saving (%)": 2}, days)
