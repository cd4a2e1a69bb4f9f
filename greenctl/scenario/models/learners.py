"""Settings of the packet study's learners."""

from greenctl.scenario.models.base import Section


class PpoSettings(Section):
    """Settings of PPO."""


class DqnSettings(Section):
    """Settings of DQN."""
