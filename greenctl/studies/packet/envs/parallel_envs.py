"""One agent for each cell, all acting at once: many runs as arrays."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Box, MultiDiscrete

from greenctl.studies.packet.envs.agent_rewards import RewardPrices
from greenctl.studies.packet.envs.agent_steps import AgentSettings, AgentSteps, point_order
from greenctl.studies.packet.envs.arguments import StateFunction
from greenctl.studies.packet.envs.batch import BatchEnv
from greenctl.studies.packet.envs.episodes import Episodes, Seeds
from greenctl.studies.packet.envs.network_state import InterferenceGraph
from greenctl.studies.packet.envs.python_policies import ParallelPolicy
from greenctl.studies.packet.kernel.agent_signals import SIGNAL_NAMES
from greenctl.studies.packet.network.packet_network import CompiledRadio
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.arrays import Floats, Ints
from greenctl.support.problems import InputError


@dataclass(frozen=True)
class ParallelSpec:
    initial: InitialState
    seed: int
    episode_slots: int
    settings: AgentSettings
    reward: StateFunction | None
    prices: RewardPrices


class AgentEpisodes(AgentSteps):
    """A batch of runs on training traffic, with their rewards."""

    def __init__(self, setup: ParallelSpec, count: int) -> None:
        super().__init__(Runs(setup.initial, setup.seed, Split.TRAINING, count), setup.settings)
        self._reward, self._weights = setup.reward, setup.prices.weights()
        # Only a real state shows the shape of a user's observation.
        for index in range(count):
            self.begin(index, 0)
        self.step()
        self.observation_shape = self.observe().shape[2:]
        self.episodes, cells = Episodes(self.runs, self.begin), setup.initial.sim.cells
        self.action_counts = np.stack(
            [cells["level_count"], cells["point_count"], np.full(len(cells), 2)], axis=1
        )

    def restart(self, indices: Iterable[int], seed: Seeds = None) -> None:
        self.episodes.restart(indices, seed)
        self.step()

    def act(self, actions: Any) -> Floats:
        """Take one step, and return the rewards of [run, cell]."""
        self.episodes.check_begun()
        self.step([] if actions is None else actions)
        if self._reward is None:
            return self.signals @ self._weights
        rewards, shape = np.asarray(self._reward(self.state), float), self.action_shape[:2]
        if rewards.shape not in (shape, shape[:1], (shape[0], 1)):
            raise InputError(
                f"the `reward` function returned the shape {rewards.shape}, which must be that "
                f"of the runs and the cells, {shape}, or of the runs alone"
            )
        return np.zeros(shape) + rewards.reshape(shape[0], -1)


class CellAgents:
    """What both forms of the parallel environment tell about their agents."""

    setup: ParallelSpec
    signal_names = SIGNAL_NAMES

    @cached_property
    def graph(self) -> InterferenceGraph:
        return InterferenceGraph.of(self.setup.initial.network)

    @property
    def reward_prices(self) -> RewardPrices:
        return self.setup.prices

    @cached_property
    def sleep_levels(self) -> dict[str, list[str]]:
        """Each cell's levels, by the first number of an action."""
        counts = self.setup.initial.sim.cells["level_count"]
        return {
            name: ["awake", *radio.level_names[1:count]]
            for (name, radio), count in zip(self._radios().items(), counts, strict=True)
        }

    @cached_property
    def operating_points(self) -> dict[str, list[str]]:
        """Each cell's points, by the second number of an action."""
        return {
            name: [radio.points[number].name for number in point_order(radio)]
            for name, radio in self._radios().items()
        }

    def _radios(self) -> dict[str, CompiledRadio]:
        network = self.setup.initial.network
        radios = (network.radios[number] for number in network.cells.radio)
        return dict(zip(network.cells.names, radios, strict=True))

    def policy(self, act: Callable[[Any], Any], **more: Any) -> ParallelPolicy:
        """Return a function from this environment's observations to actions, ready to evaluate."""
        own = {**vars(self.setup.settings), "batched": isinstance(self, BatchEnv)}
        return ParallelPolicy(act, **(own | more))


class ParallelVectorEnv(CellAgents, BatchEnv):
    """Many runs, stepped in one compiled call. Arrays are [run, cell, ...]."""

    def __init__(self, setup: ParallelSpec, num_envs: int, render_mode: str | None) -> None:
        self.setup, self._steps = setup, AgentEpisodes(setup, num_envs)
        self.agents = list(setup.initial.network.cells.names)
        shape = (len(self.agents), *self._steps.observation_shape)
        spaces = Box(-np.inf, np.inf, shape, np.float32), MultiDiscrete(self._steps.action_counts)
        super().__init__(self._steps.episodes, *spaces, render_mode)

    def step(self, actions: Any) -> tuple[Any, Floats, Any, Any, dict[str, Any]]:
        rewards, ended = self._steps.act(actions), np.flatnonzero(self._has_ended)
        self._has_ended = self._steps.next_decision >= self.setup.episode_slots
        if len(ended):
            rewards[ended] = 0
            self._restart(ended)
        ends = np.zeros(self.num_envs, bool), self._has_ended.copy()
        return self._observations(), rewards, *ends, self._flagged_info()

    def _restart(self, indices: Ints, seed: Seeds = None) -> None:
        self._steps.restart(indices.tolist(), seed)
        self._has_ended[indices] = False

    def _observations(self) -> Any:
        return self._steps.observe()

    def _info(self) -> dict[str, Any]:
        totals, slot_s = self._steps.totals, self.setup.initial.network.slot_s
        return {
            "time_s": self._steps.next_decision * slot_s,
            "energy_j": totals["energy"] * slot_s,
            "delivered_packets": totals["delivered"].copy(),
            "late_packets": totals["late"].copy(),
            "throughput_bps": totals["throughput"] / (np.maximum(totals["delivered"], 1) * slot_s),
        }
