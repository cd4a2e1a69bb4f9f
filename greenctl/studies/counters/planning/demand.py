"""The load that each cell would have had with every carrier on.

While a carrier is off, the export counts its traffic on the cells that cover it. Handing that back
lets any plan be scored on those periods, also one that keeps the carrier on.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.readings import Readings
from greenctl.studies.counters.planning.hardware import Hardware, volume_per_load

_MODE_IS_OFF, _RESIDUAL_LOAD = 0.9, 0.02
"""A covered carrier that spends this share in a saving mode, with less load than that, is off."""
Loads = NDArray[np.float32]


@dataclass(frozen=True)
class Demand:
    """Arrays are [cell, period]. NaN is not known."""

    load: Loads
    traffic: Loads
    """What the cell hands over if it is off, as a share of its `size`."""
    uplink: Loads | None
    was_off: NDArray[np.bool_]
    out: NDArray[np.bool_]
    """Off, with no covering cell that shows its traffic. It is then off under every plan."""
    saving_share: Loads | None
    """The share of the period in a saving mode, for which no plan claims a saving."""


def recover_demand(readings: Readings, hardware: Hardware) -> Demand:
    """Undo the shutdowns in an export. No period's demand depends on a later held-out one."""
    load, uplink, off = readings.load, readings.uplink_load, readings.already_off
    is_covered, saving_share = hardware.covers.lengths() > 0, None
    if readings.saving_modes:
        saving_share = np.zeros_like(load)
        for share in readings.saving_modes.values():
            np.fmax(saving_share, share, out=saving_share)
        asleep = (saving_share >= _MODE_IS_OFF) & ~(load > _RESIDUAL_LOAD)
        off = off | (asleep & is_covered[:, None])
    measured = load
    if off.any():
        load = _handed_back(load, off, hardware, hardware.size, readings.holdout_start)
        if uplink is not None:
            uplink = _handed_back(
                uplink, off, hardware, hardware.uplink_size, readings.holdout_start
            )
    traffic = load
    if readings.volume is not None and volume_per_load(readings)[is_covered].any():
        traffic = np.divide(readings.volume, hardware.size[:, None], dtype=np.float32)
        np.copyto(traffic, load, where=np.isnan(traffic) | (load != measured))
    return Demand(load, traffic, uplink, off, off & np.isnan(load), saving_share)


def _handed_back(
    measured: Loads, off: NDArray[np.bool_], hardware: Hardware, size: NDArray, training: int
) -> Loads:
    """Split the load of covering cells between them and the carriers that were off.

    Carrier j adds x_j = r_j x size_j / (size of its covers that are on) to each cover for every
    unit of the cover's own load, where r_j is the usual ratio of their loads. It gets back
    x_j x min over its covers of load / (1 + sum of x), so that shutting it down again gives
    exactly the measured loads.
    """
    measured = np.where(off, np.float32(np.nan), measured)
    carriers = np.flatnonzero(off.any(axis=1) & (hardware.covers.lengths() > 0)).tolist()
    total: dict[int, NDArray] = {}
    shares = {}
    for cell in carriers:
        covers = hardware.covers.at(cell)
        room = size[covers] @ ~off[covers]
        moved = np.flatnonzero(off[cell] & (room > 0))
        beside = measured[covers, :training].mean(axis=0)
        both = ~np.isnan(measured[cell, :training] + beside)
        ratio = (measured[cell, :training][both].sum() + 0.1) / (beside[both].sum() + 0.1)
        shares[cell] = moved, ratio * size[cell] / room[moved], ratio
        for cover in covers.tolist():
            total.setdefault(cover, np.ones(off.shape[1], np.float32))[moved] += shares[cell][1]
    load = measured.copy()
    for cell, (moved, share, ratio) in shares.items():
        covers = hardware.covers.at(cell).tolist()
        own = [
            np.where(off[c, moved], np.inf, measured[c, moved] / total[c][moved]) for c in covers
        ]
        least = np.min(own, axis=0)
        load[cell, moved] = ratio * least
        for cover in covers:
            load[cover, moved] = np.maximum(load[cover, moved] - np.nan_to_num(share * least), 0)
    return load
