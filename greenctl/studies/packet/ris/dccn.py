"""DCCN, the double cascade correlation network (section III-C of the paper).

The capacity network learns by regression what configurations give. It is then frozen, and the
phase network learns to maximise what it predicts (eqs. 26 to 28).
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from greenctl.scenario.models.surfaces import DccnSettings
from greenctl.studies.packet.learners.adam import Adam
from greenctl.studies.packet.learners.perceptron import Perceptron
from greenctl.studies.packet.learners.torch_setup import diverged, repeatable, torch_device
from greenctl.studies.packet.ris.channel import SurfaceLinks
from greenctl.studies.packet.ris.dccn_cases import dense_cases, shared_cases
from greenctl.studies.packet.ris.dccn_networks import (
    Cases,
    DenseCapacity,
    DensePhases,
    SharedCapacity,
    SharedPhases,
)
from greenctl.studies.packet.ris.learned import PhaseNetwork
from greenctl.support.progress import Progress, silent

BATCH = 256
SHARED_UNITS, PAPER_UNITS = 64, 128
FIRST_BONUS, LAST_BONUS = 0.05, 0.003
MOST_TRAINED_BITS = 4
"""Finer grids cost more to train on, and follow from the same Fourier series."""
LEARNING_RATE, PAPER_LEARNING_RATE = 0.01, 0.001


def train_dccn(
    surfaces: Sequence[SurfaceLinks],
    settings: DccnSettings,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> PhaseNetwork:
    """Train one phase network for surfaces whose elements have one `network_key`."""
    capacity: nn.Module
    phases: Perceptron
    device = torch_device(settings.device, "dccn")
    with repeatable(rng):
        if settings.preset == "paper":
            cases = dense_cases(surfaces, rng)
            shape = (
                cases.inputs.shape[1],
                settings.hidden_units or PAPER_UNITS,
                cases.configuration.shape[1],
            )
            capacity, phases = DenseCapacity(*shape), DensePhases(*shape)
        else:
            levels = 2 ** min(surfaces[0].surface.phase_bits, MOST_TRAINED_BITS)
            cases = shared_cases(surfaces, levels, rng)
            capacity, phases = (
                SharedCapacity(levels),
                SharedPhases(settings.hidden_units or SHARED_UNITS, levels),
            )
        cases, capacity, phases = cases.to(device), capacity.to(device), phases.to(device)

        def regression_loss(batch: Cases, done: float) -> Tensor:
            predicted = capacity(batch, batch.configuration)
            error = nn.functional.huber_loss(predicted, batch.score, reduction="none", delta=0.1)
            return (error * batch.weight).sum(1).mean()

        def capacity_loss(batch: Cases, done: float) -> Tensor:
            configuration = phases(batch)
            gain = (capacity(batch, configuration) * batch.weight).sum(1).mean()
            if settings.preset == "paper":
                return -gain
            # Without an entropy bonus, the weaker settings of practical elements die out early.
            entropy = -(configuration * (configuration + 1e-9).log()).sum(1).mean()
            return -gain - FIRST_BONUS * (LAST_BONUS / FIRST_BONUS) ** done * entropy

        _fit(capacity, regression_loss, cases, settings, "DCCN capacity network", progress)
        capacity.requires_grad_(False)
        _fit(phases, capacity_loss, cases, settings, "DCCN phase network", progress)
    trained = PhaseNetwork(phases.export())
    if not trained.fits(surfaces[0].surface.elements):
        raise diverged("dccn")
    return trained


def _fit(
    network: nn.Module,
    loss_of: Callable[[Cases, float], Tensor],
    cases: Cases,
    settings: DccnSettings,
    stage: str,
    progress: Progress,
) -> None:
    paper = settings.preset == "paper"
    rate = settings.learning_rate or (PAPER_LEARNING_RATE if paper else LEARNING_RATE)
    optimizer = Adam(network.parameters())
    for step in range(1, settings.steps + 1):
        loss = loss_of(cases.rows(torch.randint(len(cases.score), (BATCH,))), step / settings.steps)
        optimizer.descend(loss, rate if paper else rate * (1 - (step - 1) / settings.steps))
        if step % 50 == 0 or step == settings.steps:
            progress(stage, step / settings.steps, f"loss {loss.item():.4f}")
