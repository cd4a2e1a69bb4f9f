"""The networks that PPO and DQN share: a score for each option, and a value for the choice."""

import numpy as np
import torch
from torch import Tensor, nn

from greenctl.studies.packet.kernel.feature_names import FEATURE_NAMES, FEATURES
from greenctl.studies.packet.kernel.scoring import Scorer
from greenctl.studies.packet.kernel.state import Records
from greenctl.studies.packet.learners.batches import Options
from greenctl.studies.packet.learners.perceptron import Perceptron
from greenctl.studies.packet.learners.torch_setup import repeatable

INITIAL_BIAS = {
    "rule_regret": 8.0,
    "against_rule": 2.0,
    "link_added_energy": 8.0,
    "level_shallowness": 1.0,
}
"""Every score starts as minus these times the features, so an untrained policy is close to `tuned`.
Under interference, uniformly random choices can jam a network so thoroughly that no single choice
makes a difference to learn from."""

NO_OPTION = -1e4
INPUT_SPREAD, LEAST_SPREAD = 0.5, 0.05


def _perceptron(width: int, depth: int, output_gain: float) -> Perceptron:
    network = Perceptron(FEATURES, width, 1, depth)
    linear = list(network.layers)[::2]
    for layer in linear:
        weight, bias = layer.parameters()
        nn.init.orthogonal_(weight, output_gain if layer is linear[-1] else 2**0.5)
        nn.init.zeros_(bias)
    return network


class ActorCritic(nn.Module):
    """One set of weights for every cell and user, so its size is the same for any network.

    Scores are laid out as [option, row], because torch reduces over a short last axis slowly.
    """

    prior: Tensor
    centre: Tensor
    scale: Tensor

    def __init__(
        self, rng: np.random.Generator, width: int, depth: int, bias_scale: float = 1
    ) -> None:
        super().__init__()
        with repeatable(rng):
            self.scorer = _perceptron(width, depth, 0.01 * bias_scale)
            self.critic = _perceptron(2 * width, depth, 0.1)
        bias = torch.tensor([INITIAL_BIAS.get(name, 0.0) for name in FEATURE_NAMES])
        self.register_buffer("prior", -bias_scale * bias)
        self.register_buffer("centre", torch.zeros(FEATURES))
        self.register_buffer("scale", torch.ones(FEATURES))

    def standardize(self, features: Records) -> None:
        """Give the inputs a like spread, since some that matter vary by only a few percent."""
        spread = features.std(axis=0)
        scale = np.where(spread > 1e-4, INPUT_SPREAD / np.maximum(spread, LEAST_SPREAD), 1)
        self.centre.copy_(torch.from_numpy(features.mean(axis=0)))
        self.scale.copy_(torch.from_numpy(scale))

    def _apply_to(self, network: Perceptron, features: Tensor) -> Tensor:
        inputs = torch.addcmul(-self.centre * self.scale, features, self.scale)
        return network.layers(inputs).squeeze(1)

    def learned_scores(self, options: Options) -> Tensor:
        """Return the perceptron's part of each score, and 0 where a row has no such option."""
        return _laid_out(self._apply_to(self.scorer, options.features), options, 0)

    def scores(self, options: Options) -> Tensor:
        """Return what the policy chooses by: the perceptron and the initial bias."""
        scores = self._apply_to(self.scorer, options.features) + options.features @ self.prior
        return _laid_out(scores, options, NO_OPTION)

    def values(self, critic_inputs: Tensor) -> Tensor:
        return self._apply_to(self.critic, critic_inputs)

    def export(self) -> Scorer:
        """Return a copy of the scorer for the kernel. Its last bias changes no choice."""
        arrays = list(self.scorer.export().values())
        first, *hidden, last = (weight.T for weight in arrays[::2])
        first = first * self.scale.cpu().numpy()[:, None]
        arrays[1] -= self.centre.cpu().numpy() @ first
        return Scorer(
            first=np.ascontiguousarray(first),
            hidden=np.array(hidden, np.float32, order="C").reshape(-1, len(last), len(last)),
            biases=np.array(arrays[1:-1:2]),
            last=last[:, 0].copy(),
            prior=self.prior.cpu().numpy().copy(),
        )


def _laid_out(scores: Tensor, options: Options, padding: float) -> Tensor:
    padded = scores.new_full((options.shape[0] * options.shape[1],), padding)
    return padded.index_copy(0, options.places, scores).view(options.shape)
