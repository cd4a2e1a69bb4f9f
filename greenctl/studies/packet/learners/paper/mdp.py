"""The paper's decision process: its state (eq. 13), action (eq. 14) and reward (eq. 15)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from greenctl.scenario.models.paper import PaperRewards
from greenctl.studies.packet.policies.slots import SlotAction, SlotState
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.support.arrays import Flags, Floats, Ints
from greenctl.support.perceptron import Singles

EPISODE_SLOTS = 1000
BARRED = -1e4


@dataclass(frozen=True)
class PaperMdp:
    """The joint action is an option from each of H heads: C levels, C points and U links."""

    option_counts: Ints
    """[H]."""
    level_counts: Ints
    """[C]."""
    has_link: Flags
    """[U, K]."""
    packet_bits: Floats
    """[U]."""
    deadline_s: Floats
    """[U]."""
    first_sleep_j: float
    """What a slot costs with every cell in its first sleep level, or idle if it has none."""

    @classmethod
    def of(cls, initial: InitialState) -> "PaperMdp":
        network, cells = initial.network, initial.sim.cells
        has_link, kinds = network.links.cell >= 0, network.users.type
        counts = cells["level_count"], cells["point_count"], np.maximum(has_link.sum(axis=1), 1)
        first_sleep_w = np.array([radio.level_w[:2][-1] for radio in network.radios])
        return cls(
            option_counts=np.concatenate(counts),
            level_counts=cells["level_count"].copy(),
            has_link=has_link,
            packet_bits=initial.sim.sources["bits"][kinds],
            deadline_s=np.array([kind.deadline_s for kind in network.user_types])[kinds],
            first_sleep_j=first_sleep_w[network.cells.radio].sum() * network.slot_s,
        )

    @property
    def inputs(self) -> int:
        return int(len(self.has_link) + self.has_link.sum() + self.level_counts.sum() + 1)

    @cached_property
    def offsets(self) -> Singles:
        """[option, H] added to a network's outputs, so that options that do not exist never win."""
        exists = np.arange(self.option_counts.max())[:, None] < self.option_counts
        return np.where(exists, 0, BARRED).astype(np.float32)

    def observe(self, state: SlotState) -> Singles:
        """Return each user's pending load, each link's channel, each cell's level, and the time."""
        runs, first = len(state.slot), np.cumsum(self.level_counts) - self.level_counts
        levels = np.zeros((runs, self.level_counts.sum()), np.float32)
        levels[np.arange(runs)[:, None], first + state.level] = 1
        load = np.log1p(state.queued_bits / self.packet_bits)
        time = state.slot[:, None] % EPISODE_SLOTS / EPISODE_SLOTS
        parts = load, np.sqrt(state.fade[:, self.has_link]), levels, time
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def action(self, options: Ints) -> SlotAction:
        """Split [run, H] options."""
        cells = len(self.level_counts)
        return SlotAction(
            options[:, :cells], options[:, cells : 2 * cells], options[:, 2 * cells :]
        )

    def reward(self, before: SlotState, after: SlotState, rewards: PaperRewards) -> Floats:
        """Judge a slot by its energy if nothing was pending, and otherwise by its delay."""
        excess = np.round((after.energy_j - before.energy_j) / (self.first_sleep_j or 1) - 1, 6)
        is_late = (after.age_s >= self.deadline_s)[:, self.has_link.any(axis=1)].any(axis=1)
        is_pending = (before.queued_bits > 0).any(axis=1)
        by_energy = rewards.above_sleep * (excess >= 0) + rewards.below_sleep * (excess <= 0)
        return np.where(is_pending, np.where(is_late, rewards.late, rewards.on_time), by_energy)
