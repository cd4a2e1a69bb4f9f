"""How pessimistic the deadline guard is, and the link rates that follow from that."""

from typing import NamedTuple

import numpy as np

from greenctl.network.packet_network import Floats, RateModel


class Caution(NamedTuple):
    """One setting of the guard."""

    deviations: float
    """Standard deviations of the fading rate to allow for."""
    interference: float
    """The share of the other cells' power to expect."""
    stretch: float
    """A factor on sending times, for the packets that arrive meanwhile."""
    margin: float
    """The share of each deadline to leave unused."""


CAUTIONS = (
    Caution(0, 0, 1, 0),
    Caution(1.5, 0.03, 1, 0),
    Caution(3, 0.1, 1, 0),
    Caution(4, 0.2, 1.1, 0),
    Caution(5, 0.35, 1.25, 0.02),
    Caution(5, 0.5, 1.5, 0.05),
    Caution(5, 0.75, 1.75, 0.1),
    Caution(5, 1, 2, 0.2),
    Caution(5, 1, 2, 0.35),
    Caution(5, 1, 2, 0.5),
    Caution(5, 1, 2, 0.7),
    Caution(5, 1, 2, 1),
)
"""From boldest to most careful. The last never lets a packet wait."""

USUAL_CAUTION = CAUTIONS[3]

_QUANTILES = (np.arange(256) + 0.5) / 256
_SINR_GRID = np.logspace(-5, 15, 801)
_LEAST_EFFICIENCY = 1e-3


def efficiency(rate: RateModel, sinr: Floats) -> Floats:
    """Return bit/s/Hz at a fixed SINR."""
    capped = np.minimum(rate.attenuation * np.log2(1 + sinr), rate.max_efficiency)
    return np.where(sinr < rate.min_sinr, 0.0, capped)


def faded_efficiency(rate: RateModel, sinr: Floats) -> tuple[Floats, Floats]:
    """Return the mean and standard deviation of bit/s/Hz over the fading, at a mean SINR."""
    if not rate.rayleigh:
        return np.maximum(efficiency(rate, sinr), _LEAST_EFFICIENCY), np.zeros_like(sinr)
    samples = efficiency(rate, _SINR_GRID[:, None] * -np.log(_QUANTILES))
    at, grid = np.log(np.maximum(sinr, _SINR_GRID[0])), np.log(_SINR_GRID)
    mean = np.maximum(np.interp(at, grid, samples.mean(axis=1)), _LEAST_EFFICIENCY)
    return mean, np.interp(at, grid, samples.std(axis=1))
