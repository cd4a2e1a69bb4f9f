"""Pieces of messages about users' names."""

import re
from bisect import bisect
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from itertools import islice

_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_CI_COMMAND = re.compile(r"(?m)^[^\S\n]*(?=::)|##(?=\[)")
_MOST_LISTED = 12
_NEIGHBOURS = 200
_LONGEST_QUOTE = 80


def visible(text: str, escape: str = "\\x{:02x}") -> str:
    """Spell out the characters that a terminal would obey or hide."""
    return _INVISIBLE.sub(lambda match: escape.format(ord(match.group())), text)


def inert(text: str) -> str:
    """Put a backslash into whatever a CI runner would take for a command in its log."""
    return _CI_COMMAND.sub(lambda match: match.group() + "\\", text)


def quoted(text: object) -> str:
    """Return a user's text in backticks, cut short if it is very long."""
    whole = str(text)
    return f"`{whole}`" if len(whole) <= _LONGEST_QUOTE else f"`{whole[:_LONGEST_QUOTE]}...`"


def few(names: Collection[object], most: int = 3, shown: Callable[[object], str] = str) -> str:
    """Return the first names, and how many more there are. One more is named, not counted."""
    most = how_many_named(len(names), most)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, islice(names, most))) + more


def how_many_named(count: int, most: int) -> int:
    return most + (count == most + 1)


def listed(names: Collection[object]) -> str:
    """Return the first few names in quotes, and how many more there are."""
    return few(names, _MOST_LISTED, quoted)


def counted(count: int, noun: str) -> str:
    """Return `1 file` or `2 files`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def closest(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that `name` is most likely a slip for."""
    ordered = sorted(known)  # among thousands of names, only its neighbours are compared
    place = bisect(ordered, name)
    near = ordered[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
    by_lower = {other.lower(): other for other in near}
    matches = get_close_matches(name[:_LONGEST_QUOTE].lower(), by_lower, n=1, cutoff=0.7)
    return by_lower[matches[0]] if matches else None


def suggestion(name: str, known: Collection[str]) -> str | None:
    """Return a hint for an unknown name: the nearest known one, or else the choices."""
    if (match := closest(name, known)) is not None:
        return f"did you mean {quoted(match)}?"
    return f"choose from {listed(known)}" if known else None
