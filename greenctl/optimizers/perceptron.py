"""The trainable form of `greenctl.perceptron`."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from greenctl.optimizers.training import one_thread
from greenctl.perceptron import Weights
from greenctl.problems import Problem, ProblemsFound


class Perceptron(nn.Module):
    """Three fully connected layers, with a ReLU between them. Call `layers` to apply them."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        hidden = [nn.Linear(inputs, width), nn.ReLU(True), nn.Linear(width, width), nn.ReLU(True)]
        self.layers = nn.Sequential(*hidden, nn.Linear(width, outputs))

    def export(self) -> Weights:
        """Return a copy of the weights."""
        return {name: w.cpu().numpy().copy() for name, w in self.state_dict().items()}


@contextmanager
def repeatable(rng: np.random.Generator) -> Iterator[None]:
    """Seed torch from `rng` for a while, and leave the caller's own generator as it was."""
    with torch.random.fork_rng(devices=[]), one_thread():
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        yield


def diverged(algo: str) -> ProblemsFound:
    """Return the error for weights that are no longer finite."""
    path = ("optimizers", algo, "learning_rate")
    return ProblemsFound(Problem("diverged", path, "the training diverged", "lower this rate"))
