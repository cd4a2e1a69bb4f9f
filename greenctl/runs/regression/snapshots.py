"""Snapshots: a scenario's main figures in a file beside it, with the noise that each may have."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, Literal

from pydantic import ValidationError

from greenctl.runs.file_search import SNAPSHOT_SUFFIX
from greenctl.runs.regression import expectations
from greenctl.runs.run import Run, evaluation, optimization
from greenctl.scenario.diagnostics import ScenarioError, has_errors, locate, refusal
from greenctl.scenario.models.base import Count, Name, Section
from greenctl.scenario.models.runs import Expectation
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Node, Position, Source
from greenctl.scenario.shapes import shape_of
from greenctl.scenario.type_errors import type_problems
from greenctl.scenario.values import Reader
from greenctl.scenario.yaml_files import dump, read_source
from greenctl.scenario.yaml_tree import parse
from greenctl.studies import STUDIES, studies_in
from greenctl.study import SnapshotPlan
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import quoted

SEEDS = 6
"""How many seeds measure the noise of a sampled study's metrics."""
_SPREADS = 10.5
"""A new seed is this many sample deviations from the mean of six once in 5,000 (Student's t)."""
_INTERVALS = 3
"""Two runs of ten replications differ by this many 95% half-widths about once in 5,000."""
_LEAST_NOISE, _ROUNDING = 0.02, 1e-4
_POWER = "energy.mean_power_w"
_HEADER = "# Recorded by `greenctl test --update`. `greenctl test` fails when a figure drifts.\n"
UPDATE_HINT = "if the change is intended, record it with `greenctl test --update`"

Metrics = dict[Name, dict[Name, Expectation]]
"""By policy, and by the report's path."""
Reports = Mapping[str, list[dict[str, Any]]]
"""By policy: its reports, the one of the scenario's own seed first."""


class Snapshot(Section):
    """What a snapshot file holds."""

    version: Literal[1]
    seed: Count
    at_any_seed: Metrics
    at_this_seed: Metrics = {}
    """Tighter: a seed also places users, so the same one leaves only the noise of the traffic."""


@dataclass(frozen=True)
class Recorded:
    """A snapshot, and the text that it was read from."""

    snapshot: Snapshot
    tree: Node

    def drift(self, seed: int, reports: Reports) -> Iterator[Problem]:
        """Yield each figure that has moved further than noise explains."""
        sections = {"at_any_seed": self.snapshot.at_any_seed}
        if seed == self.snapshot.seed:
            sections["at_this_seed"] = self.snapshot.at_this_seed
        for policy in sorted(reports.keys() ^ self.snapshot.at_any_seed.keys()):
            fact = "is not recorded" if policy in reports else "no longer applies"
            yield Problem(
                "snapshot", ("at_any_seed", policy), f"{quoted(policy)} {fact}", UPDATE_HINT
            )
        drifted: dict[KeyPath, Problem] = {}
        for section, figures in sections.items():
            for policy in (policy for policy in figures if policy in reports):
                path = (section, policy)
                for found in expectations.failures(path, figures[policy], reports[policy][0]):
                    message = f"under {policy}, {found.message}"
                    drifted[found.path[1:]] = Problem("snapshot", found.path, message, UPDATE_HINT)
        yield from drifted.values()


def snapshot_path(scenario_file: Path) -> Path:
    return scenario_file.with_name(scenario_file.stem + SNAPSHOT_SUFFIX)


def runs(scenario: Scenario, recorded: Recorded | None) -> dict[str, list[Run]]:
    """Return the runs that a snapshot is recorded from, or checked against, by policy."""
    planned = {}
    for study in studies_in(scenario):
        seeds = SEEDS if recorded is None and study.snapshot.is_sampled else 1
        seeded = [scenario] + [_reseeded(scenario, offset) for offset in range(1, seeds)]
        for policy in study.snapshot.policies:
            planned[policy] = [evaluation(each, policy, study.name) for each in seeded]
        for algo in study.snapshot.algos:
            if recorded is None or algo in recorded.snapshot.at_any_seed:
                planned[algo] = [optimization(scenario, algo, study.name)]
    return planned


def _reseeded(scenario: Scenario, offset: int) -> Scenario:
    simulation = scenario.simulation.model_copy(update={"seed": scenario.simulation.seed + offset})
    return scenario.model_copy(update={"simulation": simulation})


def read(path: Path) -> Recorded:
    """Read a snapshot file. Raises ScenarioError."""
    try:
        tree = parse(read_source(path))
    except OSError as error:
        start = Position(Source(str(path), path.parent))
        raise refusal(start, "missing-file", f"cannot read it: {error.strerror}") from None
    reader = Reader()
    try:
        snapshot = Snapshot.model_validate(reader.value(tree, shape_of(Snapshot)))
    except ValidationError as error:
        problems = reader.problems + type_problems(error, tree)
    else:
        problems = reader.problems
        for section in ("at_any_seed", "at_this_seed"):
            for policy, expected in getattr(snapshot, section).items():
                problems += expectations.check((section, policy), expected, None)
        if not has_errors(problems):
            return Recorded(snapshot, tree)
    hint = "record the snapshot again with `greenctl test --update`"
    damage = Problem("snapshot", problems[0].path, f"damaged snapshot: {problems[0].message}", hint)
    raise ScenarioError(locate(tree, damage))


def record(scenario: Scenario, reports: Reports) -> bytes:
    """Return the snapshot file for these reports."""
    any_seed: dict[str, dict[str, Any]] = {}
    this_seed: dict[str, dict[str, Any]] = {}
    for policy, each in reports.items():
        plan = STUDIES[each[0]["study"]].snapshot
        any_seed[policy] = _metrics(plan, policy, each, scenario)
        met = {"qos.met": {"equals": each[0]["qos"]["met"]}}
        if policy in plan.algos:  # another seed may train it a little otherwise
            power = each[0]["energy"]["mean_power_w"]
            this_seed[policy] = any_seed[policy] | met
            any_seed[policy] = {_POWER: _about(power, _LEAST_NOISE * power)}
            continue
        if len(each) == 1:
            any_seed[policy] |= met
            continue
        power, interval = (
            each[0]["energy"]["mean_power_w"],
            each[0]["energy"].get("mean_power_ci95_w"),
        )
        noise = any_seed[policy][_POWER]["tolerance"]
        if interval is not None:
            noise = min(noise, max(_INTERVALS * interval, _ROUNDING * power))
        this_seed[policy] = {_POWER: _about(power, noise)} | met
    values = {"version": 1, "seed": scenario.simulation.seed, "at_any_seed": any_seed}
    return _HEADER.encode() + dump(values | ({"at_this_seed": this_seed} if this_seed else {}))


def _metrics(
    plan: SnapshotPlan, policy: str, reports: list[dict[str, Any]], scenario: Scenario
) -> dict[str, Any]:
    metrics: dict[str, Any] = {}
    limits = plan.limits(scenario)
    for path in (_POWER, "energy.no_sleep_power_w", *plan.metrics):
        values = [expectations.value_at(report, path) for report in reports]
        if None in values:
            continue
        mean = fmean(values)
        noise = _ROUNDING * abs(mean)
        if len(values) > 1:
            # Late packets come in rare bursts: six seeds may see none where the next sees some.
            least = limits[path] / 2 if path in limits else _LEAST_NOISE * abs(mean)
            noise = max(_SPREADS * stdev(values), least)
        about = _about(mean, max(noise, 1e-9))
        if policy not in plan.searched or path not in plan.metrics:
            metrics[path] = about
        elif path in limits:
            metrics[path] = {"max": max(limits[path], float(f"{sum(about.values()):.3g}"))}
    return metrics


def _about(value: float, tolerance: float) -> dict[str, float]:
    """Round to the digits that the tolerance leaves meaning to."""
    digits = 1 - math.floor(math.log10(tolerance))
    return {"about": round(value, digits), "tolerance": round(tolerance, digits)}
