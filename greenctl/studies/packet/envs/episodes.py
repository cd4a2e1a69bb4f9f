"""What all environments share: episodes on training traffic, their seeds, and their pictures."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.problems import InputError
from greenctl.support.wording import quoted

Seeds = int | Sequence[int | None] | None


class Episodes:
    """Run i of a batch seeded with s meets the traffic of a single run seeded with s + i."""

    def __init__(self, runs: Runs, begin: Callable[[int, int], None]) -> None:
        self.runs, self._begin = runs, begin
        self._seeds = [runs.seed + index for index in range(runs.count)]
        self._counts = [0] * runs.count
        self._has_begun = False

    def restart(self, indices: Iterable[int], seed: Seeds = None) -> None:
        """Begin each of these runs' next episode, or its first with a new seed."""
        seeds = self._each(seed)
        for index in indices if self._has_begun else range(self.runs.count):
            if (own := seeds[index]) is not None:
                self._seeds[index], self._counts[index] = int(own), 0
            self.runs.seed = self._seeds[index]
            self._begin(index, self._counts[index])
            self._counts[index] += 1
        self._has_begun = True

    def _each(self, seed: Any) -> Sequence[int | None]:
        count = self.runs.count
        if seed is None:
            return [None] * count
        seeds = list(seed) if isinstance(seed, Iterable) else [seed]
        for one in seeds:
            if one is not None and not (isinstance(one, Integral) and int(one) >= 0):
                raise InputError(f"a seed must be a whole number from 0, not {quoted(repr(one))}")
        if not isinstance(seed, Iterable):
            return range(seed, seed + count)
        if len(seeds) != count:
            raise InputError(f"{len(seeds)} seeds were given for {count} environments")
        return seeds

    def check_begun(self) -> None:
        if not self._has_begun:
            raise ResetNeeded("call reset() first")

    def image(self, index: int, render_mode: str | None) -> NDArray[np.uint8] | None:
        if render_mode is None:
            return None
        from greenctl.studies.packet.envs.picture import picture

        self.check_begun()
        return picture(self.runs, index)

    def mean_power_w(self, index: int | slice = slice(None)) -> float:
        sim = self.runs.sim
        return float(sim.cells["energy"][index].sum() / max(sim.run["now"][index].sum(), 1))
