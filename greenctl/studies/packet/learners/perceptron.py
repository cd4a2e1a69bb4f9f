"""The trainable form of `greenctl.support.perceptron`."""

from itertools import pairwise

from torch import nn

from greenctl.support.perceptron import Weights


class Perceptron(nn.Module):
    """`depth` hidden layers of `width` ReLUs, then a linear one. Call `layers` to apply them."""

    def __init__(self, inputs: int, width: int, outputs: int, depth: int = 2) -> None:
        super().__init__()
        sizes = pairwise([inputs, *[width] * depth])
        hidden = [part for size in sizes for part in (nn.Linear(*size), nn.ReLU(True))]
        self.layers = nn.Sequential(*hidden, nn.Linear(width, outputs))

    def export(self) -> Weights:
        """Return a copy of the weights."""
        return {name: w.cpu().numpy().copy() for name, w in self.state_dict().items()}
