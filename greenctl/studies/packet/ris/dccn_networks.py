"""DCCN's two networks, each in our form and in the paper's.

A phase network configures the elements. A capacity network takes a configuration and gives a
score that grows with the links' capacity.
`ris.learned` runs a trained phase network without torch.
"""

from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from greenctl.studies.packet.learners.perceptron import Perceptron
from greenctl.studies.packet.ris.channel import MAX_STEERED
from greenctl.studies.packet.ris.features import CASE_FEATURES, DIRECT_SHARE, LINK_FEATURES
from greenctl.studies.packet.ris.learned import MOST_LEVELS
from greenctl.support.perceptron import Weights

SERIES_ORDER = 3


@dataclass(frozen=True)
class Cases:
    """Training cases, each padded to `MAX_STEERED` links."""

    inputs: Tensor
    """[B, F] `ris.features.describe`'s features, or for the paper's networks `flatten`'s."""
    cascade: Tensor
    """[B, L, G] in the frame that `describe` gives."""
    configuration: Tensor
    """[B, G] what was tried: settings, or for the paper's networks points on the unit circle."""
    score: Tensor
    """[B, outputs] what that configuration gave."""
    weight: Tensor
    """[B, outputs] what each score counts for in the case's capacity."""

    def to(self, device: torch.device) -> "Cases":
        return Cases(*(getattr(self, field.name).to(device) for field in fields(self)))

    def rows(self, index: Tensor) -> "Cases":
        return Cases(*(getattr(self, field.name)[index] for field in fields(self)))


class SharedPhases(Perceptron):
    """Layers that decide how to mix the links, then one that all elements share.

    That layer scores each setting from an element's mixed signal. Its weights are a Fourier series
    in the setting's phase, so one network serves every grid of phases.
    """

    def __init__(self, width: int, levels: int) -> None:
        super().__init__(CASE_FEATURES, width, 2 * MAX_STEERED)
        self.levels = levels
        self.series = nn.Parameter(0.1 * torch.randn(2 * SERIES_ORDER + 1, 2))

    def forward(self, cases: Cases) -> Tensor:
        """Return [B, levels, G] the probability of each setting. A controller takes the largest."""
        mix = torch.view_as_complex(self.layers(cases.inputs).unflatten(1, (-1, 2)))
        mixed = torch.view_as_real((mix[..., None] * cases.cascade).sum(1))
        return (self._scores(self.levels) @ mixed.mT).softmax(1)

    def export(self) -> Weights:
        weights = {name: w for name, w in super().export().items() if name != "series"}
        return weights | {"setting_scores": self._scores(MOST_LEVELS).detach().cpu().numpy()}

    def _scores(self, levels: int) -> Tensor:
        """Return [levels, 2] the weights of a signal's real and imaginary parts."""
        orders = torch.arange(1, SERIES_ORDER + 1)
        angle = torch.outer(torch.arange(levels) * (2 * torch.pi / levels), orders)
        basis = torch.cat([torch.ones(levels, 1), angle.cos(), angle.sin()], dim=1)
        return basis.to(self.series.device) @ self.series


class SharedCapacity(nn.Module):
    """Learns an element's response to each setting, and a link's score from their mean effect."""

    def __init__(self, levels: int) -> None:
        super().__init__()
        # It starts from what the settings stand for: equal amplitudes, at equal steps of phase.
        angle = torch.arange(levels) * (2 * torch.pi / levels)
        self.response = nn.Parameter(torch.stack([angle.cos(), angle.sin()], dim=1))
        hidden = [nn.Linear(LINK_FEATURES + 1, 64), nn.SiLU(), nn.Linear(64, 64), nn.SiLU()]
        self.link = nn.Sequential(*hidden, nn.Linear(64, 1))

    def forward(self, cases: Cases, configuration: Tensor) -> Tensor:
        """Return [B, L] scores for [B, G] settings, or for their [B, levels, G] probabilities."""
        if configuration.is_floating_point():
            parts = configuration.mT @ self.response
        else:
            parts = embedding(configuration, self.response)
        response = torch.view_as_complex(parts.contiguous())
        reflected = (cases.cascade * response[:, None]).mean(2)
        links = cases.inputs[:, : MAX_STEERED * LINK_FEATURES].unflatten(1, (MAX_STEERED, -1))
        # Paths add as amplitudes. Layers that had to learn this too would mislead the phases.
        received = torch.view_as_real(reflected + links[..., DIRECT_SHARE] * (1 - reflected))
        level = (received.square().sum(2, keepdim=True) + 1e-4).log() / 4
        return self.link(torch.cat([links, level], dim=2))[..., 0]


class DensePhases(Perceptron):
    """The paper's N_a (eq. 24)."""

    def __init__(self, inputs: int, width: int, elements: int) -> None:
        super().__init__(inputs, width, 2 * elements)

    def forward(self, cases: Cases) -> Tensor:
        """Return [B, G] points on the unit circle, whose angles are the phases."""
        x, y = self.layers(cases.inputs).chunk(2, dim=1)
        return torch.complex(x, y) * (x.square() + y.square() + 1e-12).rsqrt()


class DenseCapacity(Perceptron):
    """The paper's N_b (eq. 25)."""

    def __init__(self, inputs: int, width: int, elements: int) -> None:
        super().__init__(inputs + 2 * elements, width, 1)

    def forward(self, cases: Cases, phases: Tensor) -> Tensor:
        return self.layers(torch.cat([cases.inputs, phases.real, phases.imag], dim=1))
