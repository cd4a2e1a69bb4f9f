"""The kernel as Gymnasium environments. One step is one cell's or user's choice."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from greenctl.studies.packet.envs.arguments import checked_render_mode
from greenctl.studies.packet.envs.batch import RENDERING, BatchEnv
from greenctl.studies.packet.envs.choice_steps import NO_CHOICE, ChoiceSteps
from greenctl.studies.packet.envs.episodes import Episodes, Seeds
from greenctl.studies.packet.envs.python_policies import BatchedPolicy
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
    throughput_price: float
    """Watt-slots that 1 bit a slot of a delivered packet's throughput is worth."""
    reference_throughput: float
    """The sum of those throughputs that an average slot brings under the reference."""

    @cached_property
    def _unit(self) -> float:
        return float(self.initial.network.cells.full_load_w.mean())

    def total_reward(self, slot: Any, energy: Any, late: Any, throughput: Any) -> Any:
        """Return the rewards since slot 0, from one run's totals or from arrays of them."""
        gained = self.throughput_price * (throughput - self.reference_throughput * slot)
        return (self.reference_w * slot - energy + gained) / self._unit - self.late_penalty * late


class _Choices(ChoiceSteps):
    """A batch of runs, each of which restarts on training traffic that is new."""

    def __init__(self, setup: EnvironmentSpec, count: int) -> None:
        super().__init__(Runs(setup.initial, setup.seed, Split.TRAINING, count))
        self._setup, self.episodes = setup, Episodes(self.runs, self._begin)
        self.observation_space = Box(0, 1, (self.features[0].size,), np.float32)
        self.action_space: Discrete = Discrete(self.most_options)
        network = setup.initial.network
        # A run that has stopped has the status -1.
        self.agent_names = np.array([*network.cells.names, *network.users.names, ""], object)

    def _begin(self, index: int, episode: int) -> None:
        begin_choices(self.runs, index, episode, self._setup.rule, self._setup.late_limit)

    def restart(self, indices: Iterable[int], seed: Seeds = None) -> None:
        self.episodes.restart(indices, seed)
        # An episode ends at its first choice past the limit, so that its last observation is real.
        self.runs.sim.run["stop"] = 2 * self._setup.episode_slots
        self.step()

    def act(self, choices: Ints) -> None:
        """A masked action counts as the last allowed one."""
        self.episodes.check_begun()
        self.step(choices)

    def total_rewards(self) -> Floats:
        names = ("slot", "energy", "late", "throughput")
        return self._setup.total_reward(*(self.totals[name] for name in names))


class NetworkVectorEnv(BatchEnv):
    """Many runs, stepped in one compiled call."""

    def __init__(self, setup: EnvironmentSpec, num_envs: int, render_mode: str | None) -> None:
        self.setup, self._choices = setup, _Choices(setup, num_envs)
        spaces = self._choices.observation_space, self._choices.action_space
        super().__init__(self._choices.episodes, *spaces, render_mode)
        self._earned = np.zeros(num_envs)

    def step(self, actions: Ints) -> tuple[Observation, Floats, Flags, Flags, dict[str, Any]]:
        choices, before = self._choices, self._earned
        taken = np.array(actions, np.int64).reshape(self.num_envs)
        taken[taken < 0] = choices.most_options
        ended = np.flatnonzero(self._has_ended)
        taken[ended] = NO_CHOICE
        choices.act(taken)
        self._earned = choices.total_rewards()
        rewards = self._earned - before
        self._has_ended = choices.totals["slot"] >= self.setup.episode_slots
        if len(ended):
            self._restart(ended)
        ends = np.zeros(self.num_envs, bool), self._has_ended.copy()
        return self._observations(), rewards, *ends, self._flagged_info()

    def _restart(self, indices: Ints, seed: Seeds = None) -> None:
        self._choices.restart(indices.tolist(), seed)
        self._earned, self._has_ended[indices] = self._choices.total_rewards(), False

    def _observations(self) -> Observation:
        return self._choices.observations()

    def _info(self) -> dict[str, Any]:
        totals, slot_s = self._choices.totals, self.setup.initial.network.slot_s
        return {
            "action_mask": self.action_masks(),
            "agent": self._choices.agent_names.take(totals["status"]),
            "time_s": totals["slot"] * slot_s,
            "energy_j": totals["energy"] * slot_s,
            "delivered_packets": totals["delivered"].copy(),
            "late_packets": totals["late"].copy(),
            "throughput_bps": totals["throughput"] / (np.maximum(totals["delivered"], 1) * slot_s),
        }

    def action_masks(self, index: int | slice = slice(None)) -> Flags:
        return self._choices.masks(index)

    def policy(self, act: Callable[[Observation, Flags], Any], **more: Any) -> BatchedPolicy:
        """Return a function of this environment's observations and masks, ready to evaluate."""
        return BatchedPolicy(act, **more)


class NetworkEnv(gymnasium.Env[Observation, np.int64]):
    """One run. The time limit is a truncation: the network has no terminal state."""

    metadata = RENDERING

    def __init__(self, setup: EnvironmentSpec, render_mode: str | None) -> None:
        self.setup, self._choices = setup, _Choices(setup, 1)
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = self._choices.observation_space
        self.action_space = self._choices.action_space
        self._taken, self._earned = np.zeros(1, np.int64), 0.0
        self._slot_s = float(setup.initial.network.slot_s)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        self._choices.restart([0], seed)
        super().reset(seed=None if seed is None else int(seed))
        observation, _, _, _, info = self._outcome()
        return observation, info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._taken[0] = action if action >= 0 else self._choices.most_options
        self._choices.act(self._taken)
        return self._outcome()

    def _outcome(self) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        # In Python's own numbers: numpy's arithmetic on one value would cost more than the step.
        choices, slot_s, before = self._choices, self._slot_s, self._earned
        agent, options, slot, late, delivered, energy, throughput = choices.totals.item()
        self._earned = self.setup.total_reward(slot, energy, late, throughput)
        info = {
            "action_mask": choices.mask_by_count[options].copy(),
            "agent": choices.agent_names[agent],
            "time_s": slot * slot_s,
            "energy_j": energy * slot_s,
            "delivered_packets": delivered,
            "late_packets": late,
            "throughput_bps": throughput / ((delivered or 1) * slot_s),
        }
        truncated = slot >= self.setup.episode_slots
        return choices.features.flatten(), self._earned - before, False, truncated, info

    def action_masks(self) -> Flags:
        return self._choices.masks(0)

    def mean_power_w(self) -> float:
        """Return the cells' mean power over the episode under way."""
        return self._choices.episodes.mean_power_w()

    def render(self) -> Any:
        return self._choices.episodes.image(0, self.render_mode)
