"""A saved run: its resolved scenario, its report, the versions, and the study's files."""

import hashlib
import json
import platform
import re
import sys
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from greenctl import __version__
from greenctl.reporting.outcome import Outcome
from greenctl.reporting.saved_run import (
    SCENARIO,
    SavedRun,
    checksum,
    damaged,
    read_checked,
    read_file,
)
from greenctl.scenario.diagnostics import ScenarioError
from greenctl.scenario.loader import build, stated_values, tree_of
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.values import data_files
from greenctl.scenario.yaml_files import dump, read_source
from greenctl.scenario.yaml_tree import parse
from greenctl.studies import parse_report
from greenctl.support.problems import InputError
from greenctl.support.saving import unused, write_folder

MANIFEST, REPORT = "run.json", "report.json"
FORMAT = 1
_LIBRARIES = ("numpy", "numba", "scipy", "polars", "torch", "sklearn", "pydantic")


class Manifest(BaseModel, defer_build=True):
    """What run.json holds. It is written last, and marks a folder as a whole run."""

    greenctl_run: int
    """The format's version."""
    versions: dict[str, str]
    files: dict[str, str]
    """The SHA-256 of each file in the folder."""
    data: dict[str, str] = {}
    """The SHA-256 of each data file that the scenario names."""


def is_run_folder(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and (folder / SCENARIO).is_file()


def default_folder(scenario: Scenario, label: str) -> Path:
    """Return an unused folder under runs/, named after the scenario and what is run."""
    name = re.sub(r"[^\w.]+", "-", f"{scenario.name[:50]}-{label}").strip(".-")
    return unused(Path("runs") / name)


def save_run(folder: Path, scenario: Scenario, outcome: Outcome) -> None:
    """Write a run folder. Raises InputError, and then leaves nothing behind."""
    write_folder(folder, run_files(scenario, outcome))


def run_files(
    scenario: Scenario, outcome: Outcome, versions: dict[str, str] | None = None
) -> dict[str, bytes]:
    """Return the contents of a run folder. `versions` are those of another process that made it."""
    files = {
        **outcome.files,
        SCENARIO: _resolved_yaml(scenario),
        REPORT: _json(outcome.report.to_dict()),
    }
    manifest = Manifest(
        greenctl_run=FORMAT,
        versions=versions or library_versions(),
        files={name: checksum(data) for name, data in files.items()},
        data=data_digests(scenario),
    )
    return files | {MANIFEST: _json(manifest.model_dump())}


def library_versions() -> dict[str, str]:
    """Return the versions of what this process has loaded."""
    loaded = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    return {"greenctl": __version__, "python": platform.python_version()} | loaded


def open_run(path: str | PathLike[str]) -> SavedRun:
    """Open a run folder. It needs nothing outside itself. Raises InputError."""
    folder = Path(path)
    if not folder.is_dir():
        problem = "is a file: name the run's folder" if folder.exists() else "does not exist"
        raise InputError(f"the run `{folder}` {problem}")
    if not (folder / MANIFEST).exists():
        raise InputError(f"`{folder}` is not a run that greenctl saved: it has no {MANIFEST}")
    stated = _read_json(folder, MANIFEST)
    version = stated.get("greenctl_run") if isinstance(stated, dict) else None
    if not isinstance(version, int):
        raise InputError(f"`{folder}` is not a run that greenctl saved: its {MANIFEST} is foreign")
    if version > FORMAT:
        raise InputError(f"the run `{folder}` has format {version}, which needs a later greenctl")
    try:
        manifest = Manifest.model_validate(stated)
    except ValidationError:
        raise damaged(folder, f"{MANIFEST} is incomplete") from None
    for name in (SCENARIO, REPORT):
        read_checked(folder, name, manifest.files)
    # The files are as they were saved, so what cannot be read in them came with a later release.
    newer = InputError(
        f"the run `{folder}` is from a newer release of greenctl than {__version__}: upgrade"
    )
    try:
        report = parse_report(_read_json(folder, REPORT))
    except ValueError:
        raise newer from None
    scenario = _read_scenario(folder)
    if scenario is None:
        raise newer
    return SavedRun(folder, scenario, report, manifest.files)


def _resolved_yaml(scenario: Scenario) -> bytes:
    values: dict[str, Any] = {"version": scenario.version, **stated_values(scenario)}
    values["simulation"] = values.get("simulation", {}) | {"seed": scenario.simulation.seed}
    return dump({key: values[key] for key in values if key not in ("tests", "variants")})


def _read_scenario(folder: Path) -> Scenario | None:
    try:
        return build(parse(read_source(folder / SCENARIO)), record=True).scenario
    except ScenarioError as error:
        raise damaged(folder, str(error)) from None


def data_digests(scenario: Scenario) -> dict[str, str]:
    """Return the SHA-256 of each data file that the scenario names."""
    stats = {file: file.stat() for file in data_files(tree_of(scenario))}
    return {str(file): _file_digest(file, s.st_size, s.st_ctime_ns) for file, s in stats.items()}


@lru_cache(maxsize=1024)
def _file_digest(path: Path, size: int, changed_ns: int) -> str:
    """Read a file once for all the runs of a sweep."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _json(value: Any) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()


def _read_json(folder: Path, name: str) -> Any:
    try:
        return json.loads(read_file(folder, name))
    except (ValueError, RecursionError):
        raise damaged(folder, f"{name} is not JSON") from None
