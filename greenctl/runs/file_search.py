"""Finding scenario files under folders."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from greenctl.runs.run_folder import is_run_folder
from greenctl.support.problems import InputError

SNAPSHOT_SUFFIX = ".snapshot.yaml"


def find_files(paths: Sequence[Path], exclude: Sequence[str] = ()) -> list[Path]:
    """Return the files named, and those under the folders named. Raises InputError for none."""
    found = (file for path in paths for file in _search(path))
    files = {
        os.path.realpath(file): file
        for file in found
        if not file.name.endswith(SNAPSHOT_SUFFIX) and not _excluded(file, exclude)
    }
    if not files:
        raise InputError(f"no scenario file in {', '.join(f'`{path}`' for path in paths)}")
    return list(files.values())


def _excluded(file: Path, patterns: Sequence[str]) -> bool:
    """Tell whether a pattern matches the file or a folder above it, by path or by name."""
    forms = [form for path in (file, *file.parents) for form in (path.as_posix(), path.name)]
    tidy = [Path(pattern).as_posix() for pattern in patterns]
    return any(form == p or fnmatchcase(form, p) for form in forms for p in tidy)


def _search(top: Path) -> Iterator[Path]:
    if not os.path.isdir(top):  # noqa: PTH112  # never raises
        yield top
    for folder, subfolders, names in os.walk(top):
        if is_run_folder(Path(folder)) or "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            is_yaml = name.lower().endswith((".yaml", ".yml"))
            if is_yaml and not name.startswith("."):
                yield Path(folder, name)
