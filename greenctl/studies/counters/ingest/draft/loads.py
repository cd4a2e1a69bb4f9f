"""Which columns hold an export's load, and the measurements beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import DAY_S
from greenctl.studies.counters.ingest.draft.sample import Sample, follows, narrowed
from greenctl.studies.counters.ingest.loads import RARE, ROUNDING, added, are_exclusive
from greenctl.support.wording import listed, quoted
from greenctl.tables.choice import only_column
from greenctl.tables.errors import TableError

_DOWNLINK = r"\bdl|dl\b|down ?link|pdsch|\bdown(load)?\b"
_UPLINK = (
    r"\bul\b|\bul(?=prb|rb|thp|user)|(prb|rb|thp|tot|used|avail)ul\b|up ?link|pusch|\bup\b|upload"
)
_PRBS = r"prb|\brbs?\b|resource ?block"
_NO_LOAD = r"\b(idle|free|unused|spare|remaining|headroom|above|thresh\w*)\b|[<>]=? ?\d"
"""What is left of a resource, or how often a load passed some mark."""
_NOT_TRAFFIC = (
    r"interf|noise|rssi|sinr|power|effici|per (prb|rb)|pdcch|pucch|prach|\bcce"
    rf"|cpu|memory|licen|transport|{_NO_LOAD}"
)
_SHARE = r"%|usage|util|\brate|ratio|pct|percent|occup|prb ?tot ?[du]l"
_CAPACITY = r"avail|integrity|\btotal\b"
_PART = (
    r"\b(max\w*|peak|min|busy|gbr|qci ?\d*|5qi ?\d*|voice|volte|edge|qos|samp\w*|dist\w*)\b"
    r"|(?<!^)\b[ds]rb(used)?\b"
)
_BY_CHANNEL = r"^pm prb used dl (dtch|bcch|pcch|srb first trans)$"
"""Ericsson counts each channel's PRBs apart."""
_LOAD = r"\bload\b|util|auslastung|carga"
_VOLUME = r"volum|traffic|payload|\bvol\b|thrp bits [du]l( ?\(|$)"
_USERS = (
    r"rrc ?conn ?mean|(avg|average|mean).*rrc conn\w* (num|ue)|users\b|\bues\b|active ue"
    r"|traffic user|(avg|average|mean) num\w* of rrc conn\w* user"
)
_NO_AMOUNT = r"through|thp|tput|bps|time|rate|speed|\bper\b"
_SAVING = r"(energy|power) ?sav|^es\b|\bes ?mode|sleep|shut ?down|dormant"
_COUNT = r"\b(times|count|num\w*|att\w*|succ\w*|switch|flag|state|status)\b"
_NOT_SAVING = rf"symbol|micro|dtx|wh\b|\(w\)|{_COUNT}"
_DOWNTIME = r"\bdown ?time|\b(un|non ?)avail"
_RISES_WITH_LOAD, _FALLS_WITH_LOAD = 0.3, -0.5


@dataclass
class Measures:
    """An export's columns of measurements."""

    load: list[str]
    unit: str
    is_unit_assumed: bool
    prbs: str | None
    """The downlink PRBs available, which give a carrier's width."""
    others: dict[str, str | list[str]] = field(default_factory=dict)
    """By key of `counters.columns`."""
    open: dict[str, list[str]] = field(default_factory=dict)
    """Keys that several columns may serve, so that none was taken."""


class MeasureFinder:
    """Tells measurements apart by their headers, and checks them on their values."""

    def __init__(
        self,
        sample: Sample,
        names: list[str],
        cell: NDArray[np.int64],
        clock_s: NDArray[np.float64],
    ) -> None:
        self.sample, self.names, self.cell, self.clock_s = sample, names, cell, clock_s

    def find(self, stated_load: Sequence[str]) -> Measures:
        """Raises TableError if there is doubt about the load."""
        load = list(stated_load) or self._rising(self._load())
        prbs = self._available(is_uplink=False)
        is_count = not self._is_share(load[0]) and self._fits(load, prbs)
        unit, is_assumed = (
            ("fraction", False) if is_count else self._unit(load[0], bool(stated_load))
        )
        found = Measures(load, unit, is_assumed, prbs)
        self.names = [name for name in self.names if name not in (*load, prbs)]
        candidates = {"available": [prbs] if prbs and is_count else []} | self._uplink()
        candidates |= {
            "availability": self._availability(),
            "throughput_mbps": self._throughput(load[0]),
            "volume": self._volume(load[0]),
            "users": self._downlink(self._varying(_USERS, r"through|thp|tput|bps"))[:1],
        }
        for key, names in candidates.items():
            if len(names) == 1:
                found.others[key] = names[0]
            elif names:
                found.open[key] = names
        downtime = [] if "availability" in found.others else self._downtime()
        if downtime:
            found.others["downtime"] = downtime if downtime[1:] else downtime[0]
        if modes := [n for n in self._amounts(_SAVING, _NOT_SAVING) if n not in downtime]:
            found.others["saving_modes"] = modes
        return found

    def _load(self) -> list[str]:
        """Prefer a share of PRBs, then a count of them, then any load, then the only measure."""
        prbs = self._varying(_PRBS, rf"{_NOT_TRAFFIC}|avail|integrity")
        prbs = self.sample.matching("", prbs, unless=_UPLINK)
        shares = list(filter(self._is_share, prbs))
        whole_shares = self.sample.matching("", shares, unless=_PART)
        by_channel = self.sample.matching(_BY_CHANNEL, self.names)
        if by_channel and not whole_shares:
            return by_channel
        counts = self.sample.matching("", [n for n in prbs if n not in shares], unless=r"\btotal$")
        candidates = self._downlink(whole_shares or counts or shares) or self._downlink(
            [name for name in self._varying(_LOAD, _NOT_TRAFFIC) if not self._is_a_stamp(name)]
        )
        if len(candidates) == 1 and not self.sample.matching(_DOWNLINK, candidates):
            candidates += self._rivals(candidates[0], prbs)
        if not candidates:
            measures = self._varying("", rf"{_UPLINK}|{_NO_LOAD}|avail|\bid$")
            candidates = [name for name in measures if not self._follows_the_clock(name)]
        if not candidates:
            self._name_a_bad_value()
            message = f"{self.sample.table.path} has no column that looks like a load"
            hint = f"one that changes over time; name one of {listed(self.names)} with `--load`"
            if follows(self.clock_s, self.cell):
                message += ", since each cell has only one period"
                hint = "export a week or more, or if these are only its first files, state `--load`"
            raise TableError(message, hint, "table-column")
        if not self.sample.matching(rf"{_PRBS}|{_LOAD}", candidates):
            self._name_a_bad_value()
        if all(map(self._is_share, candidates)) and are_exclusive(
            list(map(self.sample.numbers, candidates))
        ):
            return candidates
        only_column(self.sample.table, "the downlink load", self._distinct(candidates), "`--load`")
        return candidates[:1]

    def _rising(self, load: list[str]) -> list[str]:
        """Refuse a column that falls as traffic rises, such as the PRBs that were left free."""
        for name in self._varying(rf"{_VOLUME}|{_USERS}", rf"{_NOT_TRAFFIC}|{_NO_AMOUNT}"):
            if self._correlation(name, load[0]) < _FALLS_WITH_LOAD:
                message = f"{quoted(load[0])} falls as {quoted(name)} rises, so it may be no load"
                hint = f"name one of {listed(self.names)} with `--load`"
                raise TableError(message, hint, "table-column")
        return load

    def _rivals(self, name: str, prbs: list[str]) -> list[str]:
        """Return the columns that may be the other direction, in words that are not known."""
        others = self.sample.matching("", prbs, unless=rf"{_PART}|used|total")
        if not name.isascii():
            others += get_close_matches(name, self._varying("", _UPLINK), n=5, cutoff=0.4)
        return [other for other in dict.fromkeys(others) if other != name]

    def _is_a_stamp(self, name: str) -> bool:
        """Databases note when each row was loaded."""
        is_named = self.sample.matching(r"\b(hour|date|time|id)\b", [name])
        return bool(is_named) and self._follows_the_clock(name)

    def _name_a_bad_value(self) -> None:
        """A load with one unreadable value must not give way to another column."""
        for name in self.sample.matching(
            rf"{_PRBS}|{_LOAD}", self.names, rf"{_UPLINK}|{_NOT_TRAFFIC}"
        ):
            self.sample.table.numbers(name, required=False, minimum=0)

    def _unit(self, load: str, is_stated: bool) -> tuple[str, bool]:
        """Return `load_unit`, and whether it is a guess."""
        sample, highest = self.sample, self.sample.highest(load)
        if sample.table.has_percent_signs(load):
            return "percent", False
        is_traffic = sample.matching(rf"{_VOLUME}|users|through|\bused\b", [load], unless=_SHARE)
        is_named = sample.matching(rf"{_PRBS}|{_LOAD}|%", [load])
        if self._exceeds(load, 100) or is_traffic or not (is_named or is_stated):
            return "peak", True
        if highest <= ROUNDING:
            return "fraction", not is_named
        return "percent", not sample.matching(rf"{_SHARE}|{_LOAD}", [load])

    def _available(self, is_uplink: bool) -> str | None:
        names = self._amounts(rf"(?=.*({_PRBS}))(?=.*({_CAPACITY}))", rf"used|{_SHARE}")
        names = self.sample.matching(_UPLINK, names) if is_uplink else self._downlink(names)
        return min(narrowed(names, lambda name: "avail" in name.lower()), key=len, default=None)

    def _fits(self, used: list[str], available: str | None) -> bool:
        if available is None or self.sample.matching(_VOLUME, used):
            return False
        total = added(list(map(self.sample.numbers, used)))
        over = total > self.sample.numbers(available) * ROUNDING
        return bool(self.sample.matching(_PRBS, used) and over.mean() < RARE)

    def _uplink(self) -> dict[str, list[str]]:
        names = self._varying(rf"{_PRBS}|{_LOAD}", rf"{_NOT_TRAFFIC}|avail|integrity|{_PART}")
        names = self.sample.matching(_UPLINK, names)
        if shares := list(filter(self._is_share, names)):
            return {"uplink_load": self._distinct(shares)}
        available = self._available(is_uplink=True)
        if available and len(names) == 1 and self._fits(names, available):
            return {"uplink_load": names, "uplink_available": [available]}
        return {}

    def _availability(self) -> list[str]:
        names = self._amounts(r"\bavail", rf"{_PRBS}|{_NOT_TRAFFIC}|\b(un|non|not)\b|excl")
        return self._distinct(narrowed(names, lambda name: "cell" in name.lower()))

    def _downtime(self) -> list[str]:
        """Return one share of time out of service, or else its durations for each cause."""
        names = self._amounts(_DOWNTIME, rf"{_PRBS}|{_COUNT}|excl")
        whole = list(filter(self._is_share, names)) or self.sample.matching(r"\btotal\b", names)
        return whole[:1] or names

    def _throughput(self, load: str) -> list[str]:
        """A user's throughput falls as the load rises, and a cell's rises with it."""
        names = self._varying(r"through?put|\btput|thr?put|thp", r"time|vol|bits\b|%")
        of_users = self.sample.matching(r"user|\bue\b|\bue ?thp|\bip ?thp", names)
        unsaid = self.sample.matching("", names, unless="cell")
        falling = [name for name in unsaid if self._correlation(name, load) < _RISES_WITH_LOAD]
        return self._downlink(of_users or falling)

    def _volume(self, load: str) -> list[str]:
        names = self._varying(_VOLUME, rf"{_PRBS}|{_USERS}|time|rate|bps|/s|erl|%|voice|volte")
        return self._downlink([n for n in names if self._correlation(n, load) > _RISES_WITH_LOAD])

    def _amounts(self, pattern: str, unless: str) -> list[str]:
        """Return the matching columns that hold numbers, none of them negative."""
        sample = self.sample
        names = sample.matching(pattern, self.names, unless)
        return [n for n in names if sample.highest(n) >= 0 and not (sample.numbers(n) < 0).any()]

    def _varying(self, pattern: str, unless: str) -> list[str]:
        """Of those, the ones that change within some cell, as a setting or a capacity does not."""
        names = self._amounts(pattern, unless)
        return [name for name in names if not follows(self.sample.numbers(name), self.cell)]

    def _downlink(self, names: list[str]) -> list[str]:
        """Prefer the downlink's mean over all traffic to a peak, a part or an unsaid direction."""
        matching = self.sample.matching
        names = narrowed(
            matching("", names, unless=_UPLINK),
            lambda name: not matching(_PART, [name]),
            lambda name: matching(_DOWNLINK, [name]),
        )
        return self._distinct(names)

    def _distinct(self, names: list[str]) -> list[str]:
        """Leave out the columns that repeat an earlier one."""
        values = list(map(self.sample.numbers, names))
        return [
            name
            for place, name in enumerate(names)
            if not any(np.array_equal(values[place], v, equal_nan=True) for v in values[:place])
        ]

    def _is_share(self, name: str) -> bool:
        is_said = self.sample.matching(_SHARE, [name]) or self.sample.table.has_percent_signs(name)
        return bool(is_said) and not self._exceeds(name, 100)

    def _exceeds(self, name: str, full: float) -> bool:
        return bool((self.sample.numbers(name) > full * ROUNDING).mean() >= RARE)

    def _follows_the_clock(self, name: str) -> bool:
        """Tell an hour, a weekday, a timestamp or a row's number from a measurement."""
        values = self.sample.numbers(name)
        day, second = np.divmod(self.clock_s.astype(np.int64), DAY_S)
        several_days = np.ptp(self.clock_s) >= DAY_S
        if follows(values, day - day.min()) or (several_days and follows(values, second)):
            return True
        order = np.lexsort((self.clock_s, self.cell))
        return not (np.diff(values[order])[np.diff(self.cell[order]) == 0] < 0).any()

    def _correlation(self, name: str, other: str) -> float:
        """Return the correlation of two columns within cells."""
        x, y = self.sample.numbers(name), self.sample.numbers(other)
        known = ~np.isnan(x + y)
        cell = self.cell[known]
        rows = np.maximum(np.bincount(cell), 1)
        x, y = (v[known] - (np.bincount(cell, v[known]) / rows)[cell] for v in (x, y))
        return float(x @ y) / max(float((x @ x) * (y @ y)) ** 0.5, 1e-30)
