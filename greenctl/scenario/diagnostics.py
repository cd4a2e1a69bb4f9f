"""Problems with the place in the user's file that they are about."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from greenctl.scenario.nodes import Node, Position
from greenctl.support.problems import InputError, KeyPath, Problem, ProblemsFound
from greenctl.support.wording import quoted, visible

_ABOUT_A_KEY = {"unknown-key", "removes-nothing"}
_LINE_WINDOW = 100


@dataclass(frozen=True)
class Diagnostic:
    """One finding, as users see it. Lines and columns count from 1."""

    code: str
    severity: Literal["error", "warning"]
    message: str
    hint: str | None
    path: str
    file: str
    line: int
    column: int
    source_line: str
    """The line, or the part of a very long one that is around the column."""
    span: tuple[int, int]
    """The part of `source_line` that is meant."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value and key != "span"}

    def __str__(self) -> str:
        hint = f" ({self.hint})" if self.hint else ""
        return visible(f"{self.place}: {self.severity}[{self.code}]: {self.message}{hint}")


class ScenarioError(InputError):
    """A scenario that cannot be used, with every problem that was found in it."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def path_text(path: KeyPath) -> str:
    """Return a path as `--set` takes it."""
    keys = map(str, path)
    return ".".join(f'"{key}"' if {".", "=", "["} & set(key) else key for key in keys)


def at(position: Position, problem: Problem) -> Diagnostic:
    """Return `problem` as found at `position`."""
    source, line, column, length = position
    text = source.lines[line] if line < len(source.lines) else ""
    start = max(0, column - _LINE_WINDOW)
    shown = text[start : column + _LINE_WINDOW]
    span = (column - start, min(column - start + length, len(shown)))
    return Diagnostic(
        problem.code,
        problem.severity,
        problem.message,
        problem.hint,
        path_text(problem.path),
        source.label,
        line + 1,
        column + 1,
        shown,
        span,
    )


def refusal(position: Position, code: str, message: str, hint: str | None = None) -> ScenarioError:
    """Return the error for one problem that ends the reading of a file."""
    return ScenarioError(at(position, Problem(code, (), message, hint)))


def locate(tree: Node, problem: Problem) -> Diagnostic:
    """Point at the scalar that a problem is about, or else at the nearest key."""
    node = tree.nearest(problem.path)
    names_key = bool(problem.path) and problem.message.startswith(quoted(problem.path[-1]))
    about_key = (
        problem.code in _ABOUT_A_KEY
        or (problem.code == "unknown-name" and names_key)
        or not isinstance(node.value, str)
    )
    return at((about_key and node.key_position) or node.position, problem)


@contextmanager
def located_in(tree: Node) -> Iterator[None]:
    """Give positions to the problems that deeper layers raise."""
    try:
        yield
    except ProblemsFound as found:
        raise ScenarioError(*(locate(tree, problem) for problem in found.problems)) from None


def has_errors(findings: Iterable[Diagnostic | Problem]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def as_errors(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return the diagnostics as `--strict` sees them."""
    return [replace(diagnostic, severity="error") for diagnostic in diagnostics]
