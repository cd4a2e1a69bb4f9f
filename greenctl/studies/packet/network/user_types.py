"""UE types: their deadlines, and their traffic as files or as a captured trace."""

import re
from functools import lru_cache

import numpy as np

from greenctl.radio.mixes import split_users
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.traffic import TraceTraffic
from greenctl.scenario.parts import packet_groups
from greenctl.studies.packet.network.packet_network import Trace, UserType
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import counted
from greenctl.tables.stamps import Stamps, stamps_of

FEWEST_PACKETS = 10
LARGEST_PACKET_BYTES = 1e12
_SECONDS = {
    "ms|msec|millis|milliseconds": 1e-3,
    "us|µs|μs|usec|micros|microseconds": 1e-6,
    "ns|nsec|nanos|nanoseconds": 1e-9,
}
_BYTES = {"bits?": 1 / 8, "kb|kbytes?|kilobytes": 1e3, "mb|mbytes?|megabytes": 1e6}


def types_in_use(scenario: Scenario) -> list[str]:
    """Return the UE types that have traffic and at least one user."""
    splits = (split_users(group.size, group.mix) for group in packet_groups(scenario).values())
    used = {name for split in splits for name, count in split.items() if count}
    return [name for name, kind in scenario.ue_types.items() if kind.traffic and name in used]


def compile_user_types(scenario: Scenario) -> tuple[UserType, ...]:
    """Compile the types in use. Raises ProblemsFound with every trace that cannot be used."""
    types, problems = [], list[Problem]()
    for name in types_in_use(scenario):
        try:
            types.append(_compile_user_type(scenario, name))
        except ProblemsFound as found:
            problems += found.problems
    if problems:
        raise ProblemsFound(*problems)
    return tuple(types)


def _compile_user_type(scenario: Scenario, name: str) -> UserType:
    kind = scenario.ue_types[name]
    assert kind.traffic is not None and kind.allowed_delay_ms is not None
    traffic, deadline_s = kind.traffic, kind.allowed_delay_ms / 1000
    if not isinstance(traffic, TraceTraffic):
        gap_s = traffic.mean_interarrival_ms / 1000
        return UserType(name, deadline_s, 8.0 * traffic.size_bytes, gap_s, None)

    from greenctl.tables.errors import TableError

    try:
        trace = _read_once(traffic.model_dump_json(), stamps_of([traffic.file]))
    except TableError as error:
        raise ProblemsFound(error.problem(("ue_types", name, "traffic", "file"))) from error
    gap_s = float(trace.time_s[-1]) / (len(trace.time_s) - 1)
    return UserType(name, deadline_s, float(trace.size_bits.mean()), gap_s, trace)


# Besides the time that it saves: polars hangs in a forked process, as of AsyncVectorEnv.
@lru_cache(maxsize=64)
def _read_once(settings: str, stamps: Stamps) -> Trace:
    return read_trace(TraceTraffic.model_validate_json(settings))


def _scale(header: str, units: dict[str, float]) -> float:
    """Return the size of the unit that a header ends in, as `time_ms` and `Size (bits)` do."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header).lower()) or [""]
    return next((size for unit, size in units.items() if re.fullmatch(unit, words[-1])), 1.0)


def read_trace(traffic: TraceTraffic) -> Trace:
    """Read a trace's packets in order of time. Rows of no size are no packets."""
    from greenctl.tables.errors import TableError
    from greenctl.tables.read import read_table

    time, size = traffic.columns.time_s, traffic.columns.size_bytes
    table = read_table(
        traffic.file, [time, size, *traffic.where], sheet=traffic.sheet, encoding=traffic.encoding
    ).where(traffic.where)
    time_s = table.numbers(time) * _scale(time, _SECONDS)
    unit = _scale(size, _BYTES)
    size_bytes = unit * table.numbers(
        size, whole=unit <= 1, minimum=0, maximum=LARGEST_PACKET_BYTES
    )
    order = np.argsort(time_s, kind="stable")
    order = order[size_bytes[order] > 0]
    if len(order) < FEWEST_PACKETS:
        message = f"{traffic.file} gives {counted(len(order), 'packet')}"
        hint = f"a trace needs at least {FEWEST_PACKETS}, to be split into training and test parts"
        raise TableError(message, hint, "trace-short")
    time_s = time_s[order] - time_s[order[0]]
    if time_s[-1] == 0:
        message = f"all the packets of {traffic.file} have the same time"
        raise TableError(message, "check `columns.time_s`", "trace-short")
    return Trace(time_s, 8 * size_bytes[order])
