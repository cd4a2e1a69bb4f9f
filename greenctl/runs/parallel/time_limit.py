"""A limit on a run's time."""

import faulthandler
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_LONGEST_LIMIT_S = 1e6


@contextmanager
def time_limit(limit_s: float) -> Iterator[None]:
    """End the process at the limit, by a watchdog that compiled code cannot hold up.

    Compiling is kept off the clock, so that a cold cache on a CI runner fails no test.
    """
    from numba.core import event

    class Clock(event.Listener):
        stops, left_s, since = 1, min(limit_s, _LONGEST_LIMIT_S), 0.0

        def on_start(self, _: Any) -> None:
            self.stops += 1
            if self.stops == 1:
                faulthandler.cancel_dump_traceback_later()
                self.left_s -= time.perf_counter() - self.since

        def on_end(self, _: Any) -> None:
            self.stops -= 1
            if self.stops == 0:
                self.since = time.perf_counter()
                faulthandler.dump_traceback_later(max(self.left_s, 1e-3), exit=True, file=nowhere)

    clock = Clock()
    with (
        Path(os.devnull).open("w") as nowhere,
        event.install_listener("numba:compiler_lock", clock),
    ):
        clock.on_end(None)
        try:
            yield
        finally:
            clock.on_start(None)
