"""From a scenario and what is asked of it to the runs of a comparison or a sweep, all checked."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from greenctl.runs.checks import Loaded, load_tree
from greenctl.runs.named_runs import named_run
from greenctl.runs.provenance import InputWatch
from greenctl.runs.run import Run, evaluation, optimization
from greenctl.runs.sweeps.axes import SEED, Axis, Step, axis_from_values, front_axis
from greenctl.runs.sweeps.report import Kind, Value
from greenctl.scenario import limits
from greenctl.scenario.changes import Change, split_path
from greenctl.scenario.diagnostics import Diagnostic, ScenarioError, as_errors
from greenctl.scenario.loader import tree_of
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Node
from greenctl.scenario.values import data_paths
from greenctl.studies import FIXED_POLICIES, STUDIES, studies_in
from greenctl.support.problems import InputError
from greenctl.support.progress import Progress, silent
from greenctl.support.wording import quoted, suggestion


@dataclass(frozen=True)
class Request:
    """What to run."""

    kind: Kind
    changes: Sequence[Change] = ()
    axes: Sequence[Axis] = ()
    seeds: int | Axis | None = None
    """How many, from the scenario's own on, or which."""
    policies: Sequence[str | Callable[..., Any]] = ()
    algos: Sequence[str] = ()
    variants: Sequence[str] = ()
    fixed: bool = False
    """Add every fixed policy of the study."""
    study: str | None = None
    pareto: bool = False
    against: str | None = None
    strict: bool = False


@dataclass(frozen=True)
class GridPoint:
    name: str
    values: dict[str, Value]
    run: Run


@dataclass(frozen=True)
class Grid:
    """Checked runs: by the axes' values, then by contender, then by seed."""

    kind: Kind
    scenario: Scenario
    points: list[GridPoint]
    against: str | None
    warnings: list[Diagnostic]
    inputs: InputWatch


@dataclass(frozen=True)
class _Contender:
    name: str
    policy: str | Callable[..., Any] | None = None
    algo: str | None = None
    """With neither, `name` is one of the file's variants."""

    def plan(
        self, written: Node, changes: Sequence[Change], base: Scenario, study: str | None
    ) -> Run:
        if self.policy is not None:
            return evaluation(base, self.policy, study)
        if self.algo is not None:
            return optimization(base, self.algo, study)
        if self.name not in base.variants:
            hint = suggestion(self.name, base.variants) or "it has no `variants`"
            raise InputError(f"the scenario has no variant {quoted(self.name)}: {hint}")
        return named_run(written, changes, base, "variants", self.name).plan()


def plan_grid(written: Node, request: Request, progress: Progress = silent) -> Grid:
    """Check every point. Raises InputError, with the problems of all the points."""
    axes, seeds = _split_seeds(request)
    first = [change for axis in axes for change in axis.steps[0].changes]
    scenario = load_tree(written, [*request.changes, *first]).scenario
    contenders = _contenders(scenario, request)
    study = contenders[0].plan(written, [*request.changes, *first], scenario, request.study).study
    against, trade_off = _against(request, study), STUDIES[study].trade_off
    if against and not axes:
        axes = [front_axis(*trade_off.axis(scenario, trade_off.costs[against]))]
    total = math.prod(len(axis.steps) for axis in axes)
    _check_size(total * len(contenders) * (seeds if isinstance(seeds, int) else len(seeds.steps)))
    seed_steps = _seed_steps(scenario, seeds)
    points: list[GridPoint] = []
    warnings: dict[tuple[str, str], Diagnostic] = {}
    errors: dict[Diagnostic, None] = {}
    for index, steps in enumerate(product(*(axis.steps for axis in axes))):
        progress("checking", index / total, "")
        values = {axis.path: step.value for axis, step in zip(axes, steps, strict=True)}
        changes = [*request.changes, *(change for step in steps for change in step.changes)]
        try:
            by_seed = [[*changes, *step.changes] for step in seed_steps]
            loaded = [load_tree(written, each) for each in by_seed]
            points += _points(written, by_seed, loaded, contenders, values, request.study)
            warnings = {(w.code, w.path): w for each in loaded for w in each.warnings} | warnings
        except ScenarioError as error:
            errors |= dict.fromkeys(d for d in error.diagnostics if d.severity == "error")
            if len(errors) >= limits.DIAGNOSTICS:
                break
    if errors or (request.strict and warnings):
        raise ScenarioError(*errors, *as_errors(warnings.values() if request.strict else ()))
    read = {path for point in points for path in data_paths(tree_of(point.run.scenario)).values()}
    return Grid(request.kind, scenario, points, against, list(warnings.values()), InputWatch(read))


def _points(
    written: Node,
    by_seed: Sequence[Sequence[Change]],
    loaded: Sequence[Loaded],
    contenders: Sequence[_Contender],
    values: dict[str, Value],
    study: str | None,
) -> Iterator[GridPoint]:
    for contender in contenders:
        for changes, each in zip(by_seed, loaded, strict=True):
            run = contender.plan(written, changes, each.scenario, study)
            yield GridPoint(contender.name, values, run)


def _split_seeds(request: Request) -> tuple[list[Axis], int | Axis]:
    """Return the axes apart from the seed's, and the seeds, however those were asked for."""
    stated = [*request.axes, *([] if request.seeds is None else [request.seeds])]
    by_path: dict[object, int | Axis] = {}
    for axis in stated:
        path = SEED if isinstance(axis, int) else axis.path
        if (keys := split_path(path) or path) in by_path:
            raise InputError(f"{quoted(path)} is varied twice: list all its values in one place")
        by_path[keys] = axis
    seeds = by_path.pop(split_path(SEED), 1)
    return [axis for axis in by_path.values() if isinstance(axis, Axis)], seeds


def _seed_steps(scenario: Scenario, seeds: int | Axis) -> Sequence[Step]:
    if isinstance(seeds, Axis):
        return seeds.steps
    own = scenario.simulation.seed
    if seeds == 1:  # so that a variant may state a seed of its own
        return [Step(own, ())]
    return axis_from_values(SEED, range(own, own + seeds)).steps


def _check_size(runs: int) -> None:
    if runs > limits.SWEEP_RUNS:
        raise InputError(f"that is {runs:,} runs, and the limit is {limits.SWEEP_RUNS:,}")


def _contenders(scenario: Scenario, request: Request) -> list[_Contender]:
    policies, algos, variants = list(request.policies), list(request.algos), request.variants
    # In a comparison, a learner that is named alone is set beside the fixed policies.
    fixed = request.fixed or (request.kind == "compare" and algos and not (policies or variants))
    if not (policies or algos or variants or fixed):
        if request.pareto:
            name = STUDIES[_study(scenario, request)].trade_off.follows_limit
            (policies if name in FIXED_POLICIES else algos).append(name)
        else:
            variants, fixed = list(scenario.variants), not scenario.variants
    if fixed:
        policies[:0] = STUDIES[_study(scenario, request)].policies_for(scenario)
    contenders = [
        *(_Contender(name) for name in variants),
        *(_Contender(_name_of(policy), policy=policy) for policy in policies),
        *(_Contender(name, algo=name) for name in algos),
    ]
    return _named_apart(list(dict.fromkeys(contenders)))


def _name_of(policy: str | Callable[..., Any]) -> str:
    if callable(policy):
        return getattr(policy, "__name__", type(policy).__name__)
    return Path(policy).name or policy


def _named_apart(contenders: list[_Contender]) -> list[_Contender]:
    names = [contender.name for contender in contenders]

    def renamed(one: _Contender) -> _Contender:
        if one.policy is None and one.algo is None:
            return one
        if callable(one.policy):
            return _Contender(f"{one.name} {contenders.index(one) + 1}", one.policy)
        is_folder = one.policy is not None and one.policy not in FIXED_POLICIES
        name = f"run {one.policy}" if is_folder else f"plain {one.name}"
        return _Contender(name, one.policy, one.algo)

    return [renamed(one) if names.count(one.name) > 1 else one for one in contenders]


def _study(scenario: Scenario, request: Request) -> str:
    """Return the study that was asked for, or the first that has the optimizer that was."""
    if request.algos or request.study:
        return optimization(scenario, next(iter(request.algos), None), request.study).study
    if not studies_in(scenario):
        raise InputError("the scenario has no traffic, demand or counters to run a policy on")
    return studies_in(scenario)[0].name


def _against(request: Request, study: str) -> str | None:
    known = list(STUDIES[study].trade_off.costs)
    if request.against is None:
        return known[0] if request.pareto else None
    if request.against not in known:
        hint = suggestion(request.against, known)
        raise InputError(f"the {study} study has no {quoted(request.against)}: {hint}")
    return request.against
