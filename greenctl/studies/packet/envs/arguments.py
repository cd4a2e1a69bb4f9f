"""The environments' arguments, each with the line that the manual prints, and their checks."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from os import PathLike
from typing import Annotated, Any

from numpy.typing import ArrayLike

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.envs.network_state import NetworkState
from greenctl.support.problems import InputError
from greenctl.support.wording import quoted

RENDER_MODES = ["rgb_array"]
LATE_PENALTY = 5.0
MOST_ENVS = 65_536

StateFunction = Callable[[NetworkState], ArrayLike]

ScenarioOrFile = Annotated[str | PathLike[str] | Scenario, "A scenario, or the path of its file."]
NumEnvs = Annotated[int, f"How many runs one compiled call steps, from 1 to {MOST_ENVS:,}."]
Changes = Annotated[Mapping[str, Any] | None, "Values to change in the scenario, by path."]
Seed = Annotated[
    int | None,
    "Replaces `simulation.seed`, which places the users and seeds a `reset` that is given none.",
]
EpisodeSeconds = Annotated[
    float | None, "An episode's length. By default, 100 times the longest deadline."
]
RenderMode = Annotated[str | None, 'With `"rgb_array"`, `render()` returns a map as an image.']
SlotsPerLatePacket = Annotated[
    float, "What a late packet costs, in slots of an average cell at full load."
]
PacketsPerLatePacket = Annotated[
    float, "What a late packet costs in the default reward, in packets' shares of the awake power."
]
ThroughputPrice = Annotated[
    float | None,
    "In the default reward, the percent of the awake power that 1% of the throughput is worth.",
]
DecisionMs = Annotated[
    float | None, "The length of a step, a whole number of slots. By default, one slot."
]
Guard = Annotated[bool, "Whether the guard may overrule an action to keep a packet's deadline."]
ObservationFunction = Annotated[
    StateFunction | None,
    "A function from a `NetworkState` to an array `[run, cell, ...]`. By default, all signals.",
]
RewardFunction = Annotated[
    StateFunction | None,
    "A function from a `NetworkState` to `[run, cell]`, or to `[run]` for a shared reward.",
]


def checked_number(name: str, value: Any, may_be_zero: bool = False) -> float:
    is_number = isinstance(value, Real) and math.isfinite(value)
    if not is_number or value < 0 or (value == 0 and not may_be_zero):
        least = "of at least 0" if may_be_zero else "above 0"
        raise InputError(f"`{name}` must be a number {least}, not {quoted(repr(value))}")
    return float(value)


def checked_count(num_envs: Any) -> int:
    if not isinstance(num_envs, Integral) or not 1 <= int(num_envs) <= MOST_ENVS:
        raise InputError(
            f"`num_envs` must be from 1 to {MOST_ENVS:,}, not {quoted(repr(num_envs))}"
        )
    return int(num_envs)


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f'`render_mode` must be "rgb_array" or None, not {quoted(repr(mode))}')
    return mode


def step_slots(decision_ms: float | None, slot_s: float) -> int:
    if decision_ms is None:
        return 1
    slots = checked_number("decision_ms", decision_ms) / 1e3 / slot_s
    if not math.isclose(slots, round(slots), rel_tol=1e-6):
        raise InputError(
            f"`decision_ms` is {decision_ms:g}, which is not a whole number of slots "
            f"of {slot_s * 1e3:g} ms (`simulation.slot_ms`)"
        )
    return round(slots)
