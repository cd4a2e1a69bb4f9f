"""Evaluating a policy beside its baselines, into a report and the data for its pictures."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import isclose

from greenctl.reporting.energy import Energy, summarize_energy
from greenctl.reporting.intervals import half_width_95
from greenctl.reporting.outcome import FIGURES, Outcome
from greenctl.reporting.report import Timing
from greenctl.reporting.verdicts import Standing, better_baseline
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.policies.rules import Policy
from greenctl.studies.packet.report import Baseline, PacketQos, PacketReport, Training
from greenctl.studies.packet.ris.report import RisReport
from greenctl.studies.packet.setup import PacketSetup
from greenctl.studies.packet.simulation.floor import floor_power_w
from greenctl.studies.packet.simulation.measure import Measurement
from greenctl.studies.packet.simulation.streams import Split, trace_part
from greenctl.studies.packet.simulation.summary import (
    summarize_cells,
    summarize_guard,
    summarize_qos,
)
from greenctl.studies.packet.simulation.timeline import packet_plot_data, watch
from greenctl.studies.packet.study import PacketStudy
from greenctl.support.wording import quoted

UNEVEN_TRACE_RATIO = 3


@dataclass(frozen=True)
class EvaluatedPolicy:
    """The policy to report on. All but the fixed policies are set beside every one of those."""

    name: str
    policy: Policy
    training: Training | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


def _energy(setup: PacketSetup, measured: Measurement, no_sleep_w: float) -> Energy:
    network, sent = setup.evaluation.network, measured.users["sent_bits"]
    surfaces_w = 0.0 if network.surfaces is None else network.surfaces.power_w.sum()
    total_j = measured.power_w * measured.slots * network.slot_s
    return summarize_energy(
        measured.power_w,
        no_sleep_w,
        network.cells.full_load_w.sum() + surfaces_w,
        setup.scenario.tariff,
        mean_power_ci95_w=half_width_95(measured.replication_w.tolist()),
        floor_power_w=floor_power_w(setup.evaluation, sent / measured.slots),
        total_j=total_j,
        bits_per_joule=sent.sum() / total_j if total_j else None,
    )


def _qos(setup: PacketSetup, measured: Measurement, by_user: bool = False) -> PacketQos:
    return summarize_qos(setup.network, measured, setup.scenario.qos.max_late_pct, by_user)


def _baseline(
    setup: PacketSetup, own: Measurement, other: Measurement, no_sleep_w: float
) -> Baseline:
    return Baseline(
        energy=_energy(setup, other, no_sleep_w),
        qos=_qos(setup, other),
        excess_power_w=0 if isclose(own.power_w, other.power_w) else own.power_w - other.power_w,
        excess_power_ci95_w=half_width_95((own.replication_w - other.replication_w).tolist()),
    )


def _ris(setup: PacketSetup, evaluated: EvaluatedPolicy, measured: Measurement) -> RisReport | None:
    if setup.surfaces is None:
        return None
    bare = setup.without_surfaces()
    is_tuned = evaluated.name in ("tuned", "dccn")
    without = bare.measure(bare.tuned.policy if is_tuned else evaluated.policy)
    return setup.surfaces.report(
        float(measured.surface_w.sum()), measured.power_w, without.power_w, _qos(bare, without).met
    )


def _sample_warnings(qos: PacketQos) -> list[str]:
    if not qos.max_late_pct or qos.packets * qos.max_late_pct / 100 >= 3:
        return []
    return [
        f"{qos.packets:,} packets are too few to judge a limit of {qos.max_late_pct:g}% late: "
        "raise `simulation.duration_s`"
    ]


def _trace_warnings(network: PacketNetwork) -> Iterator[str]:
    for kind in network.user_types:
        if kind.trace is not None:
            parts = (trace_part(kind.trace, use) for use in (Split.TRAINING, Split.EVALUATION))
            early, late = (part.size_bits.sum() / length_s / 1e3 for part, length_s in parts)
            if max(early, late) > UNEVEN_TRACE_RATIO * min(early, late):
                yield (
                    f"the trace of {quoted(kind.name)} carries {early:,.1f} kbit/s in the part "
                    f"used for training and {late:,.1f} kbit/s in the part that the figures come "
                    "from: a longer capture would be more typical"
                )


def packet_outcome(setup: PacketSetup, evaluated: EvaluatedPolicy) -> Outcome:
    is_fixed = evaluated.name in PacketStudy.policies
    rivals = ("no-sleep",) if is_fixed else PacketStudy.policies
    setups = dict.fromkeys([*rivals, evaluated.name], setup)
    if (
        evaluated.name == "dccn"
    ):  # it is `tuned` with learned phases, so its rival has the best ones
        setups["tuned"] = setup.with_best_phases()
    policies: dict[str, Policy] = {name: setups[name].fixed_policy(name) for name in rivals}
    policies[evaluated.name] = evaluated.policy
    measurements: dict[str, Measurement] = {}
    for name, policy in policies.items():
        setup.progress("evaluating", len(measurements) / len(policies), name)
        started = time.perf_counter()
        measurements[name] = setups[name].measure(policy)
    seconds, own = time.perf_counter() - started, measurements[evaluated.name]
    no_sleep_w, qos = measurements["no-sleep"].power_w, _qos(setup, own, by_user=True)
    baselines = {
        name: _baseline(setups[name], own, measurements[name], no_sleep_w)
        for name in (() if is_fixed else rivals)
    }
    report = PacketReport(
        scenario=setup.scenario.name,
        policy=evaluated.name,
        seed=setup.seed,
        energy=_energy(setup, own, no_sleep_w),
        qos=qos,
        timing=Timing(slots=own.slots, seconds=seconds),
        warnings=[*evaluated.warnings, *_sample_warnings(qos), *_trace_warnings(setup.network)]
        or None,
        cells=summarize_cells(setup.network, own),
        simulated_s=own.slots * setup.network.slot_s,
        replication_power_w=own.replication_w.tolist(),
        guard=summarize_guard(setup.network, own) if evaluated.policy.is_guarded else None,
        baselines=baselines or None,
        better_baseline=better_baseline(
            Standing(own.power_w, qos.met),
            {name: Standing(b.energy.mean_power_w, b.qos.met) for name, b in baselines.items()},
        ),
        training=evaluated.training,
        ris=_ris(setup, evaluated, own),
    )
    watched = {
        name: watch(setups[name].evaluation_runs(), policy, setup.length.warmup)
        for name, policy in policies.items()
    }
    places = {
        name: (ris.x_m, ris.y_m) for name, ris in setup.scenario.ris.items() if setup.surfaces
    }
    plot_data = packet_plot_data(setup.network, own, watched, evaluated.name, places)
    setup.progress("evaluating", 1, "")
    files = {**evaluated.files, **(setup.surfaces.files() if setup.surfaces else {})}
    return Outcome(report, files | {FIGURES: plot_data.model_dump_json().encode()})
