"""Telling whether what was read from files still holds."""

from collections.abc import Iterable
from pathlib import Path

Stamps = tuple[tuple[int, int, int], ...]


def stamps_of(paths: Iterable[Path]) -> Stamps:
    """Return what changes whenever one of the files does."""
    states = (path.stat() for path in paths if path.exists())
    return tuple((state.st_mtime_ns, state.st_ctime_ns, state.st_size) for state in states)
