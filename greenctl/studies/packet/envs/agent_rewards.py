"""The parallel environments' default reward: energy, lost throughput and late packets."""

from dataclasses import dataclass

import numpy as np

from greenctl.studies.packet.kernel.agent_signals import SIGNAL_NAMES
from greenctl.studies.packet.policies.rules import no_sleep
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.support.arrays import Floats


@dataclass(frozen=True)
class RewardPrices:
    """reward = -(energy_j + j_per_bps x lost_throughput_bps + late_j x late_packets) / unit_j"""

    j_per_bps: float
    late_j: float
    unit_j: float
    """The energy of an average cell at full load for one step."""

    @classmethod
    def of(
        cls, initial: InitialState, step_slots: int, throughput_price: float, late_penalty: float
    ) -> "RewardPrices":
        sim, slot_s = initial.sim, initial.network.slot_s
        price = no_sleep(initial).with_settings(price=throughput_price).stakes(initial).price
        packets, bits = sim.users["rate"], sim.sources["bits"][sim.users["type"]]
        awake_w = sim.cells["awake_power"].sum() + packets @ (bits * sim.users["nominal_cost"])
        return cls(
            j_per_bps=float(price * slot_s**2),
            late_j=float(late_penalty * awake_w * slot_s / max(packets.sum(), 1e-12)),
            unit_j=float(initial.network.cells.full_load_w.mean() * step_slots * slot_s),
        )

    def weights(self) -> Floats:
        """Return the factor on each signal."""
        costs = {"energy_j": 1, "lost_throughput_bps": self.j_per_bps, "late_packets": self.late_j}
        return np.array([-costs.get(name, 0) / self.unit_j for name in SIGNAL_NAMES])
