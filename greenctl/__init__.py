"""Cut the energy that mobile networks use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from greenctl.api.environments import make_env, make_vector_env
    from greenctl.api.runs import calibrate, evaluate, load, optimize
    from greenctl.api.sweeps import compare, report, sweep
    from greenctl.packets.choice_steps import Choice
    from greenctl.packets.sb3 import Sb3VecEnv as Sb3VecEnv  # needs the extra `sb3`
    from greenctl.problems import InputError
    from greenctl.results.report import Report
    from greenctl.scenario.diagnostics import ScenarioError
    from greenctl.scenario.models.scenario import Scenario
    from greenctl.workflows.run_folder import open_run

__version__ = "0.1.0"
__all__ = [
    "Choice",
    "InputError",
    "Report",
    "Scenario",
    "ScenarioError",
    "calibrate",
    "compare",
    "evaluate",
    "load",
    "make_env",
    "make_vector_env",
    "open_run",
    "optimize",
    "report",
    "sweep",
]

# Each name is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "Choice": "packets.choice_steps",
    "InputError": "problems",
    "Report": "results.report",
    "Sb3VecEnv": "packets.sb3",
    "Scenario": "scenario.models.scenario",
    "ScenarioError": "scenario.diagnostics",
    "calibrate": "api.runs",
    "compare": "api.sweeps",
    "evaluate": "api.runs",
    "load": "api.runs",
    "make_env": "api.environments",
    "make_vector_env": "api.environments",
    "open_run": "workflows.run_folder",
    "optimize": "api.runs",
    "report": "api.sweeps",
    "sweep": "api.sweeps",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'greenctl' has no attribute {name!r}")
    return getattr(import_module(f"greenctl.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
