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
from greenctl.studies.packet.ris.features import (
    CASE_FEATURES,
    DIRECT_SHARE,
    HARMONICS,
    LINK_FEATURES,
    link_spectra,
)
from greenctl.studies.packet.ris.learned import COMPASS, MOST_LEVELS
from greenctl.support.perceptron import Weights

SERIES_ORDER = 3
DIRECTION_SCALE = 60
"""Directions differ by a few percent of the amplitude, and their scores must differ by more."""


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
    """A layer that picks each link's direction, three that mix the links, and one for each element.

    The first scores the directions in which a link's paths could be made to add up, which matters
    where the direct path is too weak to give one. The last scores each setting from an element's
    mixed signal. The weights of both are Fourier series, so one network serves every grid.
    """

    def __init__(self, width: int, levels: int) -> None:
        super().__init__(CASE_FEATURES + 2 * MAX_STEERED, width, 2 * MAX_STEERED)
        self.direction = nn.Parameter(torch.eye(1 + HARMONICS, 2) * torch.tensor([1.0, 0.0]))
        self.levels = levels
        self.series = nn.Parameter(0.1 * torch.randn(2 * SERIES_ORDER + 1, 2))

    def forward(self, cases: Cases) -> Tensor:
        """Return [B, levels, G] the probability of each setting. A controller takes the largest."""
        shares, harmonics = link_spectra(cases.inputs)
        scores = torch.cat([shares, harmonics], dim=2) @ self._direction_scores()
        directions = scores.softmax(2) @ torch.from_numpy(COMPASS).to(scores.device)
        inputs = torch.cat([cases.inputs, directions.flatten(1)], dim=1)
        mix = torch.view_as_complex(self.layers(inputs).unflatten(1, (-1, 2)))
        mixed = torch.view_as_real((mix[..., None] * cases.cascade).sum(1))
        return (self._scores(self.levels) @ mixed.mT).softmax(1)

    def export(self) -> Weights:
        layers = {name: w for name, w in super().export().items() if name.startswith("layers")}
        return layers | {
            "direction_scores": self._direction_scores().detach().cpu().numpy(),
            "setting_scores": self._scores(MOST_LEVELS).detach().cpu().numpy(),
        }

    def _direction_scores(self) -> Tensor:
        """Return [1 + 2 HARMONICS, direction] the weights of the direct path and each harmonic."""
        compass = torch.view_as_complex(torch.from_numpy(COMPASS)).to(self.direction.device)
        turns = torch.stack([compass**order for order in (1, *range(1, HARMONICS + 1))])
        waves = DIRECTION_SCALE * torch.view_as_complex(self.direction)[:, None] * turns
        return torch.cat([waves[:1].real, torch.view_as_real(waves[1:]).mT.flatten(0, 1)])

    def _scores(self, levels: int) -> Tensor:
        """Return [levels, 2] the weights of a signal's real and imaginary parts."""
        orders = torch.arange(1, SERIES_ORDER + 1)
        angle = torch.outer(torch.arange(levels) * (2 * torch.pi / levels), orders)
        # At full weight, the higher orders leave some settings unused for good.
        weight = orders**-3.0
        basis = torch.cat([torch.ones(levels, 1), weight * angle.cos(), weight * angle.sin()], 1)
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
