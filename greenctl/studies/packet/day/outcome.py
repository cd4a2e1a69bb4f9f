"""Judging a day's policy beside its baselines, into a report and its files."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from math import isclose
from statistics import fmean

import numpy as np

from greenctl.radio.tariffs import Bill
from greenctl.reporting.energy import Energy, summarize_energy
from greenctl.reporting.intervals import half_width_95
from greenctl.reporting.outcome import FIGURES, Outcome
from greenctl.reporting.report import Timing
from greenctl.reporting.verdicts import Standing, better_baseline
from greenctl.scenario.levels import in_relative_units
from greenctl.studies.packet.day.coupled.state import OFF
from greenctl.studies.packet.day.coverage import CoverageResult, judge_coverage, loss_limit_pct
from greenctl.studies.packet.day.judge import Contender, PeriodResult, judge
from greenctl.studies.packet.day.planner import Planner
from greenctl.studies.packet.day.plot_data import CoverageMap, DayPlotData, PlannedCell
from greenctl.studies.packet.day.report import Consumption, DayReport, Lever, Period
from greenctl.studies.packet.day.summary import DAY_S, day_cell, day_guard, day_qos, with_coverage
from greenctl.studies.packet.day.switching import stretches, switches
from greenctl.studies.packet.day.windows import WINDOWS_FILE, windows_csv
from greenctl.studies.packet.outcome import assumptions_of, sample_warnings, trace_warnings
from greenctl.studies.packet.report import Baseline, LoadUse, PacketReport, Training
from greenctl.support.arrays import Floats, Ints

BASELINE = "no-sleep"
MOST_LOST_PLACES = 3000
"""That a map shows."""
POOR_COVERAGE = 0.8


@dataclass(frozen=True)
class DayPolicy:
    """The policy to report on."""

    name: str
    levers: Mapping[str, Contender]
    """By the lever that each adds to those before it. The last is the policy itself."""
    rivals: Mapping[str, Contender] = field(default_factory=dict)
    """Beside `no-sleep`."""
    training: Training | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    rules: int | None = None
    is_thread_safe: bool = True
    """Whether it may act in several periods at once, which a user's function need not allow."""


@dataclass(frozen=True)
class _Judged:
    """One contender's day."""

    planner: Planner
    plan: Ints
    periods: list[PeriodResult]

    @cached_property
    def power_w(self) -> Floats:
        return np.array([period.power_w for period in self.periods])

    @cached_property
    def replication_w(self) -> Floats:
        return np.mean([period.replication_w for period in self.periods], axis=0)

    @property
    def load(self) -> LoadUse:
        return LoadUse(utilization_pct=fmean(period.utilization_pct for period in self.periods))

    def bill(self, periods: slice = slice(None)) -> Bill:
        kwh = self.power_w[periods] * self.planner.profile.period_h / 1000
        return self.planner.rates[periods].bill(kwh)

    def consumption(self, periods: slice = slice(None)) -> Consumption:
        if in_relative_units(self.planner.scenario):
            return Consumption()
        bill = self.bill(periods)
        return Consumption(kwh=bill.kwh, cost=bill.cost, co2_kg=bill.co2_kg)

    def energy(self, awake: "_Judged") -> Energy:
        scenario, power_w = self.planner.scenario, float(self.power_w.mean())
        bits_per_s = fmean(period.bits_per_s for period in self.periods)
        return summarize_energy(
            power_w,
            float(awake.power_w.mean()),
            self.planner.networks.compiled.network.cells.full_load_w.sum(),
            scenario.tariff,
            bill=self.bill(),
            is_relative=in_relative_units(scenario),
            mean_power_ci95_w=half_width_95(self.replication_w.tolist()),
            floor_power_w=fmean(period.floor_power_w for period in self.periods),
            total_j=power_w * DAY_S,
            bits_per_joule=bits_per_s / power_w if power_w else None,
        )

    def baseline(self, own: "_Judged", awake: "_Judged") -> Baseline:
        own_w, power_w = float(own.power_w.mean()), float(self.power_w.mean())
        return Baseline(
            energy=self.energy(awake),
            qos=day_qos([period.qos for period in self.periods]),
            load=self.load,
            excess_power_w=0 if isclose(own_w, power_w) else own_w - power_w,
            excess_power_ci95_w=half_width_95((own.replication_w - self.replication_w).tolist()),
        )


def day_outcome(planner: Planner, policy: DayPolicy) -> Outcome:
    scenario, network = planner.scenario, planner.networks.compiled.network
    own_key = [BASELINE, *policy.levers][-1]
    contenders = {BASELINE: Contender(planner.all_on), **policy.rivals, **policy.levers}
    started = time.perf_counter()
    results = judge(planner, contenders, own_key, policy.is_thread_safe)
    sets, where = np.unique(
        np.vstack([each.plan != OFF for each in contenders.values()]), axis=0, return_inverse=True
    )
    on_set = dict(zip(contenders, where.reshape(len(contenders), -1), strict=True))
    coverage = judge_coverage(scenario, planner.networks.compiled, sets)
    seconds, judged = time.perf_counter() - started, {}
    for name, contender in contenders.items():
        losses_pct = coverage.loss_pct[on_set[name]].tolist()
        periods = [
            replace(result, qos=with_coverage(result.qos, loss_pct, loss_limit_pct(scenario)))
            for result, loss_pct in zip(results[name], losses_pct, strict=True)
        ]
        judged[name] = _Judged(planner, contender.plan, periods)

    own, awake = judged[own_key], judged[BASELINE]
    qos = day_qos([period.qos for period in own.periods])
    rivals = [BASELINE, *policy.rivals] if policy.rivals else []
    baselines = {name: judged[name].baseline(own, awake) for name in rivals}
    standings = {
        name: Standing(b.qos.priced_power_w or 0, b.qos.met) for name, b in baselines.items()
    }
    slots = sum({id(result): result.slots for result in results[own_key]}.values())
    period_s = np.array([period.slots for period in own.periods]) * network.slot_s
    sampled = (period.qos for period in own.periods if period.qos.packets)
    fewest = min(sampled, key=lambda each: each.packets, default=qos)
    warnings = [*sample_warnings(fewest), *trace_warnings(network)]
    report = PacketReport(
        scenario=scenario.name,
        policy=policy.name,
        seed=planner.seed,
        energy=own.energy(awake),
        qos=qos,
        load=own.load,
        assumptions=[*_assumptions(own), *assumptions_of(scenario, policy.name, qos)],
        timing=Timing(slots=slots, seconds=seconds),
        warnings=[*policy.warnings, *warnings, *_coverage_warnings(coverage)] or None,
        cells={
            name: day_cell([p.cells[name] for p in own.periods], period_s, own.plan[:, at] == OFF)
            for at, name in enumerate(network.cells.names)
        },
        simulated_s=slots * network.slot_s,
        replication_power_w=own.replication_w.tolist(),
        guard=day_guard([period.guard for period in own.periods]),
        baselines=baselines or None,
        better_baseline=better_baseline(Standing(qos.priced_power_w or 0, qos.met), standings),
        training=policy.training,
        day=_day_report(policy, judged, own),
    )
    shown = {policy.name: own, **{name: judged[name] for name in (*policy.rivals, BASELINE)}}
    plot_data = _plot_data(shown, own, coverage, on_set[own_key])
    files = {
        WINDOWS_FILE: windows_csv(planner.networks.steps, own.plan),
        FIGURES: plot_data.model_dump_json().encode(),
    }
    return Outcome(report, {**policy.files, **files})


def _coverage_warnings(coverage: CoverageResult) -> list[str]:
    if not coverage.is_covered.size or (share := coverage.is_covered.mean()) >= POOR_COVERAGE:
        return []
    return [
        f"only {share:.0%} of the places are covered with everything on, and the limit on lost "
        "coverage protects no others: check `qos.coverage_rsrp_dbm`"
    ]


def _assumptions(own: _Judged) -> list[str]:
    qos, found = own.planner.scenario.qos, []
    if not (own.plan == OFF).any():
        return []
    if qos.coverage_rsrp_dbm is None:
        key = "`qos.coverage_rsrp_dbm`"
        found.append(f"A place counts as covered wherever a cell could serve a user ({key}).")
    if qos.max_coverage_loss_pct is None:
        limit = f"{loss_limit_pct(own.planner.scenario):g}%"
        found.append(f"Up to {limit} of the coverage may be lost (`qos.max_coverage_loss_pct`).")
    return [
        *found,
        "Only the downlink is judged. Cells that go off also weaken the uplink.",
        "Switching a cell, and moving its users, is taken to cost no energy or time.",
    ]


def _day_report(policy: DayPolicy, judged: Mapping[str, _Judged], own: _Judged) -> DayReport:
    planner, awake, off = own.planner, judged[BASELINE], own.plan == OFF
    steps, awake_kwh = planner.networks.steps, awake.consumption().kwh
    levers = []
    for before, name in pairwise([BASELINE, *policy.levers]):
        share = (judged[before].power_w - judged[name].power_w).sum() / (awake.power_w.sum() or 1)
        levers.append(Lever(name=name, adds_pct=100 * share, kwh=awake_kwh and share * awake_kwh))
    load_pct = 100 * planner.shares @ planner.offered_bps / planner.offered_bps.sum()
    qos_fields = Period.model_fields.keys() & type(own.periods[0].qos).model_fields.keys()
    periods = [
        Period(
            start=planner.profile.label(at),
            load_pct=load_pct[at],
            power_w=result.power_w,
            no_sleep_power_w=awake.power_w[at],
            cells_off=int(off[at].sum()),
            cells_reduced=len(steps.held_states(own.plan[at])),
            **result.qos.model_dump(include=qos_fields),
            **own.consumption(slice(at, at + 1)).model_dump(),
        )
        for at, result in enumerate(own.periods)
    ]
    windows = (w for cell in np.unique(off.T, axis=0) for w in stretches(cell) if cell[w[0]])
    has_threshold = "threshold" in (policy.name, *policy.rivals)
    return DayReport(
        **own.consumption().model_dump(),
        currency=planner.rates.currency,
        no_sleep=awake.consumption(),
        minimize=planner.settings.minimize,
        levers=levers,
        periods=periods,
        max_coverage_loss_pct=loss_limit_pct(planner.scenario),
        most_switches=int(switches(off).max()),
        shortest_off_h=min((len(w) * planner.profile.period_h for w in windows), default=None),
        always_off=[steps.cells[cell] for cell in np.flatnonzero(off.all(axis=0))] or None,
        **(planner.threshold[0]._asdict() if has_threshold else {}),
        rules=policy.rules,
    )


def _plot_data(
    shown: Mapping[str, _Judged], own: _Judged, coverage: CoverageResult, on_set: Ints
) -> DayPlotData:
    planner = own.planner
    letters = np.where(own.plan == OFF, "-", np.where(own.plan == planner.all_on, "+", "r"))
    load = planner.shares @ planner.offered_bps
    mapped = [] if (letters == "+").all() else [int(load.argmin()), int(load.argmax())]
    return DayPlotData(
        planned_cells=[
            PlannedCell(
                name=cell.name,
                band=cell.template.band,
                position_m=(cell.sector.x_m, cell.sector.y_m),
                azimuth_deg=cell.sector.azimuth_deg,
                states="".join(states),
            )
            for cell, states in zip(
                planner.networks.compiled.deployment.cells, letters.T, strict=True
            )
        ],
        maps=[
            CoverageMap(
                period=period,
                lost_m=coverage.lost_m(on_set[period])[:MOST_LOST_PLACES].round(1).tolist(),
            )
            for period in dict.fromkeys(mapped)
        ],
        power_w={name: judged.power_w.tolist() for name, judged in shown.items()},
    )
