"""Two small operations, written so that the compiler can make the slot loop quick."""

import math

import numpy as np

from greenctl.support.jit import inlined

_FRACTION_BITS = 52
_BITS_OF_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


@inlined
def natural(index: int) -> int:
    """Return an index that is not negative, in a form that spares each look-up its sign test."""
    return index & 0xFFFFFFFF


@inlined
def log2(x: float) -> float:
    """Return log2(x) for x > 0, within 1e-13. Unlike a call to libm, it can be vectorized.

    With x = m 2^e, m within a factor sqrt(2) of 1, and s = (m - 1) / (m + 1):
    ln m = 2 (s + s^3/3 + s^5/5 + ...).
    """
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _BITS_OF_ROOT_HALF) >> _FRACTION_BITS
    m = np.int64(bits - (exponent << _FRACTION_BITS)).view(np.float64)
    s = (m - 1) / (m + 1)
    s2 = s * s
    s4 = s2 * s2
    low = (1 + s2 * (1 / 3)) + s4 * (1 / 5 + s2 * (1 / 7))
    high = (1 / 9 + s2 * (1 / 11)) + s4 * (1 / 13 + s2 * (1 / 15))
    return float(np.int32(exponent) + (2 / math.log(2)) * s * (low + s4 * s4 * high))
