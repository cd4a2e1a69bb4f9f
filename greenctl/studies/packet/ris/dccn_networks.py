"""DCCN's two networks, each in our form and in the paper's.

A phase network gives each element a point of the complex plane, whose angle is its phase. A
capacity network takes such phases and gives a score that grows with the links' capacity.
`ris.learned` runs a trained phase network without torch.
"""

from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from greenctl.studies.packet.learners.perceptron import Perceptron
from greenctl.studies.packet.ris.channel import MAX_STEERED
from greenctl.studies.packet.ris.features import CASE_FEATURES, LINK_FEATURES
from greenctl.studies.packet.ris.learned import LINK_UNITS


@dataclass(frozen=True)
class Cases:
    """Training cases, each padded to `MAX_STEERED` links."""

    inputs: Tensor
    """[B, F] `ris.features.describe`'s features, or for the paper's networks `flatten`'s."""
    cascade: Tensor
    """[B, L, G] in the frame that `describe` gives."""
    phases: Tensor
    """[B, G] points on the unit circle: the configuration that was tried."""
    score: Tensor
    """[B, outputs] what that configuration gave."""
    weight: Tensor
    """[B, outputs] what each score counts for in the case's capacity."""

    def to(self, device: torch.device) -> "Cases":
        return Cases(*(getattr(self, field.name).to(device) for field in fields(self)))

    def rows(self, index: Tensor) -> "Cases":
        return Cases(*(getattr(self, field.name)[index] for field in fields(self)))


class SharedPhases(Perceptron):
    """Layers that decide how to mix the links, then two that all elements share.

    The shared layers have no bias, so an element's phase does not depend on its signal's size.
    """

    def __init__(self, width: int) -> None:
        super().__init__(CASE_FEATURES, LINK_UNITS, 2 * MAX_STEERED)
        self.element_in = nn.Parameter(torch.randn(width, 2))
        self.element_out = nn.Parameter(torch.randn(width, 2) / width)

    def forward(self, cases: Cases) -> Tensor:
        mix = torch.view_as_complex(self.layers(cases.inputs).unflatten(1, (-1, 2)))
        mixed = torch.view_as_real((mix[..., None] * cases.cascade).sum(1))
        return torch.view_as_complex(torch.relu(mixed @ self.element_in.T) @ self.element_out)


class SharedCapacity(nn.Module):
    """Learns an element's response to each setting, and a link's score from their mean effect."""

    def __init__(self, phase_bits: int) -> None:
        super().__init__()
        angle = torch.arange(2**phase_bits) * (2 * torch.pi / 2**phase_bits)
        self.grid = nn.Buffer(torch.stack([angle.cos(), angle.sin()], dim=1))
        self.response = nn.Sequential(nn.Linear(2, 16), nn.SiLU(), nn.Linear(16, 2))
        hidden = [nn.Linear(LINK_FEATURES + 2, 64), nn.SiLU(), nn.Linear(64, 64), nn.SiLU()]
        self.link = nn.Sequential(*hidden, nn.Linear(64, 1))

    def forward(self, cases: Cases, phases: Tensor) -> Tensor:
        # Between two settings the response is a mixture of theirs, which gives the phase network
        # a gradient, and its best values on the grid.
        table, levels = self.response(self.grid), len(self.grid)
        place = phases.angle() * (levels / (2 * torch.pi))
        below = place.detach().floor()
        low, high = (embedding((below.long() + step) % levels, table) for step in (0, 1))
        response = torch.view_as_complex(torch.lerp(low, high, (place - below)[..., None]))
        pooled = torch.view_as_real((cases.cascade * response[:, None]).mean(2))
        links = cases.inputs[:, : MAX_STEERED * LINK_FEATURES].unflatten(1, (MAX_STEERED, -1))
        return self.link(torch.cat([links, pooled], dim=2))[..., 0]


class DensePhases(Perceptron):
    """The paper's N_a (eq. 24)."""

    def __init__(self, inputs: int, width: int, elements: int) -> None:
        super().__init__(inputs, width, 2 * elements)

    def forward(self, cases: Cases) -> Tensor:
        return torch.complex(*self.layers(cases.inputs).chunk(2, dim=1))


class DenseCapacity(Perceptron):
    """The paper's N_b (eq. 25)."""

    def __init__(self, inputs: int, width: int, elements: int) -> None:
        super().__init__(inputs + 2 * elements, width, 1)

    def forward(self, cases: Cases, phases: Tensor) -> Tensor:
        return self.layers(torch.cat([cases.inputs, phases.real, phases.imag], dim=1))
