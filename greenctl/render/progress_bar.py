"""A progress bar on stderr, which a terminal shows and a log is spared."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from greenctl.progress import Progress, silent
from greenctl.render.console import console
from greenctl.scenario.wording import visible


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a callback that draws the current stage, with the time that it has left."""
    if not sys.stderr.isatty():
        yield silent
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
