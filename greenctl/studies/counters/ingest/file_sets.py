"""Exports with a file, or a series of files, for each band."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from greenctl.tables.layout import header_key

_TECHNOLOGY = re.compile(
    r"(?i)(?<![a-z0-9])([2-6]g|lte|nr|e-?utran?|fdd|tdd|[lnb]\d{1,4})(?![a-z0-9])|[\W_]"
)
_SUFFIX = re.compile(r"(\.[A-Za-z]{2,7}){1,2}$")
_DATE = re.compile(
    r"(?<!\d)((19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d|\d\d[-_.]\d\d[-_.](19|20)\d\d)"
    r"([T _.-]?\d\d([-_.:]?\d\d){1,2}(?!\d))?"
)


def counterpart(name: str, header: Sequence[str], aliases: Mapping[str, list[str]]) -> str | None:
    """Return what a file calls the column `name`: an alias, or the same for another technology."""
    stated = {header_key(alias) for alias in aliases.get(header_key(name), ())}
    found = [other for other in header if header_key(other) in stated]
    plain = _TECHNOLOGY.sub("", name).casefold()
    alike = [other for other in header if plain and _TECHNOLOGY.sub("", other).casefold() == plain]
    return found[0] if found else alike[0] if len(alike) == 1 else None


def set_names(files: Sequence[Path]) -> list[str]:
    """Return what sets each file's path apart, without dates: `LTE_1800` and `NR_2100`."""
    undated = (_DATE.sub("", _SUFFIX.sub("", str(file))) for file in files)
    words = [re.findall(r"[^\W_]+", text) for text in undated]
    start = _shared_words(words)
    end = _shared_words([parts[start:][::-1] for parts in words])
    return ["_".join(parts[start : len(parts) - end]) for parts in words]


def _shared_words(lists: list[list[str]]) -> int:
    """Return how many words all lists begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))
