"""Which columns name an export's cells, and which describe them."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.draft.carriers import carrier_named
from greenctl.studies.counters.ingest.draft.sample import Choices, Sample, follows, joint, narrowed
from greenctl.studies.counters.ingest.draft.times import Periods
from greenctl.support.wording import listed
from greenctl.tables.errors import TableError
from greenctl.tables.layout import ROW

_CELL = (
    r"cell? ?name",
    r"^(e? ?utran|nr|ln|w)? ?cell? ?(du|cu|fdd|tdd)? ?(id)?$",
    r"cell|(ln|nr)cel",
    r"object|^(e?cgi|eci|nci|dn)$",
)
_SITE = (
    r"^(base )?(site|station|[eg] ?node ?b|(ln|nr|mr)?bts|bs|[eg] ?nb|erbs|ne|node)"
    r"( function)? ?(id|name|code|no)?$"
)
_ANTENNAS = (
    r"antennas|\b(tx|num|no|of) ?ant(enna)?s?\b|\btx[ /]?rx|\btx ports"
    r"|^mimo( layers| mode)?$|^layers$"
)
_SECTOR = r"^sect(or|eur) ?(id|name|no|number|num)?$"
_BAND = r"^(\w+ )?band( ?(id|name|no|indicator|ind))?$"
_MEASURE = (
    r"%|\b(un)?avail|\b(prbs?|rate|ratio|util\w*|usage|load|traffic|volume|throughput|thp|users"
    r"|avg|mean|max|downtime|pm|[du]l)\b"
)
_COUNTER = r"^(kpi|(pm )?counter|metric|indicator|measure(ment)?)( ?(name|id|type))?$"
_COUNTER_NAME = re.compile(r"(?i)prb|throughput|volume|traffic|rrc|users|availab|utili[sz]")
_NEARLY_ALL = 0.98
_TURNOVER = 3
"""An export has at most this many times the cells of its fullest period."""


def find_cell_columns(sample: Sample, periods: Periods, choices: Choices) -> list[str]:
    """Return the fewest columns that tell a period's rows apart. Raises TableError."""
    if choices.cell:
        return sample.stated(choices.cell, "`--cell`")
    period = joint(sample.file, pl.Series(periods.clock_s).rank("dense").to_numpy())
    most_cells = _TURNOVER * np.bincount(period).max()
    likely = _likely_names(sample, [name for name in sample.names if name not in periods.columns])
    plain = [name for name, kind in sample.table.frame.schema.items() if not kind.is_nested()]
    rows = sample.table.frame.select(plain).drop(ROW).hash_rows().n_unique()

    def told_apart(columns: Sequence[str]) -> int:
        """Count the rows that differ in period or name. A measurement makes too many names."""
        cell = joint(*map(sample.codes, columns)) if columns else np.zeros_like(period)
        return 0 if cell.max() >= most_cells else pl.Series(period * most_cells + cell).n_unique()

    def suffice(columns: Sequence[str]) -> bool:
        return told_apart(columns) >= _NEARLY_ALL * rows

    if suffice([]):
        named = [name for pattern in _CELL for name in sample.matching(pattern, likely)]
        return _with_site(sample, named[:1], likely) if named else []
    chosen = next(([name] for name in likely if suffice([name])), [])
    for name in likely:
        if not suffice(chosen) and told_apart([*chosen, name]) > told_apart(chosen):
            chosen.append(name)
    if not suffice(chosen):
        if not chosen:
            message = f"{sample.table.path} has several rows for each time, and no cell's name"
            raise TableError(message, f"name one or more of {listed(sample.names)} with `--cell`")
        return chosen  # The reader names the rows that differ.
    for name in reversed(chosen.copy()):
        if suffice(fewer := [other for other in chosen if other != name]):
            chosen = fewer
    return _with_site(sample, chosen, likely)


def _with_site(sample: Sample, chosen: list[str], likely: list[str]) -> list[str]:
    """Put the site first if names repeat across sites, if only a few or only between files."""
    site, cell = sample.matching(_SITE, likely)[:1], joint(*map(sample.codes, chosen))
    if site and not follows(sample.codes(site[0]), cell):
        chosen = chosen + site
    return sorted(chosen, key=lambda name: (name not in site, sample.names.index(name)))


def _likely_names(sample: Sample, names: list[str]) -> list[str]:
    """Return the columns that may be part of a cell's name, the likeliest first."""
    names = sample.matching("", names, unless=_MEASURE)
    by_header = [
        n
        for pattern in (*_CELL, _SITE, _SECTOR, _BAND, "arfcn")
        for n in sample.matching(pattern, names)
    ]
    texts = list(filter(sample.is_text, names))
    whole = [name for name in names if all(map(str.isdecimal, sample.texts(name)))]
    ordered = dict.fromkeys([*by_header, *texts, *sample.matching(r"id$", whole), *whole])
    return [name for name in ordered if sample.texts(name) and sample.codes(name).min() >= 0]


def counter_column(sample: Sample, columns: list[str]) -> str | None:
    """Return the one of the columns that tell rows apart which names counters, not cells."""
    for name in sample.matching("", columns, unless="|".join((*_CELL, _SITE))):
        texts = sample.texts(name)
        counters = len(list(filter(_COUNTER_NAME.search, texts)))
        if sample.matching(_COUNTER, [name]) or counters > (0 if columns[1:] else len(texts) / 2):
            return name
    return None


def find_descriptions(
    sample: Sample, cell: NDArray[np.int64], taken: Sequence[str]
) -> dict[str, str]:
    """Return the columns that describe cells, by key. Each says the same in all a cell's rows."""
    names = [name for name in sample.names if name not in taken and sample.texts(name)]

    def steady(among: list[str]) -> list[str]:
        codes = ((name, sample.codes(name)) for name in among)
        return [name for name, code in codes if follows(np.where(code < 0, np.nan, code), cell)]

    def finest(among: list[str]) -> list[str]:
        most = max((sample.codes(name).max() for name in among), default=0)
        return narrowed(among, lambda name: sample.codes(name).max() == most, sample.is_text)

    layers = sample.matching(r"layer|carrier|freq", names, unless="arfcn")
    bands = [
        name
        for name in dict.fromkeys([*layers, *filter(sample.is_text, names)])
        if all(carrier_named(text, is_number_a_band=False) for text in sample.texts(name))
    ]
    found = {
        "station": finest(steady(sample.matching(_SITE, names))),
        "sector": finest(steady(sample.matching(_SECTOR, names))),
        "band": finest(steady(sample.matching(_BAND, names) or bands)),
        "channel": sample.matching(r"arfcn", names, unless=r"\bul\b|uplink|^ul|ul$"),
        "width": sample.matching(
            r"band ?width|\bbw\b", names, unless=r"\bul\b|uplink|%|util|usage|used"
        ),
        "antennas": sample.matching(_ANTENNAS, names, unless=r"^rx|\brx ant"),
    }
    return {key: columns[0] for key, columns in found.items() if columns}
