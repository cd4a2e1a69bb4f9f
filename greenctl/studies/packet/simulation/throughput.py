"""User-perceived throughput (UPT), in bits a slot, with standard errors over the replications.

A file's UPT is its size over the time from its arrival to its last bit. One that is unfinished at
the end counts the bits that it got, and a dropped one counts as 0 (TR 36.889, A.1.1). The errors
are the jackknife's, which leaves out one replication at a time.
"""

from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.simulation.measurement import Measurement
from greenctl.support.arrays import Floats, Ints


class Estimate(NamedTuple):
    """Each array is [group]: all users, and then each UE type. NaN where there is no file."""

    value: Floats
    error: Floats
    """The standard error; NaN from a single replication."""
    samples: int


def _means(sums: Floats, counts: Floats) -> Floats:
    """Return [1 + part, ...] the mean over all parts, and then the mean without each of them."""
    sums, counts = (
        np.vstack([each.sum(axis=0), each.sum(axis=0) - each]) for each in (sums, counts)
    )
    return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)


def _estimate(values: Floats) -> Estimate:
    parts = len(values) - 1
    without = np.where(np.isnan(values[1:]), values[0], values[1:])
    error = np.sqrt((parts - 1) * without.var(axis=0)) if parts > 1 else values[0] * np.nan
    return Estimate(values[0], error, parts)


def mean_throughput(measured: Measurement) -> Estimate:
    """Return the mean over files."""
    return _estimate(_means(measured.replication_throughput, measured.replication_files))


def throughput_loss(measured: Measurement, reference: Measurement) -> Estimate:
    """Return the share of the reference's mean that is lost. Both met the same traffic."""
    own, full = (
        _means(m.replication_throughput, m.replication_files) for m in (measured, reference)
    )
    return _estimate(1 - np.divide(own, full, out=np.ones(own.shape), where=full > 0))


def user_means(measured: Measurement) -> Floats:
    """Return the mean of each user that had a file."""
    means = _means(measured.part_throughput, measured.part_files)[0]
    return means[~np.isnan(means)]


def user_throughput(measured: Measurement, user_types: Ints, percentile: float) -> Estimate:
    """Return a percentile of the users' means, among the users that had a file."""
    means = _means(measured.part_throughput, measured.part_files)
    values = np.full((len(means), measured.replication_files.shape[1]), np.nan)
    for row, of_users in enumerate(means):
        has_files = ~np.isnan(of_users)
        for group in range(values.shape[1]):
            known = of_users[has_files & ((user_types == group - 1) | (group == 0))]
            if len(known):
                values[row, group] = np.percentile(known, percentile)
    return _estimate(values)
