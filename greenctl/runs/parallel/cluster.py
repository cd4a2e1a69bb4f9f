"""Many runs on an existing Dask cluster. Each takes its files along, so no disk is shared."""

import hashlib
import logging
import pickle
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from greenctl import __version__
from greenctl.reporting.saved_run import SavedRun
from greenctl.runs.parallel.tasks import Result, Task, perform
from greenctl.runs.provenance import source_digest
from greenctl.runs.run import Run
from greenctl.scenario.changes import apply, changes_from_values
from greenctl.scenario.diagnostics import path_text
from greenctl.scenario.loader import build, tree_of
from greenctl.scenario.values import data_paths
from greenctl.support.problems import InputError
from greenctl.support.progress import Progress, silent
from greenctl.support.saving import is_free, write_folder
from greenctl.support.wording import quoted

CONNECT_S = 10
WAIT_FOR_WORKERS_S = 120
_POLL_S = 1
_LOST = (CancelledError, OSError)
_ONE_AT_A_TIME = threading.Lock()
"""Runs set torch's threads for the whole process, so a worker's threads take turns."""


@dataclass(frozen=True)
class _Parcel:
    """A file or a folder, on its way to a worker."""

    name: str
    files: dict[str, bytes]
    """By path from the folder that holds it."""
    digest: str

    @classmethod
    def of(cls, path: Path) -> "_Parcel":
        inside = sorted(path.rglob("*")) if path.is_dir() else [path]
        files = {
            file.relative_to(path.parent).as_posix(): file.read_bytes()
            for file in inside
            if file.is_file()
        }
        return cls(path.name, files, hashlib.sha256(pickle.dumps(files)).hexdigest())

    def unpack(self, scratch: Path) -> Path:
        if is_free(scratch / self.digest):
            write_folder(scratch / self.digest, self.files)
        return scratch / self.digest / self.name


def perform_on_cluster(
    runs: Sequence[Run], address: str, progress: Progress = silent
) -> Iterator[tuple[int, Result]]:
    """Yield each run's index and result, as they finish. Raises InputError if the cluster fails."""
    if not runs:
        return
    with _session(address) as client:
        submit, waiting = _submitter(client), deque(enumerate(runs))
        busy: dict[Any, int] = {}
        last_staffed, one_is_done = time.monotonic(), threading.Event()
        while waiting or busy:
            if workers := _count_workers(client):
                last_staffed = time.monotonic()
            elif time.monotonic() - last_staffed > WAIT_FOR_WORKERS_S:
                raise InputError(f"the cluster has had no worker for {WAIT_FOR_WORKERS_S} s")
            else:
                progress("waiting for a worker", 0, "")
            # Without workers one is still queued, so that a cluster may scale up for it.
            while waiting and len(busy) < max(workers, 1):
                index, run = waiting.popleft()
                future = submit(run)
                future.add_done_callback(lambda _: one_is_done.set())
                busy[future] = index
            one_is_done.wait(_POLL_S)
            one_is_done.clear()
            for future in [future for future in busy if future.done()]:
                yield busy.pop(future), _result(future)


@contextmanager
def _session(address: str) -> Iterator[Any]:
    """Yield a client. Whichever call meets a lost scheduler, the user gets one plain error."""
    client, log = _connect(address), logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield client
    except Exception as error:
        if client.status == "running" and not isinstance(error, _LOST):
            raise
        raise InputError(f"the scheduler at {quoted(address)} was lost") from None
    finally:
        client.close()
        log.disabled = was_disabled


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'greenctl[cluster]'") from None
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("the scheduler's address is empty: write it as tcp://HOST:8786")
    try:
        return Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"no Dask scheduler answers at {quoted(address)}: {error}") from None


def _count_workers(client: Any) -> int:
    if client.status != "running":
        raise ConnectionError
    return len(client.nthreads())


def _submitter(client: Any) -> Callable[[Run], Any]:
    import cloudpickle  # which also takes a Python policy along
    import dask

    @cache
    def send(path: Path) -> Any:
        # As a task, not scattered data, so that the scheduler outlives the worker that held it.
        parcel = _Parcel.of(path)
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return client.submit(bytes, pickle.dumps(parcel), key=f"data-{parcel.digest}")

    def submit(run: Run) -> Any:
        paths = data_paths(tree_of(run.scenario))
        data = {path_text(keys): send(path) for keys, path in paths.items()}
        saved = send(run.policy.folder.resolve()) if isinstance(run.policy, SavedRun) else None
        key = f"greenctl-{secrets.token_hex(8)}"
        return client.submit(
            _perform_here, source_digest(), cloudpickle.dumps(run), data, saved, key=key
        )

    return submit


def _result(future: Any) -> Result:
    from distributed import KilledWorker

    try:
        return future.result()
    except _LOST:
        raise
    except KilledWorker:
        return Result(InputError("each worker that tried it died: out of memory?"))
    except Exception as error:  # the worker's own set-up: `perform` raises nothing
        return Result(InputError(f"the worker could not run it: {error}"))


def _perform_here(
    source: str, packed: bytes, data: dict[str, bytes], saved: bytes | None
) -> Result:
    """Make a run on a worker, with its files in the worker's own scratch folder."""
    from distributed import get_worker

    if source != source_digest():
        return Result(InputError(f"the worker's greenctl {__version__} differs from this one"))
    run: Run = pickle.loads(packed)
    scratch = Path(get_worker().local_directory) / "greenctl"
    with _ONE_AT_A_TIME:
        places = {path: pickle.loads(parcel).unpack(scratch) for path, parcel in data.items()}
        if places:
            moved = build(apply(tree_of(run.scenario), changes_from_values(places)), record=True)
            assert moved.scenario is not None
            run = replace(run, scenario=moved.scenario)
        if saved is not None and isinstance(run.policy, SavedRun):
            folder = pickle.loads(saved).unpack(scratch)
            run = replace(run, policy=replace(run.policy, folder=folder))
        return perform(Task(run))
