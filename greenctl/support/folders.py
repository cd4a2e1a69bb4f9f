"""Which files of a folder are users' data."""

import os
import re
from pathlib import Path

_TABLE = re.compile(r"(?i)\.(csv|tsv|txt|gz|xlsx|xlsm|parquet|zip|pcap|pcapng)$")
# TS 32.432 names a performance file by its type and start, as in A20260302.0015+0100-...
_XML = re.compile(r"(?i)\.xml(\.gz)?$|^[A-D]\d{8}\.\d{4}(?!.*\.(csv|tsv|txt|xlsx|parquet|zip))")
_NO_DATA = re.compile(r"(?i)\.|~\$|__MACOSX$|(readme|licen[cs]e)(\.|$)")


def is_clutter(name: str) -> bool:
    """Tell whether a file or folder is hidden, a spreadsheet's lock file, or a note."""
    return _NO_DATA.match(name) is not None


def is_xml(name: str) -> bool:
    return _XML.search(name) is not None


def is_table(name: str) -> bool:
    return not is_clutter(name) and (is_xml(name) or _TABLE.search(name) is not None)


def tables_in(top: Path) -> list[Path]:
    """Return a folder's tables in order, and those of its subfolders if it has none but XML."""
    files: list[Path] = []
    for place, folders, names in os.walk(top):
        folder, tables = Path(place), sorted(filter(is_table, names))
        files += [folder / name for name in tables]
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        if folder == top and not all(map(is_xml, tables)):
            break
    return files
