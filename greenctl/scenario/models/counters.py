"""An operator's counters and measured energy, and how load is forecast from them."""

import re
from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import FilePath, Name, Number, Percent, Section
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.plans import PlanSettings

Names = Name | Annotated[list[Name], Field(min_length=1)]
Days = Annotated[Number, Field(gt=0, le=3660)]
AssumedKind = Literal["watts", "layers", "sleep_table", "covered_by", "load_unit", "blank"]
_HOURS = re.compile(r"(\d\d?)(?::([0-5]\d))?\s*[-\u2013]\s*(\d\d?)(?::([0-5]\d))?")


def names_in(names: str | list[str] | None) -> list[str]:
    """Return a value that may be one name or several as a list."""
    return [names] if isinstance(names, str) else list(names or ())


def minutes_of_day(hours: str) -> tuple[int, int] | None:
    """Return where a span such as `22:00-06:00` starts and ends, or None if it is not one."""
    match = _HOURS.fullmatch(hours.strip())
    if match is None:
        return None
    start, end = (int(match[n]) * 60 + int(match[n + 1] or 0) for n in (1, 3))
    return (start, end) if start != end and start < 1440 and end <= 1440 else None


class Pivot(Section):
    """The two columns of a table that has a row for each counter."""

    name: Name
    """The column that says which counter a row gives."""
    value: Name
    """The column of the counters' values."""


class Export(Section):
    """What every table of periods states."""

    file: FilePath | Annotated[list[FilePath], Field(min_length=1)]
    """The table: CSV, a workbook, Parquet, a zip archive or 3GPP performance XML.

    A list or a folder is read as one table.
    """
    time_format: Name | None = None
    """How times are written, as for strftime. Needed where day and month cannot be told apart."""
    time_marks: Literal["start", "end"] | None = None
    """Which end of its period a time is. By default `end` under `End Time`, or hours up to 24."""
    sheet: Name | None = None
    """A workbook's sheet. By default the one that has the columns."""
    encoding: Name | None = None
    """The text encoding, where it is not UTF-8, UTF-16 or Windows-1252."""
    column_aliases: dict[Name, Names] = {}
    """For a name under `columns`, what the files that lack it call that column."""
    pivot: Pivot | None = None
    """For a table with a row for each counter. `columns` may then name its counters."""


class CounterColumns(Section):
    """The export's column names. Case and spacing do not count."""

    time: Names
    """The period's time, or its parts: a date and a time, or a date, hour and minute."""
    cell: Names | None = None
    """The cell's name. Several columns are joined with `/`. Without it, a table is one cell."""
    load: Names
    """Downlink PRB usage, or with `load_unit: peak` any measure of traffic. A list is added up."""
    available: Name | None = None
    """The PRBs available. With it, `load` counts the PRBs used, and is divided by this."""
    users: Name | None = None
    """Connected users, which the forecast then also reads."""
    volume: Name | None = None
    """Traffic volume in any one unit. With it, offloaded traffic converts by volume, not RBs."""
    station: Names | None = None
    """The cell's site: the station whose meter it is behind."""
    sector: Names | None = None
    """The cell's sector. Ids may repeat across sites if `station` is given too."""
    band: Name | None = None
    """The cell's entry under `bands`, by its name or its 3GPP band."""
    availability: Name | None = None
    """How much of the period the cell was in service. At 0 it was off, whatever `blank` says."""
    downtime: Names | None = None
    """How much of the period it was out of service: a duration or a share. A list is added up."""
    uplink_load: Name | None = None
    """Uplink PRB usage, as a fraction or in percent. It must fit on covering cells too."""
    uplink_available: Name | None = None
    """The uplink PRBs available. With it, `uplink_load` counts the PRBs used."""
    throughput_mbps: Name | None = None
    """Downlink user throughput. A header in kbit/s or bit/s is converted."""
    saving_modes: list[Name] = []
    """How much of each period the cell spent in each energy-saving mode: a share or a duration."""


class InventoryColumns(Section):
    """An inventory's column names. Several columns are joined with `/`."""

    cell: Names = "cell"
    """The cell's name, as in the export."""
    site: Names | None = None
    """Its site."""
    sector: Names | None = None
    """Its sector."""
    band: Names | None = None
    """Its entry under `bands`."""
    radio: Names | None = None
    """Its entry under `radios`."""
    layers: Name | None = None
    """Its MIMO layers."""
    sleep_table: Names | None = None
    """Its entry under `sleep_tables`, or `none`."""
    radio_unit: Names | None = None
    """The radio unit, where carriers share one."""
    covered_by: Name | None = None
    """The covering cells, or their bands in the same sector, separated by `;`."""
    keep_on: Name | None = None
    """Why this carrier must never be shut down, such as `NSA anchor`. Blank where it may."""
    protected_hours: Name | None = None
    """The cell's own times of day at full capacity, separated by `;`."""


class InventoryTable(Section):
    """An inventory with column names of its own. It may list cells that the export lacks."""

    file: FilePath
    """The table."""
    columns: InventoryColumns = InventoryColumns()
    """Which column holds what. One that has the key's own name needs no entry."""
    sheet: Name | None = None
    """A workbook's sheet. By default the one that has the columns."""
    encoding: Name | None = None
    """The text encoding, where it is not UTF-8, UTF-16 or Windows-1252."""


class Thresholds(Section):
    """The `threshold` policy: the load-threshold rule of TS 28.541, alike for every cell."""

    activation_pct: Percent = 15
    """A cell starts saving once its own load has stayed below this for `min_dwell_min`."""
    covering_activation_pct: Percent = 30
    """A carrier goes off only if its covering cells' load has also stayed below this."""
    deactivation_pct: Percent = 50
    """Saving ends when the capacity that carries the cell's traffic is fuller than this."""


class Counters(PlanSettings, Export):
    """An export of load per cell and period."""

    columns: CounterColumns
    """Which column holds what."""
    short_names: bool = False
    """Name cells by the `Cell Name=...` of a column that lists several ids, as Huawei's does."""
    load_unit: Literal["fraction", "percent", "peak"] = "fraction"
    """`peak` is any measure of traffic, as a share of each cell's maximum on the training days."""
    timezone: Name | None = None
    """The zone of the export's clock, such as Europe/Rome, so that clock changes are followed."""
    period_min: Annotated[Number, Field(ge=1, le=1440)] | None = None
    """Average the rows into periods of this length. By default the export's own step."""
    holdout_days: Days | None = None
    """The last days, kept for the backtest.

    By default a quarter of the whole days, from 2 to 7, and 1 in an export of under six days.
    """
    blank: Literal["unknown", "off"] | None = None
    """What a period without a value is: not measured, or a carrier that was already off.

    It must be stated where blanks recur at the same hours. Otherwise it is `unknown`.
    """
    zero: Literal["idle", "off", "unknown"] | None = None
    """What a load of exactly 0 is in cells where it recurs or lasts. By default as `blank`.

    `idle` is a carrier that was on without traffic. With such cells, this or `blank` is needed.
    """
    cell: CellTemplate | None = None
    """What a cell is, unless `cells` or the inventory says."""
    inventory: FilePath | InventoryTable | None = None
    """A table with a row for each cell, in place of `cells`.

    Its columns are `cell`, and any of `site`, `sector`, `band`, `radio`, `layers`, `sleep_table`,
    `radio_unit`, `covered_by`, `keep_on` and `protected_hours`. A blank takes its value from the
    export's columns, or else from `cell`.
    """
    covered_by: dict[Name, Names] = {}
    """For each band, the bands that cover it in the same sector. A cell's own list comes first."""
    assumed: list[AssumedKind] = []
    """Which values are guesses. Results that rest on one say so, and fail `--strict`."""
    min_dwell_min: Annotated[Number, Field(ge=0, le=1440)] = 30
    """After a change, a cell keeps at least that capacity for this long. It may always add more."""
    protected_hours: Names | None = None
    """Times of day at which everything stays on, such as `07:00-09:00`."""
    holidays: list[Name] = []
    """Dates such as `2026-04-06`, past or coming, that the forecast treats as weekend days."""
    night_hours: Name = "00:00-06:00"
    """When the `night` policy saves."""
    thresholds: Thresholds = Thresholds()
    """The settings of the `threshold` policy."""


class EnergyColumns(Section):
    """The column names of the energy export."""

    time: Names
    """The period's time, or its parts: a date and a time, or a date, hour and minute."""
    station: Names | None = None
    """The metered station, as in `counters.columns.station`. Without that key, the cell."""
    meter: Names | None = None
    """What tells a station's meters apart, such as its radio units. Their readings are added up."""
    energy: Name
    """The reading."""


class MeasuredEnergy(Export):
    """An export of energy per station and period, for `calibrate`."""

    columns: EnergyColumns
    """Which column holds what."""
    unit: Literal["wh", "kwh", "w", "kw", "relative"]
    """Energy in the period, mean power, or `relative` where only ratios are known."""
    timezone: Name | None = None
    """The meters' clock, such as `UTC`, where it is not that of `counters.timezone`."""
    cumulative: Literal["at_start", "at_end"] | None = None
    """For a meter's running total: whether a row was read at its period's start or at its end."""


class ForecastSettings(Section):
    """Settings of the load forecast."""

    model: Literal["tree", "boosting"] = "tree"
    """Counters: one CART, or gradient-boosted trees, which save more and take longer."""
    min_history_h: Annotated[Number, Field(ge=0, le=8760)] = 24
    """Counters: a cell stays at full capacity until it has this many hours of readings."""
