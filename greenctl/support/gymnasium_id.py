"""Registering the environment's id with Gymnasium, without importing Gymnasium.

That import would slow every command, and Gymnasium has no plugins. So if it is not loaded yet,
the id is registered at the end of its own import.
"""

import sys
from types import ModuleType
from typing import Any

ENVIRONMENT_ID = "greenctl/Network-v0"


def _register(gymnasium: Any) -> None:
    if ENVIRONMENT_ID not in gymnasium.registry:
        gymnasium.register(
            ENVIRONMENT_ID,
            entry_point="greenctl:make_env",
            vector_entry_point="greenctl:make_vector_env",
        )


class _AfterImport:
    """Finds Gymnasium as Python would, and stands in for its loader just once."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "gymnasium":
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if (spec := finder.find_spec(name, path, target)) is not None:
                self._loader, spec.loader = spec.loader, self  # type: ignore[assignment]
                return spec
        return None

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        loader: Any = self._loader
        module.__loader__ = module.__spec__.loader = loader  # type: ignore[union-attr]
        loader.exec_module(module)
        sys.meta_path.remove(self)
        _register(module)


def register_environment() -> None:
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _AfterImport())
