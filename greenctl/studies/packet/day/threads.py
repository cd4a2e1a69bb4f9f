"""Working on several periods at once. The kernel releases Python's lock, so threads will do."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")

USERS_AT_ONCE = 80_000
"""Each thread holds its own copies of the network, so large networks get fewer threads."""


def threads_for(users: int) -> int:
    return max(min(vars(numba.config)["NUMBA_NUM_THREADS"], USERS_AT_ONCE // max(users, 1)), 1)


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    """Yield the results in the items' order."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for the rest.
