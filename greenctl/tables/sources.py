"""Which files a user's path stands for: itself, or those in a folder or a zip archive."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from greenctl.support.folders import is_clutter, is_table, is_xml, tables_in
from greenctl.tables.errors import TableError
from greenctl.tables.unpacking import Part, archive_members, contents


@dataclass(frozen=True)
class Source:
    """What is read as one table: one file, or any number of 3GPP performance files."""

    path: Path
    """Its name in messages, such as `export.zip/L1800.csv`."""
    parts: tuple[Part, ...]

    @property
    def files(self) -> list[Path]:
        return list(dict.fromkeys(part.file for part in self.parts))


def files_in(stated: Path | Sequence[Path]) -> list[Path]:
    """Return the stated files, and the tables in the stated folders."""
    files = []
    for path in [stated] if isinstance(stated, Path) else stated:
        inside = tables_in(path) if path.is_dir() else [path]
        if not inside:
            raise TableError(f"the folder {path} holds no table", code="table-file")
        files += inside
    return list(dict.fromkeys(files))


def sources_in(stated: Path | Sequence[Path]) -> list[Source]:
    """Return the tables that the stated files, folders and archives hold."""
    parts = [part for file in files_in(stated) for part in _parts_of(file)]
    sources = [Source(part.path, (part,)) for part in parts if not is_xml(part.name)]
    xml = [part for part in parts if is_xml(part.name)]
    if sources:  # Beside other tables, XML is as likely to be a manifest.
        xml = [part for part, (_, data) in zip(xml, contents(xml), strict=True) if _counts(data)]
    if xml:
        path = stated if isinstance(stated, Path) and xml[1:] else xml[0].path
        sources.append(Source(path, tuple(xml)))
    return sources


def _counts(blocks: Iterator[bytes]) -> bool:
    return re.search(rb"meas(Collec|Data)File", next(blocks, b"")[:4096]) is not None


def _parts_of(file: Path) -> list[Part]:
    members = None if is_xml(file.name) else archive_members(file)
    if members is None:
        return [Part(file)]
    shown = [name for name in members if not any(map(is_clutter, Path(name).parts))]
    tables = [name for name in shown if is_table(Path(name).name)] if shown[1:] else shown
    if not tables:
        raise TableError(f"the archive {file} holds no table", code="table-file")
    return [Part(file, name) for name in sorted(tables)]
