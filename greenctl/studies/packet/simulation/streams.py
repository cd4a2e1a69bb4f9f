"""The random streams of a run, and the part of a trace that each split may see."""

from enum import IntEnum

import numpy as np

from greenctl.studies.packet.kernel.records import Arrival, Source
from greenctl.studies.packet.kernel.state import Records
from greenctl.studies.packet.network.packet_network import PacketNetwork, Trace

TRAINING_SHARE = 0.7
_PACKET_STREAMS = 0x51


class Split(IntEnum):
    """Each has its own traffic and fading. Reported figures come from EVALUATION alone."""

    TRAINING = 0
    VALIDATION = 1
    EVALUATION = 2


def stream_keys(seed: int, split: Split, replication: int, count: int) -> Records:
    """Return `count` keys. Asking for more leaves the first ones as they were."""
    sequence = np.random.SeedSequence(seed, spawn_key=(_PACKET_STREAMS, split, replication))
    return np.random.PCG64(sequence).random_raw(count)


def trace_part(trace: Trace, split: Split) -> tuple[Trace, float]:
    """Return the packets that `split` replays, timed from 0, and the part's length."""
    # One mean gap after the last packet, so that it does not coincide with the first on wrapping.
    length_s = trace.time_s[-1] * (1 + 1 / max(len(trace.time_s) - 1, 1))
    split_s = TRAINING_SHARE * length_s
    start_s, end_s = (split_s, length_s) if split == Split.EVALUATION else (0.0, split_s)
    part = slice(*np.searchsorted(trace.time_s, [start_s, end_s]))
    return Trace(trace.time_s[part] - start_s, trace.size_bits[part]), float(end_s - start_s)


def traffic_sources(network: PacketNetwork, split: Split) -> tuple[Records, Records]:
    """Return each UE type's source, and all their traces end to end."""
    sources = np.zeros(len(network.user_types), Source)
    traces = np.zeros(0, Arrival)
    for row, kind in enumerate(network.user_types):
        if kind.trace is None:
            sources[row] = (0, 0, kind.size_bits, kind.mean_gap_s / network.slot_s, 0)
            continue
        part, length_s = trace_part(kind.trace, split)
        count, span = len(part.time_s), length_s / network.slot_s
        bits = part.size_bits.mean() if count else kind.size_bits
        sources[row] = (len(traces), len(traces) + count, bits, span / max(count, 1), span)
        arrivals = np.zeros(count, Arrival)
        arrivals["time"], arrivals["bits"] = part.time_s / network.slot_s, part.size_bits
        traces = np.concatenate([traces, arrivals])
    return sources, traces
