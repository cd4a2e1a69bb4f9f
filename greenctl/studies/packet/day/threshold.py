"""`threshold`, the operators' rule: higher carriers go off while the lowest carries the sector."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.day.coupled.loads import ROUNDS
from greenctl.studies.packet.day.coupled.state import OFF
from greenctl.studies.packet.day.covering import covering_cells
from greenctl.studies.packet.day.day_search import within
from greenctl.studies.packet.day.load_model import LoadModel
from greenctl.studies.packet.day.steps import CellSteps
from greenctl.studies.packet.day.switching import SwitchingLimits
from greenctl.studies.packet.network.compile import Compilation
from greenctl.studies.packet.network.periods import PeriodNetworks
from greenctl.support.arrays import Floats, Ints

STEP_PCT = 5
WOKEN_AT_ONCE = 0.25


class Thresholds(NamedTuple):
    """Loads of the covering cells in %, alike in all sectors and periods. At 0 nothing goes off."""

    activation_pct: int = 100 - STEP_PCT
    """A cell goes off if its covering cells would stay below this with all of its traffic."""
    deactivation_pct: int = 100 - STEP_PCT
    """It comes back if they then turn out to be above this."""


def _covering(compiled: Compilation) -> dict[int, list[int]]:
    return covering_cells(compiled.deployment.cells, np.nan_to_num(compiled.transmitters.ghz))


def has_capacity_cells(compiled: Compilation, steps: CellSteps) -> bool:
    """Tell whether the rule has any cell that it could switch off."""
    return bool(steps.can_go_off[list(_covering(compiled))].any())


@dataclass(frozen=True)
class ThresholdRule:
    """The rule on one drop of users. Like a vendor's, it reads the load that is really there."""

    model: LoadModel
    limits: SwitchingLimits
    shares: Floats
    """[T, G]."""
    pairs: Ints
    """[2, ...] each capacity cell that may go off, with each of its covering cells."""

    @classmethod
    def of(
        cls, periods: PeriodNetworks, steps: CellSteps, limits: SwitchingLimits, shares: Floats
    ) -> "ThresholdRule":
        covering = _covering(periods.compilation).items()
        pairs = [(cell, by) for cell, others in covering if steps.can_go_off[cell] for by in others]
        model = LoadModel.of(periods, steps, periods.compilation.population)
        return cls(model, limits, shares, np.array(pairs, dtype=np.int64).reshape(-1, 2).T)

    def plan(self, thresholds: Thresholds) -> Ints:
        """Return [T, C] steps."""
        shares, period = np.unique(self.shares, axis=0, return_inverse=True)
        plans = [self._steps(share, thresholds) for share in shares]
        return within(self.limits, np.array(plans)[period.ravel()], self.model.top)

    def lowered(self, thresholds: Thresholds, share: Floats, steps: Ints) -> Thresholds:
        """Return the thresholds to try after `steps` have missed a limit.

        Too many cells went off if the fullest cell is no covering one, and some only just did.
        Otherwise they came back too late.
        """
        is_off, expected = steps == OFF, self._expected_load(share)
        covering = (self._covering_load(share, steps, ROUNDS) * is_off).max()
        is_marginal = 100 * expected[is_off].max() >= thresholds.activation_pct - STEP_PCT
        if is_marginal and covering < self.model.arrays.cells["load"].max():
            return thresholds._replace(activation_pct=thresholds.activation_pct - STEP_PCT)
        fullest_pct = min(100 * covering, thresholds.deactivation_pct)
        below_pct = STEP_PCT * (math.ceil(fullest_pct / STEP_PCT) - 1)  # -5 wakes even idle ones
        return thresholds._replace(deactivation_pct=below_pct)

    def _expected_load(self, share: Floats) -> Floats:
        """Return [C] the load of a cell's covering cells once it is off; infinite if it has none.

        One round takes interference as fixed, since a sector cannot know who else goes off.
        """
        without = self.model.top.copy()
        without[self.pairs[0]] = OFF
        return np.where(without == OFF, self._covering_load(share, without, rounds=1), np.inf)

    def _steps(self, share: Floats, thresholds: Thresholds) -> Ints:
        is_low = 100 * self._expected_load(share) < thresholds.activation_pct
        steps = np.where(is_low, OFF, self.model.top)
        while (steps == OFF).any():
            load = self._covering_load(share, steps, ROUNDS) * (steps == OFF)
            over = np.flatnonzero(100 * load > thresholds.deactivation_pct)
            if not len(over):
                break
            # The fullest come back first, and may relieve the others.
            woken = over[np.argsort(-load[over])[: math.ceil(WOKEN_AT_ONCE * len(over))]]
            steps[woken] = self.model.top[woken]
        return steps

    def _covering_load(self, share: Floats, steps: Ints, rounds: int) -> Floats:
        self.model.solve(share, steps, rounds)
        load = np.zeros(len(steps))
        np.maximum.at(load, self.pairs[0], self.model.arrays.cells["load"][self.pairs[1]])
        return load
