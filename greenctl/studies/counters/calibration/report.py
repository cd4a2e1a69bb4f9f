"""The report of `calibrate`."""

from greenctl.studies.counters.report import ExportQuality
from greenctl.support.documents import Document, Part


class Figure(Part):
    """A fitted figure, or the reason that the data do not determine it."""

    stated: float | None = None
    fitted: float | None = None
    ci95: float | None = None
    undetermined: str | None = None


class RadioFit(Part):
    """One radio. Figures are in watts; from `relative` energy, on the scale that `notes` gives."""

    active_w: Figure
    idle_w: Figure
    muted_w: Figure | None = None
    off_w: Figure | None = None
    saving_modes_w: dict[str, Figure] | None = None
    """The change in a cell's power for each unit of a saving mode's column."""


class Calibration(Part):
    """Errors are held-out sums of absolute errors over the sum of measured energy."""

    error_pct: float
    """With each station's own terms."""
    shared_error_pct: float
    """With only what all stations share: what to expect of a station that has no meter."""
    stated_error_pct: float
    """With the figures that the scenario had."""
    stations: int
    held_out_stations: int
    training_periods: int
    held_out_periods: int
    radios: dict[str, RadioFit]
    station_overhead_w: Figure
    """What a station draws beside its cells."""
    notes: list[str]
    next_steps: list[str] = []
    """What would determine an `active_w` or `idle_w` that is left open."""

    @property
    def has_figures(self) -> bool:
        """Whether any figure that a scenario uses was fitted."""
        figures = (f for r in self.radios.values() for f in (r.active_w, r.idle_w, r.off_w))
        return any(figure is not None and figure.fitted is not None for figure in figures)


class CalibrationReport(Document):
    """Radios' figures fitted to measured energy."""

    scenario: str
    calibration: Calibration
    export: ExportQuality
