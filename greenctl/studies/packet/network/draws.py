"""Random numbers that depend only on what they are for.

Adding a user or a site, or working in other batches, leaves all other draws as they were.
"""

import hashlib

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenctl.support.arrays import Floats
from greenctl.support.random_streams import STRIDE, mix

Keys = NDArray[np.uint64]


def key_of(*parts: object) -> Keys:
    """Return the key, of shape [1], of whatever `parts` name."""
    digest = hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest()
    return np.frombuffer(digest, dtype="<u8")


def combine(keys: Keys, others: ArrayLike) -> Keys:
    """Return a key for each pair, by SplitMix64. The arguments broadcast."""
    return mix(keys + (np.asarray(others).astype(np.uint64) + np.ones(1, np.uint64)) * STRIDE)


def uniform(keys: Keys, purpose: str) -> Floats:
    """Return one draw from (0, 1) for each key."""
    bits = combine(keys, key_of(purpose)) >> np.uint64(12)
    return (bits.view(np.int64) + 0.5) / 2.0**52


def normal(keys: Keys, purpose: str) -> Floats:
    """Return one standard normal draw for each key."""
    radius = np.sqrt(-2 * np.log(uniform(keys, f"{purpose} radius")))
    return radius * np.cos(2 * np.pi * uniform(keys, f"{purpose} angle"))
