"""numba compilation, cached in a folder named by a digest of the package's sources.

numba's own cache misses edits to a callee in another file, and fails in a read-only install.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

from greenctl.support import random_streams

Function = TypeVar("Function", bound=Callable[..., Any])

_SHARED_SOURCES = (*Path(__file__).parent.glob("*.py"), Path(random_streams.__file__))


@cache
def _cache_folder(package: Path) -> str | None:
    """Return where `package` keeps its machine code, or None if that cannot be written."""
    sources = sorted([*package.glob("*.py"), *_SHARED_SOURCES])
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("greenctl"))
    folder = root / f"{package.name}-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return str(folder) if os.access(folder, os.W_OK) else None


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Decorate like `numba.njit(**options)`. Compiled callees must be in the same package."""

    def decorate(function: Function) -> Function:
        folder = _cache_folder(Path(str(sys.modules[function.__module__].__file__)).parent)
        config: Any = numba.config
        previous, config.CACHE_DIR = config.CACHE_DIR, folder
        try:
            settings: dict[str, Any] = {
                "cache": folder is not None,
                "error_model": "numpy",
                "no_cfunc_wrapper": True,
            } | options
            return cast(Function, numba.njit(**settings)(function))
        finally:
            config.CACHE_DIR = previous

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


# These three are for code that never allocates, whose time reference counting would double.
entry = compiled(_nrt=False, nogil=True)
"""Called from Python."""
inner = compiled(_nrt=False, cache=False, no_cpython_wrapper=True)
"""Called only from compiled code."""
inlined = compiled(_nrt=False, cache=False, no_cpython_wrapper=True, forceinline=True)
