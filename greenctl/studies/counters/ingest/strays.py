"""Rows whose dates lie far from all others, such as those of a node whose clock was reset."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.clock import DAY_S

_MOST_OF_ROWS, _MOST_OF_A_DAY = 0.02, 0.25


def dates_in_use(time_s: NDArray[np.int64]) -> tuple[int, int]:
    """Return the first and last time that is no stray.

    Over a day without any row parts an export into stretches. One at either end is stray if it
    has under 2% of the rows, and on each of its days under a quarter of a usual day's.
    """
    distinct = pl.Series(time_s).unique().sort().to_numpy()
    breaks = np.flatnonzero(np.diff(distinct) > DAY_S) + 1
    if not len(breaks):
        return int(distinct[0]), int(distinct[-1])
    rows = np.bincount(np.searchsorted(distinct, time_s))
    day = np.unique(distinct // DAY_S, return_inverse=True)[1]
    rows_that_day = np.bincount(day, rows)[day]
    starts = np.append(0, breaks)
    usual = np.average(rows_that_day, weights=rows)
    is_stray = (np.add.reduceat(rows, starts) < _MOST_OF_ROWS * len(time_s)) & (
        np.maximum.reduceat(rows_that_day, starts) < _MOST_OF_A_DAY * usual
    )
    kept = np.flatnonzero(~is_stray)
    ends = np.append(breaks, len(distinct)) - 1
    return int(distinct[starts[kept[0]]]), int(distinct[ends[kept[-1]]])
