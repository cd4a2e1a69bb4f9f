"""What users' observation and reward functions are given."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.packet.kernel.agent_signals import SIGNAL_NAMES
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Floats, Ints
from greenctl.support.wording import quoted, suggestion

_COLUMNS = {name: column for column, name in enumerate(SIGNAL_NAMES)}


@dataclass(frozen=True, eq=False)
class InterferenceGraph:
    """An edge leads from a cell to each cell whose users it disturbs."""

    cells: tuple[str, ...]
    """The cells' names, in the order of the agents."""
    positions_m: Floats
    """`[cell, 2]`: east and north."""
    edge_index: Ints
    """`[2, edge]`: the disturbing cell and the disturbed one, as PyTorch Geometric takes them."""
    edge_weight: Floats
    """`[edge]`: the first cell's power over the noise, as the mean over the second's users."""
    edge_share: Floats
    """`[edge]`: its share of their interference and noise while all cells send at full power."""

    @classmethod
    def of(cls, network: PacketNetwork) -> "InterferenceGraph":
        links, count = network.links, len(network.cells.names)
        serving, sources = links.cell[:, 0], links.interferer[:, 0].astype(np.int64)
        loud = np.where(sources >= 0, links.interferer_snr[:, 0], 0)
        share = loud / (1 + loud.sum(axis=1) + links.distant_snr[:, 0])[:, None]
        user, place = np.nonzero(loud * (serving >= 0)[:, None])
        pairs, edge = np.unique(sources[user, place] * count + serving[user], return_inverse=True)
        edge_index = np.stack(np.divmod(pairs, count))
        users = np.bincount(serving[serving >= 0], minlength=count)[edge_index[1]]
        means = (np.bincount(edge, each[user, place]) / users for each in (loud, share))
        return cls(network.cells.names, network.cells.position_m.copy(), edge_index, *means)


class UserSignals(NamedTuple):
    """Each user's own queue and link."""

    cell: Ints
    """`[user]`: the cell that serves it, or -1 if none covers it."""
    snr: Floats
    """`[user]`: its mean ratio of signal to noise at the nominal operating point."""
    deadline_s: Floats
    """`[user]`: the delay that its packets are allowed."""
    queued_packets: Ints
    """`[run, user]`: the packets in its queue."""
    queued_bits: Floats
    """`[run, user]`: the bits of those that are still to be sent."""
    oldest_age_s: Floats
    """`[run, user]`: the age of the oldest, or 0."""


class NetworkState:
    """A batch of runs at a decision. Each signal is an attribute of shape `[run, cell]`.

    It is valid only during the call that receives it.
    """

    def __init__(self, runs: Runs, signals: NDArray[np.float32], step_slots: int) -> None:
        self._runs, self._signals, self._step_slots = runs, signals, step_slots

    @property
    def signals(self) -> NDArray[np.float32]:
        """`[run, cell, signal]`: all the signals, which is the default observation."""
        return self._signals.copy()

    @property
    def time_s(self) -> Floats:
        """`[run]`: the time since the episode began."""
        return self._runs.sim.run["now"] * self._runs.initial.network.slot_s

    @property
    def step_s(self) -> float:
        """The length of a step."""
        return self._step_slots * self._runs.initial.network.slot_s

    @cached_property
    def graph(self) -> InterferenceGraph:
        """The interference graph."""
        return InterferenceGraph.of(self._runs.initial.network)

    @property
    def users(self) -> UserSignals:
        """Each user's own queue and link."""
        sim, slot_s = self._runs.sim, self._runs.initial.network.slot_s
        arrivals = np.take_along_axis(sim.packets["time"], sim.users["head"].clip(0), axis=1)
        ages = np.where(sim.users["queued"], sim.run["now"][:, None] - arrivals, 0)
        return UserSignals(
            cell=sim.links["cell"][:, 0].copy(),
            snr=sim.links["snr"][:, 0].copy(),
            deadline_s=sim.users["deadline"][0] * slot_s,
            queued_packets=sim.users["queued"].copy(),
            queued_bits=sim.users["queued_bits"].copy(),
            oldest_age_s=ages * slot_s,
        )

    def __getattr__(self, name: str) -> NDArray[np.float32]:
        if name not in _COLUMNS:
            raise AttributeError(f"there is no signal {quoted(name)}: {suggestion(name, _COLUMNS)}")
        return self._signals[..., _COLUMNS[name]].copy()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *SIGNAL_NAMES]
