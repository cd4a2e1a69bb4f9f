"""A trained DCCN phase network as a controller. It runs from plain arrays, without torch."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from greenctl.scenario.models.surfaces import Surface
from greenctl.studies.packet.ris.channel import MAX_STEERED, Channels, Complexes, Settings
from greenctl.studies.packet.ris.elements import Responses, nearest_settings
from greenctl.studies.packet.ris.features import (
    CASE_FEATURES,
    FIRST_HARMONIC,
    HARMONICS,
    describe,
    flatten,
    link_spectra,
)
from greenctl.support.jit import compiled
from greenctl.support.perceptron import Singles, Weights, apply_layers, has_shapes, layer_shapes

MOST_LEVELS = 256
DIRECTIONS = 16
COMPASS = (
    np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
    .astype(np.complex64)[:, None]
    .view(np.float32)
)
"""[direction, 2] points on the unit circle."""
ELEMENTS_PER_BATCH = 2**15  # keeps a batch in the processor's cache


@dataclass(frozen=True)
class PhaseNetwork:
    """The weights of `dccn_networks.SharedPhases`, or of `DensePhases`.

    A saved network may also have `element_in` and `element_out` in place of `setting_scores`: two
    shared layers that give a point whose angle is the phase. It reads no harmonics.
    """

    weights: Weights

    @property
    def dense(self) -> bool:
        return self.weights.keys().isdisjoint({"setting_scores", "element_in"})

    def __call__(self, channels: Channels, responses: Responses) -> Settings:
        """Return the network's own output. Of `responses` it is told only their number."""
        cases, _, elements = channels.cascade.shape
        settings = np.empty((cases, elements), np.uint8)
        step = max(1, ELEMENTS_PER_BATCH // elements)
        for start in range(0, cases, step):
            rows = slice(start, start + step)
            batch = Channels(channels.direct[rows], channels.cascade[rows], channels.snr[rows])
            settings[rows] = self._settings(batch, len(responses))
        return settings

    def _settings(self, channels: Channels, levels: int) -> Settings:
        weights, (cases, links, elements) = self.weights, channels.cascade.shape
        if self.dense:
            points = apply_layers(weights, flatten(channels)).reshape(cases, 2, elements)
            return nearest_settings(np.arctan2(points[:, 1], points[:, 0]), levels)
        seen = describe(channels)
        if "direction_scores" in weights:
            features = _with_directions(seen.features, weights["direction_scores"])
        else:
            features = seen.features[:, :FIRST_HARMONIC]
        mix = apply_layers(weights, features).view(np.complex64)[:, :links] * seen.frame
        if "setting_scores" in weights:
            scores = weights["setting_scores"][:: MOST_LEVELS // levels].copy()
            return _best_scored(channels.cascade.view(np.float32), mix, scores)
        mixed = (mix[:, None] @ channels.cascade).view(np.float32).reshape(cases, elements, 2)
        points = np.maximum(mixed @ weights["element_in"].T, 0) @ weights["element_out"]
        return nearest_settings(np.arctan2(points[..., 1], points[..., 0]), levels)

    def fits(self, elements: int) -> bool:
        """Return whether these are the finite weights of a network for so many elements."""
        weights = self.weights
        width = weights.get("layers.0.bias", np.empty(0)).size
        if self.dense:
            wanted = layer_shapes(2 * MAX_STEERED * (elements + 2), width, 2 * elements)
        elif "setting_scores" in weights:
            wanted = layer_shapes(CASE_FEATURES + 2 * MAX_STEERED, width, 2 * MAX_STEERED)
            wanted |= {"direction_scores": (1 + 2 * HARMONICS, DIRECTIONS)}
            wanted |= {"setting_scores": (MOST_LEVELS, 2)}
        else:
            per_unit = (weights["element_in"].size // 2, 2)
            wanted = layer_shapes(FIRST_HARMONIC, width, 2 * MAX_STEERED)
            wanted |= {"element_in": per_unit, "element_out": per_unit}
        return has_shapes(weights, wanted)


def _with_directions(features: Singles, direction_scores: Singles) -> Singles:
    """Append each link's mean direction under the softmax of the directions' scores."""
    spectra = np.concatenate(link_spectra(features), axis=2).reshape(-1, len(direction_scores))
    scores = direction_scores.T @ spectra.T
    odds = np.exp(scores - scores.max(axis=0))
    directions = (COMPASS.T @ odds / odds.sum(axis=0)).T
    return np.hstack([features, directions.reshape(len(features), -1)])


def network_key(surface: Surface, dense: bool) -> str:
    """Name the surfaces that one network is trained for. Only a dense one is tied to their size."""
    kind = f"{surface.amplitude} elements"
    return f"{surface.elements} {kind}" if dense else f"{kind} of {surface.phase_bits} bits"


def saved_key(surface: Surface, keys: Collection[str]) -> str | None:
    """Return the network trained for such a surface, or else the one for the finest other grid."""
    own = [key for dense in (False, True) if (key := network_key(surface, dense)) in keys]
    alike = [key for key in keys if key.startswith(f"{surface.amplitude} elements")]
    return own[0] if own else max(alike, default=None)


@compiled(fastmath=True)
def _best_scored(parts: Singles, mix: Complexes, scores: Singles) -> Settings:
    """Mix the links' [B, L, 2 G] cascades, and give each element its setting of highest score."""
    cases, links = mix.shape
    elements = parts.shape[2] // 2
    settings = np.empty((cases, elements), np.uint8)
    real, imag = np.empty(elements, np.float32), np.empty(elements, np.float32)
    best, chosen = np.empty(elements, np.float32), np.empty(elements, np.int32)
    for case in range(cases):
        real[:], imag[:], best[:], chosen[:] = 0, 0, -1e30, 0
        for link in range(links):
            row, weight = parts[case, link], mix[case, link]
            for at in range(elements):
                real[at] += weight.real * row[2 * at] - weight.imag * row[2 * at + 1]
                imag[at] += weight.real * row[2 * at + 1] + weight.imag * row[2 * at]
        for setting in range(len(scores)):
            of_real, of_imag = scores[setting, 0], scores[setting, 1]
            for at in range(elements):
                score = of_real * real[at] + of_imag * imag[at]
                chosen[at] = np.int32(setting) if score > best[at] else chosen[at]
                best[at] = max(score, best[at])
        for at in range(elements):
            settings[case, at] = chosen[at]
    return settings
