"""RRC state chains: how a user connects and holds bearers."""

from greenctl.scenario.models.base import Count, PositiveCount, Section, Share


class Rrc(Section):
    """Transition probabilities per step, by name or as a full matrix."""

    matrix: list[list[Share]] | None = None
    """Rows and columns in the order idle, inactive, connected 1, connected 2 and so on."""


class CountRange(Section):
    """The user counts that CART is trained for."""

    min: Count
    """The fewest users."""
    max: Count
    """The most users."""
    step: PositiveCount | None = None
    """The spacing of the grid of counts."""
