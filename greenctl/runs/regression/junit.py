"""Test results as JUnit XML."""

from collections.abc import Sequence
from itertools import groupby
from xml.etree import ElementTree

from greenctl.reporting import diagnostics
from greenctl.runs.regression.text import measurements
from greenctl.runs.regression.verdicts import Verdict
from greenctl.support.wording import visible


def as_junit(verdicts: Sequence[Verdict]) -> str:
    """Return a suite for each file, with a case for each of its tests."""
    root = ElementTree.Element("testsuites", {"name": "greenctl"} | _totals(verdicts))
    for file, grouped in groupby(verdicts, key=lambda verdict: verdict.file):
        in_file, name = list(grouped), visible(file.as_posix())
        suite = ElementTree.SubElement(root, "testsuite", {"name": name} | _totals(in_file))
        suite.extend(_case(verdict, name) for verdict in in_file)
    ElementTree.indent(root)
    # As character references, these read the same in XML and are no command in a CI log.
    body = ElementTree.tostring(root, "unicode").replace("::", ":&#58;").replace("##[", "##&#91;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _totals(verdicts: Sequence[Verdict]) -> dict[str, str]:
    return {
        "tests": str(len(verdicts)),
        "failures": str(sum(verdict.status == "failed" for verdict in verdicts)),
        "errors": str(sum(verdict.status == "error" for verdict in verdicts)),
        "time": f"{sum(verdict.seconds for verdict in verdicts):.3f}",
    }


def _case(verdict: Verdict, file: str) -> ElementTree.Element:
    name, time = visible(verdict.name), f"{verdict.seconds:.3f}"
    case = ElementTree.Element("testcase", name=name, classname=file, file=file, time=time)
    if verdict.diagnostics:
        first = verdict.diagnostics[0]
        kind = "failure" if verdict.status == "failed" else "error"
        failure = ElementTree.SubElement(
            case, kind, message=visible(first.message), type=first.code
        )
        failure.text = diagnostics.render(verdict.diagnostics).plain
    if verdict.measured:
        output = ElementTree.SubElement(case, "system-out")
        output.text = "\n".join(map(visible, measurements(verdict)))
    return case
