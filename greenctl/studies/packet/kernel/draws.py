"""Counter-based random draws: a value depends on its key and counter, not on what came before."""

import math
from typing import Any

import numpy as np

from greenctl.support.jit import inlined
from greenctl.support.random_streams import STRIDE, mix

_mix = inlined(mix)


@inlined
def scramble(key: Any, counter: Any) -> Any:
    """Return output number `counter` of the SplitMix64 generator seeded with `key`."""
    return _mix(np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * STRIDE)


@inlined
def uniform(key: Any, counter: Any) -> float:
    """Draw from (0, 1), on a grid of 2^32 values."""
    return (float(np.int64(scramble(key, counter) >> np.uint64(32))) + 0.5) * 2.0**-32


@inlined
def exponential(key: Any, counter: Any) -> float:
    """Draw with mean 1: a Poisson gap, or the power of a Rayleigh fade."""
    return -math.log(uniform(key, counter))


LARGEST_EXPONENTIAL = 33 * math.log(2)
