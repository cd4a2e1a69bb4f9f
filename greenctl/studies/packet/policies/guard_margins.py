"""How pessimistic the deadline guard is."""

from typing import NamedTuple


class GuardMargins(NamedTuple):
    """One setting of the guard."""

    deviations: float
    """Standard deviations of the fading rate to allow for."""
    interference: float
    """The share of the other cells' power to expect."""
    stretch: float
    """A factor on sending times, for the packets that arrive meanwhile."""
    margin: float
    """The share of each deadline to leave unused."""


GUARD_SETTINGS = (
    GuardMargins(0, 0, 1, 0),
    GuardMargins(1.5, 0.03, 1, 0),
    GuardMargins(3, 0.1, 1, 0),
    GuardMargins(4, 0.2, 1.1, 0),
    GuardMargins(5, 0.35, 1.25, 0.02),
    GuardMargins(5, 0.5, 1.5, 0.05),
    GuardMargins(5, 0.75, 1.75, 0.1),
    GuardMargins(5, 1, 2, 0.2),
    GuardMargins(5, 1, 2, 0.35),
    GuardMargins(5, 1, 2, 0.5),
    GuardMargins(5, 1, 2, 0.7),
    GuardMargins(5, 1, 2, 1),
)
"""From least to most careful. The last never lets a packet wait."""

USUAL_MARGINS = GUARD_SETTINGS[3]
