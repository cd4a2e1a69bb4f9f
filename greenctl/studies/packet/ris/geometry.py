"""The mean paths from cells by way of a surface to users.

Axes: N links, H hops, G elements. A hop to an element at distance d has the line of sight
sqrt(beta K / (K + 1)) d^(-los_exponent / 2) e^(-j 2 pi d / wavelength), and a scattered part of
power d^-nlos_exponent / (K + 1) (eqs. 1 to 3). Each element has its own d, so the near field is
exact. Only a band without a frequency, which gives the surface no size, takes plane waves.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from greenctl.radio.carriers import compile_carrier
from greenctl.radio.geometry import toward, wrapped
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.surfaces import Surface
from greenctl.studies.packet.network.deployment import Deployment, deploy
from greenctl.studies.packet.network.packet_network import Users
from greenctl.studies.packet.network.propagation import linear
from greenctl.studies.packet.network.tr38901 import LIGHT_M_PER_NS
from greenctl.studies.packet.ris.channel import Hops
from greenctl.support.arrays import Floats, Ints

POWER_LAW_REFERENCE_DB = -10
COLUMNS_PER_SAMPLE, MOST_SAMPLES = 128, 16


class Reflections(NamedTuple):
    """Some links' ways over a surface, as `SurfaceLinks` holds them."""

    hops: Hops
    cell_hop: Ints
    user_hop: Ints
    factor: Floats
    """[N] the amplitude that a link gains or loses outside its hops: antenna, walls, frequency."""


class _Ends(NamedTuple):
    """The cells and users of some links, as a surface sees them."""

    offset_m: Floats
    """[H, 3] from its centre: to the right, upward, and along its normal."""
    wavelength_m: Floats
    """[H], or NaN."""
    cell_hop: Ints
    user_hop: Ints
    factor: Floats


@dataclass(frozen=True)
class Geometry:
    """Where the C cells and U users are."""

    deployment: Deployment
    ghz: Floats
    """[C] NaN where the band gives no frequency."""
    user_position_m: Floats
    """[U, 2]."""
    user_height_m: Floats
    """[U]."""
    wall_gain: Floats
    """[U]."""

    @cached_property
    def is_power_law(self) -> bool:
        """Whether paths have 0 dB at 1 m and no heights."""
        return bool(np.isnan(self.deployment.antennas.height_m).any())

    @cached_property
    def wavelength_m(self) -> Floats:
        """[C]."""
        return LIGHT_M_PER_NS / self.ghz

    @property
    def free_space_gain(self) -> Floats:
        """[C] at 1 m: (wavelength / 4 pi)^2."""
        return (self.wavelength_m / (4 * np.pi)) ** 2

    def amplitude(self, surface: Surface, cell: Ints, user: Ints) -> Floats:
        """Return [N] the amplitude of all reflections in phase, from a few elements' distances."""
        samples = min(-(-surface.columns // COLUMNS_PER_SAMPLE), MOST_SAMPLES)
        across = surface.columns * ((np.arange(samples) + 0.5) / samples - 0.5)
        ends = self._ends(surface, cell, user)
        distance_m = _distances(ends, np.column_stack([across, np.zeros(samples)]))[0]
        rms = np.hypot(*self._amplitudes(surface, distance_m))
        mean = (rms[ends.cell_hop] * rms[ends.user_hop]).mean(axis=1)
        return surface.elements * ends.factor * mean

    def paths(self, surface: Surface, cell: Ints, user: Ints) -> Reflections:
        """Return the paths of the links from each of `cell` to each of `user`."""
        ends = self._ends(surface, cell, user)
        row, column = np.divmod(np.arange(surface.elements), surface.columns)
        places = np.column_stack([column - (surface.columns - 1) / 2, row - (surface.rows - 1) / 2])
        distance_m, phase = _distances(ends, places)
        los, scatter = self._amplitudes(surface, distance_m)
        rms = np.sqrt(np.mean(los**2 + scatter**2, axis=1, keepdims=True))
        hops = Hops(
            los=(los / rms * np.exp(-1j * phase)).astype(np.complex64),
            scatter=(scatter / rms).astype(np.float32),
            rms=rms[:, 0],
        )
        return Reflections(hops, ends.cell_hop, ends.user_hop, ends.factor)

    def _ends(self, surface: Surface, cell: Ints, user: Ints) -> _Ends:
        cells, cell_hop = np.unique(cell, return_inverse=True)
        # A user has a hop of its own on each frequency.
        bands, band = np.unique(self.wavelength_m[cells], return_inverse=True)
        pairs, user_hop = np.unique(user * len(bands) + band[cell_hop], return_inverse=True)
        users, user_band = np.divmod(pairs, max(len(bands), 1))
        user_hop += len(cells)
        antennas, facing_deg = self.deployment.antennas, surface.azimuth_deg or 0
        points = np.vstack([self.deployment.position_m[cells], self.user_position_m[users]])
        ground = wrapped(points - (surface.x_m, surface.y_m), self.deployment.shifts_m)
        right, ahead = toward(np.array([facing_deg + 90.0, facing_deg])) @ ground.T
        up = np.concatenate([antennas.height_m[cells], self.user_height_m[users]])
        up = np.zeros_like(up) if self.is_power_law else up - surface.height_m

        in_front = (ahead > 0) | (surface.azimuth_deg is None)
        antenna_db = antennas.gain_db(cells, -ground[: len(cells)], np.array(surface.height_m))
        gain = 10 ** (antenna_db[cell_hop] / 10) * self.wall_gain[user]
        factor = np.sqrt(gain) * in_front[cell_hop] * in_front[user_hop]
        if not self.is_power_law:
            stated_db = surface.reference_gain_db
            factor *= self.free_space_gain[cell] if stated_db is None else linear(stated_db)
        wavelength_m = bands[np.concatenate([band, user_band])]
        return _Ends(np.column_stack([right, up, ahead]), wavelength_m, cell_hop, user_hop, factor)

    def _amplitudes(self, surface: Surface, distance_m: Floats) -> tuple[Floats, Floats]:
        """Return those of the line of sight and of the scattered part."""
        stated_db, rician = surface.reference_gain_db, linear(surface.rician_k_db)
        los_db = POWER_LAW_REFERENCE_DB if stated_db is None else stated_db
        los_gain = linear(los_db) if self.is_power_law else 1.0
        return (
            np.sqrt(los_gain * rician / (rician + 1)) * distance_m ** (-surface.los_exponent / 2),
            np.sqrt(1 / (rician + 1)) * distance_m ** (-surface.nlos_exponent / 2),
        )


def _distances(ends: _Ends, places: Floats) -> tuple[Floats, Floats]:
    """Return [H, G] distances of at least 1 m, and phase lags in radians behind the centre.

    `places` is [G, 2]: to the right of the centre and above it, in half wavelengths.
    """
    pitch_m = np.nan_to_num(ends.wavelength_m)[:, None] / 2
    centre_m = np.linalg.norm(ends.offset_m, axis=1, keepdims=True)
    # This is (d^2 - centre^2) / pitch, which also holds for a pitch of 0: a plane wave.
    excess = pitch_m * (places**2).sum(axis=1) - 2 * ends.offset_m[:, :2] @ places.T
    distance_m = np.sqrt(np.maximum(centre_m**2 + pitch_m * excess, 0))
    return np.maximum(distance_m, 1), np.pi * excess / np.maximum(distance_m + centre_m, 1e-9)


def locate_nodes(scenario: Scenario, users: Users) -> Geometry:
    """Return the geometry of a scenario's packet study."""
    deployment = deploy(scenario)
    hz = {name: compile_carrier(name, band).centre_hz for name, band in scenario.bands.items()}
    ghz = np.array([hz[cell.template.band] for cell in deployment.cells], float) / 1e9
    return Geometry(deployment, ghz, users.position_m, users.height_m, users.wall_gain)
