"""Multi-agent PPO in plain torch: each cell is an agent, and all share one network.

Usage: python multi_agent_ppo.py [SCENARIO] [UPDATES] [SEED]
The scenario needs `qos.max_throughput_loss_pct`, and one kind of radio.
"""

import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import nn

import greenctl

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("nes-macro.yaml")
updates = int(sys.argv[2]) if len(sys.argv) > 2 else 300
seed = int(sys.argv[3]) if len(sys.argv) > 3 else 0
RUNS, STEPS, DECISION_MS, MINIBATCHES = 16, 100, 4, 16
GAMMA, LAMBDA, CLIP, LEARNING_RATE, ENTROPY_BONUS = 0.9, 0.8, 0.2, 3e-3, 0.01
AIM = 0.95  # the share of the limit to aim for, so that it holds on new traffic too
torch.set_num_threads(1)
torch.manual_seed(seed)
scenario, started = greenctl.load(path, seed=seed), time.process_time()


def observe(state: greenctl.NetworkState) -> np.ndarray:
    """Bring the signals to about 1."""
    columns = [
        state.waiting_users > 0,
        np.log1p(state.waiting_users),
        state.queued_bits / np.maximum(state.link_rate_bps, 1e6) / 0.01,
        state.oldest_age_s / 0.01,
        np.log1p(state.least_sinr) / 4,
        np.log1p(state.interference_to_noise) / 4,
        state.sleep_level,
        np.minimum(state.idle_time_s / 0.02, 2),
        state.time_to_ssb_s / 0.01,
        state.offered_bps / state.offered_bps.mean(),
        4 * state.neighbours_sending_share,
    ]
    return np.stack(columns, axis=-1).clip(0, 5)


def reward(state: greenctl.NetworkState) -> np.ndarray:
    """A cell pays for its energy, its users' lost throughput, and a part of its neighbours'."""
    prices, lost = envs.reward_prices, state.lost_throughput_bps
    lost = lost + (lost @ blame) * state.sending_share
    late_j = prices.late_j * state.late_packets
    return -(state.energy_j + weight * prices.j_per_bps * lost + late_j) / prices.unit_j


def perceptron(outputs: int) -> nn.Module:
    inputs = envs.single_observation_space.shape[-1]
    return nn.Sequential(
        nn.Linear(inputs, 48), nn.ReLU(), nn.Linear(48, 48), nn.ReLU(), nn.Linear(48, outputs)
    )


def log_probabilities(observations: torch.Tensor) -> list[torch.Tensor]:
    """One distribution over the sleep levels, and one over the operating points."""
    return [logits.log_softmax(-1) for logits in actor(observations).split([levels, points], -1)]


@torch.no_grad()
def act(observations: np.ndarray) -> np.ndarray:
    """Sample a level and a point. The last part of an action is 0: wake for every packet."""
    parts = log_probabilities(torch.from_numpy(observations))
    drawn = [(part.exp().cumsum(-1)[..., :-1] < torch.rand(*part.shape[:-1], 1)) for part in parts]
    level, point = (below.sum(-1) for below in drawn)
    return torch.stack([level, point, torch.zeros_like(level)], -1).numpy()


def assess(observations: torch.Tensor, actions: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the actions' log probabilities, and the policy's entropy."""
    parts = log_probabilities(observations)
    taken = sum(part.gather(-1, actions[..., n, None])[..., 0] for n, part in enumerate(parts))
    return taken, -sum((part.exp() * part).sum(-1).mean() for part in parts)


def rollouts(policy) -> Iterator[tuple[list[torch.Tensor], float]]:
    """Yield stretches of one endless episode as [step, run, cell, ...], and their throughput."""
    observations, before = envs.reset()[0], np.zeros(2)
    while True:
        seen, actions, rewards = [observations], [], []
        for _ in range(STEPS):
            actions.append(policy(observations))
            observations, earned, _, _, info = envs.step(actions[-1])
            seen.append(observations)
            rewards.append(earned.astype(np.float32))
        files = info["delivered_packets"]
        totals = np.array([(info["throughput_bps"] * files).sum(), files.sum()])
        mean_bps, before = np.divide(*(totals - before)), totals
        yield [torch.from_numpy(np.array(each)) for each in (seen, actions, rewards)], mean_bps


def learn(seen: torch.Tensor, actions: torch.Tensor, rewards: torch.Tensor) -> None:
    """One epoch of PPO, with generalized advantage estimation."""
    with torch.no_grad():
        values, old = critic(seen)[..., 0], assess(seen[:-1], actions)[0]
        advantages = rewards + GAMMA * values[1:] - values[:-1]
        for step in reversed(range(STEPS - 1)):
            advantages[step] += GAMMA * LAMBDA * advantages[step + 1]
        returns = advantages + values[:-1]
        advantages = (advantages - advantages.mean()) / advantages.std()
    samples = [each.flatten(0, 2) for each in (seen[:-1], actions, old, advantages, returns)]
    for rows in torch.randperm(old.numel()).chunk(MINIBATCHES):
        observations, taken, before, advantage, target = (each[rows] for each in samples)
        now, entropy = assess(observations, taken)
        ratio = (now - before).exp()
        gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
        error = (critic(observations)[:, 0] - target).square().mean()
        optimizer.zero_grad()
        (error - gain - ENTROPY_BONUS * entropy).backward()
        optimizer.step()


envs = greenctl.make_parallel_vector_env(
    scenario, RUNS, decision_ms=DECISION_MS, observation=observe, reward=reward, episode_s=1e6
)
blame = np.zeros((len(envs.agents),) * 2)  # [disturbed cell, disturbing cell]
blame[tuple(envs.graph.edge_index[::-1])] = envs.graph.edge_share
levels, points, _ = envs.single_action_space.nvec[0].tolist()
actor, critic = perceptron(levels + points), perceptron(1)
optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], LEARNING_RATE)

# An action of zeros is `no-sleep`, against which the loss of throughput counts.
weight, integral, throughputs = 1.0, 0.0, []
awake = rollouts(lambda observations: np.zeros((*observations.shape[:2], 3), int))
awake_bps = np.mean([mean_bps for _, mean_bps in islice(awake, 1, 21)])

for update, (experience, mean_bps) in enumerate(islice(rollouts(act), updates)):
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
    learn(*experience)
    throughputs.append(mean_bps)
    # Throughput gets dearer while too much is lost. With the integral alone, the loss would swing.
    loss = 1 - np.mean(throughputs[-3:]) / awake_bps
    excess = loss - AIM * scenario.qos.max_throughput_loss_pct / 100
    integral += 0.3 * excess
    weight = np.exp(integral + 8 * excess)
    if update % 25 == 0:
        print(
            f"update {update}: {envs.mean_power_w():,.0f} W so far, {loss:.1%} of throughput lost"
        )
print(f"training took {time.process_time() - started:.0f} s of CPU time")

report = greenctl.evaluate(scenario, envs.policy(act))
for name, row in {**report.baselines, "multi-agent PPO": report}.items():
    print(
        f"{name:16} {row.energy.mean_power_w:7,.0f} W, saves {row.energy.saving_pct:4.1f}%, "
        f"loses {row.qos.throughput_loss_pct:4.1f}% of the throughput, "
        f"QoS {'met' if row.qos.met else 'missed'}"
    )
