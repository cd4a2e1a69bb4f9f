"""The networks that PPO and DQN share: a score for each option, and a value for the choice."""

import numpy as np
import torch
from torch import Tensor, nn

from greenctl.studies.packet.kernel.features import FEATURE_NAMES, FEATURES
from greenctl.studies.packet.kernel.scoring import HIDDEN, Weights

VALUE_HIDDEN = 64

INITIAL_BIAS = {"link_added_energy": 8.0, "level_shallowness": 1.0}
"""The untrained scorer leans away from these. Under interference, uniformly random choices can
jam a network so thoroughly that no single choice makes a difference to learn from."""


def _layers(hidden: int, output_gain: float, generator: torch.Generator) -> nn.Sequential:
    sizes = ((FEATURES, hidden), (hidden, hidden), (hidden, 1))
    layers = [nn.utils.skip_init(nn.Linear, *size) for size in sizes]
    for layer, gain in zip(layers, (2**0.5, 2**0.5, output_gain), strict=True):
        nn.init.orthogonal_(layer.weight, gain, generator)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(layers[0], nn.ReLU(True), layers[1], nn.ReLU(True), layers[2])


class ActorCritic(nn.Module):
    """One set of weights for every cell and user, so its size is the same for any network."""

    def __init__(self, generator: torch.Generator) -> None:
        super().__init__()
        self.scorer = _layers(HIDDEN, 0.01, generator)
        self.critic = _layers(VALUE_HIDDEN, 0.1, generator)
        first, _, second, _, last, _ = (part.detach() for part in self.scorer.parameters())
        first[0] = torch.tensor([INITIAL_BIAS.get(name, 0.0) for name in FEATURE_NAMES]) / 4
        second[0] = 2 * torch.eye(HIDDEN)[0]
        last[0, 0] = -2

    def scores(self, features: Tensor, places: Tensor, shape: tuple[int, int]) -> Tensor:
        """Score [options, features], and lay the scores out as [most options, rows].

        Options come first because torch reduces over a short last axis slowly.
        """
        padded = features.new_full((shape[0] * shape[1],), -1e4)
        return padded.index_copy(0, places, self.scorer(features).squeeze(1)).view(shape)

    def values(self, critic_inputs: Tensor) -> Tensor:
        return self.critic(critic_inputs).squeeze(1)

    def export(self) -> Weights:
        """Return a copy of the scorer for the kernel. Its last bias changes no choice."""
        first, first_bias, second, second_bias, last, _ = (
            np.array(parameter.detach().cpu().numpy().T, order="C")
            for parameter in self.scorer.parameters()
        )
        return Weights(first, first_bias, second, second_bias, last[:, 0].copy())
