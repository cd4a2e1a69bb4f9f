"""What can be wrong with a table."""

from collections.abc import Iterable

from greenctl.support.problems import InputError, KeyPath, Problem
from greenctl.support.wording import closest, listed, quoted

MOST_VALUES_SUGGESTED = 1000


class TableError(InputError):
    """A table that cannot be used. The message names the file and, if it can, row and value."""

    def __init__(self, message: str, hint: str | None = None, code: str = "table-value") -> None:
        super().__init__(message, hint, code)
        self.message, self.hint, self.code = message, hint, code

    def __str__(self) -> str:
        return f"{self.message} ({self.hint})" if self.hint else self.message

    def problem(self, path: KeyPath) -> Problem:
        """Return this error as a finding about the scenario value that names the table."""
        return Problem(self.code, path, self.message, self.hint)


class BadValue(Exception):
    """A value that cannot be read. The table knows its file and row."""

    def __init__(self, index: int, cause: str, hint: str | None = None) -> None:
        super().__init__(index, cause, hint)
        self.index, self.cause, self.hint = index, cause, hint


def nearest_or_all(wanted: str, names: Iterable[str]) -> str:
    """Return a hint with the name that was probably meant, or else with those that there are."""
    known = [name for name in names if name]
    near = closest(wanted, known)
    return f"it has {listed(known)}" if near is None else f"did you mean {quoted(near)}?"
