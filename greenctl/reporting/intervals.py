"""Confidence intervals over replications or seeds."""

import math
import statistics
from collections.abc import Sequence


def half_width_95(samples: Sequence[float]) -> float | None:
    """Return half the width of Student's 95% interval for the mean; None for a single sample."""
    from scipy.special import stdtrit

    count = len(samples)
    if count < 2:
        return None
    return float(stdtrit(count - 1, 0.975)) * statistics.stdev(samples) / math.sqrt(count)
