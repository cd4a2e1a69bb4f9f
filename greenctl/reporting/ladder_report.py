"""What `show` tells of a cell's ladder."""

from greenctl.support.documents import Part


class CarrierView(Part):
    """A carrier, with what follows from its band, width and spacing."""

    name: str
    band: str | None = None
    bandwidth_mhz: float
    frequency_range: str | None = None
    duplex: str | None = None
    scs_khz: float | None = None
    numerology: int | None = None
    rbs: int | None = None


class TableStateView(Part):
    """What one layer leaves on in one state of the sleep table."""

    dl_slots: int
    ul_slots: int
    bwps: list[str] | None = None
    rbs: int | None = None
    bandwidth_mhz: float
    relative_power: float
    bearers_per_layer: int | None = None


class StateView(Part):
    """One LxSy state of a cell."""

    name: str
    layers: int
    table_state: int
    capacity_pct: float
    bearers: int | None = None
    power_w: float
    """With no traffic."""
    full_power_w: float
    """With all that the state can carry."""


class LadderView(Part):
    """The ladder of one or more cells that are alike."""

    cells: list[str]
    carrier: CarrierView
    bwps: list[str]
    """The carrier's bandwidth parts."""
    period_slots: int
    table: list[TableStateView]
    states: list[StateView]
