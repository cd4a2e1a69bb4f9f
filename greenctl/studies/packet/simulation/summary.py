"""From what the kernel counted to the parts of the report, in users' units."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from greenctl.reporting.report import StateUse
from greenctl.studies.packet.kernel.state import (
    DELAY_BINS,
    DELAY_BINS_PER_OCTAVE,
    DELAY_LOWEST_OCTAVE,
    IN_LEVEL,
    IN_SSB,
    IN_TRANSITION,
)
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.report import CellUse, Guard, PacketQos, TypeService, UserService
from greenctl.studies.packet.simulation.measure import Measurement
from greenctl.support.arrays import Floats

_BIN_EDGES = 2 ** (np.arange(DELAY_BINS + 1) / DELAY_BINS_PER_OCTAVE + DELAY_LOWEST_OCTAVE)


def delay_quantiles_ms(
    network: PacketNetwork, measured: Measurement, kinds: Iterable[int], shares: Floats
) -> Floats | None:
    """Return quantiles of the delays of some UE types, or None if they had no packet delivered."""
    histograms = [
        (_BIN_EDGES * network.user_types[kind].deadline_s * 1e3, measured.delays[kind])
        for kind in kinds
        if measured.delays[kind].any()
    ]
    if not histograms:
        return None
    delays_ms = np.unique([edges for edges, _ in histograms])
    below = np.sum(
        [
            np.interp(delays_ms, edges, np.append(0, counts.cumsum()))
            for edges, counts in histograms
        ],
        axis=0,
    )
    ranks = np.maximum(shares * below[-1], 1e-9)
    bins = np.searchsorted(below, ranks) - 1
    return delays_ms[bins] + (ranks - below[bins]) / np.diff(below)[bins] * np.diff(delays_ms)[bins]


def _service(network: PacketNetwork, measured: Measurement, users: Any) -> dict[str, Any]:
    packets, delivered = measured.packets[users].sum(), measured.users["delivered"][users].sum()
    service = {"packets": packets, "late_pct": 100 * measured.late[users].sum() / max(packets, 1)}
    if delivered:
        delay, speed = (
            measured.users[name][users].sum() for name in ("delay_sum", "throughput_sum")
        )
        service["delay_mean_ms"] = delay / delivered * network.slot_s * 1e3
        service["throughput_mbps"] = speed / delivered / network.slot_s / 1e6
    return {name: value.item() for name, value in service.items()}


def _percentiles(
    network: PacketNetwork, measured: Measurement, kinds: Iterable[int]
) -> dict[str, Any]:
    delays = delay_quantiles_ms(network, measured, kinds, np.array([0.5, 0.95, 0.99]))
    if delays is None:
        return {}
    return dict(zip(("delay_p50_ms", "delay_p95_ms", "delay_p99_ms"), delays.tolist(), strict=True))


def _users_qos(network: PacketNetwork, measured: Measurement) -> dict[str, Any]:
    names, delivered = network.users.names, measured.users["delivered"]
    mean_delay = measured.users["delay_sum"] / np.maximum(delivered, 1)
    worst = np.lexsort((mean_delay, measured.late / np.maximum(measured.packets, 1)))[-1]
    speeds = measured.users["throughput_sum"] / np.maximum(delivered, 1) / network.slot_s / 1e6
    speeds = speeds[measured.packets > 0]
    p5, p50 = np.percentile(speeds, [5, 50]).tolist() if len(speeds) else (None, None)
    uncovered = np.flatnonzero((network.links.cell < 0).all(axis=1))
    return {
        "by_ue_type": {
            kind.name: TypeService(
                deadline_ms=kind.deadline_s * 1e3,
                **_service(network, measured, network.users.type == row),
                **_percentiles(network, measured, [row]),
            )
            for row, kind in enumerate(network.user_types)
            if row in network.users.type
        },
        "worst_user": UserService(name=names[worst], **_service(network, measured, worst)),
        "user_throughput_p5_mbps": p5,
        "user_throughput_p50_mbps": p50,
        "uncovered_users": [names[user] for user in uncovered] or None,
    }


def summarize_qos(
    network: PacketNetwork, measured: Measurement, max_late_pct: float, by_user: bool
) -> PacketQos:
    return PacketQos(
        met=100 * measured.late_share <= max_late_pct,
        max_late_pct=max_late_pct,
        dropped_packets=int(measured.users["dropped"].sum()),
        **_service(network, measured, slice(None)),
        **_percentiles(network, measured, range(len(network.user_types))),
        **(_users_qos(network, measured) if by_user and network.users.names else {}),
    )


def summarize_cells(network: PacketNetwork, measured: Measurement) -> dict[str, CellUse]:
    first_zoom = IN_LEVEL + max(len(radio.level_w) for radio in network.radios)
    cells, power_w = {}, measured.cell_w
    for row, name in enumerate(network.cells.names):
        radio = network.radios[network.cells.radio[row]]
        time, energy = measured.state_time[row], measured.state_energy[row]
        columns: dict[str, Any] = {"active": slice(first_zoom, None), "idle": IN_LEVEL}
        columns |= {"ssb": IN_SSB} if radio.ssb_period_s else {}
        columns["transition"] = IN_TRANSITION
        for level, level_name in enumerate(radio.level_names[1:], 1):
            columns[level_name] = IN_LEVEL + level
        zoom_pct = 100 * time[first_zoom:] / max(time[first_zoom:].sum(), 1e-300)
        zoom_names = [zoom.name for zoom in radio.zooms]
        cells[name] = CellUse(
            mean_power_w=power_w[row],
            states={
                state: StateUse(
                    time_pct=max(100 * time[column].sum() / measured.slots, 0),
                    energy_j=max(energy[column].sum() * network.slot_s, 0),
                )
                for state, column in columns.items()
            },
            zoom_pct=dict(zip(zoom_names, zoom_pct, strict=False)) if len(zoom_names) > 1 else None,
            wakes_per_s=measured.cells["wakes"][row] / (measured.slots * network.slot_s),
        )
    return cells


def summarize_guard(network: PacketNetwork, measured: Measurement) -> Guard:
    wakes, forced, barred = (
        measured.cells[name].sum() for name in ("wakes", "guard_wakes", "guard_bars")
    )
    seconds = measured.slots * network.slot_s
    return Guard(
        forced_wakes_pct=100 * forced / max(wakes, 1),
        forced_wakes_per_s=forced / seconds,
        barred_sleeps_per_s=barred / seconds,
    )
