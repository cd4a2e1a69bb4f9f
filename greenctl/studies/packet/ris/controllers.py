"""The controllers that need no training."""

from collections.abc import Callable

import numpy as np

from greenctl.studies.packet.ris.ascent import ascent_settings
from greenctl.studies.packet.ris.channel import Channels, Settings
from greenctl.studies.packet.ris.elements import Responses
from greenctl.studies.packet.ris.exact import exact_settings

Controller = Callable[[Channels, Responses], Settings]
"""Chooses one configuration for each case, for all of the case's links at once."""


def best_settings(channels: Channels, responses: Responses) -> Settings:
    """Return the exact optimum for one link, and coordinate ascent's result for several."""
    solve = exact_settings if channels.direct.shape[1] == 1 else ascent_settings
    return solve(channels, responses)


def random_controller(rng: np.random.Generator) -> Controller:
    """Return a controller that ignores the channel."""

    def choose(channels: Channels, responses: Responses) -> Settings:
        cases, _, elements = channels.cascade.shape
        return rng.integers(len(responses), size=(cases, elements), dtype=np.uint8)

    return choose
