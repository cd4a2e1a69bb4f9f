"""Writing files and folders whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from greenctl.support.problems import InputError

_PARTIAL = ".partial-"


def is_free(folder: Path) -> bool:
    """Tell whether there is nothing at `folder`, or only what a killed write left in it."""
    if not folder.is_dir():
        return not folder.exists()
    return all(entry.name.startswith(_PARTIAL) for entry in folder.iterdir())


def check_free(folder: Path) -> None:
    """Raise InputError unless a folder can be written there without replacing anything."""
    with _writing(folder):
        if not is_free(folder):
            raise InputError(f"`{folder}` is in use, and nothing is replaced: name a new folder")
        nearest = next(p for p in (folder.absolute(), *folder.absolute().parents) if p.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"cannot write `{folder}`: `{nearest}` is not a writable folder")


def unused(folder: Path) -> Path:
    """Return `folder`, or if that exists the first of `folder-2`, `folder-3`... that does not."""
    numbered = (Path(f"{folder}-{n}") if n > 1 else folder for n in count(1))
    return next(path for path in numbered if not os.path.lexists(path))


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write a new folder, or fill an empty one. The last of `files` is the last to appear."""
    check_free(folder)
    # An empty folder may be a mount point or the working folder, so it is filled, not replaced.
    in_place = folder.exists()
    staging = _partial(folder / "files" if in_place else folder)
    with _writing(folder):
        try:
            for name, data in files.items():
                _write(staging / name, data)
            if in_place:
                _move_all(list(dict.fromkeys(Path(n).parts[0] for n in files)), staging, folder)
            else:
                staging.rename(folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _move_all(names: list[str], source: Path, target: Path) -> None:
    try:
        for name in names:
            (source / name).rename(target / name)
    except BaseException:
        for name in (name for name in names if not (source / name).exists()):
            (target / name).rename(source / name)
        raise


def write_file(path: Path, data: bytes) -> None:
    """Write or replace one file."""
    staging = _partial(path)
    with _writing(path):
        # A link, a pipe or a device is written through, and stays what it is.
        if path.is_symlink() or (path.exists() and not path.is_file()):
            path.write_bytes(data)
            return
        try:
            _write(staging, data)
            staging.replace(path)
        finally:
            with suppress(OSError):
                staging.unlink()


def _partial(path: Path) -> Path:
    return path.parent / f"{_PARTIAL}{secrets.token_hex(6)}"


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write `{path}`: {error.strerror or error}") from None
