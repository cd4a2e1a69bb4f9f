"""Kinds and groups of users."""

from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import (
    Count,
    Integer,
    Name,
    NonNegative,
    Number,
    Percent,
    Positive,
    Section,
    Share,
)
from greenctl.scenario.models.cells import Coordinate, Distance
from greenctl.scenario.models.day import Profile
from greenctl.scenario.models.rrc import CountRange, Rrc
from greenctl.scenario.models.traffic import Traffic

DELAY_BUDGETS_MS = {
    1: 100, 2: 150, 3: 50, 4: 300, 5: 100, 6: 300, 7: 100, 8: 300, 9: 300,
    10: 1100, 65: 75, 66: 100, 67: 100, 69: 60, 70: 200,
    71: 150, 72: 300, 73: 300, 74: 500, 75: 50, 76: 500, 79: 50,
    80: 10, 82: 10, 83: 10, 84: 30, 85: 5, 86: 5, 87: 5, 88: 10, 89: 15, 90: 20,
}  # fmt: skip
"""By 5QI, from TS 23.501 table 5.7.4-1."""


class UeType(Section):
    """A kind of user."""

    traffic: Traffic | None = None
    """The packets that each user receives. The packet study leaves out users without any."""
    deadline_ms: Positive | None = None
    """The longest delay at which a packet is still on time. By default it follows `five_qi`."""
    five_qi: Integer | None = None
    """A standard 5QI (TS 23.501), whose delay budget less `core_delay_ms` is the deadline."""
    core_delay_ms: NonNegative = 0
    """The part of the 5QI's delay budget that is spent before a packet reaches the cell."""
    rrc: Rrc | None = None
    """The RRC state chain, for the capacity study."""

    @property
    def allowed_delay_ms(self) -> float | None:
        """The deadline, however it was stated."""
        if self.deadline_ms is None and self.five_qi in DELAY_BUDGETS_MS:
            return DELAY_BUDGETS_MS[self.five_qi] - self.core_delay_ms
        return self.deadline_ms


class Area(Section):
    """A rectangle."""

    x_m: tuple[Coordinate, Coordinate]
    """Its west and east edges."""
    y_m: tuple[Coordinate, Coordinate]
    """Its south and north edges."""


class Hotspot(Section):
    """A disc that draws users."""

    site: Name | None = None
    """The site, from `sites`, from which `x_m` and `y_m` count. By default the origin."""
    x_m: Coordinate = 0
    """The centre's distance to the east."""
    y_m: Coordinate = 0
    """The centre's distance to the north."""
    radius_m: Distance
    """The disc's radius."""
    weight: Annotated[Number, Field(gt=0, le=1e9)] = 1
    """Its chance of drawing a user, relative to the other hotspots."""


class UeGroup(Section):
    """Users that share a place or a set of cells."""

    count: Count | None = None
    """Number of users. By default the number of `positions_m`."""
    mix: dict[Name, Share]
    """The share of each UE type. The shares sum to 1."""
    positions_m: list[tuple[Coordinate, Coordinate]] | None = None
    """Each user's x and y, in the order of the mix."""
    drop: Literal["uniform", "hotspots"] | None = None
    """How users without `positions_m` are placed, once per seed. By default `hotspots` if there
    are any, and else `uniform`."""
    area: Area | None = None
    """Where a uniform drop falls. By default on the hexagonal grid, or else around the sites."""
    hotspots: list[Hotspot] = []
    """Where a drop in hotspots falls."""
    indoor_pct: Percent = 0
    """TR 38.901 only: each user's chance of being indoors."""
    height_m: Annotated[Number, Field(ge=1.5, le=22.5)] | None = None
    """TR 38.901 only: the users' height. By default 1.5 m, or a random floor of a city building."""
    profile: Profile | None = None
    """This group's own `day.profile`."""
    blockage_db: Annotated[Number, Field(ge=0, le=200)] = 0
    """Extra loss on every direct path to these users, such as a building's shadow. A path by way
    of a surface does not suffer it."""
    count_range: CountRange | None = None
    """The counts that CART is trained for. By default a range around `count`."""
    bearers: list[dict[Name, Count]] | None = None
    """The bearers that one user holds on each cell, in each connected state."""

    @property
    def size(self) -> int:
        """The number of users, however it was stated."""
        return len(self.positions_m or ()) if self.count is None else self.count
