"""From the periods' results to the day's: the worst period's QoS, and mean power and states."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, TypeVar

from greenctl.radio.profiles import clock_label
from greenctl.reporting.report import StateUse
from greenctl.studies.packet.day.steps import OFF_NAME
from greenctl.studies.packet.report import CellUse, Guard, PacketQos, Throughputs
from greenctl.support.arrays import Flags, Floats

DAY_S = 86_400
Service = TypeVar("Service", bound=Throughputs)

_WORST = {
    ("late_pct", "worst_user"): max,
    ("delay_mean_ms",): max,
    ("delay_p50_ms",): max,
    ("delay_p95_ms",): max,
    ("delay_p99_ms",): max,
    ("throughput_mbps", "throughput_ci95_mbps"): min,
    ("throughput_loss_pct", "throughput_loss_ci95_pct"): max,
    ("user_throughput_p5_mbps", "user_throughput_p5_ci95_mbps"): min,
    ("user_throughput_p50_mbps",): min,
    ("handovers_per_user_s",): max,
    ("access_delay_ms",): max,
    ("coverage_loss_pct",): max,
    ("uncovered_user_count", "uncovered_users"): max,
}
"""Fields that come from one period: the one in which the first of them is worst."""


def with_coverage(qos: PacketQos, loss_pct: float, limit_pct: float) -> PacketQos:
    """Return a period's QoS with its coverage judged too."""
    changes: dict[str, Any] = {"coverage_loss_pct": loss_pct}
    if loss_pct > limit_pct:
        sentence = f"{loss_pct:.2g}% of the coverage is lost (limit {limit_pct:g}%)"
        changes |= {"met": False, "missed": [*(qos.missed or ()), sentence]}
    return qos.model_copy(update=changes)


def _worst(services: Sequence[Service]) -> Service:
    # Periods that share a run share its packets.
    changes: dict[str, Any] = {"packets": sum(each.packets for each in _distinct(services))}
    for names, choose in _WORST.items():
        known = [each for each in services if getattr(each, names[0], None) is not None]
        if known:
            worst = choose(known, key=lambda each: getattr(each, names[0]))
            changes |= {name: getattr(worst, name) for name in names if hasattr(worst, name)}
    return services[0].model_copy(update=changes)


def _distinct(services: Sequence[Service]) -> list[Service]:
    return list({each.model_dump_json(): each for each in services}.values())


def day_qos(periods: Sequence[PacketQos]) -> PacketQos:
    """Return each figure of the period in which it is worst. Packets are summed."""
    by_type = defaultdict(list)
    for qos in periods:
        for name, service in (qos.by_ue_type or {}).items():
            by_type[name].append(service)
    missed = [
        f"{clock_label(period, len(periods))}: {sentence}"
        for period, qos in enumerate(periods)
        for sentence in qos.missed or ()
    ]
    overloaded = {cell: None for qos in periods for cell in qos.overloaded_cells or ()}
    return _worst(periods).model_copy(
        update={
            "met": all(qos.met for qos in periods),
            "missed": missed or None,
            "priced_power_w": fmean(qos.priced_power_w or 0 for qos in periods),
            "dropped_packets": sum(qos.dropped_packets for qos in _distinct(periods)),
            "overloaded_cells": list(overloaded) or None,
            "by_ue_type": {name: _worst(services) for name, services in by_type.items()} or None,
        }
    )


def day_guard(guards: Sequence[Guard | None]) -> Guard | None:
    """Return the mean over the periods in which the guard was at work."""
    working = [guard.model_dump() for guard in guards if guard]
    if not working:
        return None
    return Guard(**{name: fmean(each[name] for each in working) for name in working[0]})


def day_cell(periods: Sequence[CellUse], simulated_s: Floats, is_off: Flags) -> CellUse:
    """Return a cell's use over the whole day, with `off` as one more state. Arrays are [T]."""
    count = len(periods)
    states: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for cell, seconds, off in zip(periods, simulated_s.tolist(), is_off.tolist(), strict=True):
        for name, use in cell.states.items():
            total = states[OFF_NAME if off and use.time_pct else name]
            total[0] += use.time_pct / count
            total[1] += use.energy_j / seconds * DAY_S / count
    return CellUse(
        mean_power_w=fmean(cell.mean_power_w for cell in periods),
        states={name: StateUse(time_pct=pct, energy_j=j) for name, (pct, j) in states.items()},
        zoom_pct=_of_sending_time(periods, "zoom_pct"),
        point_pct=_of_sending_time(periods, "point_pct"),
        utilization_pct=fmean(cell.utilization_pct or 0 for cell in periods),
        wakes_per_s=fmean(cell.wakes_per_s for cell in periods),
    )


def _of_sending_time(periods: Sequence[CellUse], field: str) -> dict[str, float] | None:
    times: dict[str, float] = defaultdict(float)
    for cell in periods:
        for name, pct in (getattr(cell, field) or {}).items():
            times[name] += pct * cell.states["active"].time_pct
    total = sum(times.values()) or 1
    return {name: 100 * time / total for name, time in times.items()} or None
