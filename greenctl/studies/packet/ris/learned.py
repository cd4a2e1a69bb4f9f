"""A trained DCCN phase network as a controller. It runs from plain arrays, without torch."""

from dataclasses import dataclass

import numpy as np

from greenctl.scenario.models.surfaces import Surface
from greenctl.studies.packet.ris.channel import MAX_STEERED, Channels, Complexes, Settings
from greenctl.studies.packet.ris.elements import Responses, nearest_settings
from greenctl.studies.packet.ris.features import CASE_FEATURES, describe, flatten
from greenctl.support.jit import compiled
from greenctl.support.perceptron import Singles, Weights, apply_layers, has_shapes, layer_shapes

LINK_UNITS = 64
ELEMENTS_PER_BATCH = 2**15  # keeps a batch in the processor's cache


@dataclass(frozen=True)
class PhaseNetwork:
    """The weights of `dccn_networks.SharedPhases`, or of `DensePhases`."""

    weights: Weights

    @property
    def dense(self) -> bool:
        return "element_in" not in self.weights

    @property
    def _inputs(self) -> int:
        """How many of the features it was trained on."""
        first = self.weights.get("layers.0.weight", np.empty(0))
        return min(first.shape[-1], CASE_FEATURES) if first.ndim else 0

    def __call__(self, channels: Channels, responses: Responses) -> Settings:
        """Return the network's output, rounded to the grid of phases."""
        cases, _, elements = channels.cascade.shape
        settings = np.empty((cases, elements), np.uint8)
        step = max(1, ELEMENTS_PER_BATCH // elements)
        for start in range(0, cases, step):
            rows = slice(start, start + step)
            batch = Channels(channels.direct[rows], channels.cascade[rows], channels.snr[rows])
            settings[rows] = nearest_settings(self.phases(batch), len(responses))
        return settings

    def phases(self, channels: Channels) -> Singles:
        """Return the [B, G] phases before rounding."""
        cases, links, elements = channels.cascade.shape
        if self.dense:
            x, y = (
                apply_layers(self.weights, flatten(channels))
                .reshape(cases, 2, elements)
                .swapaxes(0, 1)
            )
        else:
            seen = describe(channels)
            features = seen.features[:, : self._inputs]
            mix = apply_layers(self.weights, features).view(np.complex64)[:, :links] * seen.frame
            inner, outer = self.weights["element_in"], self.weights["element_out"]
            x, y = _element_layers(channels.cascade.view(np.float32), mix, inner, outer)
        return np.arctan2(y, x)

    def fits(self, elements: int) -> bool:
        """Return whether these are the finite weights of a network for so many elements."""
        weights = self.weights
        if self.dense:
            width = weights.get("layers.0.bias", np.empty(0)).size
            wanted = layer_shapes(2 * MAX_STEERED * (elements + 2), width, 2 * elements)
        else:
            per_unit = (weights["element_in"].size // 2, 2)
            wanted = layer_shapes(self._inputs, LINK_UNITS, 2 * MAX_STEERED)
            wanted |= {"element_in": per_unit, "element_out": per_unit}
        return has_shapes(weights, wanted)


def network_key(surface: Surface, dense: bool) -> str:
    """Name the surfaces that one network can steer. Only a dense one is tied to their size."""
    kind = f"{surface.amplitude} elements"
    return f"{surface.elements} {kind}" if dense else kind


@compiled(fastmath=True)
def _element_layers(parts: Singles, mix: Complexes, inner: Singles, outer: Singles) -> Singles:
    """Mix the links' cascades and pass each element through the shared layers, to [2, B, G]."""
    cases, links = mix.shape
    elements = parts.shape[2] // 2
    out = np.zeros((2, cases, elements), np.float32)
    real, imag = np.empty(elements, np.float32), np.empty(elements, np.float32)
    for case in range(cases):
        real[:], imag[:] = 0, 0
        for link in range(links):
            row, weight = parts[case, link], mix[case, link]
            for at in range(elements):
                real[at] += weight.real * row[2 * at] - weight.imag * row[2 * at + 1]
                imag[at] += weight.real * row[2 * at + 1] + weight.imag * row[2 * at]
        x, y = out[0, case], out[1, case]
        for unit in range(len(inner)):
            from_real, from_imag = inner[unit, 0], inner[unit, 1]
            to_x, to_y = outer[unit, 0], outer[unit, 1]
            for at in range(elements):
                hidden = max(from_real * real[at] + from_imag * imag[at], np.float32(0))
                x[at] += to_x * hidden
                y[at] += to_y * hidden
    return out
