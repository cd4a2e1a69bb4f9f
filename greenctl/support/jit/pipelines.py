"""Compiling in less time, on numba's private `Compiler` and `JITCodeLibrary`.

numba would optimize each function and make machine code of it, and then do both again in every
caller. Here it stays LLVM IR until a function that Python calls takes it in.
"""

import gc
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types import unliteral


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


class _OptimizedOnce(JITCodeLibrary):
    """Without the first of numba's two passes, which serves only to prune reference counts."""

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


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

    def define_pipelines(self) -> Any:
        state = self.state
        if not state.flags.nrt:
            state.library = _OptimizedOnce(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        return super().define_pipelines()


class LinkedOnly(Compiler):
    """numba's usual pipeline, with such a module as its product."""

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = _Unfinished(state.targetctx.codegen(), state.func_id.func_qualname)
        return super().define_pipelines()


def ignore_constants(dispatcher: Any) -> None:
    """Compile a function once for each type of argument, and not again for each constant."""
    usual = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: usual(tuple(map(unliteral, args)), kws)
