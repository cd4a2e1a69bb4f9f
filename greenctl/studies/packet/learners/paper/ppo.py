"""PPO as the paper's Algorithm 1 has it: one actor and one critic for the whole network."""

import numpy as np
import torch
from torch import Tensor

from greenctl.scenario.models.learners import PpoSettings
from greenctl.studies.packet.kernel.rewards import Row
from greenctl.studies.packet.learners.adam import Adam
from greenctl.studies.packet.learners.batches import tensor
from greenctl.studies.packet.learners.paper.policy import (
    HIDDEN,
    PaperPolicy,
    head_scores,
    sample_options,
)
from greenctl.studies.packet.learners.paper.training import (
    DISCOUNT,
    Rollout,
    iterate,
    paper_mdp,
    with_paper_values,
)
from greenctl.studies.packet.learners.perceptron import Perceptron
from greenctl.studies.packet.learners.ppo import clipped_loss, generalized_advantages
from greenctl.studies.packet.learners.torch_setup import repeatable, torch_device
from greenctl.studies.packet.policies.validator import Task
from greenctl.studies.packet.report import Training
from greenctl.support.arrays import Ints
from greenctl.support.perceptron import Singles
from greenctl.support.progress import Progress


def train_paper_ppo(
    task: Task, settings: PpoSettings, progress: Progress
) -> tuple[PaperPolicy, Training]:
    """Train under `preset: paper`."""
    settings, mdp = with_paper_values(settings), paper_mdp(task, "ppo")
    device, rng = torch_device(settings.device, "ppo"), np.random.default_rng(task.seed)
    offsets = tensor(mdp.offsets, device)
    with repeatable(rng):
        actor = Perceptron(mdp.inputs, HIDDEN, mdp.offsets.size).to(device)
        critic = Perceptron(mdp.inputs, HIDDEN, 1).to(device)
        optimizer = Adam([*actor.parameters(), *critic.parameters()])
        weights = actor.export()

        def explore(observed: Singles) -> Ints:
            scores = head_scores(weights, mdp.offsets, observed)
            return sample_options(scores, rng.random(scores[:, 0].shape))

        def judge(states: Tensor, options: Tensor) -> tuple[Tensor, Tensor]:
            """Return each joint action's log probability, and each option's as [option, H, row]."""
            # With the rows last, torch's softmax is several times faster.
            scores = actor.layers(states).T.reshape(*offsets.shape, -1) + offsets[..., None]
            log_policy = scores.log_softmax(0)
            return log_policy.gather(0, options.T[None]).sum(dim=(0, 1)), log_policy

        def learn(rollout: Rollout, done: float) -> None:
            nonlocal weights
            count, runs = rollout.rewards.size, rollout.rewards.shape[1]
            states = tensor(rollout.states, device).flatten(0, 1)
            options = tensor(rollout.options, device).flatten(0, 1)
            with torch.no_grad():
                values, old = critic.layers(states)[:, 0], judge(states[:count], options)[0]
            targets = tensor(rollout.rewards, device).flatten() + DISCOUNT * values[runs:]  # eq. 17
            advantages = tensor(_advantages(rollout, values, settings.gae_lambda), device)
            for _ in range(settings.epochs):
                for picked in torch.randperm(count).split(settings.minibatch):
                    seen = states[picked]
                    chosen, log_policy = judge(seen, options[picked])
                    loss = clipped_loss(chosen - old[picked], advantages[picked], settings.clip)
                    loss += torch.nn.functional.mse_loss(critic.layers(seen)[:, 0], targets[picked])
                    if settings.entropy_bonus:
                        entropy = -(log_policy.exp() * log_policy).sum() / len(picked)
                        loss -= settings.entropy_bonus * (1 - done) * entropy
                    optimizer.descend(loss, settings.learning_rate)
            weights = actor.export()

        training = iterate(task, mdp, settings, explore, learn, progress)
    return PaperPolicy(mdp, weights, samples=True), training


def _advantages(rollout: Rollout, values: Tensor, gae_lambda: float) -> Singles:
    """Return eq. 22 for each slot and run, normalized."""
    count, runs = rollout.rewards.size, rollout.rewards.shape[1]
    rows = np.zeros(count + runs, Row)
    rows["reward"][:count], rows["is_complete"][:count] = rollout.rewards.ravel(), True
    rows["next_row"], rows["discount"] = np.arange(len(rows)) + runs, DISCOUNT
    advantages = generalized_advantages(rows, values.cpu().numpy(), gae_lambda)[:count]
    return (advantages - advantages.mean()) / (advantages.std() + 1e-8)
