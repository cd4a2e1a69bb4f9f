"""What `show` tells of a compiled network."""

from typing import Literal

from greenctl.support.documents import Part


class LevelView(Part):
    """One sleep level, as reached from awake."""

    power_w: float
    round_trip_ms: float
    """The least time from leaving awake to being awake again."""
    round_trip_j: float
    break_even_ms: float | None = None
    """The shortest absence that costs less than staying awake."""
    fits_between_ssbs: bool | None = None


class ZoomView(Part):
    """One coverage size."""

    active_w: float
    tx_offset_db: float
    radius_m: float | None = None


class PointView(Part):
    """One operating point: a zoom level with a combination of the values under `adapt`."""

    active_w: float
    """The mean while sending. In TDD that includes idling for the uplink's time."""
    antennas_pct: float
    tx_offset_db: float
    bandwidth_pct: float
    signal_db: float
    """The change in the served user's SNR, with that of the beam gain."""
    interference_db: float
    """The change in what others hear."""


class DtxView(Part):
    """The cycle of cell DTX."""

    cycle_ms: float
    on_ms: float


class RadioView(Part):
    """A radio as some cells use it, under `control` and their `state`."""

    name: str
    cells: int
    idle_w: float
    ssb_period_ms: float | None = None
    ssb_ms: float | None = None
    ssb_w: float | None = None
    access_delay_ms: float | None = None
    """The mean wait for an SSB, which packet delays leave out."""
    reference_signals: bool = False
    """LTE's are in the powers, and the sleep levels that fit no gap between them are left out."""
    dtx: DtxView | None = None
    """Where the scenario states it."""
    zoom: dict[str, ZoomView]
    operating_points: dict[str, PointView] = {}
    sleep: dict[str, LevelView]


class ChannelView(Part):
    """The channel, with its defaults filled in."""

    models: list[str]
    fading: Literal["rayleigh", "none"]
    interference: bool
    wrap_around: bool
    rate_attenuation: float
    max_bits_per_hz: float | None = None
    min_sinr_db: float | None = None


class CellView(Part):
    """One cell, with the users that it serves."""

    site: str
    x_m: float
    y_m: float
    azimuth_deg: float | None = None
    height_m: float | None = None
    tilt_deg: float | None = None
    band: str
    radio: int
    """Index into `radios`."""
    state: str | None = None
    layers: int
    beam_gain_db: float = 0
    dtx_offset_ms: float | None = None
    tx_dbm: float
    noise_dbm: float
    users: int
    candidate_users: int
    """All the users that it could serve."""
    offered_mbps: float
    capacity_mbps: float | None = None
    """The offered traffic that would fill it, in the same proportions."""
    load_pct: float


class LinkView(Part):
    """The mean link budget from one cell, at its nominal transmit power."""

    cell: str
    distance_m: float
    gain_db: float
    """Antenna gain less path loss, shadowing and walls."""
    rx_dbm: float
    snr_db: float
    """For each layer, with the beam gain."""
    sinr_db: float
    """While all other cells on the carrier send."""
    zoom: str
    """The smallest level that covers the user."""


class UserView(Part):
    """One user, and the cells that cover it, its serving cell first."""

    type: str
    x_m: float
    y_m: float
    indoor: bool
    rate_mbps: float | None = None
    """From its serving cell, under the interference of the estimated loads."""
    links: list[LinkView]


class TypeView(Part):
    """One UE type's traffic, for each of its users."""

    users: int
    deadline_ms: float
    mean_size_bytes: float
    mean_interarrival_ms: float
    offered_mbps: float
    trace_packets: int | None = None
    trace_s: float | None = None


class SurfaceView(Part):
    """A surface that is in use."""

    x_m: float
    y_m: float
    elements: int
    power_w: float


class PacketView(Part):
    """The packet study's network."""

    full_load_power_w: float
    power_unit: Literal["w", "relative"] = "w"
    utilization_pct: float
    """The estimated share of the downlink that `no-sleep` uses, as the mean over cells."""
    traffic_scale: float | None = None
    """The estimated factor on the stated arrival rates that `load.utilization_pct` asks for."""
    assumptions: list[str] = []
    site_list_notes: list[str] = []
    """Which columns of the site list were taken."""
    channel: ChannelView
    radios: list[RadioView]
    ue_types: dict[str, TypeView]
    cells: dict[str, CellView]
    users: dict[str, UserView]
    surfaces: dict[str, SurfaceView] = {}
