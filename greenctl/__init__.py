"""Cut the energy that mobile networks use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from greenctl.support.gymnasium_id import register_environment

if TYPE_CHECKING:
    from greenctl.api.environments import (
        make_env,
        make_parallel_env,
        make_parallel_vector_env,
        make_vector_env,
    )
    from greenctl.api.runs import calibrate, evaluate, load, optimize
    from greenctl.api.sweeps import compare, report, sweep
    from greenctl.api.verification import verify
    from greenctl.reporting.report import Report
    from greenctl.runs.run_folder import open_run
    from greenctl.scenario.diagnostics import ScenarioError
    from greenctl.scenario.models.scenario import Scenario
    from greenctl.studies.packet.envs.choice_steps import Choice
    from greenctl.studies.packet.envs.network_state import NetworkState
    from greenctl.studies.packet.envs.python_policies import BatchedPolicy, ParallelPolicy
    from greenctl.studies.packet.envs.sb3 import Sb3VecEnv as Sb3VecEnv  # needs the extra `sb3`
    from greenctl.support.problems import InputError

__version__ = "0.2.0"
__all__ = [
    "BatchedPolicy",
    "Choice",
    "InputError",
    "NetworkState",
    "ParallelPolicy",
    "Report",
    "Scenario",
    "ScenarioError",
    "calibrate",
    "compare",
    "evaluate",
    "load",
    "make_env",
    "make_parallel_env",
    "make_parallel_vector_env",
    "make_vector_env",
    "open_run",
    "optimize",
    "report",
    "sweep",
    "verify",
]

# Each name is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "BatchedPolicy": "studies.packet.envs.python_policies",
    "Choice": "studies.packet.envs.choice_steps",
    "InputError": "support.problems",
    "NetworkState": "studies.packet.envs.network_state",
    "ParallelPolicy": "studies.packet.envs.python_policies",
    "Report": "reporting.report",
    "Sb3VecEnv": "studies.packet.envs.sb3",
    "Scenario": "scenario.models.scenario",
    "ScenarioError": "scenario.diagnostics",
    "calibrate": "api.runs",
    "compare": "api.sweeps",
    "evaluate": "api.runs",
    "load": "api.runs",
    "make_env": "api.environments",
    "make_parallel_env": "api.environments",
    "make_parallel_vector_env": "api.environments",
    "make_vector_env": "api.environments",
    "open_run": "runs.run_folder",
    "optimize": "api.runs",
    "report": "api.sweeps",
    "sweep": "api.sweeps",
    "verify": "api.verification",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'greenctl' has no attribute {name!r}")
    return getattr(import_module(f"greenctl.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


register_environment()
