"""A perceptron of three layers, run from plain arrays. The names are those of torch's weights."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Weights = Mapping[str, Singles]
Shapes = dict[str, tuple[int, ...]]

_LAYERS = ("layers.0", "layers.2", "layers.4")


def apply_layers(weights: Weights, values: Singles) -> Singles:
    """Return the outputs for rows of inputs, with a ReLU between the layers."""
    for layer in _LAYERS:
        values = values if layer == _LAYERS[0] else np.maximum(values, 0)
        values = values @ weights[f"{layer}.weight"].T
        values += weights[f"{layer}.bias"]
    return values


def layer_shapes(inputs: int, width: int, outputs: int) -> Shapes:
    """Return the shape of each weight."""
    sizes = (width, inputs), (width, width), (outputs, width)
    shapes: Shapes = {}
    for layer, size in zip(_LAYERS, sizes, strict=True):
        shapes |= {f"{layer}.weight": size, f"{layer}.bias": size[:1]}
    return shapes


def has_shapes(weights: Weights, shapes: Shapes) -> bool:
    """Return whether the weights are just these, and finite."""
    sound = all(w.dtype == np.float32 and np.isfinite(w).all() for w in weights.values())
    return sound and shapes == {name: w.shape for name, w in weights.items()}
