"""Whole users from a mix of shares."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray


def split_counts(counts: ArrayLike, shares: Iterable[float]) -> NDArray[np.int64]:
    """Split by largest remainder, ties to the earlier type. Adds a last axis for the types."""
    weights = np.fromiter(shares, dtype=float)
    total = np.asarray(counts, dtype=np.int64)[..., None]
    # Rounded, so that remainders that are equal on paper tie.
    quota = (total * (weights / weights.sum())).round(7)
    whole = np.floor(quota).astype(np.int64)
    order = np.argsort((whole - quota).round(7), axis=-1, kind="stable")
    left_over = total - whole.sum(axis=-1, keepdims=True)
    return whole + (np.argsort(order, axis=-1) < left_over)


def split_users(count: int, mix: Mapping[str, float]) -> dict[str, int]:
    """Split one group's users among its types."""
    return dict(zip(mix, split_counts(count, mix.values()).tolist(), strict=True))
