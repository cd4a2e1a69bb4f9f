"""Which cells stand in for which: a sector's coverage layer, and its capacity cells."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from greenctl.radio.layout import PlacedCell
from greenctl.support.arrays import Floats


def covering_cells(cells: Sequence[PlacedCell], ghz: Floats) -> dict[int, list[int]]:
    """Return the cells that take over from each capacity cell.

    They are those of its `covered_by`, or else its sector's lowest carrier that sends SSBs.
    """
    sectors: dict[object, list[int]] = defaultdict(list)
    for index, cell in enumerate(cells):
        sector = cell.sector.azimuth_deg if cell.path[0] == "cells" else cell.sector.name
        sectors[cell.sector.site, sector].append(index)
    by_name = {cell.name: index for index, cell in enumerate(cells)}
    covering = {}
    for members in sectors.values():
        by_key = {cells[index].path[-1]: index for index in members}
        lowest = min(
            members,
            key=lambda i: (bool(cells[i].template.covered_by), not cells[i].template.ssb, ghz[i]),
        )
        for index in members:
            names = cells[index].template.covered_by
            stated = [by_key.get(name, by_name.get(name, index)) for name in names]
            if others := sorted(set(stated or [lowest]) - {index}):
                covering[index] = others
    needed = {other for others in covering.values() for other in others}
    return {index: others for index, others in covering.items() if index not in needed}


def anchors(cells: Sequence[PlacedCell]) -> set[int]:
    """Return the cells whose SSBs serve a cell that sends none."""
    covering = covering_cells(cells, np.zeros(len(cells))).items()
    return {by for cell, others in covering if not cells[cell].template.ssb for by in others}
