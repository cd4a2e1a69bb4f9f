"""The data behind the pictures of a counters run."""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.grid import averaged, known_mean
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF
from greenctl.studies.counters.planning.scoring import SHORT, UNSCORED, Score
from greenctl.studies.counters.plot_data import CounterPlotData, HourMap, LoadSeries, Values

_MOST_POINTS = 1500
_MOST_MAPPED_CELLS = 2000
_CELLS_OF_EACH_KIND = 8


def counter_plot_data(
    fleet: Fleet, score: Score, need: NDArray[np.float32] | None
) -> CounterPlotData:
    """Thin a backtest down to what a page can show."""
    clock, start = fleet.readings.clock, fleet.readings.holdout_start
    unscored = score.verdict == UNSCORED
    capacity = np.take_along_axis(fleet.hardware.capacity.astype(np.float32), score.plan, axis=1)
    capacity[score.plan == OFF] = 0
    factor = -(-capacity.shape[1] // _MOST_POINTS)

    def points(values: NDArray) -> Values:
        return _percent(averaged(values[None], factor)[0])

    def fleet_mean(values: NDArray) -> Values:
        return points(known_mean(np.where(unscored, np.nan, values), axis=0))

    def limit(cell: int) -> NDArray:
        most_load = fleet.hardware.most_load[cell, score.plan[cell]].clip(0)
        return np.where(score.plan[cell] == OFF, 0, most_load)

    mean_load = known_mean(score.load, axis=1)
    by_load = np.argsort(mean_load, kind="stable")[: np.count_nonzero(~np.isnan(mean_load))]
    mapped = by_load[:: -(-len(by_load) // _MOST_MAPPED_CELLS)]
    hour = clock.hour[start : clock.periods]

    def by_hour(values: NDArray) -> list[Values]:
        known = np.where(unscored[mapped], np.nan, values[mapped])
        means = [known_mean(known[:, hour == h], axis=1) for h in range(24)]
        return [_percent(row) for row in np.transpose(means)]

    short = np.where(score.served, score.verdict == SHORT, np.float32(np.nan))
    return CounterPlotData(
        start=clock.label(start),
        step_s=clock.step_s * factor,
        max_load_pct=fleet.scenario.qos.max_load_pct,
        fleet=LoadSeries(
            load_pct=fleet_mean(score.load),
            forecast_pct=None if need is None else fleet_mean(need),
            capacity_pct=fleet_mean(capacity),
        ),
        cells={
            fleet.names[cell]: LoadSeries(
                load_pct=points(score.load[cell]),
                forecast_pct=None if need is None else points(need[cell]),
                capacity_pct=points(capacity[cell]),
                limit_pct=points(limit(cell)),
                why=why,
            )
            for cell, why in _example_cells(score, by_load).items()
        },
        hours=HourMap(
            cells=[fleet.names[cell] for cell in mapped],
            load_pct=by_hour(score.load),
            capacity_pct=by_hour(capacity),
            shortfall_pct=by_hour(short),
        ),
    )


def _example_cells(score: Score, by_load: NDArray[np.int64]) -> dict[int, str]:
    short, shutdowns = (
        (score.verdict == SHORT).sum(1),
        ((score.plan == OFF) & score.served).sum(1),
    )
    kinds = {
        "typical load": by_load[len(by_load) // 2 :][:2],
        "short most often": np.argsort(-short, kind="stable")[: np.count_nonzero(short)],
        "off most often": np.argsort(-shutdowns, kind="stable")[: np.count_nonzero(shutdowns)],
        "busiest": by_load[::-1],
    }
    chosen: dict[int, str] = {}
    for why, cells in kinds.items():
        for cell in cells[:_CELLS_OF_EACH_KIND].tolist():
            chosen.setdefault(cell, why)
    return chosen


def _percent(shares: NDArray) -> Values:
    rounded = np.round(100 * shares.astype(np.float64), 1).tolist()
    return [None if value != value else value for value in rounded]
