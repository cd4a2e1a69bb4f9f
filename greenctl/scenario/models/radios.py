"""Radios: what a cell draws, and how it sleeps and zooms."""

from greenctl.scenario.models.base import Name, NonNegative, Positive, Section


class SleepLevel(Section):
    """One depth of sleep."""

    power_w: NonNegative
    """Power drawn at this level."""
    transition_ms: NonNegative = 0
    """Time to move between this level and the one above it, in either direction."""
    hold_ms: NonNegative = 0
    """Least time spent at this level on every entry."""


class ZoomLevel(Section):
    """A coverage size other than the nominal one."""

    radius_m: Positive | None = None
    """Coverage radius at this level."""
    active_w: Positive | None = None
    """Power drawn while sending at this level."""
    tx_w: Positive | None = None
    """Transmit power at this level."""


class Radio(Section):
    """A kind of radio unit."""

    active_w: Positive
    """Power at full load."""
    idle_w: NonNegative | None = None
    """Power when awake with no traffic."""
    muted_w: NonNegative | None = None
    """Power when awake with everything in the sleep table off."""
    off_w: NonNegative | None = None
    """Power with the carrier shut down."""
    tx_w: Positive | None = None
    """Transmit power."""
    radius_m: Positive | None = None
    """Coverage radius. Without it, coverage follows the channel."""
    zoom: dict[Name, ZoomLevel] = {}
    """Zoom levels beside the nominal one."""
    sleep: dict[Name, SleepLevel] = {}
    """Sleep levels, from the lightest to the deepest."""
