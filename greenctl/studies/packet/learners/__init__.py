"""The learners: PPO, DQN, DCCN and CART."""
