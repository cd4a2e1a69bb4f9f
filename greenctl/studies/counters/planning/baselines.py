"""The fixed policies, as plans for the held-out days."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.foresight import best_plan
from greenctl.studies.counters.planning.hardware import Plan
from greenctl.studies.counters.planning.offload import Need
from greenctl.studies.counters.planning.planner import Planner
from greenctl.studies.counters.planning.scoring import measured_need
from greenctl.studies.counters.planning.threshold_search import best_rule
from greenctl.studies.counters.planning.thresholds import ThresholdRule, rule_plan, stated_rule


class Baselines:
    """Plans by policy name."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._start, self._stop = fleet.readings.holdout_start, fleet.readings.clock.periods

    def plan(self, policy: str) -> Plan:
        fleet, days = self._fleet, (self._start, self._stop)
        plans: dict[str, Callable[[], Plan]] = {
            "no-sleep": lambda: fleet.all_on(self._stop - self._start),
            "as-operated": lambda: fleet.as_operated(*days),
            "night": self._night,
            "threshold": lambda: rule_plan(fleet, stated_rule(fleet), *days),
            "tuned-threshold": lambda: rule_plan(fleet, self.tuned_rule, *days),
            "foresight": lambda: self._foresight,
        }
        return plans[policy]()

    @cached_property
    def tuned_rule(self) -> ThresholdRule:
        return best_rule(self._fleet)

    def _night(self) -> Plan:
        """Hold, all night, what the highest load of the training nights would need."""
        fleet, start, demand = self._fleet, self._start, self._fleet.demand
        night = fleet.readings.clock.overlapping([fleet.counters.night_hours])[: self._stop]
        held_on = ~night[start:] | fleet.protected(np.s_[start : self._stop])

        def highest(load: NDArray) -> NDArray:
            trained = load[:, :start][:, night[:start]]
            peak = np.fmax.reduce(trained, axis=1, initial=np.nan, keepdims=True)
            return np.broadcast_to(peak, held_on.shape)

        uplink = None if demand.uplink is None else highest(demand.uplink)
        need = Need.of(highest(demand.load), uplink, np.zeros_like(held_on), held_on)
        return Planner(fleet, fleet.dwell).plan(need)

    @cached_property
    def _foresight(self) -> Plan:
        fleet, days = self._fleet, np.s_[self._start : self._stop]
        return best_plan(fleet, measured_need(fleet, self._start, self._stop), fleet.weights[days])
