"""What energy costs."""

from greenctl.scenario.models.base import Name, NonNegative, Section


class Tariff(Section):
    """What energy costs."""

    price_per_kwh: NonNegative | None = None
    """Price of one kWh."""
    currency: Name = ""
    """The price's currency, as it is to be printed."""
    co2_g_per_kwh: NonNegative | None = None
    """Emissions of one kWh."""
