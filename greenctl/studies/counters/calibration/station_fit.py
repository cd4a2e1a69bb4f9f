"""A robust linear mixed model: shared coefficients, and small terms of each station's own.

    power_s = shared_s b + own_s u_s + mean_s w[day] + noise,    u_s ~ N(0, diag(v))

b are the fixed effects, and u_s the random effects of station s.
A station's own terms are drawn toward zero by as much as the spread between stations suggests
(empirical Bayes), so there is no setting to choose. w is what moves all stations from day to day,
as weather does. Without it, a shutdown that began in a warm week would seem to save less.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

_ITERATIONS = 20
_HUBER = 1.0
_LEAST_NOISE = 1e-4
"""As a share of mean power."""
_USUAL_SD = 0.01
"""Of stations' own terms, in mean powers. It counts as one station, so it matters among few."""
_PRIOR_SD = 1e3
"""How far a shared coefficient may be from zero, in mean powers. One that the data leave open keeps
about this as its standard error."""


@dataclass(frozen=True)
class Station:
    """One station's periods."""

    coefficients: NDArray[np.int64]
    """The shared coefficients that the columns of `shared` stand for."""
    shared: NDArray[np.float32]
    """[period, coefficient]"""
    own: NDArray[np.float32]
    """[period, term]"""
    power: NDArray[np.float64]
    """[period], in watts."""
    day: NDArray[np.int64]
    """[period], from 0."""


@dataclass(frozen=True)
class Fit:
    """The shared coefficients with their covariance, and each station's own terms."""

    coefficients: NDArray[np.float64]
    covariance: NDArray[np.float64]
    """[coefficient, coefficient]"""
    own: NDArray[np.float64]
    """[station, term]"""


def fit_stations(stations: list[Station], coefficients: int) -> Fit:
    """Fit by expectation-maximisation, with Huber weights against faulty readings."""
    scale = np.abs(np.concatenate([station.power for station in stations])).mean() or 1.0
    least = _LEAST_NOISE * scale
    terms = stations[0].own.shape[1]
    variance = np.full(terms, (0.2 * scale) ** 2)
    weights = [np.full(len(station.power), (0.1 * scale) ** -2) for station in stations]
    sizes = [station.power.mean() if len(station.power) else 0.0 for station in stations]
    for _ in range(_ITERATIONS):
        fit, degrees_of_freedom = _solve(stations, weights, variance, coefficients, scale)
        # MacKay's update: the terms' squares, over how many of them the data determined.
        variance = ((fit.own**2).sum(axis=0) + (_USUAL_SD * scale) ** 2) / (degrees_of_freedom + 1)
        residuals = [
            station.power
            - station.shared @ fit.coefficients[station.coefficients]
            - station.own @ own
            for station, own in zip(stations, fit.own, strict=True)
        ]
        weather = _weather(stations, sizes, residuals, weights)
        stations = [
            replace(station, power=station.power - size * weather[station.day])
            for station, size in zip(stations, sizes, strict=True)
        ]
        errors = list(map(np.abs, residuals))
        typical = np.concatenate(errors).mean()
        noises = [max((error.sum() + 10 * typical) / (len(error) + 10), least) for error in errors]
        weights = [
            1 / (noise * np.maximum(error / _HUBER, noise) * np.pi / 2)
            for error, noise in zip(errors, noises, strict=True)
        ]
    return fit


def _weather(
    stations: list[Station], sizes: list[float], residuals: list[NDArray], weights: list[NDArray]
) -> NDArray[np.float64]:
    """Return each day's common residual, as a share of a station's mean power. Its mean is 0."""
    day = np.concatenate([station.day for station in stations])
    size = np.repeat(sizes, [len(station.day) for station in stations])
    weight = np.concatenate(weights) * size
    total = np.bincount(day, weight * size)
    share = np.bincount(day, weight * np.concatenate(residuals)) / np.where(total > 0, total, 1)
    return share - share[day].mean()


def _solve(
    stations: list[Station],
    weights: list[NDArray],
    variance: NDArray,
    coefficients: int,
    scale: float,
) -> tuple[Fit, NDArray[np.float64]]:
    """Eliminate each station's own terms, solve for the coefficients, and substitute back."""
    normal, right = np.eye(coefficients) / (_PRIOR_SD * scale) ** 2, np.zeros(coefficients)
    prior = np.diag(1 / variance)
    terms, eliminated = len(variance), []
    for station, weight in zip(stations, weights, strict=True):
        columns = np.column_stack([station.own, station.shared, station.power])
        gram = (columns * weight[:, None]).T @ columns
        inverse = np.linalg.inv(gram[:terms, :terms] + prior)
        gain = inverse @ gram[:terms, terms:]
        reduced = gram[terms:, terms:] - gram[terms:, :terms] @ gain
        normal[station.coefficients[:, None], station.coefficients] += reduced[:-1, :-1]
        right[station.coefficients] += reduced[:-1, -1]
        eliminated.append((gain, inverse.diagonal()))
    eigenvalues, eigenvectors = np.linalg.eigh(normal)
    is_unidentified = eigenvalues < max(eigenvalues[-1] * 1e-11, 2 / (_PRIOR_SD * scale) ** 2)
    variances = np.where(
        is_unidentified, (_PRIOR_SD * scale) ** 2, 1 / np.maximum(eigenvalues, 1e-300)
    )
    shared = eigenvectors @ (np.where(is_unidentified, 0, variances) * (eigenvectors.T @ right))
    known = (eigenvectors * np.where(is_unidentified, 0, variances)) @ eigenvectors.T
    own, degrees_of_freedom = np.empty((len(stations), terms)), np.zeros(terms)
    for number, (station, (gain, posterior_variance)) in enumerate(
        zip(stations, eliminated, strict=True)
    ):
        through = gain[:, :-1]
        own[number] = gain[:, -1] - through @ shared[station.coefficients]
        inherited_variance = (
            (through @ known[station.coefficients[:, None], station.coefficients]) * through
        ).sum(1)
        degrees_of_freedom += 1 - (posterior_variance + inherited_variance) / variance
    return Fit(shared, (eigenvectors * variances) @ eigenvectors.T, own), degrees_of_freedom
