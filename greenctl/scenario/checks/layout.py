"""Checks of a layout, before any of its cells is made."""

from collections.abc import Iterator

from greenctl.scenario import limits
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import quoted, suggestion


def check(scenario: Scenario) -> Iterator[Problem]:
    if (layout := scenario.layout) is None:
        return
    if layout.hex and layout.site_list:
        message = "the layout has both `hex` and `site_list`"
        hint = "keep one; `hex: null` removes an inherited grid"
        yield Problem("conflicting-keys", ("layout", "site_list"), message, hint)
    elif not layout.hex and not layout.site_list:
        yield Problem(
            "missing-key", ("layout",), "the layout has no sites", "add `hex` or `site_list`"
        )
    if not layout.templates:
        yield Problem(
            "missing-key",
            ("layout",),
            "the layout has no cells",
            "add `cell: {band: ..., radio: ...}`",
        )
    if grid := layout.hex:
        sites = 1 + 3 * grid.rings * (grid.rings + 1)
        cells = len(scenario.cells) + sites * grid.sectors * len(layout.templates)
        if cells > limits.CELLS:
            message = f"{cells:,} cells are more than the limit of {limits.CELLS:,}"
            yield Problem("limit", ("layout", "hex", "rings"), message)
    columns = layout.site_list.columns if layout.site_list else None
    if columns and columns.position and (columns.latitude or columns.longitude):
        message = "the site list's columns have both `position` and `latitude` or `longitude`"
        here: KeyPath = ("layout", "site_list", "columns", "position")
        yield Problem("conflicting-keys", here, message, "keep one of them")
    known = dict.fromkeys([*(str(path[-1]) for path in layout.templates), *scenario.cells])
    for path, cell in layout.templates.items():
        for index, name in enumerate(cell.covered_by):
            if name not in known or name == path[-1]:
                others = [other for other in known if other != path[-1]]
                message = f"{quoted(name)} is no other cell of the layout or of `cells`"
                here = (*path, "covered_by", index)
                yield Problem("unknown-name", here, message, suggestion(name, others))
