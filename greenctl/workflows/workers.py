"""Runs in warm worker processes, each of which can be stopped at its time limit.

Compiled code cannot be interrupted, so a worker that overruns is killed and replaced. joblib
would give up on all the other runs as well.
"""

import multiprocessing
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from traceback import format_exc
from typing import Any

from greenctl.problems import InputError
from greenctl.workflows.run import Run

_LONGEST_WAIT_S = 3600


@dataclass(frozen=True)
class Task:
    run: Run
    timeout_s: float | None = None


@dataclass(frozen=True)
class Result:
    """A run's report as its JSON object, or why there is none."""

    report: dict[str, Any] | InputError
    seconds: float


class TimedOut(InputError):
    """A run that was stopped at its time limit."""


def usable_cores() -> int:
    """Return the cores that this process may use, within a container's quota."""
    from joblib import cpu_count

    return cpu_count()


def perform_all(tasks: Sequence[Task], jobs: int) -> Iterator[tuple[int, Result]]:
    """Yield each task's index and result, as they finish."""
    jobs = min(jobs, len(tasks))
    # A learner takes Ctrl-C as the end of its training, so it never runs in this process.
    if jobs == 1 and not any(task.timeout_s or task.run.algo for task in tasks):
        yield from enumerate(_perform(task.run) for task in tasks)
        return
    waiting = deque(enumerate(tasks))
    busy: list[_Worker] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                busy.append(_Worker())
                busy[-1].give(*waiting.popleft())
            time_left = [left for worker in busy if (left := worker.time_left()) is not None]
            wait([worker.pipe for worker in busy], min([_LONGEST_WAIT_S, *time_left]))
            for worker in list(busy):
                if (result := worker.result()) is not None:
                    yield worker.index, result
                    if waiting and worker.process.is_alive():
                        worker.give(*waiting.popleft())
                    else:
                        busy.remove(worker)
                        worker.stop()
    finally:
        for worker in busy:
            worker.stop()


def _perform(run: Run) -> Result:
    start = time.perf_counter()
    try:
        return Result(run.perform().report.to_dict(), time.perf_counter() - start)
    except InputError as error:
        return Result(error, time.perf_counter() - start)


class _Worker:
    """One process, and the clock of its task. The clock stands while it starts or compiles."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end,))
        self.process.start()
        far_end.close()

    def give(self, index: int, task: Task) -> None:
        self.index, self.timeout_s, self.spent_s = index, task.timeout_s, 0.0
        self.running_since: float | None = None
        with suppress(BrokenPipeError):  # its death is reported as the task's result
            self.pipe.send(task)

    def time_left(self) -> float | None:
        if self.timeout_s is None or self.running_since is None:
            return None
        return self.timeout_s - self.spent_s - (time.perf_counter() - self.running_since)

    def result(self) -> Result | None:
        """Read what the process has said, and return the task's result once there is one."""
        try:
            while self.pipe.poll():
                message = self.pipe.recv()
                if isinstance(message, Result):
                    return message
                if isinstance(message, str):
                    raise RuntimeError(f"in a worker process:\n{message}")
                now = time.perf_counter()
                self.spent_s += now - (self.running_since or now)
                self.running_since = now if message else None
        except (EOFError, ConnectionError):
            self.process.join()
            status = self.process.exitcode
            return Result(InputError(f"its process ended with status {status}: out of memory?"), 0)
        left = self.time_left()
        if self.timeout_s is None or left is None or left > 0:
            return None
        self.process.kill()
        self.process.join()
        return Result(
            TimedOut(f"stopped at the time limit of {self.timeout_s:g} s"), self.timeout_s
        )

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(pipe: Connection) -> None:
    """Perform tasks. True and False start and stop the clock, and a text is a bug's traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, BrokenPipeError):
        while True:
            task: Task = pipe.recv()
            try:
                with _excusing_compilation(pipe.send) if task.timeout_s else nullcontext():
                    task.run.load_study()
                    pipe.send(True)
                    result = _perform(task.run)
                pipe.send(result)
            except Exception:
                pipe.send(format_exc())


def _excusing_compilation(set_clock: Callable[[bool], None]) -> Any:
    """Keep compile time off the clock, so that a cold cache on a CI runner fails no test."""
    from numba.core import event

    class Listener(event.Listener):
        depth = 0

        def on_start(self, _: Any) -> None:
            self.depth += 1
            if self.depth == 1:
                set_clock(False)

        def on_end(self, _: Any) -> None:
            self.depth -= 1
            if self.depth == 0:
                set_clock(True)

    return event.install_listener("numba:compiler_lock", Listener())
