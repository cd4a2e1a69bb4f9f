"""Checks of surfaces that need no channel."""

from collections.abc import Iterable

from greenctl.scenario import limits
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.parts import packet_groups
from greenctl.support.problems import Problem
from greenctl.support.wording import quoted


def check(scenario: Scenario) -> Iterable[Problem]:
    """Find surfaces that are past a limit, or that nothing can use."""
    surfaces = scenario.ris
    if len(surfaces) > limits.SURFACES:
        message = f"there are {len(surfaces):,} surfaces, and the limit is {limits.SURFACES:,}"
        yield Problem("limit", ("ris",), message)
    elif sum(surface.effort for surface in surfaces.values()) > limits.SURFACE_EFFORT:
        largest = max(surfaces, key=lambda name: surfaces[name].effort)
        yield Problem(
            "limit",
            ("ris", largest, "elements"),
            f"the surfaces may have {limits.SURFACE_EFFORT // 8:,} elements in all",
            "each of `phase_bits` beyond 3 counts an element twice",
        )
    for name, surface in surfaces.items():
        if surface.elements % surface.rows:
            message = f"{surface.elements:,} elements do not make {surface.rows:,} equal rows"
            hint = "`elements` counts all of them: rows times columns"
            yield Problem("surface-rows", ("ris", name, "rows"), message, hint)
    if surfaces and not packet_groups(scenario):
        message = "surfaces take part only in the packet study, and this file has no `traffic`"
        yield Problem("surface-unused", ("ris",), message, severity="warning")
    if scenario.optimizers.dccn.preset == "paper":
        for name, surface in surfaces.items():
            if surface.elements > limits.PAPER_DCCN_ELEMENTS:
                yield Problem(
                    "limit",
                    ("ris", name, "elements"),
                    f"the paper's fully connected DCCN takes up to {limits.PAPER_DCCN_ELEMENTS:,} "
                    f"elements, and {quoted(name)} has {surface.elements:,}",
                    "remove `optimizers.dccn.preset`: the default networks take any number",
                )
