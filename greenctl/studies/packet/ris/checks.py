"""Checks of surfaces that need the links."""

from collections.abc import Iterable

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.compile import compile_packet_network
from greenctl.studies.packet.ris.placement import place_surfaces
from greenctl.support.problems import Problem
from greenctl.support.wording import counted, quoted


def check(scenario: Scenario) -> Iterable[Problem]:
    """Warn of surfaces that help nobody, and of those that the model cannot represent."""
    placement = place_surfaces(scenario, compile_packet_network(scenario))
    for number, links in enumerate(placement.surfaces):
        name, path = quoted(links.name), ("ris", links.name)
        if not len(links.snr):
            message = f"{name} draws power and steers no link"
            hint = "it adds under 0.1 dB to each, or another surface adds more: check where it is"
            yield Problem("surface-idle", path, message, hint, "warning")
        if left_out := int(placement.left_out[number]):
            message = (
                f"{name} steers only the {counted(len(links.snr), 'link')} that it helps most; "
                f"{left_out:,} more are simulated without it"
            )
            yield Problem("surface-full", path, message, severity="warning")
        if placement.peak_gain[number] > 1:
            message = f"by the far-field model, {name} would deliver more power than a cell sends"
            hint = "lower `reference_gain_db` or `elements`, or move it away from cells and users"
            yield Problem("surface-too-strong", path, message, hint, "warning")
