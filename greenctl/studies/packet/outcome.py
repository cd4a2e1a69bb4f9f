"""Evaluating a policy beside its baselines, into a report and the data for its pictures."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import isclose

import numpy as np

from greenctl.reporting.energy import Energy, summarize_energy
from greenctl.reporting.intervals import half_width_95
from greenctl.reporting.outcome import FIGURES, Outcome
from greenctl.reporting.report import Timing
from greenctl.reporting.verdicts import Standing, better_baseline
from greenctl.scenario.levels import in_relative_units
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.assumptions import assumed_figures
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.policies.limits import Limits
from greenctl.studies.packet.policies.protocol import Policy
from greenctl.studies.packet.policies.rules import FIXED_RULES
from greenctl.studies.packet.report import Baseline, PacketQos, PacketReport, Training
from greenctl.studies.packet.ris.report import RisReport
from greenctl.studies.packet.setup import PacketSetup
from greenctl.studies.packet.simulation.floor import floor_power_w
from greenctl.studies.packet.simulation.measure import Measurement
from greenctl.studies.packet.simulation.streams import Split, trace_part
from greenctl.studies.packet.simulation.summary import (
    summarize_cells,
    summarize_guard,
    summarize_load,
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
    network, offered = setup.evaluation.network, measured.offered_bits
    pools = network.surfaces
    surfaces_w = 0.0 if pools is None else pools.power_w.sum() + np.sum(pools.controller_w)
    # A cell that cannot carry its traffic has no floor but that of what it does carry.
    bits = measured.users["sent_bits"] if measured.is_overloaded.any() else offered
    total_j = measured.power_w * measured.slots * network.slot_s
    return summarize_energy(
        measured.power_w,
        no_sleep_w,
        network.cells.full_load_w.sum() + surfaces_w,
        setup.scenario.tariff,
        is_relative=in_relative_units(setup.scenario),
        mean_power_ci95_w=half_width_95(measured.replication_w.tolist()),
        floor_power_w=floor_power_w(setup.evaluation, bits / measured.slots),
        total_j=total_j,
        bits_per_joule=bits.sum() / total_j if total_j else None,
    )


def _qos(
    setup: PacketSetup, measured: Measurement, awake: Measurement, by_user: bool = False
) -> PacketQos:
    return summarize_qos(setup.network, measured, awake, setup.limits, by_user)


def _baseline(
    setup: PacketSetup, own: Measurement, other: Measurement, awake: Measurement
) -> Baseline:
    return Baseline(
        energy=_energy(setup, other, awake.power_w),
        qos=_qos(setup, other, awake),
        load=summarize_load(setup.network, other),
        excess_power_w=0 if isclose(own.power_w, other.power_w) else own.power_w - other.power_w,
        excess_power_ci95_w=half_width_95((own.replication_w - other.replication_w).tolist()),
    )


def _standing(qos: PacketQos) -> Standing:
    return Standing(qos.priced_power_w or 0, qos.met)


def _ris(setup: PacketSetup, evaluated: EvaluatedPolicy, measured: Measurement) -> RisReport | None:
    if setup.surfaces is None:
        return None
    bare = setup.without_surfaces()
    rule = bare.fixed_policy(evaluated.name if evaluated.name in FIXED_RULES else "tuned")
    without = bare.measure(evaluated.policy.with_rule(rule))
    is_met = _qos(bare, without, bare.measure(bare.fixed_policy("no-sleep"))).met
    return setup.surfaces.report(
        float(measured.surface_w.sum()), measured.power_w, without.power_w, is_met
    )


def assumptions_of(scenario: Scenario, name: str, qos: PacketQos) -> list[str]:
    limits, found = Limits.of(scenario), assumed_figures(scenario, name)
    is_searched = name not in FIXED_RULES
    if qos.handovers_per_user_s and "interruption_ms" not in scenario.handover.model_fields_set:
        interruption = f"{scenario.handover.interruption_ms:g} ms (`handover.interruption_ms`)"
        found.append(f"A handover is assumed to interrupt a user's data for {interruption}.")
    if is_searched and limits.price_pct and scenario.qos.throughput_price_pct is None:
        found.append(
            "No limit on throughput is stated, so halving it must save "
            f"{limits.price_pct:g}% of the power "
            "(`qos.throughput_price_pct`, or `qos.max_throughput_loss_pct`)."
        )
    return found


def sample_warnings(qos: PacketQos) -> list[str]:
    if not qos.max_late_pct or qos.packets * qos.max_late_pct / 100 >= 3:
        return []
    return [
        f"{qos.packets:,} packets are too few to judge a limit of {qos.max_late_pct:g}% late: "
        "raise `simulation.duration_s`"
    ]


def trace_warnings(network: PacketNetwork) -> Iterator[str]:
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
    fixed = (*FIXED_RULES, "tuned")
    is_fixed = evaluated.name in fixed
    compared = [name for name in PacketStudy().policies_for(setup.scenario) if name in fixed]
    rivals = ["no-sleep"] if is_fixed else compared
    setups = dict.fromkeys([*rivals, evaluated.name], setup)
    # `dccn` is `tuned` with learned phases, so its rival has the best ones.
    if evaluated.name == "dccn":
        setups["tuned"] = setup.with_best_phases()
    policies: dict[str, Policy] = {name: setups[name].fixed_policy(name) for name in rivals}
    policies[evaluated.name] = evaluated.policy
    measurements: dict[str, Measurement] = {}
    for name, policy in policies.items():
        setup.progress("evaluating", len(measurements) / len(policies), name)
        started = time.perf_counter()
        measurements[name] = setups[name].measure(policy)
    seconds, own = time.perf_counter() - started, measurements[evaluated.name]
    awake = measurements["no-sleep"]
    qos = _qos(setup, own, awake, by_user=True)
    baselines = {
        name: _baseline(setups[name], own, measurements[name], awake)
        for name in (() if is_fixed else rivals)
    }
    standings = {name: _standing(baseline.qos) for name, baseline in baselines.items()}
    report = PacketReport(
        scenario=setup.scenario.name,
        policy=evaluated.name,
        seed=setup.seed,
        energy=_energy(setup, own, awake.power_w),
        qos=qos,
        load=summarize_load(setup.network, own),
        assumptions=assumptions_of(setup.scenario, evaluated.name, qos),
        timing=Timing(slots=own.slots, seconds=seconds),
        warnings=[*evaluated.warnings, *sample_warnings(qos), *trace_warnings(setup.network)]
        or None,
        cells=summarize_cells(setup.network, own),
        simulated_s=own.slots * setup.network.slot_s,
        replication_power_w=own.replication_w.tolist(),
        guard=summarize_guard(setup.network, own) if evaluated.policy.is_guarded else None,
        baselines=baselines or None,
        better_baseline=better_baseline(_standing(qos), standings),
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
    plot_data = packet_plot_data(setup.network, measurements, watched, evaluated.name, places)
    setup.progress("evaluating", 1, "")
    files = {**evaluated.files, **(setup.surfaces.files() if setup.surfaces else {})}
    return Outcome(report, files | {FIGURES: plot_data.model_dump_json().encode()})
