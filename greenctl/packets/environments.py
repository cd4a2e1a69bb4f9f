"""The kernel as Gymnasium environments. One step is one cell's or user's choice."""

from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from greenctl.network.packet_network import Flags, Floats, Ints
from greenctl.packets.blueprint import Blueprint
from greenctl.packets.caution import Caution
from greenctl.packets.choice_steps import ChoiceSteps
from greenctl.packets.learned import begin_choices
from greenctl.packets.runs import Runs
from greenctl.packets.streams import Purpose

Observation = NDArray[np.float32]


@dataclass(frozen=True)
class EnvironmentSpec:
    """A reward is the energy saved against `reference_w`, less `late_penalty` per late packet.

    Its unit is the energy of an average cell at full load for one slot.
    """

    blueprint: Blueprint
    seed: int
    late_limit: float
    caution: Caution
    reference_w: float
    episode_slots: int
    late_penalty: float


class NetworkVectorEnv(VectorEnv[Observation, Ints, Any]):
    """Many runs, stepped in one compiled call. A run that ends restarts in the same step."""

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(self, setup: EnvironmentSpec, num_envs: int) -> None:
        self.setup, self.num_envs = setup, num_envs
        self._steps = ChoiceSteps(Runs(setup.blueprint, setup.seed, Purpose.TRAINING, num_envs))
        self._replication = 0
        self._unit = float(setup.blueprint.network.cells.full_load_w.mean())
        self._saved = np.zeros(num_envs)
        self.single_observation_space = Box(0, 1, (self._steps.features[0].size,), np.float32)
        self.single_action_space = Discrete(self._steps.most_options)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._steps.runs.seed, self._replication = seed, 0
        self._restart(np.arange(self.num_envs))
        return self.observations(), {"action_mask": self.action_masks()}

    def step(self, actions: Ints) -> tuple[Observation, Floats, Flags, Flags, dict[str, Any]]:
        rewards, truncated = self.act(actions)
        info: dict[str, Any] = {}
        if truncated.any():
            info = {"final_obs": self.observations(), "_final_obs": truncated}
            self._restart(np.flatnonzero(truncated))
        info["action_mask"] = self.action_masks()
        return self.observations(), rewards, np.zeros(self.num_envs, bool), truncated, info

    def act(self, actions: Any) -> tuple[Floats, Flags]:
        """Step without restarting. A masked action counts as the last allowed one."""
        if not self._replication:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        choices = np.array(actions, np.int64).reshape(self.num_envs)
        self._steps.step(np.maximum(choices, 0))
        before, self._saved = self._saved, self._total_reward()
        return self._saved - before, self._steps.totals["slot"] >= self.setup.episode_slots

    def observations(self) -> Observation:
        return self._steps.features.reshape(self.num_envs, -1).copy()

    def action_masks(self) -> Flags:
        return self._steps.masks()

    def mean_power_w(self) -> float:
        """Return the cells' mean power over the episodes under way."""
        totals = self._steps.totals
        return float(totals["energy"].sum() / max(totals["slot"].sum(), 1))

    def _total_reward(self) -> Floats:
        totals, setup = self._steps.totals, self.setup
        saved = setup.reference_w * totals["slot"] - totals["energy"]
        return saved / self._unit - setup.late_penalty * totals["late"]

    def _restart(self, indices: Ints) -> None:
        runs, setup = self._steps.runs, self.setup
        for index in indices:
            begin_choices(runs, index, self._replication, setup.caution, setup.late_limit)
            self._replication += 1
        # An episode ends at its first choice past the limit, so that its last observation is real.
        runs.sim.run["stop"] = 2 * setup.episode_slots
        self._steps.step()
        self._saved[indices] = self._total_reward()[indices]


class NetworkEnv(gymnasium.Env[Observation, np.int64]):
    """One run. The time limit is a truncation: the network has no terminal state."""

    def __init__(self, setup: EnvironmentSpec) -> None:
        self._runs = NetworkVectorEnv(setup, 1)
        self.observation_space = self._runs.single_observation_space
        self.action_space = self._runs.single_action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        observations, info = self._runs.reset(seed=seed)
        return observations[0], {"action_mask": info["action_mask"][0]}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        rewards, truncated = self._runs.act(action)
        info = {"action_mask": self.action_masks()}
        return self._runs.observations()[0], float(rewards[0]), False, bool(truncated[0]), info

    def action_masks(self) -> Flags:
        return self._runs.action_masks()[0]
