"""SplitMix64, written so that numpy runs it on arrays and numba compiles it for scalars."""

from typing import Any

import numpy as np

STRIDE = np.uint64(0x9E3779B97F4A7C15)


def mix(state: Any) -> Any:
    """Return the generator's output for a state, which advances by STRIDE."""
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
