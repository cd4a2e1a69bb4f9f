"""What has changed between the scenario that a policy was trained on and the one that it meets."""

from typing import Any

from greenctl.scenario.models.scenario import Scenario
from greenctl.support.wording import listed


def differences(scenario: Scenario, trained: Scenario, include: Any) -> list[str]:
    """Return a warning that names the changes, if any. `include` selects keys as in pydantic."""
    now, then = (model.model_dump(include=include) for model in (scenario, trained))
    paths = _differing_paths(now, then, "")
    return [f"the policy was trained with other values of {listed(paths)}"] if paths else []


def _differing_paths(now: Any, then: Any, path: str) -> list[str]:
    if isinstance(now, dict) and isinstance(then, dict) and now.keys() == then.keys():
        inner = (_differing_paths(now[key], then[key], f"{path}.{key}") for key in now)
        return [found for paths in inner for found in paths]
    return [] if _without_folders(now) == _without_folders(then) else [path.lstrip(".")]


def _without_folders(value: Any) -> Any:
    """A data file may have moved since, so only its name counts."""
    if isinstance(value, list):
        return list(map(_without_folders, value))
    return getattr(value, "name", value)
