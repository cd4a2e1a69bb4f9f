"""PPO and DQN, which learn over the choices that the kernel offers."""
