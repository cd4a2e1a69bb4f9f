"""The day of a standing plan: whole hours, or the export's own periods where those are longer."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import DAY_S, HOUR_S, Clock

DAY_KINDS = ("working", "weekend")
"""Holidays are of the second kind."""


@dataclass(frozen=True)
class Slots:
    """Equal stretches round the wall clock. A period belongs to the one in which it starts."""

    count: int
    first_s: int
    """When the first begins after midnight: 1800 for hourly counters on the half hour."""

    @classmethod
    def of(cls, clock: Clock) -> "Slots":
        count = max(n for n in range(1, 25) if 24 % n == 0 and (n <= clock.per_day or n == 1))
        is_whole = clock.step_s >= HOUR_S and clock.step_s * count == DAY_S
        return cls(count, int(clock.wall_s[0] % clock.step_s) // 60 * 60 if is_whole else 0)

    @property
    def length_s(self) -> int:
        return DAY_S // self.count

    def covering(self, seconds: float) -> int:
        return ceil(seconds / self.length_s - 1e-9)

    def at(self, wall_s: NDArray[np.int64]) -> NDArray[np.int64]:
        return (wall_s - self.first_s) % DAY_S // self.length_s

    def of_times(self, clock: Clock) -> NDArray[np.int64]:
        """Return the slot of each period of a day, from midnight."""
        return self.at(np.arange(clock.per_day) * clock.step_s + clock.wall_s[0] % clock.step_s)

    def span(self, first: int, stop: int) -> tuple[str, str]:
        """Return from when until when these slots last. `stop` may lie in the next day."""
        if stop - first == self.count:
            return "00:00", "24:00"
        start, end = ((self.first_s + n * self.length_s) % DAY_S // 60 for n in (first, stop))
        return f"{start // 60:02}:{start % 60:02}", "{:02}:{:02}".format(*divmod(end or 1440, 60))

    def stretches(self, values: list[int]) -> list[tuple[int, int]]:
        """Return the first slot and the end of each run of equal values, round the clock."""
        firsts = [slot for slot in range(self.count) if values[slot] != values[slot - 1]] or [0]
        return list(zip(firsts, [*firsts[1:], firsts[0] + self.count], strict=True))
