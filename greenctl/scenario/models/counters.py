"""An operator's counters and measured energy."""

from greenctl.scenario.models.base import FilePath, Section


class Counters(Section):
    """An export of load per cell and period."""

    file: FilePath
    """The table."""


class MeasuredEnergy(Section):
    """An export of energy per station and period, for `calibrate`."""

    file: FilePath
    """The table."""
