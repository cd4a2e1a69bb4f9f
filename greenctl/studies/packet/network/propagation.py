"""The channel models by name, and noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from greenctl.scenario.models.channel import Channel, ChannelModel
from greenctl.studies.packet.network.draws import Keys
from greenctl.studies.packet.network.tr38901 import RMA, UMA, UMI, Paths
from greenctl.support.arrays import Floats

THERMAL_NOISE_DBM_PER_HZ = -174


@dataclass(frozen=True)
class Propagation:
    """A path loss model, and the defaults that go with it."""

    loss_db: Callable[[Channel, Paths], Floats]
    cell_radius_m: float
    """How far from a lone site users are dropped."""
    building_loss_db: Callable[[Channel, float, Keys], Floats] | None = None
    """Of each indoor user, at a frequency in GHz."""
    height_m: float | None = None
    """None for a flat model, which has no heights and no vertical antenna pattern."""
    tilt_deg: float = 0
    keep_out_m: float = 0
    """How near to a site of a grid users may be dropped."""
    has_floors: bool = False
    wideband: bool = False
    """Whether the defaults are the attenuated rate and no fading."""


def power_law_loss_db(channel: Channel, paths: Paths) -> Floats:
    """Return 10 x exponent x lg(distance / 1 m) in dB, and 0 dB up to 1 m."""
    return 10 * channel.exponent * np.log10(np.maximum(paths.distance_m, 1))


MODELS: dict[ChannelModel, Propagation] = {
    "power-law": Propagation(power_law_loss_db, cell_radius_m=100),
    "uma": Propagation(
        UMA.loss_db,
        cell_radius_m=290,
        building_loss_db=UMA.building_loss_db,
        height_m=25,
        tilt_deg=12,
        keep_out_m=35,
        has_floors=True,
        wideband=True,
    ),
    "umi": Propagation(
        UMI.loss_db,
        cell_radius_m=115,
        building_loss_db=UMI.building_loss_db,
        height_m=10,
        tilt_deg=12,
        keep_out_m=10,
        has_floors=True,
        wideband=True,
    ),
    "rma": Propagation(
        RMA.loss_db,
        cell_radius_m=1000,
        building_loss_db=RMA.building_loss_db,
        height_m=35,
        tilt_deg=6,
        keep_out_m=35,
        wideband=True,
    ),
}


def linear(db: float) -> float:
    """Return the ratio of a figure in dB."""
    return 10 ** (db / 10)


def noise_w(channel: Channel, bandwidth_hz: float) -> float:
    """Return a user's noise in W: -174 dBm/Hz + noise figure + 10 lg(bandwidth), or as stated."""
    if channel.noise_dbm is not None:
        return linear(channel.noise_dbm - 30)
    return linear(THERMAL_NOISE_DBM_PER_HZ + channel.noise_figure_db - 30) * bandwidth_hz
