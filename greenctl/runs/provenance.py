"""What a result depends on beside its scenario: data files and greenctl's own code."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import greenctl
from greenctl.reporting.saved_run import checksum
from greenctl.support.folders import tables_in
from greenctl.support.problems import InputError
from greenctl.tables.stamps import Stamps, stamps_of

_NUMERICAL_LIBRARIES = ("numpy", "numba", "scipy", "torch", "scikit-learn")


@cache
def _sources() -> list[Path]:
    package = Path(greenctl.__file__).parent
    return sorted(package.rglob("*.py"), key=lambda path: path.relative_to(package).as_posix())


def source_digest() -> str:
    """Return a digest of greenctl's source, which an editable install can change at any time."""
    return _source_digest(stamps_of(_sources()))


@cache
def _source_digest(stamps: Stamps) -> str:
    checksums = (checksum(path.read_bytes()) for path in _sources() if path.exists())
    return hashlib.sha256("".join(checksums).encode()).hexdigest()


def code_identity() -> list[str]:
    """Return what tells this code from any other that might give other results."""
    return [source_digest(), *map(version, _NUMERICAL_LIBRARIES)]


class InputWatch:
    """Notices a change to some files or folders, or to the source, even one that is undone."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._seen = {path: _state(path) for path in [*paths, *_sources()]}

    def check(self) -> None:
        """Raise InputError if anything has changed since the watch began."""
        for path, state in self._seen.items():
            if _state(path) != state:
                raise InputError(
                    f"`{path}` changed during the sweep, and results from before and after are "
                    "never mixed: run the command again"
                )


def _state(path: Path) -> Stamps:
    return stamps_of(tables_in(path) if path.is_dir() else [path])
