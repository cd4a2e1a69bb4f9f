"""Pools of gains for the slot kernel, from the phases that a controller really gives."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.packet.network.packet_network import SurfacePools
from greenctl.studies.packet.ris.channel import MAX_STEERED, Channels, SurfaceLinks
from greenctl.studies.packet.ris.controllers import Controller
from greenctl.studies.packet.ris.placement import Placement
from greenctl.support.arrays import Ints

MIN_DRAWS, MAX_DRAWS = 16, 128
MAX_JOINT_SETS = 1024
# In `Surface.effort` x cases. Each takes a second or two.
SINGLE_BUDGET, JOINT_BUDGET = 2**27, 2**26
COEFFICIENTS_PER_BATCH = 2**20


def build_pools(
    placement: Placement, controllers: Sequence[Controller], rng: np.random.Generator
) -> SurfacePools:
    """Run each surface's controller. The same `rng` gives every controller the same channels."""
    surfaces = placement.surfaces
    width = max(1, *(len(links.snr) for links in surfaces))
    draws = draw_count(surfaces)
    joint_effort = sum(links.surface.effort for links in surfaces if len(links.snr) > 1)
    joint_sets = min(
        JOINT_BUDGET // (draws * max(joint_effort, 1)), 2**24 // (draws * width * len(surfaces))
    )
    steered_set = np.full((len(surfaces), *[width + 1] * MAX_STEERED), -1)
    gains, rows = [np.empty((0, draws, width), np.float32)], 0
    for number, (links, stream) in enumerate(zip(surfaces, rng.spawn(len(surfaces)), strict=True)):
        left = 0 if links.controller == "exact" else min(joint_sets, MAX_JOINT_SETS)
        families = [link_sets(links, 1, width)]
        for size in range(2, MAX_STEERED + 1):
            families.append(link_sets(links, size, left))
            left -= len(families[-1])
        for sets in filter(len, families):
            padded = np.pad(sets, ((0, 0), (0, MAX_STEERED - sets.shape[1])), constant_values=width)
            steered_set[number, *padded.T] = rows + np.arange(len(sets))
            rows += len(sets)
        if len(links.snr):
            gain = steered_gains(links, controllers[number], families, draws, stream)
            gains.append(np.pad(gain, ((0, 0), (0, 0), (0, width - len(links.snr)))))
    return SurfacePools(
        names=tuple(links.name for links in surfaces),
        power_w=np.array([s.surface.elements_w for s in surfaces]),
        controller_w=np.array([s.surface.controller_w for s in surfaces]),
        always_on=np.array([links.surface.powered == "always" for links in surfaces]),
        link_surface=placement.link_surface,
        link_index=placement.link_index,
        steered_set=steered_set,
        gain=np.concatenate(gains),
    )


def draw_count(surfaces: Sequence[SurfaceLinks]) -> int:
    """Return how many channels are drawn for each surface: fewer where there is much to solve."""
    effort = sum(len(links.snr) * links.surface.effort for links in surfaces)
    return min(MAX_DRAWS, max(MIN_DRAWS, SINGLE_BUDGET // max(effort, 1)))


def link_sets(links: SurfaceLinks, size: int, limit: int) -> Ints:
    """Return up to `limit` sets of links that can send together, among the strongest first."""
    users = links.user.tolist()
    sets = (
        (*others, last)
        for last in range(len(users))
        for others in combinations(range(last), size - 1)
        if len({users[link] for link in (*others, last)}) == size
    )
    return np.array(list(islice(sets, limit)), np.int64).reshape(-1, size)


def steered_gains(
    links: SurfaceLinks,
    controller: Controller,
    families: Sequence[Ints],
    draws: int,
    rng: np.random.Generator,
) -> NDArray[np.float32]:
    """Return [sets, draws, N] what every link receives while each set is steered.

    Each of `families` holds sets of one size.
    """
    responses = links.responses.astype(np.complex64)
    gains = []
    for channels in _batches(links, sum(sets.size for sets in families), draws, rng):
        chosen = [controller(channels.select(s), links.responses) for s in families if len(s)]
        shape = len(channels.snr), -1, links.surface.elements
        settings = np.concatenate([part.reshape(shape) for part in chosen], axis=1)
        gains.append(channels.power(responses[settings]))
    return np.ascontiguousarray(np.concatenate(gains).swapaxes(0, 1))


def _batches(
    links: SurfaceLinks, rows: int, draws: int, rng: np.random.Generator
) -> Iterator[Channels]:
    direct = links.draw_direct(draws, rng)
    step = max(1, COEFFICIENTS_PER_BATCH // (max(rows, len(links.snr)) * links.surface.effort // 8))
    for start in range(0, draws, step):
        yield links.draw(direct[start : start + step], rng)
