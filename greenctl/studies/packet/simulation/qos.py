"""What the users met, and whether that keeps the scenario's limits."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from scipy.special import stdtrit

from greenctl.reporting.verdicts import priced_power_w
from greenctl.studies.packet.kernel.state import (
    DELAY_BINS,
    DELAY_BINS_PER_OCTAVE,
    DELAY_LOWEST_OCTAVE,
)
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.policies.limits import Limits
from greenctl.studies.packet.report import PacketQos, Throughputs, TypeService, UserService
from greenctl.studies.packet.simulation.measurement import Measurement
from greenctl.studies.packet.simulation.throughput import (
    mean_throughput,
    throughput_loss,
    user_throughput,
)
from greenctl.support.arrays import Floats
from greenctl.support.wording import listed, quoted

_BIN_EDGES = 2 ** (np.arange(DELAY_BINS + 1) / DELAY_BINS_PER_OCTAVE + DELAY_LOWEST_OCTAVE)
_ROUNDING = 1e-9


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
        delay = measured.users["delay_sum"][users].sum() / delivered
        service["delay_mean_ms"] = delay * network.slot_s * 1e3
    if files := measured.part_files[:, users].sum():
        speed = measured.part_throughput[:, users].sum() / files
        service["throughput_mbps"] = speed / network.slot_s / 1e6
    return {name: value.item() for name, value in service.items()}


def _percentiles(
    network: PacketNetwork, measured: Measurement, kinds: Iterable[int]
) -> dict[str, Any]:
    delays = delay_quantiles_ms(network, measured, kinds, np.array([0.5, 0.95, 0.99]))
    if delays is None:
        return {}
    return dict(zip(("delay_p50_ms", "delay_p95_ms", "delay_p99_ms"), delays.tolist(), strict=True))


def _throughputs(
    network: PacketNetwork, measured: Measurement, reference: Measurement
) -> list[dict[str, Any]]:
    """Return the UPT figures of each group: all users, and then each UE type."""
    mbps = 1 / network.slot_s / 1e6
    mean, loss = mean_throughput(measured), throughput_loss(measured, reference)
    slowest = user_throughput(measured, network.users.type, 5)
    student = stdtrit(np.array([mean.samples, slowest.samples]) - 1, 0.975)
    columns = {
        "throughput_ci95_mbps": student[0] * mean.error * mbps,
        "throughput_loss_pct": 100 * loss.value,
        "throughput_loss_ci95_pct": 100 * student[0] * loss.error,
        "user_throughput_p5_mbps": slowest.value * mbps,
        "user_throughput_p5_ci95_mbps": student[1] * slowest.error * mbps,
    }
    return [
        {
            name: float(column[group])
            for name, column in columns.items()
            if np.isfinite(column[group])
        }
        for group in range(len(mean.value))
    ]


def _misses(whose: str, service: Throughputs, limits: Limits) -> Iterator[tuple[str, str]]:
    """Yield the name of each limit that a group misses, and a sentence on it."""
    late_pct, loss_pct = service.late_pct, service.throughput_loss_pct or 0
    if late_pct > 100 * limits.late_share + _ROUNDING:
        limit = f"limit {100 * limits.late_share:g}%"
        yield "late", f"{whose} {late_pct:.3g}% of the packets late ({limit})"
    if limits.throughput_loss is not None and loss_pct > 100 * limits.throughput_loss + _ROUNDING:
        limit = f"limit {100 * limits.throughput_loss:g}%"
        yield "loss", f"{whose} {loss_pct:.1f}% less throughput than under no-sleep ({limit})"
    slowest, least = service.user_throughput_p5_mbps, limits.min_throughput_mbps
    if least is not None and slowest is not None and slowest < least:
        yield "slow", f"{whose} {slowest:.3g} Mbit/s for the slowest 5% of users (least {least:g})"


def _missed(
    everyone: Throughputs, kinds: Mapping[str, TypeService], limits: Limits, overloaded: list[str]
) -> list[str]:
    """A limit that all users together miss is not named again for each UE type."""
    common = dict(_misses("The network has", everyone, limits))
    of_types = [
        sentence
        for name, kind in kinds.items()
        for limit, sentence in _misses(f"UE type {quoted(name)} has", kind, limits)
        if limit not in common
    ]
    growing = [f"Queues grow without end in {listed(overloaded)}"] if overloaded else []
    return [*growing, *common.values(), *of_types]


def _by_user(network: PacketNetwork, measured: Measurement) -> dict[str, Any]:
    mean_delay = measured.users["delay_sum"] / np.maximum(measured.users["delivered"], 1)
    worst = np.lexsort((mean_delay, measured.late / np.maximum(measured.packets, 1)))[-1]
    median = user_throughput(measured, network.users.type, 50).value[0] / network.slot_s / 1e6
    names, uncovered = network.users.names, np.flatnonzero((network.links.cell < 0).all(axis=1))
    return {
        "worst_user": UserService(name=names[worst], **_service(network, measured, worst)),
        "user_throughput_p50_mbps": float(median) if np.isfinite(median) else None,
        "uncovered_users": [names[user] for user in uncovered] or None,
    }


def summarize_qos(
    network: PacketNetwork,
    measured: Measurement,
    reference: Measurement,
    limits: Limits,
    by_user: bool = False,
) -> PacketQos:
    """`reference` is `no-sleep` on the same traffic. `by_user` adds UE types and single users."""
    of_all, *of_types = _throughputs(network, measured, reference)
    of_all |= _service(network, measured, slice(None))
    is_uncovered = network.links.cell[:, 0] < 0
    kinds = {
        kind.name: TypeService(
            deadline_ms=kind.deadline_s * 1e3,
            uncovered_user_count=int(is_uncovered[network.users.type == row].sum()),
            **_service(network, measured, network.users.type == row),
            **(_percentiles(network, measured, [row]) if by_user else {}),
            **of_types[row],
        )
        for row, kind in enumerate(network.user_types)
        if row in network.users.type
    }
    overloaded = [network.cells.names[cell] for cell in np.flatnonzero(measured.is_overloaded)]
    missed = _missed(Throughputs(**of_all), kinds, limits, overloaded)
    if not of_all["packets"] and network.users.traffic_scale.any() and not missed:
        missed = ["No packet was delivered, so the run is too short to judge"]
    user_seconds = max(len(network.users.names), 1) * measured.slots * network.slot_s
    ssb_period_s = max(network.radios[radio].ssb_period_s for radio in set(network.cells.radio))
    loss, loss_pct = limits.throughput_loss, of_all.get("throughput_loss_pct", 0)
    return PacketQos(
        met=not missed,
        missed=missed or None,
        max_late_pct=round(100 * limits.late_share, 9),
        max_throughput_loss_pct=None if loss is None else round(100 * loss, 9),
        min_throughput_mbps=limits.min_throughput_mbps,
        throughput_price_pct=limits.price_pct,
        priced_power_w=priced_power_w(measured.power_w, loss_pct, limits.price_pct),
        dropped_packets=int(measured.users["dropped"].sum()),
        handovers_per_user_s=measured.users["handovers"].sum() / user_seconds,
        access_delay_ms=1e3 * ssb_period_s / 2 or None,
        overloaded_cells=overloaded or None,
        uncovered_user_count=int(is_uncovered.sum()),
        by_ue_type=kinds if by_user else None,
        **of_all,
        **_percentiles(network, measured, range(len(network.user_types))),
        **(_by_user(network, measured) if by_user and network.users.names else {}),
    )
