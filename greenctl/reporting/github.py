"""Diagnostics as GitHub Actions annotations."""

import os
from pathlib import Path

from greenctl.scenario.diagnostics import Diagnostic
from greenctl.support.wording import inert, visible


def annotation(diagnostic: Diagnostic, title: str | None = None) -> str:
    """Return the workflow command that marks a diagnostic's line."""
    properties = {
        "file": _from_workspace(diagnostic.file),
        "line": diagnostic.line,
        "col": diagnostic.column,
        "title": title or diagnostic.code,
    }
    stated = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    lines = [diagnostic.message, *filter(None, [diagnostic.hint])]
    return f"::{diagnostic.severity} {stated}::{'%0A'.join(map(_data, lines))}"


def log_line(text: str) -> str:
    """Return a line of users' text that the runner cannot take for a command."""
    return inert(visible(text))


def _from_workspace(file: str) -> str:
    """Annotations name files from the repository's root, wherever the step runs."""
    workspace, path = os.environ.get("GITHUB_WORKSPACE"), Path(file).resolve()
    if workspace and path.is_relative_to(root := Path(workspace).resolve()):
        return path.relative_to(root).as_posix()
    return Path(file).as_posix()


def _data(text: str) -> str:
    return visible(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
