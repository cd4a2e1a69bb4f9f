"""What `test` prints: text, JSON, and GitHub's annotations and step summary."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rich.text import Text

from greenctl.reporting import diagnostics, github
from greenctl.reporting.console import BAD, CAUTION, FAINT, GOOD, plain
from greenctl.runs.regression.expectations import shown
from greenctl.runs.regression.verdicts import Status, Verdict
from greenctl.support.wording import counted, visible

_MARKS: dict[Status, tuple[str, str]] = {
    "passed": ("PASS", GOOD),
    "failed": ("FAIL", BAD),
    "error": ("ERROR", BAD),
    "recorded": ("SAVED", CAUTION),
}


def summary(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdict.status for verdict in verdicts)
    parts = [f"{counts['passed']} passed", f"{counts['failed']} failed"]
    parts += [counted(counts["error"], "error")] if counts["error"] else []
    parts += [f"{counted(counts['recorded'], 'snapshot')} recorded"] if counts["recorded"] else []
    return ", ".join(parts)


def as_text(verdicts: Sequence[Verdict]) -> Text:
    lines = []
    for verdict in verdicts:
        mark, style = _MARKS[verdict.status]
        seconds = (f"  {verdict.seconds:.1f} s" if verdict.seconds else "", FAINT)
        lines.append(Text.assemble((f"{mark:<6}", style), plain(_title(verdict)), seconds))
        if verdict.diagnostics:
            lines += [diagnostics.render(verdict.diagnostics), Text()]
    lines.append(Text(summary(verdicts), GOOD if all(v.ok for v in verdicts) else BAD))
    return Text("\n").join(lines)


def as_json(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    counts = Counter(verdict.status for verdict in verdicts)
    tests = [
        {
            "file": str(verdict.file),
            "name": verdict.name,
            "status": verdict.status,
            "seconds": round(verdict.seconds, 3),
            "measured": verdict.measured,
            "diagnostics": [found.to_dict() for found in verdict.diagnostics],
        }
        for verdict in verdicts
    ]
    ok = all(verdict.ok for verdict in verdicts)
    return {"version": 1, "ok": ok, "counts": {key: counts[key] for key in _MARKS}, "tests": tests}


def as_github(verdicts: Sequence[Verdict]) -> str:
    lines = []
    for verdict in verdicts:
        lines.append(github.log_line(f"{_MARKS[verdict.status][0]:<6}{_title(verdict)}"))
        lines += [github.annotation(found, verdict.name) for found in verdict.diagnostics]
    return "\n".join([*lines, summary(verdicts)])


def as_markdown(verdicts: Sequence[Verdict]) -> str:
    """Return the step summary: a table with the failures first."""
    lines = [f"### greenctl test: {summary(verdicts)}", ""]
    lines += ["| Result | File | Test | Details |", "|---|---|---|---|"]
    for verdict in sorted(verdicts, key=lambda verdict: verdict.ok):
        details = [f"{found.place}: {found.message}" for found in verdict.diagnostics]
        cells = [_MARKS[verdict.status][0], _code(str(verdict.file)), _code(verdict.name)]
        cells.append("<br>".join(map(_code, details or measurements(verdict))))
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join([*lines, "", ""])


def measurements(verdict: Verdict) -> list[str]:
    return [f"{path} = {shown(value)}" for path, value in verdict.measured.items()]


def _title(verdict: Verdict) -> str:
    return f"{verdict.file}  {verdict.name}"


def _code(text: str) -> str:
    """Return a code span, in which Markdown reads no HTML, emoji or mention."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} " + visible(text).replace("|", "\\|") + f" {fence}"
