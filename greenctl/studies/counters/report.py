"""The report of the capacity study on an operator's counters."""

from typing import Literal

from greenctl.reporting.energy import Energy
from greenctl.reporting.report import Qos, Report, StateUse
from greenctl.support.documents import Part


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
    worst_cell_shortfall_pct: float
    max_shortfall_pct: float
    congested_pct: float
    """Periods above `max_load_pct` with nothing more to switch on."""
    cells_above_limit: dict[str, float]
    """Cells whose shortfall is above the limit by more than chance explains, the worst first."""
    shortfall_by_hour_pct: dict[str, float]


class Backtest(Part):
    """Totals over the scored periods of the held-out days. Nothing is added for the others."""

    kwh: float
    saved_kwh: float
    saved_kwh_per_year: float | None = None
    """Extrapolated from each scored cell's mean power."""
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
    states: dict[str, StateUse]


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
    qos: CounterQos
    backtest: Backtest
    export: ExportQuality
    held_out: HeldOut
    full_capacity_pct: float | None = None
    """Scored periods that a forecast left at full capacity for want of history."""
    day_ahead: CounterBaseline | None = None
    """The same forecast, planned once a day in whole hours, as schedule.csv is."""
    baselines: dict[str, CounterBaseline] | None = None
    training: ForecastTraining | None = None
    cells: dict[str, CounterCell]
