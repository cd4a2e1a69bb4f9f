"""The limits in time: how often a cell may switch in a day, and how long it must stay off."""

import math
from dataclasses import dataclass

import numpy as np

from greenctl.scenario.models.day import Day
from greenctl.support.arrays import Flags, Floats, Ints


def switches(off: Flags) -> Ints:
    """Return how often each cell of [T, C] switches. The day repeats, so midnight counts."""
    return np.count_nonzero(off != np.roll(off, 1, axis=0), axis=0)


def stretches(values: Ints | Flags) -> list[Ints]:
    """Return the periods of each stretch in which [T] values stay the same, across midnight."""
    starts = np.flatnonzero(values != np.roll(values, 1))
    if not len(starts):
        return [np.arange(len(values))]
    return np.split(np.roll(np.arange(len(values)), -starts[0]), starts[1:] - starts[0])


@dataclass(frozen=True)
class SwitchingLimits:
    """When a cell may be off."""

    most_windows: int
    least_periods: int
    worth: Floats
    """[T] what a kWh counts for in each period: 1, its price or its CO2."""

    @classmethod
    def of(cls, day: Day, worth: Floats) -> "SwitchingLimits":
        return cls(day.max_switches // 2, math.ceil(day.min_off_h * len(worth) / 24 - 1e-9), worth)

    def trimmed(self, off: Flags, settled: Flags | None = None) -> Flags:
        """Return [T, C] `off` without the windows that are too short or too many.

        The windows that save most stay, but first those that reach into `settled` periods.
        """
        patterns, pattern = np.unique(off, axis=1, return_inverse=True)
        settled = np.zeros(len(off), bool) if settled is None else settled
        kept = [self._trimmed(column, settled) for column in patterns.T]
        return np.stack(kept, axis=1)[:, pattern.ravel()]

    def _trimmed(self, off: Flags, settled: Flags) -> Flags:
        # Energy that earns money is not worth saving.
        off = off & (self.worth >= 0)
        if off.all():
            return off
        windows = [w for w in stretches(off) if off[w[0]] and len(w) >= self.least_periods]
        windows.sort(key=lambda window: (not settled[window].any(), -self.worth[window].sum()))
        kept = np.zeros_like(off)
        for window in windows[: self.most_windows]:
            kept[window] = True
        return kept
