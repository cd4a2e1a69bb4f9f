"""What DCCN trains on: channels, configurations tried on them, and the capacity that each gave.

No case holds an optimum. The phase network learns only through the capacity network.
"""

from collections.abc import Sequence

import numpy as np
import torch

from greenctl.studies.packet.ris.channel import MAX_STEERED, Channels, Complexes, SurfaceLinks
from greenctl.studies.packet.ris.dccn_networks import Cases
from greenctl.studies.packet.ris.elements import nearest_settings, response
from greenctl.studies.packet.ris.features import describe, flatten
from greenctl.support.arrays import Floats

DRAWS = 256
CASES_PER_DRAW = 64
SHARED_ELEMENTS = 64
"""The shared layers see one element at a time, so a sample stands for a surface of any size."""
MAX_COEFFICIENTS = 2**21


def shared_cases(surfaces: Sequence[SurfaceLinks], levels: int, rng: np.random.Generator) -> Cases:
    """Return cases that score each link against the most that the surface could add to it."""
    channels = _draw(surfaces, SHARED_ELEMENTS, rng)
    seen = describe(channels)
    cascade = channels.cascade * seen.frame[..., None]
    settings = nearest_settings(_beams(cascade, rng), levels).astype(np.int32)
    phases = settings.astype(np.float64) * (2 * np.pi / levels)
    rates = channels.rates(response(phases, surfaces[0].surface.amplitude))
    direct = np.abs(channels.direct).astype(np.float64)
    reflected = np.linalg.norm(channels.cascade, axis=2) * np.sqrt(SHARED_ELEMENTS)
    bound = np.log2(1 + channels.snr * (direct + reflected) ** 2)
    span = bound - np.log2(1 + channels.snr * direct**2) + 1e-30
    weight = span / span.sum(axis=1, keepdims=True)
    return _tensors(seen.features, cascade, settings, (rates - bound) / span, weight)


def dense_cases(surfaces: Sequence[SurfaceLinks], rng: np.random.Generator) -> Cases:
    """Return cases with random phases, scored by their standardised sum rate."""
    surface = surfaces[0].surface
    channels = _draw(surfaces, surface.elements, rng)
    phases = 2 * np.pi * rng.random((len(channels.snr), surface.elements))
    rate = channels.rates(response(phases, surface.amplitude)).sum(axis=1, keepdims=True)
    score = (rate - rate.mean()) / (rate.std() or 1)
    turns = np.exp(1j * phases).astype(np.complex64)
    return _tensors(flatten(channels), channels.cascade, turns, score, np.ones_like(score))


def _draw(surfaces: Sequence[SurfaceLinks], elements: int, rng: np.random.Generator) -> Channels:
    """Return cases of one to three links, from each surface in turn."""
    cases = max(1, min(CASES_PER_DRAW, MAX_COEFFICIENTS // (DRAWS * elements)))
    parts = []
    for turn in rng.permutation(max(DRAWS, len(surfaces)))[:DRAWS]:
        links = surfaces[turn % len(surfaces)]
        direct = links.draw_direct(cases, rng)
        cascade = links.draw(direct[:1], rng).cascade[0]
        if (count := cascade.shape[1]) != elements:
            sample = np.resize(rng.permutation(count), elements)
            cascade = cascade.take(sample, axis=1) * np.float32(count / elements)
        ranks = rng.random((cases, max(len(links.snr), MAX_STEERED)))
        ranks[:, len(links.snr) :] = 1
        sets = ranks.argsort(axis=1)[:, :MAX_STEERED] % len(links.snr)
        sizes = rng.integers(1, MAX_STEERED + 1, size=(cases, 1))
        present = np.arange(MAX_STEERED) < np.minimum(sizes, len(links.snr))
        direct = np.take_along_axis(direct, sets, axis=1) * present
        parts.append((direct, cascade[sets] * present[..., None], links.snr[sets] * present))
    return Channels(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _beams(cascade: Complexes, rng: np.random.Generator) -> Floats:
    """Return noisy beams at random mixtures of the links.

    Independent random phases almost never form a beam, so they teach nothing about good ones.
    """
    cases, links, elements = cascade.shape
    mix = rng.exponential(size=(cases, 1, links)) * np.exp(
        1j * rng.normal(0, 1.2, (cases, 1, links))
    )
    noise = rng.exponential(0.5, (cases, 1)) * rng.standard_normal((cases, elements))
    return noise - np.angle((mix.astype(np.complex64) @ cascade)[:, 0])


def _tensors(
    inputs: np.ndarray, cascade: Complexes, configuration: np.ndarray, score: Floats, weight: Floats
) -> Cases:
    arrays = inputs, cascade, configuration, score.astype(np.float32), weight.astype(np.float32)
    return Cases(*map(torch.from_numpy, arrays))
