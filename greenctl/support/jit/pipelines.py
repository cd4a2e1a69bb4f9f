"""Compiling in less time, on numba's private `Compiler` and `JITCodeLibrary`.

numba would optimize each function and make machine code of it, and then do both again in every
caller. Here it stays LLVM IR until a function that Python calls takes it in.
"""

import gc
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unfinished(JITCodeLibrary):
    """A module that can be linked, but not run."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, env_name: str, env: Any) -> None:
        """Stand in for the code generator's: without machine code there is nothing to set."""


class Uninterrupted(Compiler):
    """numba's usual pipeline, without the garbage collections that take a tenth of its time."""

    def compile_extra(self, func: Any) -> Any:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(func)
        finally:
            if was_enabled:
                gc.enable()


class LinkedOnly(Compiler):
    """numba's usual pipeline, with such a module as its product."""

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = _Unfinished(state.targetctx.codegen(), state.func_id.func_qualname)
        return super().define_pipelines()
