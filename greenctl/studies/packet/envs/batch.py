"""What Gymnasium's own vector environments offer, for runs that share one compiled call."""

from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from greenctl.studies.packet.envs.arguments import RENDER_MODES, checked_render_mode
from greenctl.studies.packet.envs.episodes import Episodes, Seeds
from greenctl.support.arrays import Ints

RENDERING = {"render_modes": RENDER_MODES, "render_fps": 10}


class BatchEnv(VectorEnv[Any, Any, Any]):
    """A run that ends restarts in the next step, which ignores its action."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, **RENDERING}

    def __init__(
        self, episodes: Episodes, observations: Space, actions: Space, render_mode: str | None
    ) -> None:
        self._episodes, self.num_envs = episodes, episodes.runs.count
        self.render_mode = checked_render_mode(render_mode)
        self.single_observation_space, self.single_action_space = observations, actions
        self.observation_space = batch_space(observations, self.num_envs)
        self.action_space = batch_space(actions, self.num_envs)
        self._has_ended = np.zeros(self.num_envs, bool)
        self.envs = [Member(self, index) for index in range(self.num_envs)]

    def _restart(self, indices: Ints, seed: Seeds = None) -> None:
        raise NotImplementedError

    def _observations(self) -> Any:
        raise NotImplementedError

    def _info(self) -> dict[str, Any]:
        """Return arrays with a row for each run."""
        raise NotImplementedError

    def _flagged_info(self) -> dict[str, Any]:
        """Gymnasium's wrappers read from `_key` which runs have a `key`."""
        info, everyone = self._info(), np.ones(self.num_envs, bool)
        return info | {f"_{key}": everyone for key in info}

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        chosen = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        self._restart(np.flatnonzero(chosen), seed)
        super().reset(seed=seed if isinstance(seed, int) else None)
        return self._observations(), self._flagged_info()

    def render(self) -> Any:
        return tuple(env.render() for env in self.envs) if self.render_mode else None

    def mean_power_w(self) -> float:
        """Return the cells' mean power over the episodes under way."""
        return self._episodes.mean_power_w()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Return each environment's result of a method, or its value of an attribute."""
        found = self.get_attr(name)
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return tuple(getattr(env, name) for env in self.envs)

    def set_attr(self, name: str, values: Any) -> None:
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        for env, value in zip(self.envs, each, strict=True):
            setattr(env, name, value)


class Member:
    """One run of a batch, with what a single environment has but `step`."""

    def __init__(self, batch: BatchEnv, index: int) -> None:
        self._batch, self._index = batch, index
        self.observation_space = batch.single_observation_space
        self.action_space = batch.single_action_space

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("step", "call", "get_attr", "set_attr", "envs"):
            raise AttributeError(f"one environment of a batch has no {name!r}: use the batch's")
        return getattr(self._batch, name)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        batch, index = self._batch, self._index
        batch._restart(np.array([index]), [seed] * batch.num_envs)
        info = {key: values[index] for key, values in batch._info().items()}
        return batch._observations()[index], info

    def action_masks(self) -> Any:
        return self.__getattr__("action_masks")(self._index)

    def mean_power_w(self) -> float:
        return self._batch._episodes.mean_power_w(self._index)

    def render(self) -> Any:
        return self._batch._episodes.image(self._index, self.render_mode)
