"""The kernel as Gymnasium environments. One step is one cell's or user's choice."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from greenctl.studies.packet.envs.choice_steps import NO_CHOICE, ChoiceSteps
from greenctl.studies.packet.policies.learned import begin_choices
from greenctl.studies.packet.policies.rules import Rule
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.arrays import Flags, Floats, Ints

Observation = NDArray[np.float32]


@dataclass(frozen=True)
class EnvironmentSpec:
    """A reward is the energy saved against `reference_w`, less `late_penalty` per late packet.

    Its unit is the energy of an average cell at full load for one slot.
    """

    initial: InitialState
    seed: int
    late_limit: float
    rule: Rule
    reference_w: float
    episode_slots: int
    late_penalty: float

    @cached_property
    def _unit(self) -> float:
        return float(self.initial.network.cells.full_load_w.mean())

    def total_reward(self, slot: Any, energy: Any, late: Any) -> Any:
        """Return the rewards since slot 0, from one run's totals or from arrays of them."""
        return (self.reference_w * slot - energy) / self._unit - self.late_penalty * late


class _Episodes(ChoiceSteps):
    """A batch of runs, each of which restarts on training traffic that is new."""

    def __init__(self, setup: EnvironmentSpec, count: int) -> None:
        super().__init__(Runs(setup.initial, setup.seed, Split.TRAINING, count))
        self._setup, self._replication = setup, 0
        self.observation_space = Box(0, 1, (self.features[0].size,), np.float32)
        self.action_space: Discrete = Discrete(self.most_options)

    def restart(self, indices: Iterable[int], seed: int | None = None) -> None:
        runs, setup = self.runs, self._setup
        if seed is not None:
            runs.seed, self._replication = seed, 0
        for index in indices:
            begin_choices(runs, index, self._replication, setup.rule, setup.late_limit)
            self._replication += 1
        # An episode ends at its first choice past the limit, so that its last observation is real.
        runs.sim.run["stop"] = 2 * setup.episode_slots
        self.step()

    def act(self, choices: Ints) -> None:
        """A masked action counts as the last allowed one."""
        if not self._replication:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        self.step(choices)

    def observations(self) -> Observation:
        return self.features.reshape(len(self.features), -1).copy()

    def total_rewards(self) -> Floats:
        totals = self.totals
        return self._setup.total_reward(totals["slot"], totals["energy"], totals["late"])


class NetworkVectorEnv(VectorEnv[Observation, Ints, Any]):
    """Many runs, stepped in one compiled call. A run that ends restarts in the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, setup: EnvironmentSpec, num_envs: int) -> None:
        self.setup, self.num_envs = setup, num_envs
        self._episodes = _Episodes(setup, num_envs)
        self._earned, self._has_ended = np.zeros(num_envs), np.zeros(num_envs, bool)
        self.single_observation_space = self._episodes.observation_space
        self.single_action_space = self._episodes.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        chosen = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        self._restart(np.flatnonzero(chosen), seed)
        return self._episodes.observations(), {"action_mask": self.action_masks()}

    def step(self, actions: Ints) -> tuple[Observation, Floats, Flags, Flags, dict[str, Any]]:
        episodes, before = self._episodes, self._earned
        choices = np.array(actions, np.int64).reshape(self.num_envs)
        choices[choices < 0] = episodes.most_options
        ended = np.flatnonzero(self._has_ended)
        choices[ended] = NO_CHOICE
        episodes.act(choices)
        self._earned = episodes.total_rewards()
        rewards = self._earned - before
        self._has_ended = episodes.totals["slot"] >= self.setup.episode_slots
        if len(ended):
            self._restart(ended)
        truncated, info = self._has_ended.copy(), {"action_mask": self.action_masks()}
        return episodes.observations(), rewards, np.zeros(self.num_envs, bool), truncated, info

    def _restart(self, indices: Ints, seed: int | None = None) -> None:
        self._episodes.restart(indices.tolist(), seed)
        self._earned, self._has_ended[indices] = self._episodes.total_rewards(), False

    def action_masks(self) -> Flags:
        return self._episodes.masks()

    def mean_power_w(self) -> float:
        """Return the cells' mean power over the episodes under way."""
        totals = self._episodes.totals
        return float(totals["energy"].sum() / max(totals["slot"].sum(), 1))


class NetworkEnv(gymnasium.Env[Observation, np.int64]):
    """One run. The time limit is a truncation: the network has no terminal state."""

    def __init__(self, setup: EnvironmentSpec) -> None:
        self.setup, self._episodes = setup, _Episodes(setup, 1)
        self.observation_space = self._episodes.observation_space
        self.action_space = self._episodes.action_space
        self._choice, self._earned = np.zeros(1, np.int64), 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.restart([0], seed)
        self._earned = self._episodes.total_rewards().item()
        return self._episodes.features.flatten(), {"action_mask": self.action_masks()}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        # In Python's own numbers: numpy's arithmetic on one value would cost more than the step.
        self._choice[0] = action if action >= 0 else self._episodes.most_options
        self._episodes.act(self._choice)
        _, options, slot, late, energy = self._episodes.totals.item()
        before, self._earned = self._earned, self.setup.total_reward(slot, energy, late)
        info = {"action_mask": self._episodes.mask_by_count[options].copy()}
        truncated = slot >= self.setup.episode_slots
        return self._episodes.features.flatten(), self._earned - before, False, truncated, info

    def action_masks(self) -> Flags:
        return self._episodes.masks()[0]
