"""The saving as the counters and the scenario's radios give it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.verification.changes import Change, summed
from greenctl.studies.counters.verification.expected import expected
from greenctl.studies.counters.verification.periods import Periods, ratio


@dataclass(frozen=True)
class Draw:
    """Each cell's modelled power as [cell, period], in two parts. NaN is unknown."""

    standing_w: NDArray[np.float32]
    """What its state draws without traffic."""
    traffic_w: NDArray[np.float32]


def modelled_draw(fleet: Fleet, periods: Periods, asleep: NDArray) -> Draw:
    hardware, off = fleet.hardware, fleet.readings.already_off[:, periods.span]
    awake_w = hardware.awake_w[np.arange(len(off)), hardware.top]
    unit = hardware.unit.items[hardware.unit.starts[:-1]]
    idle_w, muted_w, off_w, load_w = (
        watts.astype(np.float32)[:, None]
        for watts in (awake_w, hardware.muted_w, hardware.off_w, hardware.load_w)
    )
    is_unit_on = summed(~off, unit, len(off))[unit] > 0
    standing_w = np.where(
        off,
        np.where(is_unit_on, np.maximum(muted_w, off_w), off_w),
        idle_w - asleep * (idle_w - muted_w),
    )
    return Draw(standing_w, np.where(off, 0, fleet.readings.load[:, periods.span] * load_w))


def modelled_saving_w(draw: Draw, periods: Periods, change: Change) -> NDArray[np.float32]:
    """Return [cell, period]: expected less modelled power, in the slots that felt the change."""
    felt = change.felt
    usual_w = periods.profile(draw.standing_w)[:, periods.slot]
    usual_w += expected(draw.traffic_w, periods, felt, ~felt.any(axis=1))
    counts = felt[:, periods.slot] & periods.is_after
    return filled(usual_w - draw.standing_w - draw.traffic_w, counts)


def filled(values: NDArray, counts: NDArray[np.bool_]) -> NDArray:
    """Return the values where they count, with the row's mean for unknown ones, and else 0."""
    known = counts & ~np.isnan(values)
    mean = ratio(values.sum(axis=1, where=known, dtype=np.float64), known.sum(axis=1), 0)
    return np.where(known, values, mean.astype(values.dtype)[:, None] * counts)
