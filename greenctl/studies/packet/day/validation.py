"""Checking a period's plan in the slot kernel, on a drop of users that is neither the search's
nor the evaluation's."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from greenctl.studies.packet.day.budgets import LEAST_ROOM, SLOWEST_SHARE, TINY, of_types
from greenctl.studies.packet.day.coupled.state import (
    BY_TYPE,
    LATE,
    OVERLOAD,
    PER_TYPE,
    SLOW,
    THROUGHPUT,
)
from greenctl.studies.packet.day.networks import DayNetworks
from greenctl.studies.packet.day.samples import is_sampled
from greenctl.studies.packet.policies.limits import Limits
from greenctl.studies.packet.policies.rules import no_sleep
from greenctl.studies.packet.simulation.measure import Measurement, measure
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.arrays import Floats, Ints

DEVIATIONS = 2 * math.sqrt(2) * 1.5
"""Two standard errors of the difference between two drops. Users of one cell fare alike, which
is taken to add half."""
SPEED_MARGIN = 1.05
CLEAR = 0.5
"""A plan that uses less than this share of every QoS limit is not checked again at a lower load."""
FULLEST = 0.9
"""The most of its time that any cell may use, so that other users do not overload it."""
NO_ROOM = 0.9


@dataclass
class PlanCheck:
    """Tells how much of each limit a plan uses while the cells that are on stay awake."""

    networks: DayNetworks
    seed: int
    limits: Limits
    _checked: dict[bytes, list[tuple[Floats, Floats]]] = field(default_factory=dict)
    _all_on: dict[bytes, Measurement] = field(default_factory=dict)

    def __call__(self, share: Floats, steps: Ints) -> Floats:
        """Return [M], with margins for other users and traffic; NaN for metrics without a limit."""
        earlier = self._checked.setdefault(steps.tobytes(), [])
        for checked, use in earlier:
            # A loss of throughput is relative, so it need not shrink with the load.
            is_clear = use[OVERLOAD] <= 1 and not (use[BY_TYPE:] > CLEAR).any()
            is_clear &= self.limits.throughput_loss is None
            if (share == checked).all() or (is_clear and (share <= checked).all()):
                return use
        earlier.append((share, self._use(share, steps)))
        return earlier[-1][1]

    def _measure(self, share: Floats, steps: Ints) -> Measurement:
        initial = self.networks.initial(share, steps)
        length = self.networks.sample_length(initial, Split.VALIDATION)
        return measure(Runs(initial, self.seed, Split.VALIDATION), no_sleep(initial), length)

    def _use(self, share: Floats, steps: Ints) -> Floats:
        def all_on() -> Measurement:
            if share.tobytes() not in self._all_on:
                self._all_on = {share.tobytes(): self._measure(share, self.networks.steps.top)}
            return self._all_on[share.tobytes()]

        limits, kinds = self.limits, self.networks.compiled.network.user_types
        limit = np.full(BY_TYPE + PER_TYPE * len(kinds), np.nan)
        limit[OVERLOAD], limit[of_types(LATE)] = 1, limits.late_share
        if limits.min_throughput_mbps is not None:
            limit[of_types(SLOW)] = SLOWEST_SHARE
        if limits.throughput_loss is not None:
            limit[of_types(THROUGHPUT)] = limits.throughput_loss
        harm = self._harm(self._measure(share, steps), all_on)
        if not (harm > limit).any():
            return harm / (limit + TINY)
        # A plan need be no better than everything on, but beyond a limit it has nothing to spare.
        attainable = np.maximum(limit, LEAST_ROOM * self._harm(all_on(), all_on))
        return np.maximum(harm / (attainable + TINY), NO_ROOM * (harm > limit))

    def _harm(self, own: Measurement, all_on: Callable[[], Measurement]) -> Floats:
        """Return [M] upper bounds for the shares of users, files and throughput that suffer."""
        network = self.networks.compiled.network
        harm = np.zeros(BY_TYPE + PER_TYPE * len(network.user_types))
        fullest = own.utilization[~network.cells.per_link].max(initial=0)
        harm[OVERLOAD] = fullest / FULLEST + own.is_overloaded.sum()
        files, speed = own.part_files.sum(axis=0), own.part_throughput.sum(axis=0)
        least = SPEED_MARGIN * (self.limits.min_throughput_mbps or 0) * 1e6 * network.slot_s
        full = own if self.limits.throughput_loss is None else all_on()
        full_speed = full.part_throughput.sum(axis=0)
        for kind in range(len(network.user_types)):
            its, first = network.users.type == kind, BY_TYPE + PER_TYPE * kind
            slow, active = (speed < least * files)[its] * 1.0, (files > 0)[its] * 1.0
            if is_sampled(self.networks.scenario):
                harm[first + SLOW] = _bound(slow, active)
                harm[first + LATE] = _bound(own.late[its], own.packets[its])
                harm[first + THROUGHPUT] = _bound((full_speed - speed)[its], full_speed[its])
            else:
                own_sums, sums = (run.replication_throughput[:, 1 + kind] for run in (own, full))
                harm[first + SLOW] = slow.sum() / max(active.sum(), 1)
                harm[first + LATE] = own.late_share_bounds[1 + kind]
                harm[first + THROUGHPUT] = _bound(sums - own_sums, sums)
        return harm


def _bound(parts: Floats, wholes: Floats) -> float:
    """Return a ratio of sums over independent units, plus its margin."""
    whole = max(float(wholes.sum()), 1e-300)
    ratio = parts.sum() / whole
    return float(ratio + DEVIATIONS * np.sqrt(np.sum((parts - ratio * wholes) ** 2)) / whole)
