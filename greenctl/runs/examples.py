"""`init`: a scenario to start from, with the files that it needs."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from greenctl.runs.file_search import find_files
from greenctl.scenario.inheritance import read_layers, read_tree
from greenctl.scenario.json_schema import schema_text
from greenctl.scenario.values import data_files
from greenctl.support.problems import InputError
from greenctl.support.saving import write_file
from greenctl.support.wording import quoted, suggestion

SCHEMA_FILE = "greenctl.schema.json"
_BINDING = re.compile(r"\A(# yaml-language-server:.*\n)?")


@dataclass(frozen=True)
class Written:
    """The scenario that `init` wrote, and what became of the files around it."""

    scenario: Path
    beside: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    """Files that it needs, which were there already with other contents."""
    notes: list[str] = field(default_factory=list)


def examples() -> dict[str, Path]:
    """Return the examples by name. A wheel has them inside the package, and a clone beside it."""
    package = Path(__file__).resolve().parent.parent
    folder = (
        package / "examples" if (package / "examples").is_dir() else package.parent / "examples"
    )
    return {path.stem: path for path in find_files([folder]) if path.parent == folder}


def summary(example: Path) -> str:
    """Return the first sentence of the comment that opens an example."""
    text = _BINDING.sub("", example.read_text(encoding="utf-8"))
    opening = re.match(r"(#.*\n)*", text)
    comment = " ".join(opening.group().replace("#", " ").split() if opening else ())
    return re.split(r"(?<!et al)\.(?: |$)|, from ", comment)[0]


def write_example(name: str, target: Path | None = None) -> Written:
    """Write an example, its bases and its data. Raises InputError."""
    known = examples()
    if name not in known:
        raise InputError(f"there is no example {quoted(name)}: {suggestion(name, known)}")
    example = known[name]
    target = _free_target(target, example.name)
    *bases, _ = read_layers(example)
    needed = {base: _bound(base.read_text(encoding="utf-8")) for base in bases}
    for file in (*bases, example):
        needed |= {data: data.read_bytes() for data in data_files(read_tree(file))}
    files = {target.parent / path.relative_to(example.parent): needed[path] for path in needed}
    if target in files:
        raise InputError(f"{quoted(name)} needs a file called `{target.name}`: choose another name")
    return _write_scenario(target, example.read_text(encoding="utf-8"), files)


def write_draft(export: Path, target: Path | None = None, **choices: Any) -> Written:
    """Write a scenario for an operator's export, and its inventory. Raises InputError."""
    from greenctl.studies.counters.ingest.draft.sample import Choices
    from greenctl.studies.counters.ingest.draft.scenario import draft_scenario

    name = Path(export.resolve().name.removesuffix(".gz")).stem
    target = _free_target(target, f"{name}.yaml")
    draft = draft_scenario(export, target, Choices(**choices))
    files = {_free_target(None, str(path)): data for path, data in draft.files.items()}
    written = _write_scenario(target, files.pop(target).decode(), files)
    return replace(written, notes=list(draft.notes))


def _free_target(target: Path | None, default_name: str) -> Path:
    """Return where a new scenario goes. Raises InputError rather than replace a file."""
    path = target / default_name if target and target.is_dir() else target or Path(default_name)
    if os.path.lexists(path):
        raise InputError(f"`{path}` exists, and nothing is replaced: name another file")
    return path


def _write_scenario(target: Path, text: str, files: dict[Path, bytes]) -> Written:
    """Write a scenario that is bound to the schema, the schema, and those `files` not yet there."""
    written = Written(target)
    for path, data in files.items():
        if not os.path.lexists(path):
            write_file(path, data)
            written.beside.append(path)
        elif path.read_bytes() != data:
            written.kept.append(path)
    write_file(target.parent / SCHEMA_FILE, schema_text().encode())
    written.beside.append(target.parent / SCHEMA_FILE)
    write_file(target, _bound(text))
    return written


def _bound(text: str) -> bytes:
    return _BINDING.sub(f"# yaml-language-server: $schema=./{SCHEMA_FILE}\n", text).encode()
