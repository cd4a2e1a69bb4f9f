"""Settings of the packet study's learners."""

from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import (
    Name,
    NonNegative,
    Positive,
    PositiveCount,
    Share,
)
from greenctl.scenario.models.paper import PaperSettings


class LearnerSettings(PaperSettings):
    """What PPO and DQN have in common."""

    preset: Literal["default", "paper"] = "default"
    """`paper` gives the published state, action, reward, networks and settings, with no guard.
    It does not read `width`, `depth` or `horizon_ms`."""
    steps: PositiveCount | None = None
    """Decisions to train on. By default 6 million."""
    learning_rate: Positive = 0.003
    """Adam's step size at the start. It falls linearly to zero."""
    minibatch: PositiveCount = 2048
    """Decisions in each gradient step."""
    width: Annotated[PositiveCount, Field(le=1024)] = 32
    """Units in each hidden layer of the policy's network. The critic has twice as many."""
    depth: Annotated[PositiveCount, Field(le=8)] = 2
    """Hidden layers in each network."""
    horizon_ms: Positive | None = None
    """The time over which a later cost is discounted by a factor of e. By default twice a file's
    mean delay, or five deadlines where files wait for theirs."""
    device: Name = "cpu"
    """Where torch updates the weights, such as `cuda`."""


class PpoSettings(LearnerSettings):
    """Settings of PPO."""

    epochs: PositiveCount = 1
    """Passes over each batch."""
    clip: Positive = 0.2
    """How far one batch may move the ratio of new to old probability from 1."""
    gae_lambda: Share = 0.7
    """How much an advantage rests on later rewards rather than on the critic."""
    entropy_bonus: NonNegative = 0.015
    """The reward for keeping options open, at the start. It falls linearly to zero."""


class DqnSettings(LearnerSettings):
    """Settings of DQN."""

    steps: PositiveCount | None = 4_000_000
    """Decisions to train on."""
    epsilon: Share = 0.2
    """The share of random choices at the start. It falls linearly to 0.02."""
    lookahead: PositiveCount = 4
    """How many of an agent's decisions a return spans before it rests on the target network."""
    replay_batches: PositiveCount = 8
    """How many of the latest batches are kept for replay."""
