"""The report of `calibrate`."""

from greenctl.studies.counters.report import ExportQuality
from greenctl.support.documents import Document, Part


class Estimate(Part):
    """A fitted coefficient, or the reason that the data do not determine it."""

    stated: float | None = None
    fitted: float | None = None
    ci95: float | None = None
    undetermined: str | None = None


class RadioFit(Part):
    """One radio, in watts; from `relative` energy, on the scale that `notes` gives."""

    active_w: Estimate
    idle_w: Estimate
    muted_w: Estimate | None = None
    off_w: Estimate | None = None
    saving_modes_w: dict[str, Estimate] | None = None
    """The change in a cell's power for each unit of a saving mode's column."""


class Calibration(Part):
    """Errors are held-out sums of absolute errors over the sum of measured energy."""

    saved_error_pct: float | None = None
    """With the radios as they are saved, which is what plans use, and the common overhead."""
    error_pct: float
    """With each station's own terms."""
    shared_error_pct: float
    """With only what all stations share: what to expect of a station that has no meter."""
    stated_error_pct: float
    """With the coefficients that the scenario had."""
    stations: int
    held_out_stations: int
    training_periods: int
    held_out_periods: int
    radios: dict[str, RadioFit]
    station_overhead_w: Estimate
    """What a station draws beside its cells."""
    is_relative: bool = False
    """Whether the energy has no unit, so that the radios are saved in relative units."""
    notes: list[str]
    next_steps: list[str] = []
    """What would determine an `active_w` or `idle_w` that is left open."""

    @property
    def has_coefficients(self) -> bool:
        """Whether any coefficient that a scenario uses was fitted."""
        coefficients = (f for r in self.radios.values() for f in (r.active_w, r.idle_w, r.off_w))
        return any(
            estimate is not None and estimate.fitted is not None for estimate in coefficients
        )


class CalibrationReport(Document):
    """Radios' coefficients fitted to measured energy."""

    scenario: str
    calibration: Calibration
    export: ExportQuality
