"""Train sb3-contrib's MaskablePPO on a scenario, and judge it by greenctl's own report.

Needs the extra `sb3`. Usage: python train_with_sb3.py [SCENARIO] [STEPS]
"""

import sys
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

import greenctl

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("three-cell.yaml")
steps = int(sys.argv[2]) if len(sys.argv) > 2 else 300_000
scenario = greenctl.load(path)
torch.set_num_threads(1)  # more only slow so small a network down

envs = greenctl.Sb3VecEnv(greenctl.make_vector_env(scenario, 128))
model = MaskablePPO(
    "MlpPolicy",
    VecNormalize(envs, norm_obs=False, gamma=0.95),
    n_steps=32,
    batch_size=512,
    n_epochs=1,
    learning_rate=0.003,
    gamma=0.95,
    seed=0,
).learn(steps)


def choose(observations, masks):
    return model.predict(observations, action_masks=masks, deterministic=True)[0]


# Each batch of choices is a call into torch, so this simulates less than the default would.
report = greenctl.evaluate(
    scenario, greenctl.BatchedPolicy(choose), set={"simulation.duration_s": 2}
)
print(f"MaskablePPO: {report.energy.mean_power_w:.3f} W, {report.qos.late_pct:.2f}% late")
print(f"tuned:       {report.baselines['tuned'].energy.mean_power_w:.3f} W")
