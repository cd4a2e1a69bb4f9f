"""Sites and cells."""

from typing import Annotated

from pydantic import Field

from greenctl.scenario.models.base import Integer, Name, NonNegative, Number, PositiveCount, Section
from greenctl.scenario.models.channel import ChannelModel
from greenctl.scenario.models.radios import Decibels

Coordinate = Annotated[Number, Field(ge=-1e8, le=1e8)]
Distance = Annotated[Number, Field(gt=0, le=1e6)]
Azimuth = Annotated[Number, Field(ge=-360, le=360)]


class Site(Section):
    """A place that holds cells."""

    x_m: Coordinate
    """Distance east of the origin."""
    y_m: Coordinate
    """Distance north of the origin."""


class Antenna(Section):
    """Columns of TR 38.901 elements. The power law uses no height, tilt or `elements`."""

    height_m: Annotated[Number, Field(gt=1, le=1000)] | None = None
    """Height above ground. By default 25 m under `uma`, 10 m under `umi` and 35 m under `rma`."""
    elements: Annotated[Integer, Field(ge=1, le=64)] = 10
    """Elements in the column, half a wavelength apart. The array gain is at most this number."""
    columns: Annotated[Integer, Field(ge=1, le=256)] = 1
    """Columns that form a beam toward the user being served, who alone gains this factor."""
    tilt_deg: Annotated[Number, Field(ge=-90, le=90)] | None = None
    """Electrical downtilt. By default 12 degrees, and 6 under `rma`."""
    beamwidth_deg: Annotated[Number, Field(ge=1, le=360)] = 65
    """A sector's horizontal half-power beamwidth."""
    gain_dbi: Decibels | None = None
    """One element's peak gain. By default 8 dBi in a sector, 2.15 without an azimuth, and 0 under
    the power law."""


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
    ssb: bool = True
    """Without it the cell sends no synchronisation signals, as Release 18 allows a secondary cell.
    Its users then need another cell that does."""
    dtx_offset_ms: NonNegative | None = None
    """When this cell's on-duration starts in the `dtx` cycle. By default as `dtx.stagger` says."""
    radio_unit: Name | None = None
    """Names the radio unit where carriers share one. It goes off only with the last of them."""
    antenna: Antenna = Antenna()
    """The antenna, for the packet study."""
    channel: ChannelModel | None = None
    """This cell's path loss model, such as `umi` for a small cell. By default `channel.model`."""
    bias_db: Decibels = 0
    """Added to this cell's signal when a user's cells are ranked."""


class Cell(CellTemplate):
    """One carrier in one sector."""

    site: Name | None = None
    """The site, from `sites`. The packet study needs it."""
    azimuth_deg: Azimuth | None = None
    """The direction of a sector, clockwise from north. Without it the cell is omnidirectional."""
