"""A saved run, as a study sees it: its scenario, its report and its files."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from greenctl.reporting.report import Report
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import InputError

SCENARIO = "scenario.yaml"


@dataclass(frozen=True)
class SavedRun:
    """An opened run folder."""

    folder: Path
    scenario: Scenario
    report: Report
    files: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each file, by name."""

    def read(self, name: str) -> bytes:
        """Return one of the run's files, as it was saved. Raises InputError."""
        return read_checked(self.folder, name, self.files)


def read_checked(folder: Path, name: str, checksums: Mapping[str, str]) -> bytes:
    data = read_file(folder, name)
    if name in checksums and checksum(data) != checksums[name]:
        raise damaged(folder, f"{name} has changed since it was saved")
    return data


def checksum(data: bytes) -> str:
    """Return a checksum that git's conversion of line ends does not change."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def read_file(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        raise damaged(folder, f"cannot read {name}: {error.strerror}") from None


def damaged(folder: Path, reason: str) -> InputError:
    return InputError(f"the run `{folder}` is damaged: {reason}")
