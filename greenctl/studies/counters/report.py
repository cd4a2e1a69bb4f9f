"""The report of the capacity study on an operator's counters."""

from typing import Literal

from greenctl.reporting.energy import Energy
from greenctl.reporting.report import Qos, Report, StateUse
from greenctl.scenario.models.plans import PlanForm
from greenctl.support.documents import Part


class Range(Part):
    """The least and the most that a metric may plausibly be."""

    low: float
    high: float


class ExportQuality(Part):
    """What the export held. Periods are counted once for each cell."""

    rows: int
    cells: int
    step_s: int
    start: str
    end: str
    unsorted_rows: int
    repeated_rows: int
    conflicting_periods: int
    """Those whose repeated rows differ. The highest load was kept."""
    blank_periods: int
    periods_without_row: int
    zero_periods: int = 0
    """Loads of exactly 0 that were read as off or as unknown."""
    already_off_periods: int
    """Those of the last three kinds that `blank: off` or `zero: off` explains."""
    clock_changes: int


class HeldOut(Part):
    """The days of the backtest, and which cells and periods it covers."""

    start: str
    days: float
    scored_periods: int
    unscored_periods: int
    """In the scored cells: the cell, or one that it covers or is covered by, has no reading."""
    default_cells: list[str]
    """Those that took `counters.cell`."""
    unscored_cells: list[str]


class CounterQos(Qos):
    """How often the load exceeded what was left on."""

    shortfall_pct: float
    """Of the periods of the cells that the plan lowers, or moves traffic to."""
    shortfall_range_pct: Range | None = None
    """A 95% interval for other days like these."""
    affected_cells: int | None = None
    worst_cell_shortfall_pct: float
    max_shortfall_pct: float
    congested_pct: float
    """Periods above `max_load_pct` with nothing more to switch on."""
    cells_above_limit: dict[str, float]
    """Cells whose shortfall is above the limit by more than chance explains, the worst first."""
    shortfall_by_hour_pct: dict[str, float]
    throughput_loss_pct: float | None = None
    """As `users.median_loss_pct`."""


class Backtest(Part):
    """Totals over the scored periods of the held-out days. Nothing is added for the others.

    Savings are against the network as it was operated. Where power is only relative, there are
    no kWh, money or CO2.
    """

    kwh: float | None = None
    saved_kwh: float | None = None
    saved_kwh_per_year: float | None = None
    """Extrapolated from each scored cell's mean power; for a standing plan, over whole weeks."""
    saved_cost_per_year: float | None = None
    saved_co2_kg_per_year: float | None = None
    saving_vs_no_sleep_pct: float | None = None
    """With what the export's own shutdowns already save."""
    cost: float | None = None
    saved_cost: float | None = None
    co2_kg: float | None = None
    saved_co2_kg: float | None = None
    share_of_foresight_pct: float | None = None
    switches_per_cell_day: float
    shutdown_pct: float
    """Scored periods with the carrier off, beyond those in which it was off already."""


class CounterBaseline(Part):
    """Another policy on the same days."""

    energy: Energy
    qos: CounterQos
    backtest: Backtest


class CounterCell(Part):
    """One cell over its scored periods."""

    mean_power_w: float
    saving_pct: float
    shortfall_pct: float
    congested_pct: float
    switches_per_day: float
    scored_periods: int
    site: str | None = None
    sector: str | None = None
    band: str | None = None
    saved_kwh_per_year: float | None = None
    """Below 0 in a cell that takes on traffic. The cells add up to the fleet."""
    saved_cost_per_year: float | None = None
    saved_co2_kg_per_year: float | None = None
    throughput_mbps: float | None = None
    """What users are expected to get: the mean over the periods in which the plan loads it."""
    throughput_loss_pct: float | None = None
    """In those periods, against everything on."""
    states: dict[str, StateUse]


class SavingRange(Part):
    """A 95% interval from the spread between days, widened by whatever is assumed."""

    saving_pct: Range
    saved_kwh_per_year: Range | None = None
    saved_cost_per_year: Range | None = None
    saved_co2_kg_per_year: Range | None = None


class UserImpact(Part):
    """Expected throughput in the periods in which the plan lowers a cell or moves traffic to it."""

    cells: int
    median_loss_pct: float
    """Of the cells' `throughput_loss_pct`."""
    worst_loss_pct: float
    worst_cell: str
    median_throughput_mbps: float
    least_throughput_mbps: float
    """The lowest mean of any cell at any hour of the day."""
    min_throughput_mbps: float | None = None
    """The scenario's limit."""
    moved_loss_pct: float | None = None
    """The median loss of the users of carriers that are off, on the cells that they move to."""
    beyond_seen_pct: float
    """Periods with more load than the cell had on any training day, which are extrapolated."""
    error_pct: float | None = None
    """The prediction's median error on the held-out days, at the load that was measured."""


class Harm(Part):
    """A shutdown or saving mode in the export that overloads cells day after day."""

    kind: Literal["shutdown", "saving mode"]
    overloaded: list[str]
    periods: int
    hours: list[str]
    """Spans of the day, such as `22:00-06:00`."""
    peak_load_pct: float


class ExistingSavings(Part):
    """The shutdowns and saving modes that the export already shows."""

    saving_pct: float
    """Against everything on. No plan claims it again."""
    kept: list[str]
    """Carriers whose harmless routine the plan keeps."""
    harmful: dict[str, Harm]
    """By the cell that saves."""


class RiskPoint(Part):
    """The chosen form of plan with another margin, on the same held-out days."""

    shortfall_pct: float
    saving_pct: float
    saved_kwh_per_year: float | None = None
    saved_cost_per_year: float | None = None
    chosen: bool = False


class DayByDay(Part):
    """For a short export: each of its later days, under a plan made from the days before it."""

    days: int
    saving_pct: float
    shortfall_pct: float


class PlanChange(Part):
    """A cell's windows on one kind of day, before and now. Each is as `22:00-06:00 off`."""

    cell: str
    days: str
    before: list[str]
    now: list[str]


class ForecastTraining(Part):
    """What the forecast learned from."""

    seconds: float
    steps: int
    """The cell-periods trained on."""
    model: Literal["tree", "boosting"]
    days: float
    validation_shortfall_pct: float | None = None
    """On training days, each forecast by trees that were fitted without it."""


class CounterReport(Report):
    """A backtest on the export's last days."""

    study: Literal["counters"] = "counters"
    plan: PlanForm | None = None
    """The form that `energy`, `qos` and `backtest` are of. A fixed policy has none."""
    qos: CounterQos
    backtest: Backtest
    range: SavingRange | None = None
    users: UserImpact | None = None
    existing: ExistingSavings | None = None
    off_all_day: list[str] | None = None
    """Carriers that the standing plan never switches on."""
    kept_on: dict[str, str] | None = None
    """Why carriers are in no window: the inventory's reason, harm, the uplink or throughput."""
    changes: list[PlanChange] | None = None
    """In windows.csv since the last run, where one is known."""
    day_by_day: DayByDay | None = None
    risk_curve: list[RiskPoint] | None = None
    """From the most careful plan to the boldest."""
    export: ExportQuality
    held_out: HeldOut
    full_capacity_pct: float | None = None
    """Scored periods that a forecast left at full capacity for want of history."""
    standing: CounterBaseline | None = None
    """The plan of windows.csv."""
    day_ahead: CounterBaseline | None = None
    """A plan made once a day in whole hours, as schedule.csv is."""
    live: CounterBaseline | None = None
    """A decision in each period."""
    baselines: dict[str, CounterBaseline] | None = None
    training: ForecastTraining | None = None
    cells: dict[str, CounterCell]
