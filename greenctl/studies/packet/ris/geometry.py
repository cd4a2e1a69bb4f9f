"""The mean paths from cells by way of a surface to users. Distances are along the ground."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from greenctl.radio.carriers import compile_carrier
from greenctl.radio.geometry import length, wrapped
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.surfaces import Surface
from greenctl.studies.packet.network.deployment import Deployment, deploy
from greenctl.studies.packet.network.packet_network import Users
from greenctl.studies.packet.network.propagation import linear
from greenctl.studies.packet.network.tr38901 import LIGHT_M_PER_NS
from greenctl.studies.packet.ris.channel import Hops
from greenctl.support.arrays import Floats, Ints

POWER_LAW_REFERENCE_DB = -10


class Reflections(NamedTuple):
    """Some links' ways over a surface, as `SurfaceLinks` holds them."""

    hops: Hops
    cell_hop: Ints
    user_hop: Ints
    factor: Floats
    """The amplitude that each link gains or loses outside its hops: antenna, walls, frequency."""

    @property
    def element_amplitude(self) -> Floats:
        """The root mean square amplitude by way of one element."""
        return self.factor * self.hops.rms[self.cell_hop] * self.hops.rms[self.user_hop]


@dataclass(frozen=True)
class Geometry:
    """Where the cells and the users are."""

    deployment: Deployment
    users: Users
    free_space_gain: Floats | None
    """[C] at 1 m; None under the power law, whose paths have 0 dB there."""

    def paths(self, surface: Surface, cell: Ints, user: Ints) -> Reflections:
        """Return the paths of the links from each of `cell` to each of `user`."""
        cells, cell_hop = np.unique(cell, return_inverse=True)
        users, user_hop = np.unique(user, return_inverse=True)
        user_hop += len(cells)
        centre = np.array([surface.x_m, surface.y_m])
        points = np.vstack([self.deployment.position_m[cells], self.users.position_m[users]])
        offset = wrapped(points - centre, self.deployment.shifts_m)
        angle = np.arctan2(offset[:, 0], offset[:, 1]) - np.radians(surface.azimuth_deg or 0)
        distance = np.maximum(length(offset), 1)
        in_front = (np.cos(angle) > 0) | (surface.azimuth_deg is None)

        height = np.array(surface.height_m)
        antenna_db = self.deployment.antennas.gain_db(cells, -offset[: len(cells)], height)
        gain = 10 ** (antenna_db[cell_hop] / 10) * self.users.wall_gain[user]
        factor = np.sqrt(gain) * in_front[cell_hop] * in_front[user_hop]
        stated_db, los_gain = surface.reference_gain_db, 1.0
        if self.free_space_gain is None:
            los_gain = linear(POWER_LAW_REFERENCE_DB if stated_db is None else stated_db)
        else:
            factor *= self.free_space_gain[cell] if stated_db is None else linear(stated_db)

        rician = linear(surface.rician_k_db)
        hops = Hops(
            los=np.sqrt(los_gain * rician / (rician + 1)) * distance ** (-surface.los_exponent / 2),
            scatter=np.sqrt(1 / (rician + 1)) * distance ** (-surface.nlos_exponent / 2),
            sine=np.sin(angle),
        )
        return Reflections(hops, cell_hop, user_hop, factor)


def locate_nodes(scenario: Scenario, users: Users) -> Geometry:
    """Return the geometry of a scenario's packet study."""
    deployment = deploy(scenario)
    if any(deployment.propagation(cell).height_m is None for cell in deployment.cells):
        return Geometry(deployment, users, None)
    hz = {name: compile_carrier(name, band).centre_hz for name, band in scenario.bands.items()}
    ghz = np.array([hz[cell.template.band] for cell in deployment.cells], float) / 1e9
    return Geometry(deployment, users, (LIGHT_M_PER_NS / ghz / (4 * np.pi)) ** 2)
