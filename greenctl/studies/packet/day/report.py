"""What a packet run's report says of its day."""

from greenctl.support.documents import Part


class Consumption(Part):
    """Energy over some time. All is absent where power is in relative units."""

    kwh: float | None = None
    cost: float | None = None
    co2_kg: float | None = None


class Period(Consumption):
    """One period of the day, as the slot kernel measured it."""

    start: str
    load_pct: float
    """Of all the traffic that the scenario states."""
    power_w: float
    no_sleep_power_w: float
    cells_off: int
    cells_reduced: int
    """Those that hold a lower state of their sleep table."""
    met: bool
    late_pct: float
    throughput_mbps: float | None = None
    user_throughput_p5_mbps: float | None = None
    throughput_loss_pct: float | None = None
    coverage_loss_pct: float


class Lever(Part):
    """What a lever saves beyond those before it."""

    name: str
    adds_pct: float
    """Of `no-sleep`'s energy."""
    kwh: float | None = None


class DayReport(Consumption):
    """The day's totals, and its periods from midnight."""

    currency: str | None = None
    no_sleep: Consumption
    minimize: str
    levers: list[Lever]
    periods: list[Period]
    max_coverage_loss_pct: float
    most_switches: int
    """Of any one cell."""
    shortest_off_h: float | None = None
    always_off: list[str] | None = None
    activation_pct: float | None = None
    """With `threshold`: the tuned loads of the covering cells at which a cell goes off and back."""
    deactivation_pct: float | None = None
    rules: int | None = None
    """How many rules CART has learned, over all cells."""
