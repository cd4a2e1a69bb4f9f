"""Proximal policy optimization (Schulman et al., 2017), over the kernel's choices.

- Every cell and user is an agent, and all share one policy and one critic.
- An agent decides only when it has a real choice, so each step has its own discount.
- Advantages are by GAE along each agent's own decisions, normalized over the batch.
- The critic learns on a second thread, while the policy learns and plays the next batch.
- The learning rate and the entropy bonus fall linearly to zero.
"""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from greenctl.scenario.models.learners import PpoSettings
from greenctl.studies.packet.kernel.state import Records
from greenctl.studies.packet.learners.actor_critic import ActorCritic
from greenctl.studies.packet.learners.adam import Adam
from greenctl.studies.packet.learners.batches import (
    critic_inputs,
    explained_variance,
    minibatch_count,
    options_of,
    tensor,
)
from greenctl.studies.packet.learners.experience import Experience
from greenctl.studies.packet.learners.torch_setup import one_thread, torch_device
from greenctl.studies.packet.learners.training import TrainingTask, train
from greenctl.studies.packet.policies.learned import NetworkPolicy
from greenctl.studies.packet.report import Training
from greenctl.support.arrays import Ints
from greenctl.support.jit import compiled
from greenctl.support.progress import Progress


@compiled()
def generalized_advantages(rows: Records, values: Records, gae_lambda: float) -> Records:
    """Return GAE for each complete row. One that is still earning only lends its value."""
    advantages = np.zeros(len(rows), np.float32)
    for number in range(len(rows) - 1, -1, -1):
        row = rows[number]
        if row.is_complete:
            advantages[number] = row.reward - values[number]
            if row.next_row >= 0:
                later = values[row.next_row] + gae_lambda * advantages[row.next_row]
                advantages[number] += row.discount * later
    return advantages


def clipped_loss(log_ratio: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """Return minus the clipped surrogate objective."""
    ratio = log_ratio.exp()
    return -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages).mean()


def _diagnostics(log_ratio: Tensor, entropy: Tensor, clip: float) -> dict[str, float]:
    """The divergence is Schulman's estimate: the mean of ratio - 1 - log ratio."""
    ratio = log_ratio.detach().exp()
    return {
        "kl_divergence": float((ratio - 1 - log_ratio.detach()).mean()),
        "clip_fraction": float(((ratio - 1).abs() > clip).float().mean()),
        "entropy": float(entropy.detach()),
    }


@one_thread()
def train_ppo(
    work: TrainingTask, settings: PpoSettings, progress: Progress
) -> tuple[NetworkPolicy, Training]:
    device = torch_device(settings.device, "ppo")
    shuffler = np.random.default_rng(work.task.seed)
    networks = ActorCritic(shuffler, settings.width, settings.depth).to(device)
    actor_adam = Adam(networks.scorer.parameters(), eps=1e-6)
    critic_adam = Adam(networks.critic.parameters(), eps=1e-6)
    critic_thread = ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,))
    critic_fits: list[Future[None]] = []

    def fit_critic(states: Tensor, returns: Records, minibatches: list[Ints], rate: float) -> None:
        for picked in minibatches:
            values = networks.values(states.index_select(0, tensor(picked, device)))
            critic_adam.descend(mse_loss(values, tensor(returns[picked], device)), rate)

    def update(experience: Experience, done: float) -> dict[str, float]:
        rows, features = experience.gather(networks.export(), softmax=True)
        complete = np.flatnonzero(rows["is_complete"])
        if len(complete) < 2:
            return {}
        states = critic_inputs(tensor(features, device), tensor(rows["first_option"], device))
        while critic_fits:
            critic_fits.pop().result()
        with torch.no_grad():
            values = networks.values(states).cpu().numpy()
        advantages = generalized_advantages(rows, values, settings.gae_lambda)
        rate = settings.learning_rate * (1 - done)
        parts = minibatch_count(len(complete), settings.minibatch)
        minibatches = [
            picked
            for _ in range(settings.epochs)
            for picked in np.array_split(shuffler.permutation(complete), parts)
        ]
        returns = values + advantages
        critic_fits.append(critic_thread.submit(fit_critic, states, returns, minibatches, rate))

        mean, deviation = advantages[complete].mean(), advantages[complete].std()
        explained = explained_variance(advantages[complete], returns[complete])
        advantages = (advantages - mean) / (deviation + 1e-8)
        choices, old_log_probabilities = rows["choice"].astype(np.int64), rows["log_probability"]
        for picked in minibatches:
            log_policy = networks.scores(options_of(rows, features, picked, device)).log_softmax(0)
            log_chosen = log_policy.gather(0, tensor(choices[picked], device)[None])[0]
            log_ratio = log_chosen - tensor(old_log_probabilities[picked], device)
            loss = clipped_loss(log_ratio, tensor(advantages[picked], device), settings.clip)
            entropy = -(log_policy.exp() * log_policy).sum() / len(picked)
            actor_adam.descend(loss - settings.entropy_bonus * (1 - done) * entropy, rate)
        return _diagnostics(log_ratio, entropy, settings.clip) | {"explained_variance": explained}

    with critic_thread:
        return train("ppo", work, settings, networks, update, progress)
