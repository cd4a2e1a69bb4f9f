"""Verifying a change that was made in a real network."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, cast

from greenctl.api.runs import File, load
from greenctl.reporting.saved_run import SavedRun
from greenctl.runs.run import verification
from greenctl.runs.run_folder import save_run
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.verification.report import VerificationReport
from greenctl.support.saving import check_free


def verify(
    scenario: File | Scenario,
    since: str | date,
    *,
    until: str | date | None = None,
    plan: File | SavedRun | None = None,
    set: Mapping[str, Any] | None = None,
    out: File | None = None,
) -> VerificationReport:
    """Measure what a change on the date `since` saved, and whom it harmed.

    `plan` is the saved run that was deployed, and `out` names a folder for the result and its
    page. Raises InputError where the data cannot tell.
    """
    run = verification(load(scenario, set), str(since), None if until is None else str(until), plan)
    if out is not None:
        check_free(Path(out))
    outcome = run.perform()
    if out is not None:
        from greenctl.runs.page.html import write_report

        save_run(Path(out), run.scenario, outcome)
        write_report([Path(out)])
    return cast(VerificationReport, outcome.report)
