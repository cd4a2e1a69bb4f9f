"""The share of the downlink that `no-sleep` uses, from a short run."""

from dataclasses import replace

from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.policies.rules import no_sleep
from greenctl.studies.packet.simulation.initial_state import initial_state_of
from greenctl.studies.packet.simulation.measure import measure
from greenctl.studies.packet.simulation.run_length import length_for
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split

PACKETS = 200_000
"""Enough for a standard error of about 0.5% of the utilization."""


def no_sleep_utilization(network: PacketNetwork, seed: int) -> float:
    """Return the mean over cells, from 0 to 1, on training traffic."""
    initial = initial_state_of(network)
    length = length_for(initial, Split.TRAINING, PACKETS, 1)
    length = replace(length, warmup=min(length.warmup, length.slots // 5))
    measured = measure(Runs(initial, seed, Split.TRAINING, 1), no_sleep(initial), length)
    return float(measured.utilization[network.cells.is_on].mean())
