"""Many runs in joblib's worker processes, for `test`, `compare` and `sweep`.

A joblib pool gives up on all its work when one process dies, so each process is a pool of its own.
"""

import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

from greenctl.runs.parallel.tasks import Result, Task, TimedOut, perform
from greenctl.support.problems import InputError

_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "NUMBA_NUM_THREADS",
)


def usable_cores() -> int:
    """Return the cores that this process may use, within a container's quota."""
    from joblib import cpu_count

    return cpu_count()


def perform_all(tasks: Sequence[Task], jobs: int) -> Iterator[tuple[int, Result]]:
    """Yield each task's index and result, as they finish. A run that is killed is tried twice."""
    jobs = min(jobs, len(tasks))
    # A learner takes Ctrl-C as the end of its training, so it never runs in this process.
    if jobs <= 1 and not any(task.timeout_s or task.run.algo for task in tasks):
        yield from enumerate(map(perform, tasks))
        return
    waiting, killed = deque(range(len(tasks))), set[int]()
    workers = [_Worker(threads=max(usable_cores() // jobs, 1)) for _ in range(jobs)]
    busy: dict[Future[Result], tuple[_Worker, int]] = {}

    def feed(worker: _Worker) -> None:
        if waiting:
            index = waiting.popleft()
            busy[worker.give(tasks[index])] = worker, index

    try:
        for worker in workers:
            feed(worker)
        while busy:
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                worker, index = busy.pop(future)
                result = worker.result(future, tasks[index])
                if result is None and index not in killed:
                    killed.add(index)
                    waiting.appendleft(index)
                    feed(worker)
                    continue
                feed(worker)
                yield index, result or Result(InputError("its process died twice: out of memory?"))
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    """One warm process, which is replaced when it dies."""

    def __init__(self, threads: int) -> None:
        self._env = {name: str(threads) for name in _THREAD_SETTINGS if name not in os.environ}
        self._pool: Any = None

    def give(self, task: Task) -> Future[Result]:
        from joblib.externals.loky import ProcessPoolExecutor

        # joblib replaces a process that has grown, as it does on importing torch, and says so.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
        self._pool = self._pool or ProcessPoolExecutor(
            1, initializer=_start_worker, initargs=(os.getpid(),), env=self._env
        )
        self._given = time.perf_counter()
        try:
            return self._pool.submit(perform, task)
        except BrokenExecutor:  # it died between two tasks
            self.stop()
            return self.give(task)

    def result(self, future: Future[Result], task: Task) -> Result | None:
        """Return a finished task's result, or None if something else ended the process."""
        try:
            return future.result()
        except BrokenExecutor:
            self.stop()
        if task.timeout_s and time.perf_counter() - self._given >= task.timeout_s:
            error = TimedOut(f"stopped at the time limit of {task.timeout_s:g} s")
            return Result(error, task.timeout_s)
        return None

    def stop(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
        self._pool = None


def _start_worker(parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":  # where a process never learns that its parent has gone
        threading.Thread(target=end_with_parent, daemon=True).start()
