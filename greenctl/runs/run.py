"""One run: a scenario under a policy or an optimizer, in the study that has it."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from greenctl.reporting.outcome import Outcome
from greenctl.reporting.saved_run import SavedRun
from greenctl.runs.run_folder import open_run
from greenctl.scenario.diagnostics import located_in
from greenctl.scenario.loader import tree_of
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies import FIXED_POLICIES, STUDIES, algos_of, policies_of, studies_in
from greenctl.study import VERIFY, Runner, Study, Trial
from greenctl.support.problems import InputError
from greenctl.support.progress import Progress, silent
from greenctl.support.wording import listed, quoted, suggestion

Policy = str | PathLike[str] | SavedRun | Callable[..., Any]
"""A fixed policy's name, a saved run or its folder, or a Python policy for the packet study."""


@dataclass(frozen=True)
class Run:
    """A run that is known to fit its scenario. It can be sent to another process."""

    scenario: Scenario
    study: str
    policy: str | SavedRun | Callable[..., Any] | None = None
    algo: str | None = None
    trial: Trial | None = None

    def load_study(self) -> Runner:
        return STUDIES[self.study].runner()

    def perform(self, progress: Progress = silent) -> Outcome:
        """Run it. Raises InputError, with positions where the scenario is the cause."""
        with located_in(tree_of(self.scenario)):
            if self.trial is not None:
                return STUDIES[self.study].verify(self.scenario, self.trial)
            if self.algo is not None:
                return self.load_study().optimize(self.scenario, self.algo, progress)
            return self.load_study().evaluate(self.scenario, self.policy, progress)


def optimization(scenario: Scenario, algo: str | None = None, study: str | None = None) -> Run:
    """Plan a training, by default with the scenario's first optimizer. Raises InputError."""
    supported = algos_of(scenario)
    if algo is None:
        algo = _choose(scenario, list(STUDIES.values()), study, "optimizing", supported).algos[0]
    algo = algo.lower()
    having = [candidate for candidate in STUDIES.values() if algo in candidate.algos]
    if not having:
        raise InputError(f"there is no optimizer {quoted(algo)}: {suggestion(algo, supported)}")
    chosen = _choose(scenario, having, study, quoted(algo), supported, algo)
    return Run(scenario, chosen.name, algo=algo)


def evaluation(scenario: Scenario, policy: Policy, study: str | None = None) -> Run:
    """Plan an evaluation. Raises InputError."""
    supported = policies_of(scenario)
    if isinstance(policy, str) and policy in FIXED_POLICIES:
        having = [candidate for candidate in STUDIES.values() if policy in candidate.policies]
        chosen = _choose(scenario, having, study, quoted(policy), supported, policy)
        return Run(scenario, chosen.name, policy)
    if callable(policy):
        having = [candidate for candidate in STUDIES.values() if candidate.takes_functions]
        chosen = _choose(scenario, having, study, "a Python policy", supported)
        return Run(scenario, chosen.name, policy)
    if isinstance(policy, str) and not names_a_folder(policy, Path(policy)):
        hint = suggestion(policy, supported)
        if policy in algos_of(scenario):
            hint = f"train it with `optimize --algo {policy}`, then name the run's folder"
        raise InputError(f"{quoted(policy)} is neither a fixed policy nor a run's folder: {hint}")
    saved = policy if isinstance(policy, SavedRun) else open_run(policy)
    if saved.report.policy == VERIFY:
        raise InputError(f"`{saved.folder}` is the result of `verify`, and holds no policy")
    having = [STUDIES[saved.report.study]]
    chosen = _choose(scenario, having, study, f"the run `{saved.folder}`", supported)
    is_fixed = saved.report.policy in chosen.policies
    return Run(scenario, chosen.name, saved.report.policy if is_fixed else saved)


def verification(
    scenario: Scenario,
    since: str,
    until: str | None = None,
    plan: str | PathLike[str] | SavedRun | None = None,
) -> Run:
    """Plan the verification of a change. `plan` is the run that was deployed. Raises InputError."""
    having = [study for study in STUDIES.values() if study.verification_model()]
    chosen = _choose(scenario, having, None, quoted(VERIFY), policies_of(scenario))
    saved = plan if isinstance(plan, SavedRun | None) else open_run(plan)
    return Run(scenario, chosen.name, trial=Trial(since, until, saved))


def names_a_folder(policy: str, resolved: Path) -> bool:
    """Tell whether a policy that is not a fixed one is meant as a folder, or is a slip."""
    try:
        return "/" in policy or "\\" in policy or resolved.exists()
    except OSError:
        return False


def _choose(
    scenario: Scenario,
    having: list[Study],
    asked: str | None,
    what: str,
    supported: list[str],
    name: str | None = None,
) -> Study:
    if asked is not None:
        if asked not in STUDIES:
            raise InputError(f"there is no study {quoted(asked)}: {suggestion(asked, STUDIES)}")
        if STUDIES[asked] not in having:
            raise InputError(f"{what} is not part of the {asked} study")
        having = [STUDIES[asked]]
    present = [study for study in studies_in(scenario) if study in having]
    lacking = [name and study.lacks(scenario, name) for study in present]
    for study, lack in zip(present, lacking, strict=True):
        if not lack:
            return study
    absent = (study.needs for study in having if study not in present)
    needs = ", or ".join([*filter(None, lacking), *absent])
    raise InputError(f"{what} needs {needs}; this scenario supports {listed(supported)}")
