"""The large-scale channel of 3GPP TR 38.901 clause 7.4, without spatial correlation.

Distances and heights are in metres and frequencies in GHz. Arguments broadcast.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import log10 as lg

from greenctl.scenario.models.channel import Channel
from greenctl.studies.packet.network import draws
from greenctl.studies.packet.network.draws import Keys
from greenctl.support.arrays import Flags, Floats

LIGHT_M_PER_NS = 0.3
SHORTEST_DISTANCE_M = 10
"""The formulas start here, and nearer users get the loss of this distance."""
_RURAL_BUILDING_M, _RURAL_STREET_M = 5, 20


@dataclass(frozen=True)
class Paths:
    """Paths between cells and users."""

    distance_m: Floats
    """Along the ground."""
    cell_height_m: Floats
    user_height_m: Floats
    ghz: float
    indoor: Flags
    user_key: Keys
    key: Keys
    """Of the user and the site, so that a site's cells share line of sight and shadowing."""

    @property
    def ground_m(self) -> Floats:
        return np.maximum(self.distance_m, SHORTEST_DISTANCE_M)

    @property
    def direct_m(self) -> Floats:
        return np.sqrt(self.ground_m**2 + (self.cell_height_m - self.user_height_m) ** 2)


@dataclass(frozen=True)
class BasicLoss:
    """Table 7.4.1-1, with and without line of sight."""

    los_db: Floats
    nlos_db: Floats
    los_sigma_db: Floats | float
    nlos_sigma_db: float


def uma_loss(paths: Paths) -> BasicLoss:
    """Urban macro (table 7.4.1-1), in dB, at a direct distance d and a frequency f.

    LOS  = 28 + 22 lg d + 20 lg f, and 40 lg d beyond the breakpoint
    NLOS = max(LOS, 13.54 + 39.08 lg d + 20 lg f - 0.6 (user height - 1.5))
    """
    lg_d = lg(paths.direct_m)
    los = 28 + _two_slopes(paths, lg_d, 22, _uma_environment_height(paths))
    nlos = 13.54 + 39.08 * lg_d + 20 * lg(paths.ghz) - 0.6 * (paths.user_height_m - 1.5)
    return BasicLoss(los, np.maximum(los, nlos), 4, 6)


def umi_loss(paths: Paths) -> BasicLoss:
    """Urban micro, street canyon (table 7.4.1-1), in dB.

    LOS  = 32.4 + 21 lg d + 20 lg f, and 40 lg d beyond the breakpoint
    NLOS = max(LOS, 22.4 + 35.3 lg d + 21.3 lg f - 0.3 (user height - 1.5))
    """
    lg_d = lg(paths.direct_m)
    los = 32.4 + _two_slopes(paths, lg_d, 21, np.ones(1))
    nlos = 22.4 + 35.3 * lg_d + 21.3 * lg(paths.ghz) - 0.3 * (paths.user_height_m - 1.5)
    return BasicLoss(los, np.maximum(los, nlos), 4, 7.82)


def _two_slopes(paths: Paths, lg_d: Floats, near_slope: float, environment_m: Floats) -> Floats:
    cell_m, user_m = paths.cell_height_m, paths.user_height_m
    breakpoint_m = 4 * (cell_m - environment_m) * (user_m - environment_m) * paths.ghz
    breakpoint_m = breakpoint_m / LIGHT_M_PER_NS
    far = 40 * lg_d - (40 - near_slope) / 2 * lg(breakpoint_m**2 + (cell_m - user_m) ** 2)
    return np.where(paths.ground_m <= breakpoint_m, near_slope * lg_d, far) + 20 * lg(paths.ghz)


def _uma_height_gain(distance_m: Floats, user_height_m: Floats) -> Floats:
    by_height = (np.maximum(user_height_m - 13, 0) / 10) ** 1.5
    hundreds = distance_m / 100
    by_distance = 1.25 * hundreds * hundreds * hundreds * np.exp(-distance_m / 150)
    return by_height * by_distance * (distance_m > 18)


def _uma_environment_height(paths: Paths) -> Floats:
    """Return 1 m, or for users on high floors sometimes the height of a roof (note 1)."""
    if (paths.user_height_m <= 13).all():
        return np.ones(1)
    chance_of_ground = 1 / (1 + _uma_height_gain(paths.ground_m, paths.user_height_m))
    roofs = np.floor((np.minimum(paths.user_height_m, paths.cell_height_m) - 10.5) / 3)
    roof_m = 12 + 3 * np.floor(draws.uniform(paths.key, "roof") * roofs)
    on_ground = (draws.uniform(paths.key, "ground") < chance_of_ground) | (roofs < 1)
    return np.where(on_ground, 1.0, roof_m)


def rma_loss(paths: Paths) -> BasicLoss:
    """Rural macro (table 7.4.1-1), in dB, with 5 m buildings and 20 m streets."""
    h, cell_m, user_m = _RURAL_BUILDING_M, paths.cell_height_m, paths.user_height_m
    breakpoint_m = 2 * np.pi * cell_m * user_m * paths.ghz / LIGHT_M_PER_NS
    beyond = paths.ground_m > breakpoint_m
    direct_m = paths.direct_m
    near_m = np.where(beyond, breakpoint_m, direct_m)
    los = (
        20 * lg(40 * np.pi * near_m * paths.ghz / 3)
        + min(0.03 * h**1.72, 10) * lg(near_m)
        - min(0.044 * h**1.72, 14.77)
        + 0.002 * lg(h) * near_m
        + 40 * lg(direct_m / near_m)
    )
    nlos = (
        161.04
        - 7.1 * lg(_RURAL_STREET_M)
        + 7.5 * lg(h)
        - (24.37 - 3.7 * (h / cell_m) ** 2) * lg(cell_m)
        + (43.42 - 3.1 * lg(cell_m)) * (lg(direct_m) - 3)
        + 20 * lg(paths.ghz)
        - (3.2 * lg(11.75 * user_m) ** 2 - 4.97)
    )
    return BasicLoss(los, np.maximum(los, nlos), np.where(beyond, 6.0, 4.0), 8)


def uma_los_chance(outdoor_m: Floats, user_height_m: Floats) -> Floats:
    """Table 7.4.2-1."""
    return _street_los_chance(outdoor_m, 63) * (1 + _uma_height_gain(outdoor_m, user_height_m))


def umi_los_chance(outdoor_m: Floats, user_height_m: Floats) -> Floats:
    """Table 7.4.2-1."""
    return _street_los_chance(outdoor_m, 36)


def rma_los_chance(outdoor_m: Floats, user_height_m: Floats) -> Floats:
    """Table 7.4.2-1."""
    return np.exp(-np.maximum(outdoor_m - 10, 0) / 1000)


def _street_los_chance(outdoor_m: Floats, decay_m: float) -> Floats:
    near = 18 / np.maximum(outdoor_m, 18)
    return near + np.exp(-outdoor_m / decay_m) * (1 - near)


def outer_wall_db(ghz: float, high_loss: bool) -> float:
    """Table 7.4.3-2, with the materials of releases 14 to 18."""
    glass_share, glass_db = (0.7, 23 + 0.3 * ghz) if high_loss else (0.3, 2 + 0.2 * ghz)
    concrete_db = 5 + 4 * ghz
    through = glass_share * 10 ** (-glass_db / 10) + (1 - glass_share) * 10 ** (-concrete_db / 10)
    return float(5 - 10 * lg(through))


@dataclass(frozen=True)
class Environment:
    """One of the report's scenarios."""

    basic_loss: Callable[[Paths], BasicLoss]
    los_chance: Callable[[Floats, Floats], Floats]
    urban: bool

    def loss_db(self, channel: Channel, paths: Paths) -> Floats:
        """Return path loss and shadowing, without the building's loss."""
        basic = self.basic_loss(paths)
        if channel.line_of_sight == "random":
            inside_m = self._inside_m(paths.user_key) * paths.indoor
            chance = self.los_chance(
                np.maximum(paths.distance_m - inside_m, 0), paths.user_height_m
            )
            los = draws.uniform(paths.key, "line of sight") < chance
        else:
            los = np.array(channel.line_of_sight == "always")
        loss = np.where(los, basic.los_db, basic.nlos_db)
        if not channel.shadowing:
            return loss
        sigma = np.where(los, basic.los_sigma_db, basic.nlos_sigma_db)
        sigma = np.where(paths.indoor, 7 if self.urban else 8, sigma)
        return loss + sigma * draws.normal(paths.key, "shadowing")

    def building_loss_db(self, channel: Channel, ghz: float, user_key: Keys) -> Floats:
        """Return what each user loses if indoors (clause 7.4.3.1)."""
        high_loss_share = channel.high_loss_buildings_pct / 100 if self.urban else 0
        high_loss = draws.uniform(user_key, "building") < high_loss_share
        wall = np.where(high_loss, outer_wall_db(ghz, True), outer_wall_db(ghz, False))
        spread = np.where(high_loss, 6.5, 4.4) * draws.normal(user_key, "wall") * channel.shadowing
        return wall + 0.5 * self._inside_m(user_key) + spread

    def _inside_m(self, user_key: Keys) -> Floats:
        depth = np.minimum(draws.uniform(user_key, "depth"), draws.uniform(user_key, "other depth"))
        return depth * (25 if self.urban else 10)


UMA = Environment(uma_loss, uma_los_chance, urban=True)
UMI = Environment(umi_loss, umi_los_chance, urban=True)
RMA = Environment(rma_loss, rma_los_chance, urban=False)
