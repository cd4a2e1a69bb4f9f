"""`compare` and `sweep`: making a grid's runs, and saving each as soon as it is finished."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from greenctl.reporting.outcome import Outcome
from greenctl.runs.parallel.tasks import Bug, Result, Task
from greenctl.runs.parallel.workers import perform_all, usable_cores
from greenctl.runs.run import Run
from greenctl.runs.run_folder import is_run_folder, run_files
from greenctl.runs.sweeps import sweep_folder
from greenctl.runs.sweeps.grid import Grid
from greenctl.runs.sweeps.report import Plan, Sweep
from greenctl.runs.sweeps.summary import Measured, summarize
from greenctl.support.problems import InputError
from greenctl.support.progress import Progress, silent
from greenctl.support.saving import write_folder

_QUICKER_THAN_STARTING_WORKERS = 3


class Sweeper:
    """One comparison or sweep. Without a folder nothing is saved."""

    def __init__(self, grid: Grid, plan: Plan, folder: Path | None) -> None:
        self._plan, self._folder, self._inputs = plan, folder, grid.inputs
        self._measured = {} if folder is None else sweep_folder.begin(folder, plan)
        self._errors: dict[str, str] = {}
        pairs = zip(plan.points, grid.points, strict=True)
        self._runs = {planned.folder: point.run for planned, point in pairs}
        self.resumed = len(self._measured)

    def run(
        self, jobs: int | None = None, scheduler: str | None = None, progress: Progress = silent
    ) -> Sweep:
        """Make the runs that are still to be made. One that fails does not end the rest."""
        left = [name for name in self._runs if name not in self._measured]
        runs = [self._runs[name] for name in left]
        stage = "comparing" if self._plan.kind == "compare" else "sweeping"
        try:
            progress(stage, 0, self._status())
            with closing(_results(runs, jobs, scheduler, progress)) as results:
                for count, (index, result) in enumerate(results, 1):
                    self._keep(left[index], result)
                    progress(stage, count / len(left), self._status())
        finally:
            sweep = self._end()
        return sweep

    def _status(self) -> str:
        failed = f", {len(self._errors):,} failed" if self._errors else ""
        return f"{len(self._measured):,} of {len(self._runs):,} runs{failed}"

    def _keep(self, name: str, result: Result) -> None:
        self._inputs.check()
        if not isinstance(result.outcome, Outcome):
            self._errors[name] = _explain(result.outcome)
            return
        # The same command, started twice, may have saved it meanwhile.
        if self._folder is not None and not is_run_folder(self._folder / name):
            files = run_files(self._runs[name].scenario, result.outcome, result.versions)
            write_folder(self._folder / name, files)
        self._measured[name] = Measured.of(result.outcome.report)

    def _end(self) -> Sweep:
        points = [
            p.model_copy(update={"error": self._errors.get(p.folder)}) for p in self._plan.points
        ]
        plan = self._plan.model_copy(update={"points": points})
        sweep = summarize(plan, self._measured)
        if self._folder is not None:
            sweep_folder.end(self._folder, plan, sweep)
        return sweep


def _results(
    runs: Sequence[Run], jobs: int | None, scheduler: str | None, progress: Progress
) -> Generator[tuple[int, Result], None, None]:
    if scheduler is not None:
        from greenctl.runs.parallel.cluster import perform_on_cluster

        yield from perform_on_cluster(runs, scheduler, progress)
        return
    is_quick = len(runs) <= _QUICKER_THAN_STARTING_WORKERS and not any(run.algo for run in runs)
    yield from perform_all([Task(run) for run in runs], jobs or (1 if is_quick else usable_cores()))


def _explain(error: InputError | Bug) -> str:
    is_ours = isinstance(error, Bug)
    return f"this is a bug in greenctl; please report it\n{error}" if is_ours else str(error)
