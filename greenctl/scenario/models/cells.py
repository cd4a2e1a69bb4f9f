"""Sites and cells."""

from greenctl.scenario.models.base import Name, Number, PositiveCount, Section


class Site(Section):
    """A place that holds cells."""

    x_m: Number
    """Distance east of the origin."""
    y_m: Number
    """Distance north of the origin."""


class CellTemplate(Section):
    """What a cell is, wherever it stands."""

    band: Name
    """The carrier, from `bands`."""
    radio: Name
    """The radio, from `radios`."""
    layers: PositiveCount = 1
    """MIMO layers."""
    bwps: list[Name] | None = None
    """The carrier's bandwidth parts that this cell uses. By default the whole carrier."""
    sleep_table: Name | None = None
    """The states of each layer, from `sleep_tables`."""
    state: Name | None = None
    """The sleep table state, such as L1S3, at which the packet study holds this cell."""
    covered_by: list[Name] = []
    """The cells that take this cell's traffic while its carrier is shut down."""
    radio_unit: Name | None = None
    """Names the radio unit where carriers share one. It goes off only with the last of them."""


class Cell(CellTemplate):
    """One carrier in one sector."""

    site: Name | None = None
    """The site, from `sites`. The packet study needs it."""
