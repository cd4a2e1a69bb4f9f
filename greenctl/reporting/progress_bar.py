"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from greenctl.reporting.console import console
from greenctl.support.progress import Progress
from greenctl.support.wording import inert, visible

LOG_EVERY_S = 10


def _log_lines() -> Progress:
    last = time.monotonic()

    def update(stage: str, done: float, status: str) -> None:
        nonlocal last
        if time.monotonic() - last >= LOG_EVERY_S:
            last = time.monotonic()
            print(inert(visible(f"{stage}: {done:.0%} {status}".rstrip())), file=sys.stderr)

    return update


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a callback that draws the current stage, with the time that it has left."""
    if not sys.stderr.isatty():
        yield _log_lines()
        return
    from rich import progress

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=24),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(compact=True),
        progress.TextColumn("{task.fields[status]}", markup=False),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("starting", total=None, status="")

        def update(stage: str, done: float, status: str) -> None:
            if visible(stage) != bar.tasks[0].description:
                bar.reset(task, total=1, description=visible(stage), status="")
            bar.update(task, completed=done, status=visible(status))

        yield update
