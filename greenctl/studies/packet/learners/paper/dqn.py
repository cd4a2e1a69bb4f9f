"""The paper's benchmark: a plain DQN, with replay, a target network and one-slot returns.

The joint actions are too many for an output each (3.5 million in the paper's network), so a joint
action's Q-value is the mean of one output from each head.
"""

import copy
from collections import deque

import numpy as np
import torch
from torch import Tensor

from greenctl.scenario.models.learners import DqnSettings
from greenctl.studies.packet.learners.adam import Adam
from greenctl.studies.packet.learners.batches import tensor
from greenctl.studies.packet.learners.dqn import LAST_EPSILON, double_q_targets
from greenctl.studies.packet.learners.paper.policy import HIDDEN, PaperPolicy, head_scores
from greenctl.studies.packet.learners.paper.training import (
    DISCOUNT,
    Rollout,
    iterate,
    paper_mdp,
    with_paper_values,
)
from greenctl.studies.packet.learners.perceptron import Perceptron
from greenctl.studies.packet.learners.torch_setup import repeatable, torch_device
from greenctl.studies.packet.policies.validator import Task
from greenctl.studies.packet.report import Training
from greenctl.support.arrays import Ints
from greenctl.support.perceptron import Singles
from greenctl.support.progress import Progress

UPDATES = 32
"""In each iteration: as many as the paper's PPO makes."""
EXPLORING_SHARE = 0.5


def train_paper_dqn(
    task: Task, settings: DqnSettings, progress: Progress
) -> tuple[PaperPolicy, Training]:
    """Train under `preset: paper`."""
    settings, mdp = with_paper_values(settings), paper_mdp(task, "dqn")
    device, rng = torch_device(settings.device, "dqn"), np.random.default_rng(task.seed)
    offsets, discount = tensor(mdp.offsets, device), torch.tensor(DISCOUNT)
    memory: deque[Rollout] = deque(maxlen=settings.replay_batches)
    with repeatable(rng):
        online = Perceptron(mdp.inputs, HIDDEN, mdp.offsets.size).to(device)
        target = copy.deepcopy(online)
        optimizer = Adam(online.parameters())
        weights, epsilon = online.export(), settings.epsilon

        def explore(observed: Singles) -> Ints:
            best = head_scores(weights, mdp.offsets, observed).argmax(axis=1)
            chance = rng.integers(mdp.option_counts, size=best.shape)
            return np.where(rng.random(best.shape) < epsilon, chance, best)

        def q_values(network: Perceptron, states: Singles) -> Tensor:
            """Return [option, row, H]."""
            return (
                network.layers(tensor(states, device)).view(-1, *offsets.shape) + offsets
            ).swapaxes(0, 1)

        def learn(rollout: Rollout, done: float) -> None:
            nonlocal weights, epsilon
            memory.append(rollout)
            target.load_state_dict(online.state_dict())
            for _ in range(UPDATES):
                states, options, rewards = memory[rng.integers(len(memory))]
                slot, run = rng.integers(rewards.shape, size=(settings.minibatch, 2)).T
                with torch.no_grad():
                    # One network both picks and values the next action: no double Q-learning.
                    later = q_values(target, states[slot + 1, run])
                    earned = tensor(rewards[slot, run], device)[:, None]
                    targets = double_q_targets(earned, discount, later, later).mean(dim=1)
                taken = tensor(options[slot, run], device)[None]
                chosen = q_values(online, states[slot, run]).gather(0, taken)[0].mean(dim=1)
                loss = torch.nn.functional.mse_loss(chosen, targets)
                optimizer.descend(loss, settings.learning_rate)
            left = max(1 - done / EXPLORING_SHARE, 0)
            weights, epsilon = (
                online.export(),
                LAST_EPSILON + (settings.epsilon - LAST_EPSILON) * left,
            )

        training = iterate(task, mdp, settings, explore, learn, progress)
    return PaperPolicy(mdp, weights, samples=False), training
