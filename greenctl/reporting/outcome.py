"""What a study hands back to the workflow that ran it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from greenctl.reporting.report import Report

FIGURES = "figures.json"


@dataclass(frozen=True)
class Outcome:
    """A report, and the files that go beside it in a run folder."""

    report: Report
    files: Mapping[str, bytes] = field(default_factory=dict)
    """By file name: the policy, exports, and the data behind the figures."""
