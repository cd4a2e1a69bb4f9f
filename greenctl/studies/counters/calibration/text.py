"""A calibration for the terminal: the error, then each coefficient or why it is left open."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.console import BAD, CAUTION, FAINT, plain, table
from greenctl.studies.counters.calibration.report import Calibration, CalibrationReport, Estimate
from greenctl.support.wording import counted, few

_MOST_RADIOS = 6
_KEYS = ("active_w", "idle_w", "off_w")


def render(report: CalibrationReport) -> RenderableType:
    """Return the report in one screen, however many radios there are."""
    result = report.calibration
    name = plain(f"{report.scenario}: ", "bold")
    notes = [plain(note, FAINT) for note in result.notes]
    if not result.has_coefficients:
        heading = Text.assemble(name, ("no radio's figures could be fitted", BAD))
        return Group(heading, Text(), _radios(result), *_left_open(result), *notes)
    verdict = (
        f"the saved figures have {result.saved_error_pct:.1f}% error on the held-out days"
        f" ({counted(result.held_out_stations, 'station')})"
    )
    is_worse = result.stated_error_pct < (result.saved_error_pct or 0) - 0.05
    others = plain(
        f"The stated ones had {'only ' * is_worse}{result.stated_error_pct:.1f}%."
        f" Terms for each station, which plans do not use, reach {result.error_pct:.1f}%.",
        CAUTION if is_worse else "",
    )
    rest = [*_left_open(result), *map(plain, result.next_steps), *notes]
    return Group(Text.assemble(name, verdict), others, Text(), _radios(result), *rest)


def _radios(result: Calibration) -> RenderableType:
    rows = table("Radio", "Stated" if result.is_relative else "Stated (W)", *_KEYS)
    fitted_first = sorted(result.radios.items(), key=lambda item: not item[1].idle_w.fitted)
    for name, radio in fitted_first[:_MOST_RADIOS]:
        estimates = [getattr(radio, key) for key in _KEYS]
        stated = " / ".join(f"{e.stated:g}" for e in estimates if e and e.stated is not None)
        rows.add_row(plain(name), stated, *map(_fitted, estimates))
    if more := len(fitted_first[_MOST_RADIOS:]):
        rows.add_row(plain(f"{more:,} more", FAINT), plain("in the JSON", FAINT))
    if result.station_overhead_w.fitted is not None:
        rows.add_row("station overhead", "", "", _fitted(result.station_overhead_w))
    return rows


def _fitted(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    if estimate.fitted is None:
        return "not determined"
    return f"{estimate.fitted:,.1f} ± {estimate.ci95:,.1f}"


def _left_open(result: Calibration) -> Iterator[Text]:
    """Yield a line for each reason that no next step covers."""
    by_reason: dict[str, list[str]] = {}
    for name, radio in result.radios.items():
        reasons = [radio.active_w.undetermined, radio.idle_w.undetermined]
        if not any(reasons) and radio.off_w and radio.off_w.undetermined:
            by_reason.setdefault(f"`off_w` of {{}}: {radio.off_w.undetermined}", []).append(name)
        elif any(reasons) and not result.has_coefficients:
            by_reason.setdefault(f"{{}}: {reasons[0] or reasons[1]}", []).append(name)
    for words, names in by_reason.items():
        yield plain(f"Not determined, {words.format(few(names))}.")
    if any(radio.muted_w for radio in result.radios.values()):
        yield plain("`muted_w` is never fitted: a sleep table's savings rest on the stated value.")
    if result.has_coefficients and result.station_overhead_w.fitted is None:
        yield plain("`idle_w` and `off_w` include any overhead of the stations.", FAINT)
