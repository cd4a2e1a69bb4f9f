"""What `greenctl test` found."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from greenctl.scenario.diagnostics import Diagnostic

Status = Literal["passed", "failed", "error", "recorded"]
"""`failed` is a result that is not as expected, and `error` is no result at all."""


@dataclass(frozen=True)
class Verdict:
    """The outcome of one test, of a file's snapshot, or of a file that cannot be tested."""

    file: Path
    name: str
    status: Status
    diagnostics: list[Diagnostic] = field(default_factory=list)
    measured: dict[str, Any] = field(default_factory=dict)
    """The report's value at each path that was expected."""
    seconds: float = 0

    @property
    def ok(self) -> bool:
        return self.status in ("passed", "recorded")
