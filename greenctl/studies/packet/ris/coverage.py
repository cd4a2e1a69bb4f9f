"""What surfaces add to the coverage of users whose direct paths are blocked."""

from collections.abc import Sequence

import numpy as np

from greenctl.scenario.models.surfaces import Surface
from greenctl.studies.packet.network.deployment import Deployment
from greenctl.studies.packet.network.drops import Population
from greenctl.studies.packet.ris.channel import MAX_STEERED
from greenctl.studies.packet.ris.elements import grid_responses, steering_efficiency
from greenctl.studies.packet.ris.geometry import Geometry
from greenctl.support.arrays import Floats, Ints

FADING_MARGIN = 2
"""Of power. It covers the hops' fading, and a controller that is short of the optimum."""


def surface_aid(
    surfaces: Sequence[Surface],
    deployment: Deployment,
    ghz: Floats,
    users: Population,
    batch: slice,
    cell: Ints,
    direct_gain: Floats,
) -> Floats:
    """Return [B, N] the power gain over the direct path that a blocked user can count on.

    That is a link's part of the best surface while the surface steers as many links as it can.
    `cell` and `direct_gain` are [B, N]. The gain leaves out walls, which both paths pass.
    """
    aid = np.ones(cell.shape)
    user, column = np.nonzero(np.broadcast_to(users.blockage_db[batch, None] > 0, aid.shape))
    outdoors = np.ones(len(aid))
    geometry = Geometry(deployment, ghz, users.position_m[batch], users.height_m[batch], outdoors)
    direct = direct_gain[user, column]
    for surface in (surface for surface in surfaces if surface.controller != "random"):
        efficiency = steering_efficiency(grid_responses(surface.phase_bits, surface.amplitude))
        power = (efficiency * geometry.amplitude(surface, cell[user, column], user)) ** 2
        gain = power / direct / MAX_STEERED / FADING_MARGIN
        aid[user, column] = np.maximum(aid[user, column], gain)
    return aid
