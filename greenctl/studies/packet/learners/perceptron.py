"""The trainable form of `greenctl.perceptron`."""

from torch import nn

from greenctl.support.perceptron import Weights


class Perceptron(nn.Module):
    """Three fully connected layers, with a ReLU between them. Call `layers` to apply them."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        hidden = [nn.Linear(inputs, width), nn.ReLU(True), nn.Linear(width, width), nn.ReLU(True)]
        self.layers = nn.Sequential(*hidden, nn.Linear(width, outputs))

    def export(self) -> Weights:
        """Return a copy of the weights."""
        return {name: w.cpu().numpy().copy() for name, w in self.state_dict().items()}
