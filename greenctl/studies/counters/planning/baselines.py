"""The fixed policies, as plans for the held-out days."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from greenctl.studies.counters.planning.fleet import OFF, Fleet
from greenctl.studies.counters.planning.planner import Plan, Planner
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
            "no-sleep": self._no_sleep,
            "as-operated": self._as_operated,
            "night": self._night,
            "threshold": lambda: rule_plan(fleet, stated_rule(fleet), *days),
            "tuned-threshold": lambda: rule_plan(fleet, self.tuned_rule, *days),
            "foresight": self._foresight,
        }
        return plans[policy]()

    @cached_property
    def tuned_rule(self) -> ThresholdRule:
        return best_rule(self._fleet)

    def _no_sleep(self) -> Plan:
        top = self._fleet.hardware.top.astype(np.int16)
        return np.repeat(top[:, None], self._stop - self._start, axis=1)

    def _as_operated(self) -> Plan:
        off = self._fleet.readings.already_off[:, self._start :]
        return np.where(off, np.int16(OFF), self._no_sleep())

    def _night(self) -> Plan:
        """Hold, all night, what the highest load of the training nights would need."""
        fleet, start = self._fleet, self._start
        night = fleet.readings.clock.overlapping([fleet.counters.night_hours])[: self._stop]
        trained = fleet.readings.load[:, :start][:, night[:start]]
        highest = np.fmax.reduce(trained, axis=1, initial=np.nan, keepdims=True)
        need = np.where(night[start:], highest, np.float32(np.nan))
        return Planner(fleet, start, fleet.dwell).plan(need)

    def _foresight(self) -> Plan:
        """Know each period's load, and switch as often as it takes."""
        fleet, start = self._fleet, self._start
        load = fleet.readings.load[:, start:]
        return Planner(fleet, start, 1).plan(load, fleet.traffic(start, self._stop))
