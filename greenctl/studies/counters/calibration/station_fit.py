"""A robust linear mixed model: figures that all stations share, and small terms of each one's own.

A station's own terms are drawn toward zero by as much as the spread between stations suggests
(empirical Bayes), so there is no setting to choose.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_ROUNDS = 20
_HUBER = 1.0
_LEAST_NOISE = 1e-4
"""As a share of mean power."""
_USUAL_SPREAD = 0.01
"""Of stations' own terms, in mean powers. It counts as one station, so it matters among few."""
_VAGUE = 1e3
"""How far a shared figure may be from zero, in mean powers. One that the data leave open keeps
about this as its standard error."""


@dataclass(frozen=True)
class Station:
    """One station's periods."""

    figures: NDArray[np.int64]
    """The shared figures that the columns of `shared` stand for."""
    shared: NDArray[np.float32]
    own: NDArray[np.float32]
    power: NDArray[np.float64]


@dataclass(frozen=True)
class Fit:
    """The shared figures with their covariance, and each station's own terms."""

    figures: NDArray[np.float64]
    covariance: NDArray[np.float64]
    own: NDArray[np.float64]


def fit_stations(stations: list[Station], figures: int) -> Fit:
    """Fit by expectation-maximisation, with Huber weights against faulty readings."""
    scale = np.abs(np.concatenate([station.power for station in stations])).mean() or 1.0
    least = _LEAST_NOISE * scale
    terms = stations[0].own.shape[1]
    variance = np.full(terms, (0.2 * scale) ** 2)
    weights = [np.full(len(station.power), (0.1 * scale) ** -2) for station in stations]
    for _ in range(_ROUNDS):
        fit, explained = _solve(stations, weights, variance, figures, scale)
        # MacKay's update: the terms' squares, over how many of them the data determined.
        variance = ((fit.own**2).sum(axis=0) + (_USUAL_SPREAD * scale) ** 2) / (explained + 1)
        errors = [
            np.abs(
                station.power - station.shared @ fit.figures[station.figures] - station.own @ own
            )
            for station, own in zip(stations, fit.own, strict=True)
        ]
        typical = np.concatenate(errors).mean()
        noises = [max((error.sum() + 10 * typical) / (len(error) + 10), least) for error in errors]
        weights = [
            1 / (noise * np.maximum(error / _HUBER, noise) * np.pi / 2)
            for error, noise in zip(errors, noises, strict=True)
        ]
    return fit


def _solve(
    stations: list[Station], weights: list[NDArray], variance: NDArray, figures: int, scale: float
) -> tuple[Fit, NDArray[np.float64]]:
    """Eliminate each station's own terms, solve for the shared figures, and substitute back."""
    normal, right = np.eye(figures) / (_VAGUE * scale) ** 2, np.zeros(figures)
    prior = np.diag(1 / variance)
    terms, eliminated = len(variance), []
    for station, weight in zip(stations, weights, strict=True):
        columns = np.column_stack([station.own, station.shared, station.power])
        gram = (columns * weight[:, None]).T @ columns
        inverse = np.linalg.inv(gram[:terms, :terms] + prior)
        gain = inverse @ gram[:terms, terms:]
        reduced = gram[terms:, terms:] - gram[terms:, :terms] @ gain
        normal[station.figures[:, None], station.figures] += reduced[:-1, :-1]
        right[station.figures] += reduced[:-1, -1]
        eliminated.append((gain, inverse.diagonal()))
    strengths, directions = np.linalg.eigh(normal)
    is_open = strengths < max(strengths[-1] * 1e-11, 2 / (_VAGUE * scale) ** 2)
    variances = np.where(is_open, (_VAGUE * scale) ** 2, 1 / np.maximum(strengths, 1e-300))
    shared = directions @ (np.where(is_open, 0, variances) * (directions.T @ right))
    known = (directions * np.where(is_open, 0, variances)) @ directions.T
    own, explained = np.empty((len(stations), terms)), np.zeros(terms)
    for number, (station, (gain, doubt)) in enumerate(zip(stations, eliminated, strict=True)):
        through = gain[:, :-1]
        own[number] = gain[:, -1] - through @ shared[station.figures]
        passed_on = ((through @ known[station.figures[:, None], station.figures]) * through).sum(1)
        explained += 1 - (doubt + passed_on) / variance
    return Fit(shared, (directions * variances) @ directions.T, own), explained
