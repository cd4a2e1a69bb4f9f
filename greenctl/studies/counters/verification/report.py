"""The report of `verify`."""

from typing import Literal

from greenctl.reporting.report import Report
from greenctl.studies.counters.report import ExportQuality
from greenctl.support.documents import Part


class Adherence(Part):
    """Whether the network did what a saved plan's windows say."""

    followed: bool | None = None
    """None if the export can show none of the plan's states."""
    followed_pct: float | None = None
    """Of the planned time that the export can show."""
    cells: int
    sites: int
    """Those of the plan that took part, as far as the cells' sites are known."""
    sites_left_out: list[str]
    """Sites of the plan at which nothing changed. No other field here counts them."""
    missed_cells: dict[str, float]
    """With the percentage of their planned time that they kept."""
    unplanned_cells: list[str]
    """They changed, and are not in the plan."""
    unseen_cells: list[str]
    """The export cannot show whether they kept to it."""


class ChangedCell(Part):
    """A cell that was operated differently, or was planned to be."""

    site: str | None = None
    band: str
    hours: list[str]
    """Spans of the day, such as `00:00-06:00`."""
    hours_asleep_before: float | None = None
    """In a day: off, or in a saving mode."""
    hours_asleep_after: float | None = None


class CellOutcome(Part):
    """Means over the changed hours, and what they would have been without the change."""

    sector: str | None = None
    load_pct: float
    expected_load_pct: float | None = None
    throughput_mbps: float | None = None
    expected_throughput_mbps: float | None = None
    harm: list[str] | None = None


class SiteSaving(Part):
    """One changed site."""

    metered: bool
    saving_pct: float
    saved_kwh: float | None = None
    modelled_kwh: float | None = None


class Verification(Part):
    """What the change saved from `since` to `until`. Power without a unit gives no kWh."""

    since: str
    until: str
    days: float
    days_before: int
    basis: Literal["meters", "model"]
    saved_kwh: float | None = None
    saved_kwh_ci95: float | None = None
    """Half of the 95% interval. A modelled saving has none: the radios' error is not known."""
    saving_pct: float
    """Of what the changed sites would have used."""
    saving_pct_ci95: float | None = None
    saved_cost: float | None = None
    saved_co2_kg: float | None = None
    saved_kwh_per_year: float | None = None
    saved_cost_per_year: float | None = None
    saved_co2_kg_per_year: float | None = None
    modelled_kwh: float | None = None
    """What the counters and the scenario's radios give for the same change."""
    forecast_kwh: float | None = None
    """What the plan's windows were forecast to save in as many days, where they were tried."""
    before_after_kwh: float | None = None
    """The changed sites' meters with no correction, which traffic and weather distort."""
    control_sites: int | None = None
    metered_pct: float | None = None
    """The changed hours that have a reading. The others are given the site's mean."""
    plan: Adherence | None = None
    changed_cells: list[str]
    changed_count: int
    harmed_cells: list[str]
    harmed_count: int
    harmful_changes: list[str]
    """The changed cells whose traffic the harmed ones carry."""
    checked: list[str]
    """The counters in which harm was looked for."""
    throughput_loss_pct: float | None = None
    """The median over the cells that stayed on, in the changed hours."""
    worst_throughput_loss_pct: float | None = None
    daily_saving_pct: dict[str, float]
    """By date."""
    sites: dict[str, SiteSaving]
    changes: dict[str, ChangedCell]
    cells: dict[str, CellOutcome]


class VerificationReport(Report):
    """`energy` is of the changed sites, and its `no_sleep_power_w` is theirs without the change.

    `qos.met` is false if a cell was harmed.
    """

    study: Literal["counters"] = "counters"
    verification: Verification
    export: ExportQuality
