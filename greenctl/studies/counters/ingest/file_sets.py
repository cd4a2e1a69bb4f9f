"""Exports of several files: a series in time, or a file or a series for each band."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from greenctl.tables.layout import header_key

if TYPE_CHECKING:
    from greenctl.studies.counters.ingest.rows import Rows

_COMPARED_FILES, _COMPARED_NAMES = 300, 20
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


def joined(files: list[Path], parts: list[Rows], are_named: bool) -> Rows:
    """Join the files' rows. Unless they `are_named` by a column, each file is an entity."""
    spans = sorted((min(part.end_rows), max(part.end_rows)) for part in parts)
    sets = set_names(files)
    if not are_named and all(earlier[1] < later[0] for earlier, later in pairwise(spans)):
        parts = [_renamed(part, parts[0].names) for part in parts]  # They continue one another.
    elif not are_named and len({file.stem for file in files}) < len(files):
        paths = ([f"{file.parent.name}/{file.name}"] for file in files)
        parts = list(map(_renamed, parts, paths))
    elif are_named and all(sets) and _share_names(parts, sets):
        parts = [
            _renamed(part, [f"{name}/{of_set}" for name in part.names], of_set)
            for part, of_set in zip(parts, sets, strict=True)
        ]
    names = sorted({name for part in parts for name in part.names})
    index = {name: number for number, name in enumerate(names)}
    renumbered = (np.array([index[name] for name in part.names], np.int32) for part in parts)
    offsets = [part.offset_s for part in parts if part.offset_s is not None]
    aliases: dict[str, list[str]] = {}
    for name, alias in sorted(
        {(n, a) for part in parts for n in part.aliases for a in part.aliases[n]}
    ):
        aliases.setdefault(name, []).append(alias)
    return replace(
        parts[0],
        names=names,
        entity=np.concatenate([new[p.entity] for new, p in zip(renumbered, parts, strict=True)]),
        time_s=np.concatenate([part.time_s for part in parts]),
        offset_s=np.concatenate(offsets) if len(offsets) == len(parts) else None,
        values={key: np.concatenate([p.values[key] for p in parts]) for key in parts[0].values},
        attributes={
            key: {name: text for part in parts for name, text in part.attributes[key].items()}
            for key in parts[0].attributes
        },
        end_rows={time: place for part in parts for time, place in part.end_rows.items()},
        aliases=aliases,
        runs_to_24=any(part.runs_to_24 for part in parts),
        warnings=[note for part in parts for note in part.warnings],
    )


def _renamed(part: Rows, names: list[str], of_set: str | None = None) -> Rows:
    new = dict(zip(part.names, names, strict=True))
    attributes = {
        key: {new[name]: text for name, text in texts.items()}
        for key, texts in part.attributes.items()
    }
    by_file = {"file": dict.fromkeys(names, of_set)} if of_set else {}
    return replace(part, names=names, attributes=attributes | by_file)


def _share_names(parts: list[Rows], sets: list[str]) -> bool:
    """Tell whether files of two sets give one name different values for most of the same times.

    Exports that merely overlap repeat their values.
    """
    ordered = sorted(zip(parts, sets, strict=True), key=lambda pair: min(pair[0].end_rows))
    for (one, one_set), (other, other_set) in combinations(ordered[:_COMPARED_FILES], 2):
        overlap = min(one.end_rows) < max(other.end_rows) and min(other.end_rows) < max(
            one.end_rows
        )
        if one_set == other_set or not overlap:
            continue
        shared = sorted(set(one.names) & set(other.names))[:_COMPARED_NAMES]
        if shared:
            ours, theirs = _series(one, shared), _series(other, shared)
            both = ours.join(theirs, on=["name", "time"])
            differing = (both["value"] != both["value_right"]).sum()
            if differing > max(4, 0.5 * min(len(ours), len(theirs))):
                return True
    return False


def _series(part: Rows, names: list[str]) -> pl.DataFrame:
    """Return the known values of these entities in the first column."""
    place = np.full(len(part.names), -1, dtype=np.int8)
    place[[part.names.index(name) for name in names]] = np.arange(len(names))
    name, value = place[part.entity], next(iter(part.values.values()))
    kept = (name >= 0) & ~np.isnan(value)
    series = pl.DataFrame({"name": name[kept], "time": part.time_s[kept], "value": value[kept]})
    return series.unique(["name", "time"], keep="first")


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
