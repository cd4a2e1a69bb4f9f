"""A calibration for the terminal: the error, then each coefficient or why it is left open."""

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.console import BAD, FAINT, plain, table
from greenctl.studies.counters.calibration.report import CalibrationReport, Estimate
from greenctl.support.wording import counted


def render(report: CalibrationReport) -> RenderableType:
    result = report.calibration
    verdict = (
        f"{result.error_pct:.2f}% error on the held-out days"
        f" ({counted(result.held_out_periods, 'period')} at"
        f" {counted(result.held_out_stations, 'station')})"
    )
    others = (
        f"Without each station's own terms {result.shared_error_pct:.2f}%;"
        f" with the stated figures {result.stated_error_pct:.2f}%"
    )
    rows = table("Radio", "Figure", "Stated (W)", "Fitted (W)", "Not determined", text_columns=2)
    rows.columns[-1].justify = "left"
    for name, radio in result.radios.items():
        coefficients = [
            (key, estimate) for key, estimate in radio if isinstance(estimate, Estimate)
        ]
        for place, (key, estimate) in enumerate(
            [*coefficients, *(radio.saving_modes_w or {}).items()]
        ):
            rows.add_row(plain("" if place else name), plain(key), *_cells(estimate))
    rows.add_row("each station", "overhead", *_cells(result.station_overhead_w))
    name_text = plain(f"{report.scenario}: ", "bold")
    notes = [plain(note, FAINT) for note in result.notes]
    if not result.has_coefficients:
        heading = Text.assemble(name_text, ("no radio's figures could be fitted", BAD))
        return Group(heading, Text(), rows, *notes)
    notes += map(plain, result.next_steps)
    return Group(Text.assemble(name_text, verdict), plain(others), Text(), rows, *notes)


def _cells(estimate: Estimate) -> tuple[str, str, str]:
    stated = "" if estimate.stated is None else f"{estimate.stated:,.1f}"
    fitted = "" if estimate.fitted is None else f"{estimate.fitted:,.1f} ± {estimate.ci95:,.1f}"
    return stated, fitted, estimate.undetermined or ""
