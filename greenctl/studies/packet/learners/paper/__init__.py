"""PPO and DQN as published: `preset: paper`."""
