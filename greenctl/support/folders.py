"""Which files of a folder are users' data."""

from pathlib import Path

_SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xlsm", ".parquet"}


def tables_in(folder: Path) -> list[Path]:
    """Return a folder's tables in order, without hidden files and spreadsheets' lock files."""
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "~$"))
    )
