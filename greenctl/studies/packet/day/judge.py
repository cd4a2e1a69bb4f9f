"""Running each period of a day in the slot kernel, on the scenario's own users."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from greenctl.studies.packet.day.planner import Planner
from greenctl.studies.packet.day.threads import in_threads, threads_for
from greenctl.studies.packet.policies.protocol import Policy
from greenctl.studies.packet.policies.rules import no_sleep
from greenctl.studies.packet.report import CellUse, Guard, PacketQos
from greenctl.studies.packet.simulation.floor import floor_power_w
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.measure import Measurement, RunLength, measure
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split
from greenctl.studies.packet.simulation.summary import (
    summarize_cells,
    summarize_guard,
    summarize_load,
    summarize_qos,
)
from greenctl.support.arrays import Floats, Ints

PolicyOf = Callable[[InitialState, int], Policy]
"""Gives the slot policy for a period's network, and that period's number."""


def awake(initial: InitialState, period: int) -> Policy:
    return no_sleep(initial)


@dataclass(frozen=True)
class Contender:
    """A [T, C] plan, and what acts inside it."""

    plan: Ints
    policy_of: PolicyOf = awake


@dataclass(frozen=True)
class PeriodResult:
    replication_w: Floats
    floor_power_w: float
    bits_per_s: float
    utilization_pct: float
    slots: int
    qos: PacketQos
    guard: Guard | None
    cells: dict[str, CellUse]
    """Only for the contender that the report is about."""

    @property
    def power_w(self) -> float:
        return float(self.replication_w.mean())


def judge(
    planner: Planner, contenders: Mapping[str, Contender], own: str, is_thread_safe: bool
) -> dict[str, list[PeriodResult]]:
    """Return each contender's [T] results. Periods with the same load and plan share a run."""
    load = np.unique(planner.shares, axis=0, return_inverse=True)[1].ravel()
    # The policy's own runs have the most detail, so those that it shares are made for it. The
    # levers before it follow, while the network under their plan is still at hand.
    names = [own, *(name for name in reversed(list(contenders)) if name != own)]

    def at_load(number: int) -> dict[tuple[str, int], PeriodResult]:
        periods = np.flatnonzero(load == number).tolist()
        runs = _LoadRuns(planner, planner.shares[periods[0]])
        return {
            (name, period): runs.result(contenders[name], period, has_cells=name == own)
            for name in names
            for period in periods
        }

    threads = threads_for(len(planner.networks.compiled.population.type)) if is_thread_safe else 1
    results: dict[tuple[str, int], PeriodResult] = {}
    planner.progress("evaluating", 0, "")
    for found in in_threads(at_load, range(load.max() + 1), threads):
        results |= found
        planner.progress("evaluating", len(results) / len(names) / len(load), "")
    return {name: [results[name, period] for period in range(len(load))] for name in contenders}


class _LoadRuns:
    """The runs at one load, which all meet the same traffic."""

    def __init__(self, planner: Planner, share: Floats) -> None:
        self._planner, self._share = planner, share
        all_on = self._all_on = planner.networks.initial(share)
        self._length: RunLength = planner.networks.evaluation_length(all_on, planner.is_flat)
        self._reference = self._measure(all_on, no_sleep(all_on))
        self._results: dict[tuple[bytes, PolicyOf], PeriodResult] = {}

    def _measure(self, initial: InitialState, policy: Policy) -> Measurement:
        return measure(Runs(initial, self._planner.seed, Split.EVALUATION), policy, self._length)

    def result(self, contender: Contender, period: int, has_cells: bool) -> PeriodResult:
        networks, steps = self._planner.networks, contender.plan[period]
        key = steps.tobytes(), contender.policy_of
        if key in self._results:
            return self._results[key]
        is_all_on = (steps == networks.steps.top).all()
        initial = self._all_on if is_all_on else networks.initial(self._share, steps)
        network, policy = initial.network, contender.policy_of(initial, period)
        is_reference = contender.policy_of is awake and is_all_on
        measured = self._reference if is_reference else self._measure(initial, policy)
        # A cell that cannot carry its traffic has no floor but that of what it does carry.
        bits = (
            measured.users["sent_bits"] if measured.is_overloaded.any() else measured.offered_bits
        )
        self._results[key] = PeriodResult(
            replication_w=measured.replication_w,
            floor_power_w=floor_power_w(initial, bits / measured.slots),
            bits_per_s=float(bits.sum()) / (measured.slots * network.slot_s),
            utilization_pct=summarize_load(network, measured).utilization_pct,
            slots=measured.slots,
            qos=summarize_qos(network, measured, self._reference, self._planner.limits, has_cells),
            guard=summarize_guard(network, measured) if policy.is_guarded else None,
            cells=summarize_cells(network, measured) if has_cells else {},
        )
        return self._results[key]
