"""The radio channel of the packet study."""

from typing import Literal

from greenctl.scenario.models.base import Number, Positive, Section


class Channel(Section):
    """How signals travel."""

    model: Literal["power-law"]
    """The path loss model."""
    exponent: Positive = 3.5
    """Power law only: gain is distance to the power of minus this, 0 dB at 1 m."""
    noise_dbm: Number | None = None
    """Noise power at a user."""
    fading: Literal["rayleigh", "none"] = "rayleigh"
    """Fast fading, drawn for each link and slot."""
    interference: bool = True
    """Whether cells that send on the same carrier in the same slot disturb each other."""
