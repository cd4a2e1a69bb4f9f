"""A daily job: plan from a growing folder of exports, and say what changed since the last plan.

Run it as `python daily_job.py SCENARIO PLANS_FOLDER` once each day's export has arrived. The
scenario's `counters.file` names the folder of exports. Each run is kept in PLANS_FOLDER.
"""

import sys
from datetime import UTC, datetime
from pathlib import Path

import greenctl


def plan(scenario: Path, plans: Path, name: str):
    """Plan into `plans/name`, and return the report. Names must sort by their date."""
    earlier = sorted(plans.glob("*/windows.csv"))
    previous = {"counters.previous_plan": str(earlier[-1].resolve())} if earlier else {}
    return greenctl.optimize(scenario, "cart", set=previous, out=plans / name)


def main() -> int:
    scenario, plans = map(Path, sys.argv[1:3])
    try:
        report = plan(scenario, plans, f"{datetime.now(UTC):%Y-%m-%dT%H%M%S}")
    except greenctl.InputError as error:
        print(error, file=sys.stderr)
        return 2
    print(f"The export ends at {report.export.end}.")
    print(f"The plan saves {report.backtest.saving_vs_no_sleep_pct:.1f}% against everything on.")
    for warning in report.warnings or ():
        print(f"Warning: {warning}")
    for cell, harm in report.existing.harmful.items() if report.existing else ():
        print(f"Harm: the {harm.kind} of {cell} overloads {', '.join(harm.overloaded)}")
    for change in report.changes or ():
        before, now = (", ".join(side) or "always on" for side in (change.before, change.now))
        print(f"{change.cell}, {change.days} days: {before} -> {now}")
    if not report.standing.qos.met:
        print(f"Do not deploy it: it was short in {report.qos.shortfall_pct:.2f}% of periods.")
    return 0 if report.qos.met else 4


if __name__ == "__main__":
    sys.exit(main())
