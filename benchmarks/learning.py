"""Our PPO beside Stable-Baselines3's, sb3-contrib's MaskablePPO and SBX's, on three cells."""

import importlib.util
import logging
import math
import statistics
import time
from typing import Any
from unittest import mock

import numpy as np
from gymnasium.spaces import Box, Discrete
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import greenctl
from benchmarks.measure import EXAMPLES, Result
from greenctl.scenario.models.learners import PpoSettings
from greenctl.studies.packet.learners import actor_critic as networks
from greenctl.studies.packet.learners.experience import Experience
from greenctl.studies.packet.learners.ppo import train_ppo
from greenctl.studies.packet.learners.training import TrainingTask
from greenctl.studies.packet.policies.learned import NetworkPolicy
from greenctl.studies.packet.runner import prepare
from greenctl.studies.packet.setup import PacketSetup
from greenctl.support.progress import silent

SEEDS = (0, 1, 2)
NEAR_TUNED = 1.02
PEER_CAP_S = 60
# The quickest of 13 settings tried, over batch sizes, rates, discounts and network sizes.
PEER_SETTINGS: dict[str, Any] = {
    "n_steps": 16,
    "batch_size": 512,
    "n_epochs": 1,
    "learning_rate": 0.01,
    "gamma": 0.95,
    "gae_lambda": 0.9,
    "policy_kwargs": {"net_arch": [32]},
}
PEER_ENVS = 128


class FreeEnvs:
    """A vector environment that does no work, with an observation as small as three cells allow."""

    num_envs, render_mode = 256, None
    single_observation_space, single_action_space = Box(0, 1, (32,), np.float32), Discrete(4)
    _observations, _never = np.zeros((256, 32), np.float32), np.zeros(256, bool)

    def reset(self, seed: int | None) -> Any:
        return self._observations, {}

    @property
    def envs(self) -> Any:
        return [self] * self.num_envs

    def step(self, actions: Any) -> Any:
        return self._observations, np.zeros(256), self._never, self._never, {}


def peer_steps_per_s(algorithm: Any) -> float:
    envs = greenctl.Sb3VecEnv(FreeEnvs())
    settings = {"n_steps": 128, "batch_size": 4096, "n_epochs": 1}
    model = algorithm("MlpPolicy", envs, **settings, policy_kwargs={"net_arch": [128, 128]})
    model.learn(2 * 256 * 128)
    started = time.process_time()
    model.learn(20 * 256 * 128)
    return 20 * 256 * 128 / (time.process_time() - started)


def _train(setup: PacketSetup, **settings: Any) -> Any:
    task = TrainingTask(setup.task, setup.tuned.policy)
    return train_ppo(task, PpoSettings(**settings), silent)


def our_seconds_to_near_tuned(setup: PacketSetup) -> float:
    """Time a default training alone, looking after every batch."""
    goal_w = NEAR_TUNED * setup.measure(setup.tuned.policy).power_w
    gather, seconds, started = Experience.gather, 0.0, None

    def look_then_gather(experience: Experience, weights: Any, **how: Any) -> Any:
        nonlocal seconds, started
        if started:
            seconds += time.perf_counter() - started
            measured = setup.measure(NetworkPolicy(weights, setup.tuned.policy, setup.late_limit))
            if measured.power_w <= goal_w and measured.late_share <= setup.late_limit:
                raise KeyboardInterrupt
        started = time.perf_counter()
        return gather(experience, weights, **how)

    with mock.patch.object(Experience, "gather", look_then_gather):
        return seconds if _train(setup)[1].interrupted else math.inf


def _peer_power_w(model: Any, scaling: VecNormalize, envs: Any) -> float:
    observations, info = envs.reset(seed=999)
    for _ in range(300):
        seen = scaling.normalize_obs(observations)
        actions, _ = model.predict(seen, action_masks=info["action_mask"], deterministic=True)
        observations, _, _, _, info = envs.step(actions)
    return envs.mean_power_w()


def peer_seconds_to_near_tuned(
    setup: PacketSetup, settings: dict[str, Any] = PEER_SETTINGS
) -> float:
    """Time training alone, looking after every batch. Lateness is not held against the peer."""
    envs = greenctl.Sb3VecEnv(greenctl.make_vector_env(setup.scenario, PEER_ENVS))
    scaled = VecNormalize(envs, norm_obs=False, gamma=settings["gamma"])
    validator = greenctl.make_vector_env(setup.scenario, 128, episode_s=100)
    model = MaskablePPO("MlpPolicy", scaled, seed=setup.seed, **settings)
    goal_w, seconds = NEAR_TUNED * setup.measure(setup.tuned.policy).power_w, 0.0
    while seconds < PEER_CAP_S and _peer_power_w(model, scaled, validator) > goal_w:
        started = time.perf_counter()
        model.learn(PEER_ENVS * settings["n_steps"], reset_num_timesteps=False)
        seconds += time.perf_counter() - started
    return min(seconds, PEER_CAP_S)


def run() -> list[Result]:
    logging.getLogger("greenctl").setLevel(logging.ERROR)
    setups = [prepare(greenctl.load(EXAMPLES / "three-cell.yaml", seed=seed)) for seed in SEEDS]
    _train(setups[0], steps=1)
    started = time.process_time()
    slots_per_s = _train(setups[0])[1].slots / (time.process_time() - started)
    sb3 = peer_steps_per_s(PPO)
    ours = statistics.median(map(our_seconds_to_near_tuned, setups))
    with mock.patch.object(networks, "INITIAL_BIAS", {}):
        from_nothing = statistics.median(map(our_seconds_to_near_tuned, setups))
    peer = statistics.median(map(peer_seconds_to_near_tuned, setups))
    results = [
        Result("training", slots_per_s, "slots per core-second"),
        Result("Stable-Baselines3 on a free environment", sb3, "steps per core-second"),
        Result("over Stable-Baselines3", slots_per_s / sb3, "x", at_least=3.3),
        Result("to within 2% of tuned, median of 3 seeds", ours, "s"),
        Result("the same from unbiased first weights", from_nothing, "s"),
        Result(f"MaskablePPO, capped at {PEER_CAP_S} s", peer, "s"),
        Result("over MaskablePPO, the slower of our two", peer / max(ours, from_nothing), "x", 5),
    ]
    if importlib.util.find_spec("sbx"):
        import sbx

        results.append(Result("over SBX", slots_per_s / peer_steps_per_s(sbx.PPO), "x", at_least=2))
    return results
