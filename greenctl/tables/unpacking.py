"""The bytes of files and of archives' members, unpacked a block at a time."""

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from stat import S_ISREG
from typing import IO, NamedTuple

from greenctl.tables.errors import TableError

MAX_FILE_BYTES = 4 << 30
BLOCK_BYTES = 8 << 20
SPLIT_HINT = "split it, or leave out columns that are not needed"
_BEST_DEFLATE_RATIO = 1032
_SMALL_BYTES = 1 << 16
_READ_AHEAD_BYTES = 1 << 17
_FAILURES = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
"""zipfile raises RuntimeError for a password, or for a method of packing that it lacks."""


class Part(NamedTuple):
    """A file, or a member of a zip archive."""

    file: Path
    member: str | None = None

    @property
    def path(self) -> Path:
        return self.file if self.member is None else self.file / self.member.lstrip("/")

    @property
    def name(self) -> str:
        return self.path.name


def archive_members(file: Path) -> list[str] | None:
    """Return the files in a zip archive, or None for a workbook or any other file."""
    try:
        if not file.is_file():
            return None
        with file.open("rb") as stream:
            if stream.read(2) != b"PK" or not zipfile.is_zipfile(stream):
                return None
            members = zipfile.ZipFile(stream).infolist()
    except _FAILURES as error:
        raise _unreadable(file, error) from error
    names = [member.filename for member in members if not member.is_dir()]
    if {"[Content_Types].xml", "mimetype"}.intersection(names):
        return None
    # zipfile unpacks no more than a member's stated size.
    if sum(member.file_size for member in members) > MAX_FILE_BYTES:
        raise _too_large(file)
    return names


def contents(parts: Iterable[Part]) -> Iterator[tuple[Path, Iterator[bytes]]]:
    """Yield each part's path and blocks. Its blocks can be read until the next part is taken."""
    for file, group in groupby(parts, key=lambda part: part.file):
        first, *others = group
        try:
            if first.member is None:
                state = file.stat()
                if not S_ISREG(state.st_mode):
                    raise TableError(f"{file} is not a file", code="table-file")
                yield file, _blocks(file, partial(file.open, "rb"), state.st_size)
                continue
            with zipfile.ZipFile(file) as archive:
                for part in (first, *others):
                    member = archive.getinfo(str(part.member))
                    opener = partial(archive.open, member.filename)
                    yield part.path, _blocks(part.path, opener, member.file_size)
        except _FAILURES as error:
            raise _unreadable(file, error) from error


def _blocks(path: Path, opener: Callable[[], IO[bytes]], size: int) -> Iterator[bytes]:
    if size > MAX_FILE_BYTES:
        raise _too_large(path)
    try:
        with opener() as stream:
            start = stream.read(min(size, _SMALL_BYTES))
            is_gzipped = start.startswith(b"\x1f\x8b")
            if len(start) == size and size * _BEST_DEFLATE_RATIO <= MAX_FILE_BYTES:
                # Performance files come in their hundreds of thousands, so each step counts.
                data = gzip.decompress(start) if is_gzipped else start
                yield from (data[at : at + BLOCK_BYTES] for at in range(0, len(data), BLOCK_BYTES))
                return
            stream.seek(0)
            if is_gzipped:
                yield from _gunzipped(path, stream, opener, size)
            else:
                yield from iter(partial(stream.read, min(size, BLOCK_BYTES)), b"")
    except _FAILURES as error:
        raise _unreadable(path, error) from error


def _gunzipped(
    path: Path, stream: IO[bytes], opener: Callable[[], IO[bytes]], size: int
) -> Iterator[bytes]:
    """Unpack gzip, which does not state its size. A file that may pass the limit is measured
    first, keeping nothing, so that its refusal takes neither parsing nor memory."""
    unpacked, position, is_measured = 0, 0, False
    with gzip.GzipFile(fileobj=stream) as packed:
        while block := packed.read(BLOCK_BYTES):
            unpacked, before, position = unpacked + len(block), position, stream.tell()
            ratio = min(len(block) / max(position - before, 1), _BEST_DEFLATE_RATIO)
            expected = unpacked + (size - position + _READ_AHEAD_BYTES) * ratio
            if not is_measured and expected > MAX_FILE_BYTES / 2:
                with opener() as again, gzip.GzipFile(fileobj=again) as whole:
                    while whole.read(1 << 18):
                        if whole.tell() > MAX_FILE_BYTES:
                            raise _too_large(path)
                is_measured = True
            yield block


def _too_large(path: Path) -> TableError:
    message = f"{path} is larger than the limit of {MAX_FILE_BYTES / 2**30:g} GiB, once unpacked"
    return TableError(message, SPLIT_HINT, "table-size")


def _unreadable(path: Path, error: Exception) -> TableError:
    cause = getattr(error, "strerror", None) or error
    return TableError(f"cannot read {path}: {cause}", code="table-file")
