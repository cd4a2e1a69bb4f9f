"""Kinds and groups of users."""

from greenctl.scenario.models.base import Count, Name, Number, Positive, Section, Share
from greenctl.scenario.models.rrc import CountRange, Rrc
from greenctl.scenario.models.traffic import Traffic


class UeType(Section):
    """A kind of user."""

    traffic: Traffic | None = None
    """The packets that each user receives, for the packet study."""
    deadline_ms: Positive | None = None
    """The longest delay at which a packet is still on time."""
    rrc: Rrc | None = None
    """The RRC state chain, for the capacity study."""


class UeGroup(Section):
    """Users that share a place or a set of cells."""

    count: Count | None = None
    """Number of users. By default the number of `positions_m`."""
    mix: dict[Name, Share]
    """The share of each UE type. The shares sum to 1."""
    positions_m: list[tuple[Number, Number]] | None = None
    """Each user's x and y, in the order of the mix."""
    count_range: CountRange | None = None
    """The counts that CART is trained for. By default a range around `count`."""
    bearers: list[dict[Name, Count]] | None = None
    """The bearers that one user holds on each cell, in each connected state."""
