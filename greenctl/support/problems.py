"""What is wrong with a user's input, as every layer reports it."""

from dataclasses import dataclass
from typing import Literal

KeyPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Problem:
    """One finding about the scenario value at `path`; the loader knows that value's position."""

    code: str
    path: KeyPath
    message: str
    hint: str | None = None
    severity: Literal["error", "warning"] = "error"


class InputError(Exception):
    """Input that cannot be used. The message names the cause; commands exit with status 1."""


class ProblemsFound(InputError):
    """Findings about scenario values, which a workflow turns into positioned diagnostics."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(problem.message for problem in self.problems)
