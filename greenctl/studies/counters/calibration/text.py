"""A calibration for the terminal: the error, then each figure or why it is left open."""

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.console import BAD, FAINT, plain, table
from greenctl.studies.counters.calibration.report import CalibrationReport, Figure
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
        figures = [(key, figure) for key, figure in radio if isinstance(figure, Figure)]
        for place, (key, figure) in enumerate([*figures, *(radio.saving_modes_w or {}).items()]):
            rows.add_row(plain("" if place else name), plain(key), *_cells(figure))
    rows.add_row("each station", "overhead", *_cells(result.station_overhead_w))
    name_text = plain(f"{report.scenario}: ", "bold")
    notes = [plain(note, FAINT) for note in result.notes]
    if not result.has_figures:
        heading = Text.assemble(name_text, ("no radio's figures could be fitted", BAD))
        return Group(heading, Text(), rows, *notes)
    notes += map(plain, result.next_steps)
    return Group(Text.assemble(name_text, verdict), plain(others), Text(), rows, *notes)


def _cells(figure: Figure) -> tuple[str, str, str]:
    stated = "" if figure.stated is None else f"{figure.stated:,.1f}"
    fitted = "" if figure.fitted is None else f"{figure.fitted:,.1f} ± {figure.ci95:,.1f}"
    return stated, fitted, figure.undetermined or ""
