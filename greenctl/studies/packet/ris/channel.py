"""The channel through a surface (eqs. 1 to 6), relative to each link's mean direct path.

Axes: B cases, L links, G elements. The cells' and users' antennas count as single ones.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.surfaces import Surface
from greenctl.studies.packet.ris.elements import Responses, grid_responses
from greenctl.support.arrays import Floats, Ints

Complexes = NDArray[np.complex64]
Settings = NDArray[np.uint8]
"""[B, G] each element's place on its grid of phases."""

MAX_STEERED = 3


@dataclass(frozen=True)
class Channels:
    """Cases for a controller. A link receives `direct + sum(cascade x response)`."""

    direct: Complexes
    """[B, L]."""
    cascade: Complexes
    """[B, L, G] by way of each element."""
    snr: Floats
    """[B, L] for a received amplitude of 1."""

    def select(self, sets: Ints) -> "Channels":
        """Return one case for each of these cases and each row of links in `sets`."""
        size, elements = sets.shape[1], self.cascade.shape[2]
        return Channels(
            self.direct.take(sets, axis=1).reshape(-1, size),
            self.cascade.take(sets, axis=1).reshape(-1, size, elements),
            self.snr.take(sets, axis=1).reshape(-1, size),
        )

    def power(self, coefficients: Responses | Complexes) -> NDArray[np.float32]:
        """Return the [B, M, L] received powers under [B, M, G] reflection coefficients."""
        reflected = coefficients.astype(np.complex64, copy=False) @ self.cascade.swapaxes(1, 2)
        return np.abs(self.direct[:, None] + reflected) ** 2

    def rates(self, coefficients: Responses | Complexes) -> Floats:
        """Return the [B, L] Shannon rates in bit/s/Hz under [B, G] reflection coefficients."""
        return np.log2(1 + self.snr * self.power(coefficients[:, None])[:, 0])


@dataclass(frozen=True)
class Hops:
    """The H paths between a surface and its cells and users.

    Each is scaled to unit power, which keeps distant surfaces within single precision.
    """

    los: Complexes
    """[H, G] the line of sight."""
    scatter: NDArray[np.float32]
    """[H, G] the root mean square amplitude of the scattered part."""
    rms: Floats
    """[H] the amplitude that both are relative to."""


@dataclass(frozen=True)
class SurfaceLinks:
    """A surface with the N links that belong to it."""

    name: str
    surface: Surface
    hops: Hops
    """Links of one cell, or of one user on one frequency, share a hop."""
    cell_hop: Ints
    """[N] index into `hops`."""
    user_hop: Ints
    """[N] index into `hops`."""
    user: Ints
    """[N] whom each link serves."""
    scale: Floats
    """[N] turns the product of two hops into a share of the direct path's mean amplitude."""
    snr: Floats
    """[N] of the direct path."""
    rayleigh: bool

    @property
    def controller(self) -> str:
        return self.surface.controller or "best"

    @cached_property
    def responses(self) -> Responses:
        return grid_responses(self.surface.phase_bits, self.surface.amplitude)

    def draw_direct(self, draws: int, rng: np.random.Generator) -> Complexes:
        """Return [draws, N] direct paths, stratified so that a few stand for the distribution."""
        shape = (draws, len(self.snr))
        strata = rng.permuted(np.indices(shape)[0], axis=0)
        power = -np.log1p(-(strata + rng.random(shape)) / draws) if self.rayleigh else 1.0
        return (np.sqrt(power) * np.exp(2j * np.pi * rng.random(shape))).astype(np.complex64)

    def draw(self, direct: Complexes, rng: np.random.Generator) -> Channels:
        """Return a draw of the reflected paths beside each row of the [B, N] `direct`.

        Each hop is Rician (eq. 1): h = los + scatter x CN(0, 1).
        """
        hops, elements = self.hops, self.surface.elements
        normal = rng.standard_normal((len(direct), len(hops.los), 2 * elements), dtype=np.float32)
        paths = normal.view(np.complex64)
        paths *= hops.scatter * np.float32(0.5**0.5)
        paths += hops.los
        cascade = paths.take(self.cell_hop, axis=1) * paths.take(self.user_hop, axis=1)
        size = self.scale * hops.rms[self.cell_hop] * hops.rms[self.user_hop]
        cascade *= size.astype(np.float32)[:, None]
        return Channels(direct, cascade, np.tile(self.snr, (len(direct), 1)))
