"""What one element does to a signal."""

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.surfaces import Amplitude
from greenctl.support.arrays import Floats

Responses = NDArray[np.complex128]

# Abeywickrama et al., arXiv:2002.10112.
MIN_AMPLITUDE = 0.2
PHASE_OFFSET = 0.43 * np.pi
STEEPNESS = 1.6


def response(phase: Floats, amplitude: Amplitude) -> Responses:
    """Return the reflection coefficient beta e^(j phase) at each phase in radians (eq. 4).

    An ideal element has beta = 1, and a practical one
    beta = (1 - MIN_AMPLITUDE) ((sin(phase - PHASE_OFFSET) + 1) / 2)^STEEPNESS + MIN_AMPLITUDE.
    """
    turn = np.exp(1j * phase)
    if amplitude == "ideal":
        return turn
    shape = ((np.sin(phase - PHASE_OFFSET) + 1) / 2) ** STEEPNESS
    return ((1 - MIN_AMPLITUDE) * shape + MIN_AMPLITUDE) * turn


def grid_responses(phase_bits: int, amplitude: Amplitude) -> Responses:
    """Return the coefficient of each setting k, whose phase is 2 pi k / 2^bits."""
    return response(np.linspace(0, 2 * np.pi, 2**phase_bits, endpoint=False), amplitude)


def steering_efficiency(responses: Responses) -> float:
    """Return the share of its path's amplitude that a well-set element adds, on average.

    That is the mean over directions psi of max_k Re(r_k e^(-j psi)): sinc(1 / 2^bits) if ideal.
    """
    directions = np.exp(2j * np.pi * np.arange(360) / 360)
    return float(np.outer(directions, responses).real.max(axis=1).mean())


def nearest_settings(phase: NDArray[np.floating], levels: int) -> NDArray[np.uint8]:
    """Round phases to a grid of `levels`, a power of two."""
    steps = np.rint(phase * np.float32(levels / (2 * np.pi))).astype(np.int32)
    return steps.astype(np.uint8) & np.uint8(levels - 1)
