"""One run as work for another process: what it is given, and what it gives back."""

import time
from contextlib import nullcontext
from dataclasses import dataclass, field
from traceback import format_exc

from greenctl.reporting.outcome import Outcome
from greenctl.runs.parallel.time_limit import time_limit
from greenctl.runs.run import Run
from greenctl.runs.run_folder import library_versions
from greenctl.support.problems import InputError


@dataclass(frozen=True)
class Task:
    run: Run
    timeout_s: float | None = None


class TimedOut(InputError):
    """A run that was stopped at its time limit."""


class Bug(Exception):
    """A run that ended in an error of ours. The message is the traceback."""


@dataclass(frozen=True)
class Result:
    """What a run gave, or why it gave nothing."""

    outcome: Outcome | InputError | Bug
    seconds: float = 0
    versions: dict[str, str] = field(default_factory=dict)
    """Those of the process that made it."""


def perform(task: Task) -> Result:
    """Make one run in this process, which ends if the run outlasts its time limit."""
    start = time.perf_counter()
    outcome: Outcome | InputError | Bug
    try:
        task.run.load_study()
        start = time.perf_counter()
        with time_limit(task.timeout_s) if task.timeout_s else nullcontext():
            outcome = task.run.perform()
    except InputError as error:
        outcome = error
    except (MemoryError, OSError) as error:
        outcome = InputError(str(error) or "there is not enough memory for this run")
    except Exception:
        outcome = Bug(format_exc())
    return Result(outcome, time.perf_counter() - start, library_versions())
