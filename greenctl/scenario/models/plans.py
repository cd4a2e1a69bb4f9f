"""The form of the plan that is made from counters."""

from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import FilePath, Integer, Number, Section

PlanForm = Literal["standing", "day-ahead", "live"]


class Windows(Section):
    """What the vendor's scheduler takes, for each cell and kind of day."""

    max_count: Annotated[Integer, Field(ge=1, le=3)] = 1
    """The most windows in which a cell is below its state for the day."""
    min_length_h: Annotated[Number, Field(ge=1, le=24)] = 3
    """The shortest window."""


class PlanSettings(Section):
    """The keys of `counters` that say what will be deployed."""

    plan: PlanForm = "standing"
    """What you will deploy: fixed windows, a new schedule each day, or a decision each period.

    The saving, the verdict and the exit status are those of this form.
    """
    windows: Windows = Windows()
    """The limits on a standing plan."""
    minimize: Literal["energy", "cost"] = "energy"
    """What windows and `foresight` are chosen for. `cost` weighs each hour by the tariff."""
    previous_plan: FilePath | None = None
    """An earlier windows.csv. The report then says what has changed since."""
