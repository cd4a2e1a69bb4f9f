"""Scaling all traffic until `no-sleep` uses the share of the downlink that `load` states."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from greenctl.studies.packet.network.load_balancing import balance_load
from greenctl.studies.packet.network.loads import estimate_loads
from greenctl.studies.packet.network.packet_network import PacketNetwork, UserType
from greenctl.support.arrays import Floats
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import counted

TOLERANCE = 0.003
"""Of the utilization asked for."""
_MOST_RUNS = 5


def with_scaled_traffic(network: PacketNetwork, scale: float) -> PacketNetwork:
    """Return the network with every arrival rate multiplied. A trace is replayed faster."""

    def faster(kind: UserType) -> UserType:
        trace = kind.trace and replace(kind.trace, time_s=kind.trace.time_s / scale)
        return replace(kind, mean_gap_s=kind.mean_gap_s / scale, trace=trace)

    return replace(network, user_types=tuple(map(faster, network.user_types)))


def at_estimated_load(network: PacketNetwork, bias: Floats, utilization: float) -> PacketNetwork:
    """Return the network, balanced over its carriers, with coupled loads of this mean."""
    balanced = network
    # The balance depends on the traffic, and the traffic needed depends on the balance.
    for _ in range(3 if len(np.unique(network.cells.carrier)) > 1 else 0):
        scaled = with_scaled_traffic(balanced, _estimated_scale(balanced, utilization))
        balanced = balance_load(replace(scaled, links=network.links), bias)
    if (serving := _serving_share(balanced)) <= utilization:
        cells = counted(len(network.cells.names), "cell")
        message = f"only {serving:.0%} of the {cells} have users, so the mean cannot be higher"
        hint = "ask for less, or add users in the other cells"
        raise ProblemsFound(
            Problem("load-out-of-reach", ("load", "utilization_pct"), message, hint)
        )
    return with_scaled_traffic(balanced, _estimated_scale(balanced, utilization))


def _serving_share(network: PacketNetwork) -> float:
    serving = network.links.cell[:, 0]
    return len(np.unique(serving[serving >= 0])) / len(network.cells.names)


def _estimated_scale(network: PacketNetwork, utilization: float) -> float:
    reachable = min(utilization, 0.99 * _serving_share(network))
    return estimate_loads(network, reachable).traffic_scale


def at_measured_load(
    network: PacketNetwork, utilization: float, measure: Callable[[PacketNetwork], float]
) -> PacketNetwork:
    """Correct the estimate by the secant method, on logarithms, until `measure` agrees.

    Coupled loads take neighbours to send independently, but they slow and so prolong each other.
    """
    log_scale, slope, previous = 0.0, 1.2, None
    for _ in range(_MOST_RUNS):
        measured = measure(with_scaled_traffic(network, math.exp(log_scale)))
        error = math.log(max(measured / utilization, 0.1))
        if abs(error) < TOLERANCE:
            break
        if previous is not None:
            slope = min(max((error - previous[1]) / (log_scale - previous[0]), 0.3), 3)
        previous = log_scale, error
        log_scale -= error / slope
    return with_scaled_traffic(network, math.exp(log_scale))
