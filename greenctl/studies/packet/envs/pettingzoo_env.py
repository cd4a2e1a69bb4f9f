"""One agent for each cell, all acting at once: one run, as PettingZoo's dictionaries."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, MultiDiscrete
from pettingzoo import ParallelEnv

from greenctl.studies.packet.envs.agent_steps import in_order
from greenctl.studies.packet.envs.arguments import checked_render_mode
from greenctl.studies.packet.envs.batch import RENDERING
from greenctl.studies.packet.envs.parallel_envs import AgentEpisodes, CellAgents, ParallelSpec

ByCell = dict[str, Any]


class NetworkParallelEnv(CellAgents, ParallelEnv[str, Any, Any]):
    """The time limit is a truncation: the network has no terminal state."""

    metadata = {"name": "greenctl_network_v0", **RENDERING}

    def __init__(self, setup: ParallelSpec, render_mode: str | None) -> None:
        self.setup, self._steps = setup, AgentEpisodes(setup, 1)
        self.render_mode = checked_render_mode(render_mode)
        self._names = setup.initial.network.cells.names
        self._slot_s = float(setup.initial.network.slot_s)
        self.possible_agents = list(self._names)
        self.agents: list[str] = []
        shape, counts = self._steps.observation_shape, self._steps.action_counts
        self.observation_spaces = {name: Box(-np.inf, np.inf, shape) for name in self._names}
        self.action_spaces = self._by_cell(map(MultiDiscrete, counts))
        self.state_space = Box(-np.inf, np.inf, (self._steps.signals.size,))

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByCell, ByCell]:
        self._steps.restart([0], seed)
        self.agents = list(self._names)
        return self._by_cell(self._steps.observe()[0]), self._infos()

    def step(self, actions: ByCell) -> tuple[ByCell, ByCell, ByCell, ByCell, ByCell]:
        if not self.agents:
            raise ResetNeeded("no episode is under way: call reset() first")
        steps, names = self._steps, self._names
        rewards = steps.act(in_order(actions, names))
        truncated = steps.next_decision.item() >= self.setup.episode_slots
        if truncated:
            self.agents = []
        return (
            self._by_cell(steps.observe()[0]),
            self._by_cell(rewards[0].tolist()),
            dict.fromkeys(names, False),
            dict.fromkeys(names, truncated),
            self._infos(),
        )

    def _by_cell(self, values: Any) -> ByCell:
        return dict(zip(self._names, values, strict=False))

    def _infos(self) -> ByCell:
        slot_s = self._slot_s
        time_s = self._steps.next_decision.item() * slot_s
        return self._by_cell(
            {
                "time_s": time_s,
                "energy_j": energy * slot_s,
                "delivered_packets": delivered,
                "late_packets": late,
                "throughput_bps": throughput / ((delivered or 1) * slot_s),
            }
            for energy, _, _, _, delivered, late, throughput, _ in self._steps.totals[0].tolist()
        )

    def state(self) -> Any:
        """Return all cells' signals end to end, for a central critic."""
        return self._steps.signals.flatten()

    def render(self) -> Any:
        return self._steps.episodes.image(0, self.render_mode)
