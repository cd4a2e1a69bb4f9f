"""The one decision on which of several policies an operator should prefer."""

import math
from collections.abc import Mapping
from typing import NamedTuple


class Standing(NamedTuple):
    """What a verdict needs to know of a policy."""

    power_w: float
    """Mean power, or `priced_power_w` where throughput has a price."""
    met: bool
    """Whether it keeps every QoS limit."""


def priced_power_w(power_w: float, throughput_loss_pct: float, price_pct: float) -> float:
    """Return the power with lost throughput charged for: P x (T / T0) ^ log2(1 - price).

    Two policies then tie if one has half the throughput and draws `price_pct` less.
    """
    kept = max(1 - throughput_loss_pct / 100, 1e-9)
    return power_w * math.pow(kept, math.log2(1 - price_pct / 100))


def best_of(standings: Mapping[str, Standing]) -> str | None:
    """Return the policy that draws least among those that keep QoS; the first of equals."""
    keeping = (name for name, standing in standings.items() if standing.met)
    return min(keeping, key=lambda name: standings[name].power_w, default=None)


def better_baseline(own: Standing, baselines: Mapping[str, Standing]) -> str | None:
    """Return the best baseline, if it draws less than `own` or `own` misses QoS."""
    best = best_of(baselines)
    if best is None or not own.met:
        return best
    rival_w = baselines[best].power_w
    return best if rival_w < own.power_w and not math.isclose(rival_w, own.power_w) else None
