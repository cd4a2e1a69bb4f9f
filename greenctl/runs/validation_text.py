"""What `validate` prints."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.text import Text

from greenctl.reporting import diagnostics, github
from greenctl.reporting.console import BAD, GOOD, plain
from greenctl.runs.validation import Validated
from greenctl.scenario.diagnostics import Diagnostic
from greenctl.studies import algos_of, policies_of, studies_in
from greenctl.support.wording import counted


def as_text(files: Sequence[Validated]) -> Text:
    lines = []
    for file, found in _each_once(files):
        lines += [diagnostics.render(found)] if found else []
        style = GOOD if file.valid else BAD
        lines.append(Text.assemble(plain(f"{file.path}: "), (_verdict(file), style)))
    if len(files) > 1:
        lines.append(Text(_summary(files)))
    return Text("\n").join(lines)


def as_github(files: Sequence[Validated]) -> str:
    lines = []
    for file, found in _each_once(files):
        lines += [*map(github.annotation, found), github.log_line(f"{file.path}: {_verdict(file)}")]
    return "\n".join([*lines, _summary(files)])


def as_json(files: Sequence[Validated]) -> dict[str, Any]:
    entries = []
    for file in files:
        entry: dict[str, Any] = {"file": str(file.path), "valid": file.valid}
        if file.scenario is not None:
            entry["scenario"] = file.scenario.name
            entry["studies"] = [study.name for study in studies_in(file.scenario)]
            entry["optimizers"] = algos_of(file.scenario)
            entry["policies"] = policies_of(file.scenario)
        elif file.valid:
            entry["abstract"] = True
        entries.append(entry | {"diagnostics": [found.to_dict() for found in file.diagnostics]})
    return {"version": 1, "valid": all(file.valid for file in files), "files": entries}


def _each_once(files: Iterable[Validated]) -> Iterator[tuple[Validated, list[Diagnostic]]]:
    """Yield each file with its news: a base's problem is shown once, however many extend it."""
    seen: set[Diagnostic] = set()
    for file in files:
        yield file, [found for found in file.diagnostics if found not in seen]
        seen.update(file.diagnostics)


def _verdict(file: Validated) -> str:
    errors = sum(found.severity == "error" for found in file.diagnostics)
    if errors:
        return f"invalid, {counted(errors, 'error')}"
    warnings = f", {counted(len(file.diagnostics), 'warning')}" if file.diagnostics else ""
    if file.scenario is None:
        return f"valid fragment{warnings}"
    return f"valid{warnings}; optimizers: {', '.join(algos_of(file.scenario))}"


def _summary(files: Sequence[Validated]) -> str:
    invalid = sum(not file.valid for file in files)
    return f"{counted(len(files), 'file')}: {len(files) - invalid} valid, {invalid} invalid"
