"""Who covers whom, and which cells must therefore be planned together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.cells import CellTemplate

MOST_EXACT_CARRIERS = 8
"""Every combination of this many carriers is tried. A larger sector is planned in blocks."""
_BLOCK_CARRIERS = 3


class Lists(NamedTuple):
    """A list of numbers for each entry: `items[starts[entry] : starts[entry + 1]]`."""

    starts: NDArray[np.int64]
    items: NDArray[np.int64]

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Lists":
        items = np.array([item for entry in lists for item in entry], dtype=np.int64)
        return cls(np.cumsum([0, *map(len, lists)], dtype=np.int64), items)

    def at(self, entry: int | np.integer) -> NDArray[np.int64]:
        return self.items[self.starts[entry] : self.starts[entry + 1]]

    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def owners(self) -> NDArray[np.int64]:
        """Return the entry that each of `items` belongs to."""
        return np.repeat(np.arange(len(self.starts) - 1), self.lengths())


class Links(NamedTuple):
    """A *sector* is a set of cells that no `covered_by` or shared radio unit leads out of.

    A *block* is the carriers of a sector that are decided together: usually all of them.
    """

    covers: Lists
    dependants: Lists
    unit: Lists
    """By cell: those on the same radio unit, itself among them."""
    sectors: Lists
    """The cells of each sector in which something can be switched."""
    blocks: Lists
    """By sector."""
    carriers: Lists
    """By block: the cells that it may shut down."""
    reach: Lists
    """By block: the cells whose load or power that changes."""


def link_cells(cells: Mapping[str, CellTemplate], has_ladder: NDArray, off_gain: NDArray) -> Links:
    """Find the sectors. In a large one, carriers with a higher `off_gain` are decided first."""
    index = {name: number for number, name in enumerate(cells)}
    templates = list(cells.values())
    covers = [sorted({index[n] for n in c.covered_by} - {own}) for own, c in enumerate(templates)]
    dependants: list[list[int]] = [[] for _ in cells]
    by_name: dict[str | int, list[int]] = {}
    unit = [by_name.setdefault(cell.radio_unit or own, []) for own, cell in enumerate(templates)]
    for own in range(len(cells)):
        unit[own].append(own)
        for cover in covers[own]:
            dependants[cover].append(own)

    def neighbours(cell: int) -> list[int]:
        shares = any(covers[other] for other in unit[cell])
        return [*covers[cell], *dependants[cell], *(unit[cell] if shares else ())]

    sectors: list[list[int]] = []
    blocks: list[list[int]] = []
    carriers: list[list[int]] = []
    reach: list[list[int]] = []
    placed: set[int] = set()
    for first in range(len(cells)):
        if first in placed or not (has_ladder[first] or covers[first] or dependants[first]):
            continue
        sector = [first]
        placed.add(first)
        for cell in sector:
            new = set(neighbours(cell)) - placed
            placed |= new
            sector += new
        sector.sort()
        own_carriers = [cell for cell in sector if covers[cell]]
        parts, reached = [own_carriers], [sector]
        if len(own_carriers) > MOST_EXACT_CARRIERS:
            parts = _in_blocks(own_carriers, unit, off_gain)
            reached = [_reach(part, covers, dependants, unit) for part in parts]
        sectors.append(sector)
        blocks.append([*range(len(carriers), len(carriers) + len(parts))])
        carriers += parts
        reach += reached
    return Links(*map(Lists.of, (covers, dependants, unit, sectors, blocks, carriers, reach)))


def _in_blocks(carriers: list[int], unit: list[list[int]], off_gain: NDArray) -> list[list[int]]:
    """Keep a radio unit's carriers together, since it may save only as a whole."""
    units: dict[int, list[int]] = {}
    for cell in carriers:
        units.setdefault(unit[cell][0], []).append(cell)
    blocks: list[list[int]] = [[]]
    for members in sorted(units.values(), key=lambda own: -off_gain[own].sum()):
        for first in range(0, len(members), MOST_EXACT_CARRIERS):
            part = members[first : first + MOST_EXACT_CARRIERS]
            if blocks[-1] and len(blocks[-1]) + len(part) > _BLOCK_CARRIERS:
                blocks.append([])
            blocks[-1] += part
    return blocks


def _reach(
    carriers: list[int], covers: list[list[int]], dependants: list[list[int]], unit: list[list[int]]
) -> list[int]:
    moved = {*carriers, *(other for cell in carriers for other in dependants[cell])}
    mates = (other for cell in carriers for other in unit[cell])
    return sorted({*moved, *mates, *(cover for cell in moved for cover in covers[cell])})
