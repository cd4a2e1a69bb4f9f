"""How the traffic changes over a day."""

from greenctl.scenario.models.base import NonNegative, Section

Profile = list[NonNegative]


class Day(Section):
    """A day as a row of periods."""

    profile: Profile | None = None
    """The % of the stated traffic or user count, in equal steps from midnight."""
