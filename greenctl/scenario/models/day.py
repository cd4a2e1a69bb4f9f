"""How the traffic changes over a day, and what a plan for that day may do."""

from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import Count, FilePath, Name, Number, Positive, Section

MOST_PERIODS = 288
MOST_PROFILE_PCT = 10_000


class ProfileColumns(Section):
    """The headers of a profile's table."""

    time: Name | Annotated[list[Name], Field(min_length=1)] | None = None
    """A time of day, an hour, or a date and time, which may be in several columns. By default the
    columns named for a date, time or hour. Without any, the rows are equal steps from midnight."""
    load: Name | None = None
    """Any measure of traffic. By default `load`, or else the only other column of numbers."""


class ProfileTable(Section):
    """A profile from a table, such as a counters export. Rows are averaged by time of day."""

    file: FilePath
    """The table."""
    columns: ProfileColumns = ProfileColumns()
    """The table's headers."""
    where: dict[Name, Name] = {}
    """Keeps only the rows that have these values in these columns."""
    peak_pct: Annotated[Positive, Field(le=MOST_PROFILE_PCT)] | None = None
    """Scales the busiest period to this. By default 100 for a table with dates, which holds
    measurements. A table without dates holds the percentages themselves."""
    period_min: Annotated[Number, Field(ge=5, le=1440)] | None = None
    """The length of a period. By default the table's step, and with dates at least an hour."""
    time_format: Name | None = None
    """How times are written, as for strftime. Needed where day and month cannot be told apart."""
    time_marks: Literal["start", "end"] | None = None
    """Which end of its period a time is. By default `end` under a header such as `End Time`, and
    for hours that count from 1 to 24."""
    sheet: Name | None = None
    """The workbook's sheet. By default the one that has the columns."""
    encoding: Name | None = None
    """The file's text encoding, where it is not UTF-8, UTF-16 or Windows-1252."""


Profile = (
    Annotated[
        list[Annotated[Number, Field(ge=0, le=MOST_PROFILE_PCT)]],
        Field(min_length=1, max_length=MOST_PERIODS),
    ]
    | ProfileTable
)


class Day(Section):
    """A day as a row of periods, and the limits on a plan that switches cells off."""

    profile: Profile | None = None
    """The % of the stated traffic or user count, in equal steps from midnight, or a table."""
    max_switches: Count = 4
    """Packet study: how often a cell may switch in a day. Going off and coming back are two."""
    min_off_h: Annotated[Number, Field(ge=0, le=24)] = 2
    """Packet study: the least time for which a cell goes off."""
    never_off: list[Name] = []
    """Packet study: the cells, sites or bands that stay on. `*` in a name stands for any text."""
    minimize: Literal["kwh", "cost", "co2"] = "kwh"
    """Packet study: what the plan makes least. `cost` and `co2` follow the `tariff`."""
