"""Machine code kept between runs. A damaged or unwritable file only means compiling again.

numba's own cache runs whatever bytes it finds, misses edits to a callee in another file, and fails
in a read-only install. This one stands in for it, on numba's private `_Cache` interface.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from greenctl.support import random_streams
from greenctl.support.problems import InputError
from greenctl.support.saving import write_file

_SHARED_SOURCES = (*Path(__file__).parent.glob("*.py"), Path(random_streams.__file__))
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@cache
def _folder(package: Path) -> Path:
    """Return where a package keeps its machine code: a folder named by a digest of its sources."""
    sources = sorted(package.glob("*.py")) + sorted(_SHARED_SOURCES)
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("greenctl"))
    return root / f"{package.name}-{digest.hexdigest()[:16]}"


class CheckedCache(NullCache):
    """One function's machine code: a file for each signature, which opens with its checksum."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        self._folder = _folder(Path(str(sys.modules[function.__module__].__file__)).parent)

    def _path(self, signature: Any, codegen: Any) -> Path:
        build = (
            sys.version,
            numba.__version__,
            vars(numba.config)["BOUNDSCHECK"],
            codegen.magic_tuple(),
        )
        key = hashlib.sha256(repr((signature, build)).encode()).hexdigest()[:16]
        return self._folder / f"{self._name}-{key}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        try:
            content = self._path(sig, target_context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(payload).digest():
            return None
        saved_signature, code = pickle.loads(payload)
        return CompileResult._rebuild(target_context, *code) if saved_signature == sig else None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        payload = dumps((sig, cres._reduce()))
        with suppress(InputError):
            write_file(self._path(sig, cres.codegen), hashlib.sha256(payload).digest() + payload)
