"""A test's `expect`: whether it makes sense, and whether a report meets it."""

from collections.abc import Iterator, Mapping
from typing import Any

from greenctl.scenario.changes import split_path
from greenctl.scenario.diagnostics import path_text
from greenctl.scenario.models.runs import Expectation
from greenctl.scenario.shapes import Shape, shape_of
from greenctl.scenario.values import FLAGS, number
from greenctl.studies import STUDIES
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import quoted, suggestion

Expectations = Mapping[str, Expectation]
_LIMITED = ("late_pct", "shortfall_pct", "worst_cell_shortfall_pct")


def check(
    at: KeyPath, expect: Expectations, study: str | None, verifies: bool = False
) -> Iterator[Problem]:
    """Yield what is wrong with the expectations at a path, before anything is run."""
    if not expect:
        hint = "such as `energy.mean_power_w: {max: 1.6}`"
        yield Problem("bad-expectation", at, "nothing is expected", hint)
    for text, expectation in expect.items():
        path = (*at, text)
        if flaw := _flaw(expectation):
            yield Problem("bad-expectation", path, flaw)
        if (keys := split_path(text)) is None:
            yield Problem("unknown-report-path", path, f"{quoted(text)} is not a path")
        elif study is not None:
            model = STUDIES[study].verification_model() if verifies else None
            yield from _check_path(shape_of(model or STUDIES[study].report_model()), keys, path)


def _flaw(expected: Expectation) -> str | None:
    tolerances = (expected.tolerance, expected.rel_tolerance_pct)
    if expected.about is None and tolerances != (None, None):
        return "a tolerance needs `about`"
    if expected.about is not None and tolerances.count(None) != 1:
        return "`about` needs either `tolerance` or `rel_tolerance_pct`"
    if (expected.min, expected.max, expected.equals, expected.about).count(None) == 4:
        return "give `min`, `max`, `equals` or `about`"
    if expected.min is not None and expected.max is not None and expected.min > expected.max:
        return "`min` is above `max`, so nothing can pass"
    return None


def _check_path(shape: Shape, keys: tuple[str, ...], path: KeyPath) -> Iterator[Problem]:
    for depth, key in enumerate(keys):
        inside = shape.fields.get(key) or shape.named or (shape.item if key.isdigit() else None)
        if inside is None:
            yield _unknown(keys, depth, list(shape.fields), path)
            return
        shape = inside


def _unknown(keys: tuple[str, ...], depth: int, known: list[str], path: KeyPath) -> Problem:
    message = f"the report has no {quoted(path_text(keys[: depth + 1]))}"
    return Problem("unknown-report-path", path, message, suggestion(keys[depth], known))


def failures(at: KeyPath, expect: Expectations, report: dict[str, Any]) -> Iterator[Problem]:
    """Yield each expectation that a report does not meet."""
    for text, expectation in expect.items():
        path, keys = (*at, text), split_path(text) or ()
        depth, value = _descend(report, keys)
        if depth < len(keys):
            yield _unknown(keys, depth, list(_inside(value)), path)
        else:
            for miss in _misses(expectation, value):
                yield Problem("expectation", path, f"{text} {miss}")


def unexpected_qos_miss(
    at: KeyPath, expect: Expectations, report: dict[str, Any]
) -> Iterator[Problem]:
    """Yield a failure if the run misses QoS, and nothing is expected of the limit it broke."""
    qos = report["qos"]
    stated = {keys[-1] for keys in map(split_path, expect) if keys and keys[0] == "qos"}
    speaks_of_harm = any(text.startswith("verification.harmed") for text in expect)
    if not qos["met"] and not stated & {"met", *_LIMITED} and not speaks_of_harm:
        figures = ", ".join(f"qos.{key} is {shown(qos[key])}" for key in _LIMITED if key in qos)
        hint = "if that is intended, expect `qos.met: {equals: false}`"
        yield Problem(
            "qos-missed", at, f"the run misses QoS: {figures or 'qos.met is false'}", hint
        )


def value_at(report: dict[str, Any], path: str) -> Any:
    """Return a report's value, or None if it has no such path."""
    keys = split_path(path) or ()
    depth, value = _descend(report, keys)
    return value if depth == len(keys) else None


def _descend(value: Any, keys: tuple[str, ...]) -> tuple[int, Any]:
    """Return how many of the keys exist, and the value that they lead to."""
    for depth, key in enumerate(keys):
        if key not in _inside(value):
            return depth, value
        value = _inside(value)[key]
    return len(keys), value


def _inside(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(index): item for index, item in enumerate(value)}
    return value if isinstance(value, dict) else {}


def shown(value: Any) -> str:
    """Return a report's value as a message shows it."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _misses(expected: Expectation, value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        yield f"is not one value: {suggestion('', _inside(value)) or 'it is empty'}"
        return
    found = f"is {shown(value)}"
    if expected.equals is not None and not _equal(expected.equals, value):
        exact = f"is {value!r}" if isinstance(value, float) else found
        yield f"{exact}, expected {expected.equals}"
    if (expected.min, expected.max, expected.about) == (None, None, None):
        return
    if isinstance(value, bool) or not isinstance(value, int | float):
        yield f"{found}, which is not a number: use `equals`"
        return
    if expected.min is not None and not value >= expected.min:
        yield f"{found}, expected at least {expected.min:.10g} ({distance(value, expected.min)})"
    if expected.max is not None and not value <= expected.max:
        yield f"{found}, expected at most {expected.max:.10g} ({distance(value, expected.max)})"
    if (about := expected.about) is not None:
        allowed = expected.tolerance or abs(about) * (expected.rel_tolerance_pct or 0) / 100
        if not abs(value - about) <= allowed:
            yield f"{found}, expected {about:.10g} ± {allowed:.4g} ({distance(value, about)})"


def distance(value: float, reference: float) -> str:
    """Return how far a value is from what it should be."""
    gap = abs(value - reference)
    share = f", or {100 * gap / abs(reference):.3g}%" if reference else ""
    return f"{gap:.4g} {'above' if value > reference else 'below'}{share}"


def _equal(text: str, value: Any) -> bool:
    if isinstance(value, bool):
        return FLAGS.get(text.lower()) is value
    return text == value if isinstance(value, str) else number(text) == value
