"""The packet study as Gymnasium and PettingZoo environments."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from greenctl.api.runs import load
from greenctl.studies.packet.envs import arguments
from greenctl.studies.packet.envs.agent_steps import AgentSettings
from greenctl.studies.packet.envs.gymnasium_envs import NetworkEnv, NetworkVectorEnv
from greenctl.studies.packet.envs.make import environment_spec, parallel_spec
from greenctl.studies.packet.envs.parallel_envs import ParallelVectorEnv

if TYPE_CHECKING:
    from greenctl.studies.packet.envs.pettingzoo_env import NetworkParallelEnv


def make_env(
    scenario: arguments.ScenarioOrFile,
    *,
    set: arguments.Changes = None,
    seed: arguments.Seed = None,
    episode_s: arguments.EpisodeSeconds = None,
    late_penalty: arguments.SlotsPerLatePacket = arguments.LATE_PENALTY,
    render_mode: arguments.RenderMode = None,
) -> NetworkEnv:
    """Return a Gymnasium environment whose step is one cell's or user's choice."""
    spec = environment_spec(load(scenario, set, seed=seed), episode_s, late_penalty)
    return NetworkEnv(spec, render_mode)


def make_vector_env(
    scenario: arguments.ScenarioOrFile,
    num_envs: arguments.NumEnvs,
    *,
    set: arguments.Changes = None,
    seed: arguments.Seed = None,
    episode_s: arguments.EpisodeSeconds = None,
    late_penalty: arguments.SlotsPerLatePacket = arguments.LATE_PENALTY,
    render_mode: arguments.RenderMode = None,
) -> NetworkVectorEnv:
    """Return many environments like that of `make_env`, stepped in one compiled call."""
    count = arguments.checked_count(num_envs)
    spec = environment_spec(load(scenario, set, seed=seed), episode_s, late_penalty)
    return NetworkVectorEnv(spec, count, render_mode)


def make_parallel_env(
    scenario: arguments.ScenarioOrFile,
    *,
    decision_ms: arguments.DecisionMs = None,
    guard: arguments.Guard = True,
    observation: arguments.ObservationFunction = None,
    reward: arguments.RewardFunction = None,
    throughput_price: arguments.ThroughputPrice = None,
    late_penalty: arguments.PacketsPerLatePacket = arguments.LATE_PENALTY,
    set: arguments.Changes = None,
    seed: arguments.Seed = None,
    episode_s: arguments.EpisodeSeconds = None,
    render_mode: arguments.RenderMode = None,
) -> "NetworkParallelEnv":
    """Return a PettingZoo environment with an agent for each cell."""
    if find_spec("pettingzoo") is None:
        raise ImportError("this needs PettingZoo: pip install 'greenctl[pettingzoo]'")
    from greenctl.studies.packet.envs.pettingzoo_env import NetworkParallelEnv

    loaded, agents = load(scenario, set, seed=seed), AgentSettings(decision_ms, guard, observation)
    spec = parallel_spec(loaded, agents, episode_s, reward, throughput_price, late_penalty)
    return NetworkParallelEnv(spec, render_mode)


def make_parallel_vector_env(
    scenario: arguments.ScenarioOrFile,
    num_envs: arguments.NumEnvs,
    *,
    decision_ms: arguments.DecisionMs = None,
    guard: arguments.Guard = True,
    observation: arguments.ObservationFunction = None,
    reward: arguments.RewardFunction = None,
    throughput_price: arguments.ThroughputPrice = None,
    late_penalty: arguments.PacketsPerLatePacket = arguments.LATE_PENALTY,
    set: arguments.Changes = None,
    seed: arguments.Seed = None,
    episode_s: arguments.EpisodeSeconds = None,
    render_mode: arguments.RenderMode = None,
) -> ParallelVectorEnv:
    """Return many environments like that of `make_parallel_env`, with arrays for dictionaries."""
    count = arguments.checked_count(num_envs)
    loaded, agents = load(scenario, set, seed=seed), AgentSettings(decision_ms, guard, observation)
    spec = parallel_spec(loaded, agents, episode_s, reward, throughput_price, late_penalty)
    return ParallelVectorEnv(spec, count, render_mode)
