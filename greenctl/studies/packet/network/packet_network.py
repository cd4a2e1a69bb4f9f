"""The packet study's network: frozen arrays in SI units, with the `control` switches applied.

Axes: C cells, U users, K candidate cells per user, J interfering cells per user.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.support.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Move:
    """An allowed change of level. It cannot be aborted."""

    source: int
    destination: int
    time_s: float
    energy_j: float


@dataclass(frozen=True)
class OperatingPoint:
    """One way to send data: a zoom level, with shares of the antennas, the power and the band.

    SINR = snr x signal_ratio / (1 + sum of interferer_snr x the interferer's tx_ratio)
    rate = rate_scale_hz x bandwidth_share x efficiency(SINR)
    """

    name: str
    active_w: float
    """The mean over a slot of sending. In TDD the cell idles for the uplink's share of it."""
    tx_ratio: float
    """Radiated power over the nominal point's: s_a x s_p x s_f."""
    signal_ratio: float
    """The served user's SNR over that at the nominal point: s_a x s_p x the beam gain's ratio."""
    antenna_share: float
    """s_a."""
    power_share: float
    """s_p, the power density at each antenna, with the zoom level's."""
    bandwidth_share: float
    """s_f."""
    zoom: int
    """The rank of its coverage. It covers the links whose `min_zoom` is no greater."""
    radius_m: float | None
    is_full: bool
    """Whether it turns down nothing of its zoom level."""


@dataclass(frozen=True)
class Window:
    """A stretch of time that recurs."""

    period_s: float
    length_s: float
    power_w: float = 0.0
    """Drawn meanwhile, where the window is one in which common signals go out."""


@dataclass(frozen=True)
class CompiledRadio:
    """A radio as some cells use it. Level 0 is awake, and levels get cheaper from there."""

    name: str
    level_names: tuple[str, ...]
    """"idle", then the sleep levels that `control` allows."""
    level_w: tuple[float, ...]
    """In LTE, the mean over a subframe, with its reference signals."""
    hold_s: tuple[float, ...]
    moves: tuple[Move, ...]
    points: tuple[OperatingPoint, ...]
    """By growing coverage, then by power. Only those that `control` allows."""
    nominal_point: int
    """All antennas, full power and the whole band."""
    static_point: int
    """The lowest values under `adapt`, at the nominal zoom level."""
    antenna_switch_s: float
    """Time without data after `antenna_share` changes."""
    can_idle: bool
    """If not, an awake cell draws its point's `active_w` throughout, whatever `level_w[0]`."""
    ssb: Window | None
    """The cell is awake for it, from each multiple of its period, and sends no data meanwhile."""
    dtx: Window
    """The on-duration under cell DTX, which starts at `Cells.dtx_offset_s`."""

    @property
    def zooms(self) -> tuple[OperatingPoint, ...]:
        """The full point of each zoom level, by growing coverage."""
        return tuple(point for point in self.points if point.is_full)

    @property
    def nominal_zoom(self) -> int:
        return self.points[self.nominal_point].zoom

    def full_point(self, zoom: int) -> int:
        """Return the index of the point that turns down nothing of a zoom level."""
        return self.points.index(self.zooms[zoom])

    @property
    def ssb_period_s(self) -> float:
        """0 for a cell that sends no SSBs."""
        return self.ssb.period_s if self.ssb else 0.0

    @property
    def ssb_s(self) -> float:
        return self.ssb.length_s if self.ssb else 0.0


@dataclass(frozen=True)
class Cells:
    """Every array is [C]."""

    names: tuple[str, ...]
    radio: Ints
    """Index into `PacketNetwork.radios`."""
    position_m: Floats
    """[C, 2]."""
    azimuth_deg: Floats
    """Clockwise from north; NaN for an omnidirectional cell."""
    carrier: Ints
    """Cells interfere only on the same carrier."""
    rate_scale_hz: Floats
    """Bandwidth x layers x downlink share: bit/s for each bit/s/Hz."""
    per_link: Flags
    full_load_w: Floats
    """The radio's nominal `active_w`, whatever `control` and `state` say."""
    is_on: Flags
    """A cell that is off has no rate, and is in no link and no list of interferers."""
    dtx_offset_s: Floats
    """When the cell's on-duration starts in its DTX cycle."""


@dataclass(frozen=True)
class Trace:
    """Captured packets, sorted by time from 0."""

    time_s: Floats
    size_bits: Floats


@dataclass(frozen=True)
class UserType:
    """Traffic is the trace if there is one, and else Poisson files of `size_bits`."""

    name: str
    deadline_s: float
    size_bits: float
    """For a trace, the mean."""
    mean_gap_s: float
    """For a trace, the mean."""
    trace: Trace | None


@dataclass(frozen=True)
class Users:
    """Every array is [U]."""

    names: tuple[str, ...]
    """Such as "street[12]", counted from 1 within the group."""
    type: Ints
    """Index into `PacketNetwork.user_types`."""
    position_m: Floats
    """[U, 2]."""
    wall_gain: Floats
    """What the building lets through; 1 outdoors."""
    height_m: Floats
    group_names: tuple[str, ...]
    """By group, not by user."""
    group: Ints
    """Index into `group_names`."""
    traffic_scale: Floats
    """Multiplies the arrival rate of the user's type, as in a period of the day. It may be 0."""


@dataclass(frozen=True)
class Links:
    """Each user's cells. SNRs are linear means per layer, at the cell's nominal point."""

    cell: Ints
    """[U, K] cells that cover the user at some zoom, padded with -1.

    The first is the serving link: the strongest, or another carrier's where that is less loaded.
    With association control off, K is 1. A user whom nothing covers has only padding.
    """
    snr: Floats
    """[U, K] with the gain of the beam that follows the user."""
    aided_snr: Floats
    """[U, K] for estimates: `snr`, times what a blocked user can count on from a surface."""
    path_gain: Floats
    """[U, K] mean received over transmitted power, with antenna and walls but no beam gain."""
    min_zoom: Ints
    """[U, K] the first of the radio's `zooms` that covers the user."""
    interferer: Ints
    """[U, K, J] the strongest other cells on the link's carrier, padded with -1.

    J is 0 without interference.
    """
    interferer_snr: Floats
    """[U, K, J] on the scale of `snr`, so that SINR = snr / (1 + the sum over those that send)."""
    distant_snr: Floats
    """[U, K] the sum over the carrier's other cells; counts by the share of its cells that send."""


@dataclass(frozen=True)
class RateModel:
    """bit/s/Hz = min(attenuation x log2(1 + SINR), max_efficiency), and 0 below `min_sinr`."""

    attenuation: float
    max_efficiency: float
    min_sinr: float
    rayleigh: bool


@dataclass(frozen=True)
class SurfacePools:
    """What S surfaces do to links, as gains that a controller really produced.

    A surface has up to N links of its own, and steers up to three of those that send in a slot.
    """

    names: tuple[str, ...]
    power_w: Floats
    """[S]."""
    always_on: Flags
    """[S]; if not, it draws only in slots in which it steers."""
    link_surface: Ints
    """[U, K] the surface that a link belongs to, or -1."""
    link_index: Ints
    """[U, K] the link's number among that surface's links."""
    steered_set: Ints
    """[S, N + 1, N + 1, N + 1] the row of `gain` for steering links i < j < k, padded with N.

    -1 where the pool lacks that set. Every single link, (i, N, N), is there.
    """
    gain: NDArray[np.float32]
    """[sets, draws, N] received power over the link's mean direct power, direct fading included."""
    controller_w: Floats | float = 0.0
    """[S] drawn at all times, beside `power_w`."""


@dataclass(frozen=True)
class PacketNetwork:
    """All that the slot kernel needs to know."""

    slot_s: float
    radios: tuple[CompiledRadio, ...]
    cells: Cells
    user_types: tuple[UserType, ...]
    users: Users
    links: Links
    rate: RateModel
    handover_s: float
    """Time without data after a user changes cell."""
    surfaces: SurfacePools | None = None
    """Set by the workflow, once a controller has been chosen."""
