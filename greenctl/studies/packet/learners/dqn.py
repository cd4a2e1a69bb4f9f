"""A branching double DQN (Tavakoli et al., 2018; van Hasselt et al., 2016).

- Each cell's and user's choice is one branch, and all branches share their weights.
- Dueling: Q is the critic's value plus the option's score, less the mean score.
- It acts on Q plus a small fixed bias toward `tuned`, so it departs where Q shows a clear gain.
- Returns look a few of the agent's own decisions ahead, since each sees only its surroundings.
- The target network is renewed with each batch. Exploration and the learning rate fall linearly.
"""

import copy
from collections import deque
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from greenctl.scenario.models.learners import DqnSettings
from greenctl.studies.packet.kernel.state import Records
from greenctl.studies.packet.learners.actor_critic import ActorCritic
from greenctl.studies.packet.learners.adam import Adam
from greenctl.studies.packet.learners.batches import (
    Options,
    as_bytes,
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
from greenctl.support.progress import Progress

LAST_EPSILON = 0.02
BIAS_SCALE = 0.03
"""The initial bias in the units of Q, of which it is about the error."""


class Replay(NamedTuple):
    """One batch, whose rows reach several decisions ahead. Its features are bytes."""

    rows: Records
    features: Records
    complete: Ints


def look_ahead(rows: Records, decisions: int) -> Records:
    """Return rows whose reward, discount and next row span up to `decisions` decisions."""
    spanned = rows.copy()
    for _ in range(decisions - 1):
        following = rows[spanned["next_row"]]
        goes_on = (spanned["next_row"] >= 0) & (following["is_complete"] > 0)
        spanned["reward"] += goes_on * spanned["discount"] * following["reward"]
        spanned["discount"] *= np.where(goes_on, following["discount"], 1)
        spanned["next_row"] = np.where(goes_on, following["next_row"], spanned["next_row"])
    return spanned


def double_q_targets(rewards: Tensor, discounts: Tensor, online: Tensor, target: Tensor) -> Tensor:
    """Value the online network's best next option by the target network. Q is [option, ...]."""
    best = online.max(dim=0, keepdim=True).indices
    return rewards + discounts * target.gather(0, best)[0]


def _q_values(networks: ActorCritic, replay: Replay, picked: Ints, options: Options) -> Tensor:
    device, scores = options.features.device, networks.learned_scores(options)
    counts = tensor(replay.rows["option_count"][picked], device)
    values = networks.values(critic_inputs(options.features, options.firsts))
    return values + scores - scores.sum(dim=0) / counts


@one_thread()
def train_dqn(
    work: TrainingTask, settings: DqnSettings, progress: Progress
) -> tuple[NetworkPolicy, Training]:
    device = torch_device(settings.device, "dqn")
    sampler = np.random.default_rng(work.task.seed)
    online = ActorCritic(sampler, settings.width, settings.depth, BIAS_SCALE).to(device)
    target = copy.deepcopy(online)
    optimizer = Adam(online.parameters(), eps=1e-6)
    memory: deque[Replay] = deque(maxlen=settings.replay_batches)

    def update(experience: Experience, done: float) -> dict[str, float]:
        epsilon = LAST_EPSILON + (settings.epsilon - LAST_EPSILON) * (1 - done)
        rows, features = experience.gather(online.export(), epsilon=epsilon)
        rows, complete = look_ahead(rows, settings.lookahead), np.flatnonzero(rows["is_complete"])
        if len(complete) < 2:
            return {}
        memory.append(Replay(rows, as_bytes(features), complete))
        target.load_state_dict(online.state_dict())

        for _ in range(minibatch_count(len(complete), settings.minibatch)):
            replay = memory[sampler.integers(len(memory))]
            picked = sampler.choice(replay.complete, settings.minibatch)
            taken = replay.rows[picked]
            # A row with no next one has a discount of 0, so any row can stand in.
            following = np.maximum(taken["next_row"], 0).astype(np.int64)
            with torch.no_grad():
                options = options_of(replay.rows, replay.features, following, device)
                targets = double_q_targets(
                    tensor(taken["reward"], device),
                    tensor(taken["discount"], device),
                    online.scores(options),
                    _q_values(target, replay, following, options),
                )
            choices = tensor(taken["choice"].astype(np.int64), device)
            options = options_of(replay.rows, replay.features, picked, device)
            chosen = _q_values(online, replay, picked, options).gather(0, choices[None])[0]
            loss = torch.nn.functional.mse_loss(chosen, targets)
            optimizer.descend(loss, settings.learning_rate * (1 - done))
        errors = (targets - chosen.detach()).cpu().numpy()
        return {"explained_variance": explained_variance(errors, targets.cpu().numpy())}

    return train("dqn", work, settings, online, update, progress)
