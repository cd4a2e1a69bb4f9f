"""From SINR to spectral efficiency."""

import math
from functools import lru_cache

import numpy as np

from greenctl.scenario.models.channel import Channel
from greenctl.studies.packet.network.packet_network import RateModel
from greenctl.studies.packet.network.propagation import MODELS, linear
from greenctl.support.arrays import Floats

LEAST_EFFICIENCY = 1e-3
"""Stands in for no rate at all, so that sending times stay finite."""
_QUANTILES = (np.arange(256) + 0.5) / 256
_SINR_GRID = np.logspace(-5, 15, 801)


def compile_rate(channel: Channel) -> RateModel:
    """Return the rate model. The attenuated one is that of TR 36.942 annex A."""
    wideband = MODELS[channel.model].wideband
    attenuated = wideband if channel.rate is None else channel.rate == "attenuated"
    attenuation, cap, least = (0.6, 4.4, linear(-10)) if attenuated else (1.0, math.inf, 0.0)
    return RateModel(
        attenuation=channel.rate_attenuation or attenuation,
        max_efficiency=channel.max_bits_per_hz or cap,
        min_sinr=least if channel.min_sinr_db is None else linear(channel.min_sinr_db),
        rayleigh=not wideband if channel.fading is None else channel.fading == "rayleigh",
    )


def efficiency(rate: RateModel, sinr: Floats) -> Floats:
    """Return one layer's bit/s/Hz at a linear SINR of any shape (TR 36.942 annex A.1).

    efficiency = min(attenuation x log2(1 + SINR), max_efficiency), and 0 below min_sinr
    """
    capped = np.minimum(rate.attenuation * np.log2(1 + sinr), rate.max_efficiency)
    return np.where(sinr < rate.min_sinr, 0.0, capped)


@lru_cache(maxsize=8)
def _over_fading(rate: RateModel) -> tuple[Floats, Floats]:
    samples = efficiency(rate, _SINR_GRID[:, None] * -np.log(_QUANTILES))
    return samples.mean(axis=1), samples.std(axis=1)


def faded_efficiency(rate: RateModel, sinr: Floats) -> tuple[Floats, Floats]:
    """Return the mean and standard deviation of bit/s/Hz over the fading, at a mean SINR."""
    if not rate.rayleigh:
        return np.maximum(efficiency(rate, sinr), LEAST_EFFICIENCY), np.zeros_like(sinr)
    at, grid = np.log(np.maximum(sinr, _SINR_GRID[0])), np.log(_SINR_GRID)
    mean, deviation = (np.interp(at, grid, values) for values in _over_fading(rate))
    return np.maximum(mean, LEAST_EFFICIENCY), deviation
