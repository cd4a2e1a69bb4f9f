"""Reconfigurable intelligent surfaces."""

from greenctl.scenario.models.base import Section


class Surface(Section):
    """One surface."""


class DccnSettings(Section):
    """Settings of DCCN, which learns a surface's phases."""
