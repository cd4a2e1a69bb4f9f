"""Answering the kernel's choices from Python: the calls behind Gymnasium and users' policies."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.packet.kernel.feature_names import FEATURE_NAMES, FEATURES
from greenctl.studies.packet.kernel.stepping import TOTALS, step_choices
from greenctl.studies.packet.policies.learned import begin_choices
from greenctl.studies.packet.policies.protocol import Policy
from greenctl.studies.packet.policies.rules import Rule
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Flags, Ints
from greenctl.support.problems import InputError
from greenctl.support.wording import quoted

NO_CHOICE = -1


class ChoiceSteps:
    """Holds what each run of a batch shows at its present choice."""

    def __init__(self, runs: Runs) -> None:
        self.runs = runs
        self.most_options = runs.sim.options.shape[1]
        self.features = np.zeros((runs.count, self.most_options, FEATURES), np.float32)
        self.totals = np.zeros(runs.count, TOTALS)
        self._no_choices = np.full(runs.count, NO_CHOICE)
        counts = np.arange(self.most_options + 1)[:, None]
        self.mask_by_count = np.arange(self.most_options) < np.maximum(counts, 1)

    def step(self, choices: Ints | None = None) -> None:
        """Take each run's choice, if any, and run on to its next one or to its stop."""
        taken = self._no_choices if choices is None else choices
        while not step_choices(self.runs.sim, taken, self.features, self.totals):
            self.runs.make_room()
            taken = self._no_choices

    def observations(self) -> NDArray[np.float32]:
        return self.features.reshape(len(self.features), -1).copy()

    def masks(self, index: int | slice = slice(None)) -> Flags:
        """[run, option]. A run that has stopped allows its first option, which does nothing."""
        return self.mask_by_count.take(self.totals["options"][index], axis=0)


class Option(NamedTuple):
    """One thing that can be chosen."""

    cell: str
    """The cell that chooses, or that would serve the user."""
    level: str | None
    """For a cell: "awake", or the sleep level to head for."""
    zoom: str | None
    """For a cell that is to send: its operating point, which without `adapt` is a zoom level."""


class Choice:
    """A cell's or user's turn. It is valid only during the call that receives it."""

    feature_names = FEATURE_NAMES

    def __init__(self, steps: ChoiceSteps) -> None:
        self._steps = steps

    @property
    def kind(self) -> Literal["cell", "user"]:
        return "user" if self.feature("is_user_choice")[0] else "cell"

    @property
    def name(self) -> str:
        network, agent = self._steps.runs.initial.network, self._steps.totals["status"][0]
        cells = network.cells.names
        return cells[agent] if agent < len(cells) else network.users.names[agent - len(cells)]

    @property
    def time_s(self) -> float:
        return float(self._steps.totals["slot"][0] * self._steps.runs.initial.network.slot_s)

    @property
    def options(self) -> list[Option]:
        """For a cell: each operating point, then deeper levels. For a user: strongest first."""
        runs, agent = self._steps.runs, self._steps.totals["status"][0]
        network, offered = runs.initial.network, runs.sim.options[0, : len(self)]
        names = network.cells.names
        if agent >= len(names):
            cells = network.links.cell[agent - len(names), offered["link"]]
            return [Option(names[cell], None, None) for cell in cells]
        radio, sends = (
            network.radios[network.cells.radio[agent]],
            runs.sim.cells["waiting"][0, agent],
        )
        return [
            Option(
                names[agent],
                radio.level_names[level] if level else "awake",
                radio.points[point].name if sends and not level else None,
            )
            for level, point in zip(offered["level"], offered["point"], strict=True)
        ]

    def feature(self, name: str) -> NDArray[np.float32]:
        """Return one of the learners' features for each option."""
        if name not in FEATURE_NAMES:
            raise InputError(f"there is no feature {quoted(name)}, only {', '.join(FEATURE_NAMES)}")
        return self._steps.features[0, : len(self), FEATURE_NAMES.index(name)]

    @property
    def observation(self) -> NDArray[np.float32]:
        """What the Gymnasium environment would show."""
        return self._steps.features[0].flatten()

    @property
    def mask(self) -> Flags:
        return self._steps.masks(0)

    def __len__(self) -> int:
        return int(self._steps.totals["options"][0])


@dataclass(frozen=True)
class CallablePolicy(Policy):
    """A user's function from a `Choice` to the number of an option. It drives a single run."""

    choose: Callable[[Choice], int]
    rule: Rule
    late_limit: float

    def with_rule(self, rule: Rule) -> "CallablePolicy":
        return replace(self, rule=rule)

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        begin_choices(runs, index, replication, self.rule, self.late_limit)

    def run_to(self, runs: Runs, stop: int) -> None:
        steps = ChoiceSteps(runs)
        choice, answer, options = Choice(steps), np.zeros(1, np.int64), steps.totals["options"]
        runs.sim.run["stop"] = stop
        steps.step()
        while count := options[0]:
            answer[0] = _option_number(self.choose(choice), count)
            steps.step(answer)


def _option_number(answer: int, count: int) -> int:
    try:
        return range(count)[operator.index(answer)]
    except (TypeError, IndexError):
        message = f"the policy returned {answer!r}, not the number of one of the {count} options"
        raise InputError(message) from None
