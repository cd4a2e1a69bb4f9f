"""What users lose under a plan: their expected throughput against everything on."""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.grid import known_mean
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF
from greenctl.studies.counters.planning.offload import TOLERANCE
from greenctl.studies.counters.planning.scoring import Score
from greenctl.studies.counters.report import UserImpact


def user_impact(
    fleet: Fleet, score: Score
) -> tuple[UserImpact | None, dict[str, NDArray[np.float64]]]:
    """Return the impact on the held-out days, and each cell's metrics by the report's names."""
    model, readings, hardware = fleet.throughput, fleet.readings, fleet.hardware
    if model is None or readings.throughput_mbps is None:
        return None, {}
    days, cell = np.s_[:, readings.holdout_start :], np.arange(len(fleet.names))[:, None]
    own, is_on = fleet.demand.load[days], score.served & (score.plan != OFF)
    capacity = hardware.capacity[cell, score.plan.clip(0)]
    before, after = model.predict(cell, own), model.predict(cell, score.load, capacity)
    loaded = is_on & ((capacity < 1) | (score.load > own + TOLERANCE)) & ~np.isnan(after)
    if not loaded.any():
        return None, {}
    under_load = np.where(loaded, after, np.nan)
    mbps = known_mean(under_load, axis=1)
    loss_pct = 100 * (1 - mbps / known_mean(np.where(loaded, before, np.nan), axis=1))
    hour = readings.clock.hour[readings.holdout_start : readings.clock.periods]
    by_hour = [known_mean(under_load[:, hour == each], axis=1) for each in np.unique(hour)]
    beyond = score.load / capacity > model.highest_load[:, None]
    cells = np.flatnonzero(loaded.any(axis=1))
    measured = readings.throughput_mbps[days][cells]
    predicted = model.predict(cells[:, None], readings.load[days][cells])
    errors = np.abs(predicted / np.where(measured > 0, measured, np.nan) - 1)
    impact = UserImpact(
        cells=len(cells),
        median_loss_pct=np.nanmedian(loss_pct),
        worst_loss_pct=np.nanmax(loss_pct),
        worst_cell=fleet.names[int(np.nanargmax(loss_pct))],
        median_throughput_mbps=np.nanmedian(mbps),
        least_throughput_mbps=np.nanmin(by_hour),
        min_throughput_mbps=fleet.scenario.qos.min_throughput_mbps,
        moved_loss_pct=_median_pct(_moved_losses(fleet, score, before, after)),
        beyond_seen_pct=100 * beyond[loaded].mean(),
        error_pct=_median_pct(errors),
    )
    return impact, {"throughput_mbps": mbps, "throughput_loss_pct": loss_pct}


def _moved_losses(fleet: Fleet, score: Score, before: NDArray, after: NDArray) -> NDArray:
    """Return, for each carrier that goes off, the share that its users lose where they move."""
    off, losses = (score.plan == OFF) & score.served, []
    for cell in np.flatnonzero(off.any(axis=1)):
        at = np.ix_(fleet.hardware.covers.at(cell), off[cell])
        share = fleet.hardware.size[at[0]] * (score.plan[at] != OFF)
        moved = (share * np.where(share > 0, after[at], 0)).sum(axis=0)
        moved /= np.where(share.any(axis=0), share.sum(axis=0), np.nan)
        ratios = moved / before[cell, off[cell]]
        losses.append(1 - known_mean(ratios[None], axis=1)[0])
    return np.array(losses)


def _median_pct(shares: NDArray) -> float | None:
    known = shares[~np.isnan(shares)]
    return 100 * float(np.median(known)) if len(known) else None
