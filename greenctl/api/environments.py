"""The packet study as Gymnasium environments."""

from collections.abc import Mapping
from typing import Any

from greenctl.api.runs import File, load
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.envs.gymnasium_envs import NetworkEnv, NetworkVectorEnv
from greenctl.studies.packet.envs.make import environment_spec

LATE_PENALTY = 5.0


def make_env(
    scenario: File | Scenario,
    *,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    episode_s: float | None = None,
    late_penalty: float = LATE_PENALTY,
) -> NetworkEnv:
    """Return one environment. An episode lasts, by default, 100 of the longest deadlines."""
    return NetworkEnv(environment_spec(load(scenario, set, seed=seed), episode_s, late_penalty))


def make_vector_env(
    scenario: File | Scenario,
    num_envs: int,
    *,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    episode_s: float | None = None,
    late_penalty: float = LATE_PENALTY,
) -> NetworkVectorEnv:
    """Return `num_envs` environments like that of `make_env`, stepped in one compiled call."""
    spec = environment_spec(load(scenario, set, seed=seed), episode_s, late_penalty)
    return NetworkVectorEnv(spec, num_envs)
