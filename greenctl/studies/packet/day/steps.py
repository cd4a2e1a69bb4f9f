"""What a plan can make of each cell: off, a state of its sleep table, or fully on."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from greenctl.radio.ladders import ALWAYS_ON, compile_ladders
from greenctl.radio.layout import PlacedCell
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.day.coupled.state import OFF
from greenctl.studies.packet.day.covering import anchors
from greenctl.support.arrays import Flags, Ints

OFF_NAME = "off"


@dataclass(frozen=True)
class CellSteps:
    """The steps of C cells. Step 0 is off, and the others rise in capacity and power."""

    cells: tuple[str, ...]
    names: tuple[tuple[str, ...], ...]
    """By cell and step, such as `off`, `L1S2` or `on`."""
    layers_on: tuple[tuple[int, ...], ...]
    can_go_off: Flags

    @classmethod
    def of(cls, scenario: Scenario, cells: tuple[PlacedCell, ...]) -> "CellSteps":
        """A cell that states its `state` holds that one whenever it is on."""
        names, layers = [], []
        ladders = compile_ladders(scenario, {cell.name: cell.template for cell in cells})
        for cell in cells:
            ladder = ladders[cell.name]
            states = [ladder.top]
            if cell.template.state is not None:
                states = [ladder.names.index(cell.template.state)]
            elif scenario.control.shutdown:
                lower = ladder.steps_by_share[:-1].tolist()
                states = [*(state for state in lower if ladder.capacity_share[state]), ladder.top]
            names.append((OFF_NAME, *(ladder.names[state] for state in states)))
            layers.append((0, *ladder.layers_on[states].tolist()))
        patterns, needed = scenario.day.never_off if scenario.day else [], anchors(cells)
        can_go_off = [
            scenario.control.shutdown
            and scenario.radios[cell.template.radio].off_w is not None
            and not any(is_named(cell, pattern) for pattern in patterns)
            and index not in needed
            for index, cell in enumerate(cells)
        ]
        return cls(tuple(c.name for c in cells), tuple(names), tuple(layers), np.array(can_go_off))

    @cached_property
    def top(self) -> Ints:
        """[C] the step with everything on."""
        return np.array([len(names) - 1 for names in self.names])

    @cached_property
    def is_allowed(self) -> Flags:
        """[C, S]."""
        allowed = np.arange(self.top.max() + 1) <= self.top[:, None]
        allowed[:, OFF] = self.can_go_off
        return allowed

    @property
    def has_choices(self) -> bool:
        return bool(self.is_allowed.sum(axis=1).max() > 1)

    def held_states(self, steps: Ints) -> dict[int, str]:
        """Return the states of the cells that [C] `steps` leave on, but not fully."""
        held = np.flatnonzero((steps != OFF) & (steps < self.top)).tolist()
        return {cell: self.names[cell][steps[cell]] for cell in held}

    def name(self, cell: int, step: int) -> str:
        """Return a step's name. The top one is `on`, whatever its table calls it."""
        return ALWAYS_ON if step == self.top[cell] else self.names[cell][step]


def is_named(cell: PlacedCell, pattern: str) -> bool:
    """Tell whether a pattern names a cell, its sector, site or band, or its key in the layout."""
    names = cell.name, cell.sector.name, cell.sector.site, cell.template.band, str(cell.path[-1])
    expression = ".*".join(map(re.escape, re.split(r"\*+", pattern)))
    return any(re.fullmatch(expression, name) for name in names)
