"""Stable-Baselines3 takes its own `VecEnv`, not Gymnasium's vector environment."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from greenctl.studies.packet.envs.gymnasium_envs import NetworkVectorEnv


class Sb3VecEnv(VecEnv):
    """Adapts a `NetworkVectorEnv`, with the masks that sb3-contrib's MaskablePPO asks for."""

    def __init__(self, envs: NetworkVectorEnv) -> None:
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        observations, info = self.envs.reset(seed=self._seeds)
        self.reset_infos = _by_run(info)
        self._reset_seeds()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, _, truncated, info = self.envs.step(self._actions)
        infos = _by_run(info)
        for index in np.flatnonzero(truncated):
            last = observations[index]
            infos[index] |= {"terminal_observation": last, "TimeLimit.truncated": True}
        if truncated.any():
            observations, _ = self.envs.reset(options={"reset_mask": truncated})
        return observations, rewards.astype(np.float32), truncated, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Any:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs.envs[index], attr_name) for index in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        for index in self._get_indices(indices):
            setattr(self.envs.envs[index], attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _by_run(info: dict[str, Any]) -> list[dict[str, Any]]:
    columns = {key: values for key, values in info.items() if not key.startswith("_")}
    rows = zip(*(v.tolist() if v.ndim == 1 else v for v in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
