"""`tuned`: the best just-in-time rule that a search finds on training traffic."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.policies.consolidation import gather
from greenctl.studies.packet.policies.guard_margins import USUAL_CAUTION
from greenctl.studies.packet.policies.rules import Rule, deepest_levels, no_sleep, wake_on_arrival
from greenctl.studies.packet.policies.validator import Trial, Validator
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.measure import Measurement, RunLength, by_group, measure
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.arrays import Flags, Floats, Ints
from greenctl.support.progress import Progress, silent

TOLERANCES = (1.1, 1.3, 2.0, np.inf)
MOST_ROUNDS = 60
LATE_ALLOWANCE = 0.8


class Edit(NamedTuple):
    """New homes for some users, or a new depth for one cell."""

    cells: list[int]
    users: Ints
    links: Ints
    depth: int | None = None


def _serving(blueprint: InitialState, home: Ints) -> Ints:
    return blueprint.sim.links["cell"][np.arange(len(home)), home]


def _has_users(blueprint: InitialState, home: Ints) -> Flags:
    return np.isin(np.arange(len(blueprint.sim.cells)), _serving(blueprint, home))


def _edits(blueprint: InitialState, rule: Rule) -> Iterator[Edit]:
    """Yield the rule's neighbours: another depth, gathering on a cell, emptying it, one move."""
    sim, serving = blueprint.sim, _serving(blueprint, rule.home)
    deepest = deepest_levels(blueprint, rule.home, "wake")
    in_use = np.isin(sim.links["cell"], serving) & (sim.links["usable"] > 0)

    def moving(users: Ints, links: Ints) -> Edit:
        cells = {*serving[users].tolist(), *sim.links["cell"][users, links].tolist()}
        return Edit(sorted(cells), users, links)

    for cell, record in enumerate(sim.cells):
        reach = sim.reach[record["first_reach"] : record["end_reach"]]
        is_own = serving[reach["user"]] == cell
        own, others = reach["user"][is_own], reach[~is_own]
        for depth in (rule.depth[cell] + 1, rule.depth[cell] - 1):
            if len(own) and 0 <= depth <= deepest[cell]:
                yield Edit([cell], own[:0], own[:0], depth)
        if len(others) > 1:
            yield moving(others["user"], others["link"])
        elsewhere = in_use[own] & (sim.links["cell"][own] != cell)
        if len(own) > 1 and elsewhere.any(axis=1).all():
            yield moving(own, elsewhere.argmax(axis=1))
        users, links = others["user"][:, None], others["link"][:, None]
        for left, user, link in zip(serving[others["user"]].tolist(), users, links, strict=True):
            yield Edit([left, cell], user, link)


def _like_depths(blueprint: InitialState, rule: Rule, home: Ints) -> Ints:
    """Return safe depths for new homes: for cells with users, no deeper than the rule has dared."""
    dared = rule.depth[_has_users(blueprint, rule.home)].max(initial=0)
    safe = deepest_levels(blueprint, home)
    return np.where(_has_users(blueprint, home), np.minimum(safe, dared), safe)


def _edited(blueprint: InitialState, rule: Rule, edits: list[Edit]) -> Rule:
    home, depth = rule.home.copy(), rule.depth.copy()
    for edit in edits:
        home[edit.users] = edit.links
    safe = _like_depths(blueprint, rule, home)
    for edit in edits:
        depth[edit.cells] = safe[edit.cells] if edit.depth is None else edit.depth
    return replace(rule, home=home, depth=depth)


def _late_by_cell(blueprint: InitialState, rule: Rule, measured: Measurement) -> Floats:
    """Return [C, group], with the groups of `by_group`."""
    late = np.zeros((len(rule.depth), 1 + len(blueprint.sim.sources)))
    cells = np.maximum(_serving(blueprint, rule.home), 0)
    np.add.at(late, (cells, 1 + blueprint.sim.users["type"]), measured.late)
    late[:, 0] = late.sum(axis=1)
    return late


def _pick_apart(edits: list[Edit]) -> tuple[list[Edit], list[Edit]]:
    """Split off edits that share no cell, which one run can judge together."""
    taken: set[int] = set()
    picked: list[Edit] = []
    rest: list[Edit] = []
    for edit in edits:
        is_apart = taken.isdisjoint(edit.cells)
        (picked if is_apart else rest).append(edit)
        taken.update(edit.cells if is_apart else ())
    return picked, rest


def _improve(judge: Validator, rule: Rule, progress: Progress) -> Rule:
    """Try many edits in each run, and keep those that make their own cells cheaper."""
    blueprint, extent = judge.runs.blueprint, judge.extent
    extent = RunLength(extent.slots, extent.warmup)
    order = np.random.default_rng(judge.runs.seed)
    measured, untried = measure(judge.runs, rule, extent), None
    for number in range(MOST_ROUNDS):
        progress("tuning the rule", number / MOST_ROUNDS, f"{measured.power_w:.4g} W")
        if untried is None:
            # Depths and whole cells first: they matter more than single users.
            untried = sorted(
                _edits(blueprint, rule),
                key=lambda one: (len(one.users) == 1) + 2 * order.random(),
            )
        edits, untried = _pick_apart(untried)
        if not edits:
            break
        proposal = _edited(blueprint, rule, edits)
        proposed = measure(judge.runs, proposal, extent)
        saved_w = measured.cell_w - proposed.cell_w
        added_late = _late_by_cell(blueprint, proposal, proposed)
        added_late -= _late_by_cell(blueprint, rule, measured)
        spare = LATE_ALLOWANCE * judge.attainable * measured.group_packets
        spare -= by_group(blueprint, measured.late)
        kept = []
        for edit in sorted(edits, key=lambda one: -saved_w[one.cells].sum()):
            late = added_late[edit.cells].sum(axis=0)
            if saved_w[edit.cells].sum() > 1e-9 and (late <= np.maximum(spare, 0)).all():
                kept.append(edit)
                spare -= late
        if kept:
            rule, untried = _edited(blueprint, rule, kept), None
            is_same = len(kept) == len(edits)
            measured = proposed if is_same else measure(judge.runs, rule, extent)
    return rule


def tune(
    blueprint: InitialState, seed: int, late_limit: float, progress: Progress = silent
) -> Trial[Rule]:
    """Search over association, depths and the guard's caution."""
    progress("tuning the rule", 0, "the first run ever also compiles the simulator")
    judge = Validator(blueprint, seed, Split.TRAINING, late_limit)

    def calibrated(rule: Rule) -> Trial[Rule]:
        return judge.tune_guard(judge.trial(rule))

    def best_of(trials: list[Trial[Rule]]) -> Trial[Rule]:
        return min(trials, key=lambda trial: trial.rank)

    strongest = replace(wake_on_arrival(blueprint), caution=USUAL_CAUTION)
    trials = [calibrated(strongest)]
    if blueprint.sim.cells["ssb_period"].any():
        trials.append(calibrated(replace(strongest, waits_for_last_ssb=False)))
    # Waking in time leaves no time to send, so tight deadlines may need lighter levels.
    has_users = _has_users(blueprint, strongest.home)
    for cap in range(strongest.depth[has_users].max(initial=0) - 1, -1, -1):
        if best_of(trials).rank[0] > 0:
            depth = np.where(has_users, np.minimum(strongest.depth, cap), strongest.depth)
            trials.append(calibrated(replace(strongest, depth=depth)))
    first = best_of(trials).policy
    for tolerance in TOLERANCES:
        home = gather(blueprint, tolerance)
        if not any(np.array_equal(home, trial.policy.home) for trial in trials):
            rule = replace(first, home=home, depth=_like_depths(blueprint, first, home))
            trial = judge.trial(rule)
            is_promising = trial.measured.power_w < best_of(trials).measured.power_w
            trials.append(judge.tune_guard(trial) if is_promising else trial)
    trials.append(calibrated(_improve(judge, best_of(trials).policy, progress)))
    trials += [judge.trial(wake_on_arrival(blueprint)), judge.trial(no_sleep(blueprint))]
    progress("tuning the rule", 1, "")
    return best_of(trials)
