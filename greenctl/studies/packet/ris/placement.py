"""Which links belong to which surface."""

from dataclasses import dataclass

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.ris.channel import SurfaceLinks
from greenctl.studies.packet.ris.geometry import locate_nodes
from greenctl.support.arrays import Floats, Ints

MIN_AMPLITUDE_RATIO = 0.01
"""A reflection below this share of the direct amplitude adds less than 0.1 dB, and is left out."""
MAX_LINKS = 63
TABLE_ENTRIES = 2**22
LINK_EFFORT = 2**24


@dataclass(frozen=True)
class Placement:
    """Each link belongs to the surface that can add most to it, if that surface has room."""

    surfaces: tuple[SurfaceLinks, ...]
    link_surface: Ints
    """[U, K], or -1."""
    link_index: Ints
    """[U, K]; a surface's links are numbered from the one that it can help most."""
    left_out: Ints
    """[S] how many links a surface had no room for."""
    peak_gain: Floats
    """[S] the most that a surface's reflection delivers, over the power sent."""


def place_surfaces(scenario: Scenario, network: PacketNetwork) -> Placement:
    """Give the links to the scenario's surfaces."""
    links = network.links
    user, slot = np.nonzero(links.cell >= 0)
    cell, geometry = links.cell[user, slot], locate_nodes(scenario, network.users)
    direct = np.sqrt(links.path_gain[user, slot])
    owner, amplitude = np.full(len(user), -1), np.full(len(user), MIN_AMPLITUDE_RATIO)
    for number, surface in enumerate(scenario.ris.values()):
        offered = geometry.amplitude(surface, cell, user) / direct
        owner[offered > amplitude] = number
        amplitude = np.maximum(amplitude, offered)

    link_limit = _link_limit(scenario)
    link_surface, link_index = np.full_like(links.cell, -1), np.zeros_like(links.cell)
    surfaces, left_out, peak_gain = [], [], []
    for number, (name, surface) in enumerate(scenario.ris.items()):
        owned = np.flatnonzero(owner == number)
        kept = owned[np.argsort(-amplitude[owned], kind="stable")[:link_limit]]
        where = user[kept], slot[kept]
        link_surface[where], link_index[where] = number, np.arange(len(kept))
        hops, cell_hop, user_hop, factor = geometry.paths(surface, cell[kept], user[kept])
        scale, snr = factor / direct[kept], links.snr[where]
        surfaces.append(
            SurfaceLinks(
                name,
                surface,
                hops,
                cell_hop,
                user_hop,
                user[kept],
                scale,
                snr,
                network.rate.rayleigh,
            )
        )
        left_out.append(len(owned) - len(kept))
        peak_gain.append(np.max(amplitude[kept] * direct[kept], initial=0) ** 2)
    return Placement(
        tuple(surfaces), link_surface, link_index, np.array(left_out), np.array(peak_gain)
    )


def _link_limit(scenario: Scenario) -> int:
    """Return how many links a surface may have, so that pools stay small and quick to build."""
    by_memory = int(np.cbrt(TABLE_ENTRIES / len(scenario.ris))) - 1
    by_time = LINK_EFFORT // sum(surface.effort for surface in scenario.ris.values())
    return min(MAX_LINKS, by_memory, by_time)
