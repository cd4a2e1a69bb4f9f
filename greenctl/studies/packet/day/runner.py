"""The packet study over a day: evaluate a policy, or train one and evaluate it."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from greenctl.reporting.outcome import Outcome
from greenctl.reporting.saved_run import SavedRun, damaged
from greenctl.scenario.differences import differences
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.day.coupled.state import OFF
from greenctl.studies.packet.day.day_search import within
from greenctl.studies.packet.day.judge import Contender, PolicyOf
from greenctl.studies.packet.day.outcome import BASELINE, DayPolicy, day_outcome
from greenctl.studies.packet.day.planner import Planner
from greenctl.studies.packet.day.rules import RULES_FILE, DayRules
from greenctl.studies.packet.day.slot_policies import SlotTuning
from greenctl.studies.packet.day.switching import SwitchingLimits
from greenctl.studies.packet.learners.stored import POLICY_FILE, load_policy, store_policy
from greenctl.studies.packet.policies.rules import FIXED_RULES, Tunable
from greenctl.studies.packet.report import Training
from greenctl.studies.packet.runner import TRAINED_ON
from greenctl.study import PYTHON_POLICY
from greenctl.support.problems import InputError
from greenctl.support.progress import Progress, silent
from greenctl.support.wording import listed


def evaluate(
    scenario: Scenario, policy: str | SavedRun | Callable[..., Any], progress: Progress = silent
) -> Outcome:
    planner = Planner(scenario, progress)
    if isinstance(policy, SavedRun):
        return day_outcome(planner, _restore(planner, policy))
    if isinstance(policy, str):
        return day_outcome(planner, _fixed(planner, policy))

    from greenctl.studies.packet.envs.python_policies import kernel_policy

    tuning, late_share = SlotTuning.in_best_plan(planner), planner.limits.late_share
    own = _inside(
        PYTHON_POLICY, tuning, lambda _, t: kernel_policy(policy, tuning.rule(t), late_share)
    )
    return day_outcome(planner, replace(own, is_thread_safe=False))


def optimize(scenario: Scenario, algo: str, progress: Progress = silent) -> Outcome:
    planner = Planner(scenario, progress)
    return day_outcome(planner, _learn_rules(planner) if algo == "cart" else _train(planner, algo))


def _fixed(planner: Planner, name: str) -> DayPolicy:
    """Only `tuned` and `threshold` have a plan. The other rules leave every cell on."""
    if name == BASELINE:
        return DayPolicy(name, {})
    if name == "threshold":
        return DayPolicy(name, {"shutdown": Contender(planner.threshold[1])})
    if name == "tuned":
        return DayPolicy(name, _levers(SlotTuning.in_best_plan(planner)), _threshold(planner))
    rule = Contender(planner.all_on, lambda initial, _: FIXED_RULES[name](initial))
    return DayPolicy(name, {name: rule})


def _threshold(planner: Planner) -> dict[str, Contender]:
    return {"threshold": Contender(planner.threshold[1])}


def _tuned(tuning: SlotTuning) -> Contender:
    if not (tuning.has_levers or tuning.planner.is_flat):
        return Contender(tuning.plan)
    return Contender(tuning.plan, lambda _, period: tuning.rule(period))


def _levers(tuning: SlotTuning, policy_of: PolicyOf | None = None) -> dict[str, Contender]:
    """Return the plan's levers, and then those of the slots: `tuned`'s, or another policy's."""
    tuning.prepare()
    plan, top = tuning.plan, tuning.planner.all_on
    radios, levers = tuning.planner.networks.compiled.network.radios, {}
    if (plan == OFF).any():
        levers["shutdown"] = Contender(np.where(plan == OFF, OFF, top))
    if ((plan != OFF) & (plan != top)).any():
        levers["held states"] = Contender(plan)
    has = {
        "zoom": any(len(radio.zooms) > 1 for radio in radios),
        "adaptation": any(len(radio.points) > len(radio.zooms) for radio in radios),
        "sleep": any(len(radio.level_w) > 1 for radio in radios),
    }
    names = [name for name in has if has[name]]
    if policy_of is None and len(names) > 1 and has["sleep"]:
        depth = np.zeros(plan.shape[1], int)
        sleepless = Contender(plan, lambda _, period: replace(tuning.rule(period), depth=depth))
        levers[" and ".join(names[:-1])], names = sleepless, names[-1:]
    if policy_of or names or tuning.planner.is_flat:
        last = Contender(plan, policy_of) if policy_of else _tuned(tuning)
        levers[" and ".join(names) or "association"] = last
    return levers


def _inside(name: str, tuning: SlotTuning, policy_of: PolicyOf) -> DayPolicy:
    rivals = {**_threshold(tuning.planner), "tuned": _tuned(tuning)}
    return DayPolicy(name, _levers(tuning, policy_of), rivals)


def _learned(name: str, tuning: SlotTuning, policy: Tunable, content: bytes) -> DayPolicy:
    inside = _inside(name, tuning, lambda _, period: tuning.priced(policy, period))
    return replace(inside, files={POLICY_FILE: content})


def _train(planner: Planner, algo: str) -> DayPolicy:
    """Train one policy on a middling, a quiet and a busy period."""
    from greenctl.studies.packet.learners.train import train_learner
    from greenctl.studies.packet.learners.training import TrainingTask

    tuning = SlotTuning.in_best_plan(planner)
    first, *others = ((tuning.task(t), tuning.rule(t)) for t in tuning.typical_periods)
    settings = getattr(planner.scenario.optimizers, algo)
    work = TrainingTask(*first, tuple(others))
    policy, training = train_learner(algo, work, settings, planner.progress)
    return replace(_learned(algo, tuning, policy, store_policy(policy)), training=training)


def _learn_rules(planner: Planner) -> DayPolicy:
    from greenctl.studies.packet.day.cart import learn_rules, sample_loads_pct

    def search(shares: Any) -> Any:
        # A day passes each range of load twice, so one stretch of ranges is two windows.
        most_windows = planner.switching.most_windows
        limits = SwitchingLimits(min(most_windows, 1), 1, np.ones(len(shares)))
        return planner.search(shares, limits)

    started, networks = time.perf_counter(), planner.networks
    load_pct = sample_loads_pct(planner.shares, planner.seed)
    groups = networks.compiled.population.group_names
    rules = learn_rules(networks.steps, groups, load_pct, planner.offered_bps, search)
    training = Training(seconds=time.perf_counter() - started, steps=len(load_pct))
    return replace(_by_rules(planner, rules), training=training)


def _by_rules(planner: Planner, rules: DayRules) -> DayPolicy:
    """The rules make the plan, and the tuned rule acts inside it."""
    networks = planner.networks
    groups, steps = networks.compiled.population.group_names, networks.steps
    if set(groups) != set(rules.highest_load_pct):
        read = listed(rules.highest_load_pct)
        raise InputError(f"the rules read the load of {read}, but the groups are {listed(groups)}")
    load_pct = 100 * planner.shares[:, [groups.index(name) for name in rules.highest_load_pct]]
    plan = within(planner.switching, rules.plan(steps, load_pct.round(9)), steps.top)
    searched = SlotTuning.in_best_plan(planner)
    return DayPolicy(
        "cart",
        _levers(SlotTuning(planner, plan, searched)),
        {**_threshold(planner), "tuned": _tuned(searched)},
        files=rules.files(),
        rules=sum(1 for rule in rules.cells.values() for _ in rule.tree.rules()),
    )


def _restore(planner: Planner, saved: SavedRun) -> DayPolicy:
    name = saved.report.policy
    # Rules and learners are made for other loads than one day's.
    compared = {key: keys for key, keys in TRAINED_ON.items() if key != "day"}
    warnings = tuple(differences(planner.scenario, saved.scenario, compared))
    if RULES_FILE in saved.files:
        try:
            rules = DayRules.model_validate_json(saved.read(RULES_FILE))
        except ValidationError:
            raise damaged(saved.folder, f"{RULES_FILE} does not hold rules") from None
        return replace(_by_rules(planner, rules), warnings=warnings)
    if POLICY_FILE not in saved.files:
        raise InputError(f"the run `{saved.folder}` holds no policy that can act over a `day`")
    tuning, content = SlotTuning.in_best_plan(planner), saved.read(POLICY_FILE)
    typical = tuning.rule(tuning.typical_periods[0])
    policy = load_policy(content, typical, planner.limits.late_share)
    return replace(_learned(name, tuning, policy, content), warnings=warnings)
