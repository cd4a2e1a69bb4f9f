"""What energy costs."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Discriminator, Strict, Tag
from pydantic_core import PydanticCustomError

from greenctl.scenario.models.base import FilePath, Name, NonNegative, Number, Section
from greenctl.scenario.models.counters import Export, Names, minutes_of_day
from greenctl.support.wording import quoted

DAY_MIN = 1440


def by_minute(spans: dict[str, float]) -> list[float]:
    """Return the value at each minute of the day. The spans must cover the day exactly once."""
    owners: dict[int, str] = {}
    for span in spans:
        ends = minutes_of_day(span)
        if ends is None:
            raise _refusal(f"{quoted(span)} is not a span such as `22:00-06:00`, or `file`")
        for minute in range(ends[0], ends[1] + DAY_MIN * (ends[1] < ends[0])):
            if (other := owners.setdefault(minute % DAY_MIN, span)) != span:
                overlap = f"{quoted(span)} overlaps {quoted(other)}"
                raise _refusal(f"{overlap}; the value `null` removes one that is inherited")
    for minute in (minute for minute in range(DAY_MIN) if minute not in owners):
        raise _refusal(f"no span holds {minute // 60:02}:{minute % 60:02}; cover the whole day")
    return [spans[owners[minute]] for minute in range(DAY_MIN)]


def _refusal(reason: str) -> PydanticCustomError:
    return PydanticCustomError("hours", "{reason}", {"reason": reason})


def _whole_day(spans: dict[str, float]) -> dict[str, float]:
    by_minute(spans)
    return spans


class RateColumns(Section):
    """The column names of a table of prices or emissions."""

    time: Names | None = None
    """When a value starts to hold, or the parts of that time. By default the column of times."""
    value: Name | None = None
    """The price or the emissions. By default the only column that can be that."""


class RateTable(Export):
    """Values by date and time. Each holds until the next row's time."""

    columns: RateColumns = RateColumns()
    """Which column holds what, where the headers do not tell."""
    timezone: Name | None = None
    """The local zone, such as Europe/Berlin, for times that are not on the counters' clock."""
    missing: Literal["refuse", "mean"] = "refuse"
    """For periods that the table lacks: an error, or its mean at that time of day."""


class PriceTable(RateTable):
    """Prices by date and time, such as a day-ahead market's. They may be negative."""

    unit: Literal["per_kwh", "per_mwh", "cents_per_kwh"] | None = None
    """By default as the header says, as in `Price (EUR/MWh)`."""


class CarbonTable(RateTable):
    """Emissions by date and time."""

    unit: Literal["g_per_kwh", "kg_per_kwh", "lb_per_mwh"] | None = None
    """By default as the header says, as in `gCO2eq/kWh`."""


def _form(value: Any) -> str:
    if isinstance(value, dict):
        return "[table]" if value.keys() & PriceTable.model_fields else "[hours]"
    if isinstance(value, RateTable):
        return "[table]"
    return "[file]" if isinstance(value, FilePath) else "[number]"


_Constant = Annotated[NonNegative, Tag("[number]")]
_File = Annotated[FilePath, Strict(), Tag("[file]")]
Price = Annotated[
    _Constant
    | Annotated[dict[Name, Number], AfterValidator(_whole_day), Tag("[hours]")]
    | _File
    | Annotated[PriceTable, Tag("[table]")],
    Discriminator(_form),
]
Carbon = Annotated[
    _Constant
    | Annotated[dict[Name, NonNegative], AfterValidator(_whole_day), Tag("[hours]")]
    | _File
    | Annotated[CarbonTable, Tag("[table]")],
    Discriminator(_form),
]


class Tariff(Section):
    """What energy costs."""

    price_per_kwh: Price | None = None
    """Price of one kWh: a number, a mapping such as `22:00-06:00: 0.12`, or a table."""
    currency: Name = ""
    """The price's currency, as it is to be printed. By default that in a table's header."""
    co2_g_per_kwh: Carbon | None = None
    """Emissions of one kWh: a number, a mapping of times of day, or a table."""
