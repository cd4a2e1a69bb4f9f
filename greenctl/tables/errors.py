"""What can be wrong with a table."""

from collections.abc import Iterable
from difflib import get_close_matches

from greenctl.problems import InputError, KeyPath, Problem

_SHOWN_CHARACTERS = 60
_SHOWN_NAMES = 8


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


def quoted(text: str) -> str:
    """Return a user's text as a message shows it."""
    return f"`{text[:_SHOWN_CHARACTERS]}{'...' * (len(text) > _SHOWN_CHARACTERS)}`"


def listed(names: Iterable[str]) -> str:
    """Return the first few names, and how many more there are."""
    names = list(names)
    more = len(names) - _SHOWN_NAMES
    return ", ".join(map(quoted, names[:_SHOWN_NAMES])) + (f" and {more} more" if more > 0 else "")


def nearest_or_all(wanted: str, names: Iterable[str]) -> str:
    """Return a hint with the name that was probably meant, or else with the choice."""
    by_fold = {name.casefold(): name for name in names if name}
    close = get_close_matches(wanted.casefold(), by_fold, n=1)
    if close:
        return f"did you mean {quoted(by_fold[close[0]])}?"
    return f"it has {listed(by_fold.values())}"
