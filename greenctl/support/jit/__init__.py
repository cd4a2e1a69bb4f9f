"""numba compilation, with its machine code kept between runs."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

from greenctl.support import random_streams as random_streams
from greenctl.support.jit.cache import CheckedCache
from greenctl.support.jit.pipelines import LinkedOnly, Uninterrupted, ignore_constants

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(cache: bool = True, **options: Any) -> Callable[[Function], Function]:
    """Decorate like `numba.njit(**options)`. Compiled callees must be in the same package."""
    usual = {"error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": Uninterrupted}
    settings: dict[str, Any] = usual | options

    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(**settings)(function)
        if vars(numba.config)["DISABLE_JIT"]:
            return function
        ignore_constants(dispatcher)
        if cache:
            dispatcher._cache = CheckedCache(function)
        return cast(Function, dispatcher)

    return decorate


def undispatched(function: Function) -> Function:
    """Skip numba's look at the arguments' types. Every call must have those of the first."""
    machine_code = None

    def call(*arguments: Any) -> Any:
        nonlocal machine_code
        if machine_code is None:
            machine_code = cast(Any, function).compile(tuple(map(numba.typeof, arguments)))
        return machine_code(*arguments)

    return cast(Function, call)


# These are for code that never allocates, whose time reference counting would double.
entry = compiled(_nrt=False, nogil=True)
"""Called from Python."""
_linked = partial(compiled, False, _nrt=False, no_cpython_wrapper=True, pipeline_class=LinkedOnly)
inner = _linked()
"""Called only from compiled code."""
inlined = _linked(forceinline=True)
reordered = _linked(forceinline=True, fastmath={"reassoc", "contract"})
"""Inlined, and free to add in any order."""
