"""Packet traces: arrival times and sizes, from a table or a capture."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from greenctl.scenario.models.traffic import TraceColumns, TraceTraffic
from greenctl.studies.packet.network.packet_network import Trace
from greenctl.support.arrays import Floats
from greenctl.support.wording import counted, quoted
from greenctl.tables.choice import only_column, words
from greenctl.tables.errors import TableError
from greenctl.tables.layout import header_key
from greenctl.tables.read import read_table
from greenctl.tables.table import Table

FEWEST_PACKETS = 10
LARGEST_PACKET_BYTES = 1e12
_DAY_S = 86400
_SECONDS = {
    "ms|msec|millis|milliseconds?": 1e-3,
    "us|µs|μs|usec|micros|microseconds?": 1e-6,
    "ns|nsec|nanos|nanoseconds?": 1e-9,
    "s|secs?|seconds?": 1,
    "minutes?": 60,
}
_BYTES = {"bits?": 1 / 8, "kb|kbytes?|kilobytes": 1e3, "mb|mbytes?|megabytes": 1e6}
_USUAL = {
    "time_s": ("the times", r"\b(time|timestamp|ts|arrival|iat|interarrival)\b"),
    "size_bytes": ("the sizes", r"\b(size|length|len|bytes)\b"),
}
_GAPS = r"delta|\bgaps?\b|\biat\b|inter\W?(arrival|packet)|previous"
_TIME_OF_DAY = r"^(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)$"
_ZONE_NAME = r"(:\d\d[.,]\d+) [A-Za-z][A-Za-z .]{2,}$"
"""Wireshark ends an arrival time in the name of its zone, which no difference depends on."""


def read_trace(traffic: TraceTraffic) -> Trace:
    """Read a trace's packets in order of time. Rows of no size are no packets."""
    time, size = _headers(traffic)
    columns = [time, size, *traffic.where]
    table = read_table(traffic.file, columns, sheet=traffic.sheet, encoding=traffic.encoding)
    kept = table.where(traffic.where)
    if traffic.times == "gaps" or (traffic.times is None and re.search(_GAPS, words(time))):
        # A gap is from the row before, whether or not `where` keeps that row.
        time_s = np.cumsum(_gaps_s(table, time))[table.indices_of(kept)]
    else:
        time_s = _seconds(kept, time, are_arrivals=True)
    unit = _unit(kept, size, _BYTES) or 1
    size_bytes = unit * kept.numbers(size, whole=unit <= 1, minimum=0, maximum=LARGEST_PACKET_BYTES)
    order = np.argsort(time_s, kind="stable")
    order = order[size_bytes[order] > 0]
    if len(order) < FEWEST_PACKETS:
        message = f"{traffic.file} gives {counted(len(order), 'packet')}"
        hint = f"a trace needs at least {FEWEST_PACKETS}, to be split into training and test parts"
        raise TableError(message, hint, "trace-short")
    if time_s[order[-1]] == time_s[order[0]]:
        message = f"all the packets of {traffic.file} have the same time"
        hint = "check `columns.time_s`; if it holds gaps between packets, state `times: gaps`"
        raise TableError(message, hint, "trace-short")
    if traffic.times is None and _look_like_gaps(time_s):
        message = f"{traffic.file}: the times under {quoted(time)} do not advance from row to row"
        hint = (
            "state `times: gaps` if each is the time since the packet before, or `times: arrivals` "
            "if the rows are merely out of order"
        )
        raise TableError(message, hint, "trace-times")
    return Trace(time_s[order] - time_s[order[0]], 8 * size_bytes[order])


def _headers(traffic: TraceTraffic) -> list[str]:
    """Return the stated headers, or for one left at its default the only column that fits."""
    names, defaults = dict(traffic.columns), dict(TraceColumns())
    if open_keys := [key for key in names if names[key] == defaults[key]]:

        def fits(header: list[str]) -> bool:
            return all(_candidates(header, key, names[key]) for key in open_keys)

        table = read_table(
            traffic.file, None, (), traffic.sheet, traffic.encoding, fits=fits, sample=True
        )
        for key in open_keys:
            candidates = _candidates(table.header, key, names[key])
            names[key] = only_column(table, _USUAL[key][0], candidates, f"`columns.{key}`")
    return list(names.values())


def _candidates(header: list[str], key: str, default: str) -> list[str]:
    if default in map(header_key, header):
        return [default]
    return [name for name in header if re.search(_USUAL[key][1], words(name))]


def _unit(table: Table, name: str, units: dict[str, float]) -> float | None:
    """Return the size of the unit in a row of units, or at the end of a header like `time_ms`."""
    for text in (table.unit(name), name):
        last = (re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)) or [""])[-1]
        for unit, size in units.items():
            if re.fullmatch(unit, last.lower()):
                return size
    return None


def _gaps_s(table: Table, name: str) -> Floats:
    is_blank = not table.head(1).texts(name)[0]  # The first packet has none before it.
    gaps = _seconds(replace(table, frame=table.frame[is_blank:]), name, are_arrivals=False)
    if (gaps < 0).any():
        raise table.error(int(gaps.argmin()) + is_blank, name, "is a negative gap")
    return np.concatenate([np.zeros(int(is_blank)), gaps])


def _seconds(table: Table, name: str, are_arrivals: bool) -> Floats:
    first = "".join(table.head(1).texts(name))
    if re.match(_TIME_OF_DAY, first):
        parts = pl.Series(table.texts(name)).str.extract_groups(_TIME_OF_DAY).struct.unnest()
        numbers = parts.select(pl.all().str.replace(",", ".").cast(pl.Float64)).to_numpy()
        time_s: Floats = numbers @ np.array([3600.0, 60, 1])
        if np.isnan(time_s).any():
            raise table.error(int(np.isnan(time_s).argmax()), name, "is not a time of day")
        return np.unwrap(time_s, period=_DAY_S) if are_arrivals else time_s  # past midnight
    if ":" in first:
        times = table.without(name, _ZONE_NAME, "$1").times(name, time_format=_order(table, name))
        return times.clock_s - (0 if times.offset_s is None else times.offset_s)
    numbers = table.numbers(name)
    # With no unit, a number of the size of today's Unix time shows its own.
    by_size = (10.0**-e for e in (3, 6, 9) if 5e8 < numbers.min(initial=1e30) / 10**e < 5e9)
    return numbers * (_unit(table, name, _SECONDS) or next(by_size, 1))


def _order(table: Table, name: str) -> str | None:
    """Return an order of day and month for a trace within one day, where any serves."""
    dates = list(table.open_dates(name))
    return "%d/%m/%Y" if len(dates) == 1 and dates[0].second <= 12 else None


def _look_like_gaps(time_s: Floats) -> bool:
    """Tell gaps from arrivals, which may come in reverse, flow by flow, or slightly out of order.

    Gaps fall about as often as they rise, or hardly ever change.
    """
    steps = np.diff(time_s)
    rarer = min(steps[steps < 0], steps[steps > 0], key=len)
    wander = len(rarer) > 0.2 * np.count_nonzero(steps) and abs(rarer.sum()) > np.ptp(time_s)
    return bool(wander or (time_s == np.median(time_s)).mean() > 0.9)
