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
class Zoom:
    """One coverage size."""

    name: str
    active_w: float
    tx_ratio: float
    """Transmit power over the nominal level's."""
    radius_m: float | None


@dataclass(frozen=True)
class CompiledRadio:
    """A radio as some cells use it. Level 0 is awake, and levels get cheaper from there."""

    name: str
    level_names: tuple[str, ...]
    """"idle", then the sleep levels that `control` allows."""
    level_w: tuple[float, ...]
    hold_s: tuple[float, ...]
    moves: tuple[Move, ...]
    zooms: tuple[Zoom, ...]
    """By growing coverage. With zoom control off, only the level that the cell holds."""
    nominal_zoom: int
    can_idle: bool
    """If not, an awake cell draws its zoom level's `active_w` throughout, whatever `level_w[0]`."""
    ssb_period_s: float
    """The cell is awake at each multiple of this, a whole number of slots; 0 for never."""
    ssb_s: float
    """How long it then draws the nominal `active_w` and sends no data."""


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


@dataclass(frozen=True)
class Links:
    """Each user's cells. SNRs are linear means per layer, at the cell's nominal zoom."""

    cell: Ints
    """[U, K] cells that cover the user at some zoom, strongest first, padded with -1.

    With association control off, K is 1. A user whom nothing covers has only padding.
    """
    snr: Floats
    """[U, K]."""
    path_gain: Floats
    """[U, K] mean received over transmitted power, antenna and walls included."""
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
    surfaces: SurfacePools | None = None
    """Set by the workflow, once a controller has been chosen."""
