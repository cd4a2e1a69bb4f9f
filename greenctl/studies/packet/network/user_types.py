"""UE types: their deadlines, and their traffic as files or as a captured trace."""

from functools import lru_cache

from greenctl.radio.mixes import split_users
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.traffic import TraceTraffic
from greenctl.scenario.parts import packet_groups
from greenctl.studies.packet.network.packet_network import Trace, UserType
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.tables.stamps import Stamps, stamps_of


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
    from greenctl.studies.packet.network.traces import read_trace

    return read_trace(TraceTraffic.model_validate_json(settings))
