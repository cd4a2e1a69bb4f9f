"""Checks of surfaces that need the links."""

from collections.abc import Iterable, Iterator

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.surfaces import Surface
from greenctl.studies.packet.network.compile import compile_packet_network
from greenctl.studies.packet.ris.geometry import Geometry, locate_nodes
from greenctl.studies.packet.ris.placement import place_surfaces
from greenctl.support.problems import Problem
from greenctl.support.wording import counted, quoted

FREE_SPACE_EXPONENT = 2
ROUNDING_DB = 0.5
"""Papers state the gain of free space in whole decibels."""


def check(scenario: Scenario) -> Iterable[Problem]:
    """Refuse surfaces that cannot exist, and warn of those that help nobody."""
    network = compile_packet_network(scenario)
    geometry = locate_nodes(scenario, network.users)
    impossible = [p for name, s in scenario.ris.items() for p in _physics(name, s, geometry)]
    yield from impossible
    if impossible:
        return
    placement = place_surfaces(scenario, network)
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
            message = f"{name} would deliver more power than a cell sends"
            hint = "lower `reference_gain_db` or `elements`, or move it away from cells and users"
            yield Problem("surface-too-strong", path, message, hint)


def _physics(name: str, surface: Surface, geometry: Geometry) -> Iterator[Problem]:
    """Find hops that are better than free space, and rows below the ground."""
    least: float = FREE_SPACE_EXPONENT
    if geometry.is_power_law:
        least = min(least, geometry.deployment.channel.exponent)
    for key in ("los_exponent", "nlos_exponent"):
        if getattr(surface, key) < least:
            message = f"with this `{key}`, a hop loses less than in free space"
            yield Problem(
                "surface-too-strong", ("ris", name, key), message, f"use {least:g} or more"
            )
    if geometry.is_power_law:
        return
    free_space_db, stated_db = (
        10 * np.log10(geometry.free_space_gain.min()),
        surface.reference_gain_db,
    )
    if stated_db is not None and stated_db > free_space_db + ROUNDING_DB:
        message = (
            f"a hop would be {stated_db - free_space_db:.0f} dB better than free space, which has "
            f"{free_space_db:.1f} dB at 1 m and {geometry.ghz.max():.3g} GHz"
        )
        hint = "leave it out for free space, or state less"
        yield Problem("surface-too-strong", ("ris", name, "reference_gain_db"), message, hint)
    tall_m = (surface.rows - 1) * geometry.wavelength_m.max() / 2
    if tall_m / 2 > surface.height_m:
        message = f"{quoted(name)} is {tall_m:.1f} m tall, and reaches below the ground"
        hint = "raise `height_m`, which is that of its centre, or use fewer rows"
        yield Problem("surface-underground", ("ris", name, "rows"), message, hint)
