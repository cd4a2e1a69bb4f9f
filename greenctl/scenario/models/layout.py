"""Layouts: many sites and cells from a few lines."""

from greenctl.scenario.models.base import Section
from greenctl.scenario.models.cells import CellTemplate


class Layout(Section):
    """Generated sites and their cells."""

    cell: CellTemplate
    """The cell placed in each sector."""
