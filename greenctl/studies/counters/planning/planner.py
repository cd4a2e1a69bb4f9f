"""From the load that each cell must be ready for, to the step that it holds in each period."""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF, Hardware, Plan
from greenctl.studies.counters.planning.offload import Need, members, try_shutdown
from greenctl.support.jit import entry
from greenctl.support.jit.references import by_reference

SAME_W = 1e-6
"""Plans that differ by less tie, and the one with more carriers on wins."""


class Planner:
    """Plans one stretch of periods after another, and remembers when each cell last changed.

    In each period and sector it takes the best of all combinations of carriers that the dwell time
    allows. It does not look at later periods.
    """

    def __init__(self, fleet: Fleet, dwell: int) -> None:
        self._fleet, self._dwell = fleet, dwell
        self._held = fleet.hardware.top.copy()
        self._held_for = np.full(len(self._held), dwell)
        self._least = np.empty(fleet.hardware.reach.lengths().max(initial=0), dtype=np.int64)

    def plan(self, need: Need) -> Plan:
        """Plan the next periods."""
        plan = self._fleet.all_on(need.load.shape[1])
        plan[need.held_off] = OFF
        state = self._held, self._held_for, self._dwell, self._least
        _plan(self._fleet.hardware, need, *state, plan)
        return plan


@entry
def _plan(
    arrays: Hardware,
    loads: Need,
    held: NDArray,
    held_for: NDArray,
    dwell: int,
    least: NDArray,
    plan: Plan,
) -> None:
    hardware, need = by_reference(arrays), by_reference(loads)
    for sector in range(len(hardware.sectors.starts) - 1):
        for period in range(plan.shape[1]):
            for block in members(hardware.blocks, sector):
                reach = members(hardware.reach, block)
                masks = 1 << len(members(hardware.carriers, block))
                best, best_w = 0, np.inf
                # The turn after the last mask puts the best one in place.
                for turn in range(0 if masks > 1 else 1, masks + 1):
                    mask = turn if turn < masks else best
                    watts = try_shutdown(hardware, need, plan, block, period, mask, least)
                    for place in range(len(reach) if watts < np.inf else 0):
                        cell, step = reach[place], least[place]
                        lowest = held[cell] if held_for[cell] < dwell else OFF
                        if step != OFF:
                            step = max(step, lowest)
                            watts += hardware.awake_w[cell, step]
                        elif lowest != OFF and not need.held_off[cell, period]:
                            watts = np.inf
                        if turn == masks:
                            plan[cell, period] = step
                    if watts < best_w - SAME_W:
                        best, best_w = mask, watts
            for cell in members(hardware.sectors, sector):
                held_for[cell] = held_for[cell] + 1 if plan[cell, period] == held[cell] else 1
                held[cell] = plan[cell, period]
