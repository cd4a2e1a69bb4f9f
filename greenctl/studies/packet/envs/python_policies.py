"""Users' own policies, as `evaluate`, `compare` and `sweep` take them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from greenctl.studies.packet.envs.agent_steps import AgentSettings, AgentSteps, in_order
from greenctl.studies.packet.envs.arguments import (
    DecisionMs,
    Guard,
    ObservationFunction,
    step_slots,
)
from greenctl.studies.packet.envs.choice_steps import CallablePolicy, ChoiceSteps
from greenctl.studies.packet.policies.protocol import Policy
from greenctl.studies.packet.policies.rules import Rule
from greenctl.studies.packet.simulation.measurement import RunLength
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.problems import InputError

MOST_STEPS = 100_000_000

Name = Annotated[str | None, "Its name in a comparison. By default, the function's."]
OnReset = Annotated[
    Callable[[int], Any] | None,
    "Called with the number of runs before they begin, for a policy that has a memory.",
]


class _UsersPolicy:
    def __init__(self, act: Callable[..., Any], name: Name, on_reset: OnReset) -> None:
        if not callable(act):
            raise InputError(f"a policy needs a function, not {type(act).__name__}")
        self.act, self.on_reset = act, on_reset
        self.__name__ = name or getattr(act, "__name__", type(act).__name__)

    def __call__(self, *arguments: Any) -> Any:
        return self.act(*arguments)

    def announce(self, runs: Runs, index: int) -> None:
        if self.on_reset and index == 0:
            self.on_reset(runs.count)


class BatchedPolicy(_UsersPolicy):
    """Answers the choices of many runs at once, as in `make_vector_env`."""

    def __init__(
        self,
        act: Annotated[
            Callable[[Any, Any], Any],
            "A function from the runs' observations and action masks to an option for each run.",
        ],
        *,
        name: Name = None,
        on_reset: OnReset = None,
    ) -> None:
        super().__init__(act, name, on_reset)


class ParallelPolicy(_UsersPolicy):
    """Gives every cell an action at each decision, as in the parallel environments."""

    def __init__(
        self,
        act: Annotated[Callable[[Any], Any], "A function from the observations to the actions."],
        *,
        batched: Annotated[
            bool, "Whether those are arrays `[run, cell, ...]`, and not dictionaries by cell."
        ] = False,
        decision_ms: DecisionMs = None,
        guard: Guard = True,
        observation: ObservationFunction = None,
        name: Name = None,
        on_reset: OnReset = None,
    ) -> None:
        super().__init__(act, name, on_reset)
        self.batched, self.settings = batched, AgentSettings(decision_ms, guard, observation)


@dataclass(frozen=True)
class _ChoiceBatches(Policy):
    own: BatchedPolicy
    choices: CallablePolicy
    is_batched = True

    def with_rule(self, rule: Rule) -> "_ChoiceBatches":
        return replace(self, choices=self.choices.with_rule(rule))

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        self.own.announce(runs, index)
        self.choices.begin(runs, index, replication)

    def run_to(self, runs: Runs, stop: int) -> None:
        steps = ChoiceSteps(runs)
        counts = steps.totals["options"]
        runs.sim.run["stop"] = stop
        steps.step()
        while counts.any():
            answers = np.asarray(self.own(steps.observations(), steps.masks()))
            if answers.shape != counts.shape or answers.dtype.kind not in "iu":
                raise InputError(
                    f"the policy returned {answers.dtype} of shape {answers.shape}, "
                    f"not the number of an option for each of the {runs.count} runs"
                )
            # As in the environment, an option that is not allowed counts as the last that is.
            steps.step(np.where(answers < 0, steps.most_options, answers.astype(np.int64)))


class _CellActions(Policy):
    """Decides at the multiples of the step, wherever the measurement pauses the runs."""

    def __init__(self, own: ParallelPolicy) -> None:
        self._own = own
        self._steps: AgentSteps | None = None

    @property
    def is_guarded(self) -> bool:
        return self._own.settings.guard

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        if self._steps is None or self._steps.runs is not runs:
            self._steps = AgentSteps(runs, self._own.settings)
        self._own.announce(runs, index)
        self._steps.begin(index, replication)

    def run_to(self, runs: Runs, stop: int) -> None:
        steps, now = self._steps, runs.sim.run["now"]
        assert steps is not None
        steps.step(stop=stop)
        while now[0] < stop:
            actions = self._decide(steps.observe(), runs)
            steps.step([] if actions is None else actions, stop)

    def _decide(self, observations: Any, runs: Runs) -> Any:
        names = runs.initial.network.cells.names
        return in_order(self._own(dict(zip(names, observations[0], strict=True))), names)


class _BatchedCellActions(_CellActions):
    is_batched = True

    def _decide(self, observations: Any, runs: Runs) -> Any:
        return self._own(observations)


def kernel_policy(function: Callable[..., Any], tuned: Rule, late_limit: float) -> Policy:
    """Return what drives the kernel by a user's function. Choices rest on the tuned rule."""
    if isinstance(function, ParallelPolicy):
        return (_BatchedCellActions if function.batched else _CellActions)(function)
    choices = CallablePolicy(function, tuned, late_limit)
    return _ChoiceBatches(function, choices) if isinstance(function, BatchedPolicy) else choices


def check_length(function: Callable[..., Any], length: RunLength, slot_s: float) -> None:
    """The kernel skips idle time for nothing, but agents are asked all through it."""
    if isinstance(function, ParallelPolicy):
        slots = (length.warmup + length.slots) * length.replications
        steps = slots // step_slots(function.settings.decision_ms, slot_s)
        if steps > MOST_STEPS:
            raise InputError(
                f"evaluating this policy would take {steps:,} steps, and the limit is "
                f"{MOST_STEPS:,}: raise `decision_ms`, or lower `simulation.duration_s`"
            )
