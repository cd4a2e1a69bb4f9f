"""The fixed policies. Each is a `Rule`: a serving cell for each user, and how each cell acts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from greenctl.studies.packet.kernel import loop
from greenctl.studies.packet.kernel.state import BY_RULE, CHEAPEST, FULL, LOWEST
from greenctl.studies.packet.policies.guard_margins import USUAL_MARGINS, GuardMargins
from greenctl.studies.packet.policies.prices import RuleSettings, Stakes, stakes_of
from greenctl.studies.packet.policies.protocol import Policy
from greenctl.studies.packet.simulation.initial_state import InitialState, remembered
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Ints

REVIEW_S = 0.004
"""A cell that adapts reconsiders its operating point at least this often while it sends."""

_PLAIN = RuleSettings()
_CELL_STAKES = ("load", "crowding_cost", "wake_stake", "first_depth", "depth", "inactivity")


class Tunable(Policy, Protocol):
    """A policy that rests on a rule's association, prices and guard, which a search may change."""

    @property
    def rule(self) -> "Rule": ...


@dataclass(frozen=True, eq=False)
class Rule(Tunable):
    """A fixed policy. Users stay on one cell, and cells sleep when their queues are empty."""

    serving_link: Ints
    """[U] the link that serves each user."""
    depth: Ints
    """[C] the deepest level that each cell may head for."""
    margins: GuardMargins = USUAL_MARGINS
    settings: RuleSettings = _PLAIN
    point_rule: int = FULL
    """FULL or LOWEST at the smallest zoom level that covers the users, or the CHEAPEST point."""
    follows_dtx: bool = False

    is_compiled = True

    @property
    def is_guarded(self) -> bool:
        return self.settings.max_wait_s > 0

    @property
    def rule(self) -> "Rule":
        return self

    def with_rule(self, rule: "Rule") -> "Rule":
        return rule

    def with_settings(self, **changes: float) -> "Rule":
        numbers = {name: float(value) for name, value in changes.items()}
        return replace(self, settings=self.settings._replace(**numbers))

    def begin(self, runs: Runs, index: int, replication: int, mode: int = BY_RULE) -> None:
        runs.restart(index, replication, mode, self.margins)
        sim, slot_s, stakes = runs.sim, runs.initial.network.slot_s, self.stakes(runs.initial)
        run, cells = sim.run[index], sim.cells[index]
        sim.users["serving_link"][index] = self.serving_link
        for name in _CELL_STAKES:
            cells[name] = getattr(stakes, name)
        resting_w = sim.levels["power"][cells["radio"], stakes.depth]
        cells["rest_power"] = np.where(cells["can_idle"] | stakes.depth, resting_w, 0)
        run["price"], run["mean_throughput"] = stakes.price, stakes.mean_throughput
        run["fairness"], run["harm_weight"] = self.settings.fairness, self.settings.harm_weight
        run["max_wait"] = self.settings.max_wait_s / slot_s
        run["point_rule"], run["follows_dtx"] = self.point_rule, self.follows_dtx
        if (self.point_rule == CHEAPEST or mode != BY_RULE) and can_adapt(runs.initial):
            run["review_slots"] = max(round(REVIEW_S / slot_s), 1)

    def run_to(self, runs: Runs, stop: int) -> None:
        runs.run_to(stop, loop.run_to_stop)

    def stakes(self, initial: InitialState) -> Stakes:
        return _stakes(initial, self)


@remembered
def _stakes(initial: InitialState, rule: Rule) -> Stakes:
    return stakes_of(initial, rule.serving_link, rule.depth, rule.settings)


def can_adapt(initial: InitialState) -> bool:
    """Return whether some cell can turn down its antennas, its power or its band."""
    return bool((initial.sim.cells["point_count"] > initial.sim.cells["zoom_count"]).any())


def deepest_levels(initial: InitialState, serving_link: Ints, wait: str = "round_trip") -> Ints:
    """Return each cell's deepest level whose `wait` is within the deadlines of its users."""
    sim = initial.sim
    served = np.flatnonzero(sim.users["link_count"] * sim.users["rate"])
    deadline = np.full(len(sim.cells), np.inf)
    serving = sim.links["cell"][served, serving_link[served]]
    np.minimum.at(deadline, serving, sim.users["deadline"][served])
    levels = np.arange(sim.levels.shape[1])
    in_time = sim.levels[wait][sim.cells["radio"]] < deadline[:, None]
    return np.where(in_time & (levels < sim.cells["level_count"][:, None]), levels, 0).max(axis=1)


def no_sleep(initial: InitialState) -> Rule:
    return Rule(np.zeros(len(initial.sim.users), int), np.zeros(len(initial.sim.cells), int))


def wake_on_arrival(initial: InitialState) -> Rule:
    first = no_sleep(initial).serving_link
    return Rule(first, deepest_levels(initial, first))


def static(initial: InitialState) -> Rule:
    return replace(no_sleep(initial), point_rule=LOWEST)


def cell_dtx(initial: InitialState) -> Rule:
    return replace(no_sleep(initial), depth=initial.sim.cells["level_count"] - 1, follows_dtx=True)


FIXED_RULES: dict[str, Callable[[InitialState], Rule]] = {
    "no-sleep": no_sleep,
    "wake-on-arrival": wake_on_arrival,
    "static": static,
    "cell-dtx": cell_dtx,
}
"""The policies that need no search."""
