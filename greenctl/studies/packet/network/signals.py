"""The mean signal that users get from the cells around them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from greenctl.radio.geometry import Neighbours, length
from greenctl.scenario.models.surfaces import Surface
from greenctl.studies.packet.network import draws
from greenctl.studies.packet.network.deployment import Deployment
from greenctl.studies.packet.network.drops import Population
from greenctl.studies.packet.network.propagation import Propagation
from greenctl.studies.packet.network.tr38901 import Paths
from greenctl.studies.packet.network.transmitters import Transmitters
from greenctl.support.arrays import Floats, Ints

CELLS_HEARD = 256
"""A user hears this many of each tier's nearest cells, so that the work grows linearly."""
_PAIRS_PER_BATCH = 50_000


@dataclass(frozen=True)
class Tier:
    """Cells of one carrier, channel model, role and order of transmit power."""

    cells: Ints
    carrier: int
    propagation: Propagation
    neighbours: Neighbours


@dataclass(frozen=True)
class Signals:
    """What B users hear from N cells each. Every array is [B, N]."""

    cell: Ints
    distance_m: Floats
    gain: Floats
    """Received over transmitted power."""
    wall_gain: Floats
    aid: Floats
    """The gain that a blocked user can count on from a surface, and else 1. It decides which
    cells cover the user; the rate in a slot follows the surface's real gain."""


class ChannelGains:
    """Computes signals, tier by tier."""

    def __init__(
        self,
        deployment: Deployment,
        transmitters: Transmitters,
        cells_heard: int = CELLS_HEARD,
        surfaces: Sequence[Surface] = (),
    ) -> None:
        self._deployment, self._ghz, self._surfaces = deployment, transmitters.ghz, surfaces
        centimetres = np.rint(deployment.position_m * 100).astype(np.int64)
        self._site_key = draws.combine(
            draws.combine(draws.key_of("site"), centimetres[:, 0]), centimetres[:, 1]
        )
        members: dict[tuple[int, Propagation, bool, int], list[int]] = {}
        for index, cell in enumerate(deployment.cells):
            tier = (
                int(transmitters.cells.carrier[index]),
                deployment.propagation(cell),
                cell.template.ssb and not cell.template.covered_by,
                math.floor(math.log10(transmitters.full_tx_w[index])),
            )
            members.setdefault(tier, []).append(index)
        self.tiers = [
            Tier(
                np.array(cells),
                carrier,
                propagation,
                Neighbours(deployment.position_m[cells], cells_heard, deployment.shifts_m),
            )
            for (carrier, propagation, *_), cells in members.items()
        ]

    def batches(self, users: Population) -> Iterator[list[Signals]]:
        """Yield what all users hear from each tier, in batches that stay in the CPU's cache."""
        counts = [tier.neighbours.count for tier in self.tiers]
        step = 1 + min(_PAIRS_PER_BATCH // max(counts), 20 * _PAIRS_PER_BATCH // sum(counts))
        for start in range(0, len(users.key), step):
            yield [self.signals(tier, users, slice(start, start + step)) for tier in self.tiers]

    def signals(self, tier: Tier, users: Population, batch: slice) -> Signals:
        """Return what a batch of users hears from a tier."""
        deployment, model = self._deployment, tier.propagation
        cell = tier.cells[tier.neighbours.of(users.position_m[batch])]
        offset_m = deployment.offsets_m(cell, users.position_m[batch, None])
        user_key, ghz = users.key[batch, None], float(self._ghz[tier.cells[0]])
        paths = Paths(
            distance_m=length(offset_m),
            cell_height_m=deployment.antennas.height_m[cell],
            user_height_m=users.height_m[batch, None],
            ghz=ghz,
            indoor=users.indoor[batch, None],
            user_key=user_key,
            key=draws.combine(user_key, self._site_key[cell]),
        )
        wall_db = np.zeros(user_key.shape)
        if model.building_loss_db is not None:
            wall_db = model.building_loss_db(deployment.channel, ghz, user_key) * paths.indoor
        antenna_db = deployment.antennas.gain_db(cell, offset_m, paths.user_height_m)
        gain_db = antenna_db - model.loss_db(deployment.channel, paths) - wall_db
        gain_db -= users.blockage_db[batch, None]
        wall_gain = np.broadcast_to(_ratio(-wall_db), cell.shape)
        gain, aid = _ratio(gain_db), np.broadcast_to(np.ones(1), cell.shape)
        if self._surfaces and users.blockage_db[batch].any():
            from greenctl.studies.packet.ris.coverage import surface_aid

            outdoors = gain / wall_gain
            aid = surface_aid(self._surfaces, deployment, self._ghz, users, batch, cell, outdoors)
        return Signals(cell, paths.distance_m, gain, wall_gain, aid)


def _ratio(db: Floats) -> Floats:
    return np.exp(db * (math.log(10) / 10))
