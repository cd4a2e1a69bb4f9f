"""`tuned`: the best just-in-time rule that a search finds on training traffic."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.policies.consolidation import consolidate
from greenctl.studies.packet.policies.guard_margins import USUAL_MARGINS
from greenctl.studies.packet.policies.rules import Rule, deepest_levels, no_sleep, wake_on_arrival
from greenctl.studies.packet.policies.validator import Grade, Trial, Validator
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.measure import Measurement, RunLength, by_group, measure
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.arrays import Flags, Floats, Ints
from greenctl.support.progress import Progress, silent

TOLERANCES = (1.1, 1.3, 2.0, np.inf)
MOST_ROUNDS = 60
LATE_ALLOWANCE = 0.8


class Edit(NamedTuple):
    """New serving links for some users, or a new depth for one cell."""

    cells: list[int]
    users: Ints
    links: Ints
    depth: int | None = None


def _serving(initial: InitialState, serving_link: Ints) -> Ints:
    return initial.sim.links["cell"][np.arange(len(serving_link)), serving_link]


def _has_users(initial: InitialState, serving_link: Ints) -> Flags:
    return np.isin(np.arange(len(initial.sim.cells)), _serving(initial, serving_link))


def _edits(initial: InitialState, rule: Rule) -> Iterator[Edit]:
    """Yield the rule's neighbours: another depth, filling a cell, emptying it, one move."""
    sim, serving = initial.sim, _serving(initial, rule.serving_link)
    deepest = deepest_levels(initial, rule.serving_link, "wake")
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


def _like_depths(initial: InitialState, rule: Rule, serving_link: Ints) -> Ints:
    """Return safe depths for new links: for cells with users, no deeper than the rule goes."""
    dared = rule.depth[_has_users(initial, rule.serving_link)].max(initial=0)
    safe = deepest_levels(initial, serving_link)
    return np.where(_has_users(initial, serving_link), np.minimum(safe, dared), safe)


def _edited(initial: InitialState, rule: Rule, edits: list[Edit]) -> Rule:
    serving_link, depth = rule.serving_link.copy(), rule.depth.copy()
    for edit in edits:
        serving_link[edit.users] = edit.links
    safe = _like_depths(initial, rule, serving_link)
    for edit in edits:
        depth[edit.cells] = safe[edit.cells] if edit.depth is None else edit.depth
    return replace(rule, serving_link=serving_link, depth=depth)


def _late_by_cell(initial: InitialState, rule: Rule, measured: Measurement) -> Floats:
    """Return [C, group], with the groups of `by_group`."""
    late = np.zeros((len(rule.depth), 1 + len(initial.sim.sources)))
    cells = np.maximum(_serving(initial, rule.serving_link), 0)
    np.add.at(late, (cells, 1 + initial.sim.users["type"]), measured.late)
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


def _improve(validator: Validator, rule: Rule, progress: Progress) -> Rule:
    """Try many edits in each run, and keep those that make their own cells cheaper."""
    initial, length = validator.runs.initial, validator.length
    length = RunLength(length.slots, length.warmup)
    order = np.random.default_rng(validator.runs.seed)
    measured, untried = measure(validator.runs, rule, length), None
    for number in range(MOST_ROUNDS):
        progress("tuning the rule", number / MOST_ROUNDS, f"{measured.power_w:.4g} W")
        if untried is None:
            # Depths and whole cells first: they matter more than single users.
            untried = sorted(
                _edits(initial, rule),
                key=lambda one: (len(one.users) == 1) + 2 * order.random(),
            )
        edits, untried = _pick_apart(untried)
        if not edits:
            break
        proposal = _edited(initial, rule, edits)
        proposed = measure(validator.runs, proposal, length)
        saved_w = measured.cell_w - proposed.cell_w
        added_late = _late_by_cell(initial, proposal, proposed)
        added_late -= _late_by_cell(initial, rule, measured)
        spare = LATE_ALLOWANCE * validator.attainable * measured.group_packets
        spare -= by_group(initial, measured.late)
        kept = []
        for edit in sorted(edits, key=lambda one: -saved_w[one.cells].sum()):
            late = added_late[edit.cells].sum(axis=0)
            if saved_w[edit.cells].sum() > 1e-9 and (late <= np.maximum(spare, 0)).all():
                kept.append(edit)
                spare -= late
        if kept:
            rule, untried = _edited(initial, rule, kept), None
            is_same = len(kept) == len(edits)
            measured = proposed if is_same else measure(validator.runs, rule, length)
    return rule


def tune(
    initial: InitialState, seed: int, late_limit: float, progress: Progress = silent
) -> Trial[Rule]:
    """Search over association, depths and the guard's margins."""
    progress("tuning the rule", 0, "the first run ever also compiles the simulator")
    validator = Validator(initial, seed, Split.TRAINING, late_limit)

    def calibrated(rule: Rule) -> Trial[Rule]:
        return validator.tune_guard(validator.trial(rule))

    def best_of(trials: list[Trial[Rule]]) -> Trial[Rule]:
        return min(trials, key=lambda trial: trial.rank)

    strongest = replace(wake_on_arrival(initial), margins=USUAL_MARGINS)
    trials = [calibrated(strongest)]
    if initial.sim.cells["ssb_period"].any():
        trials.append(calibrated(replace(strongest, waits_for_last_ssb=False)))
    # Waking in time leaves no time to send, so tight deadlines may need lighter levels.
    has_users = _has_users(initial, strongest.serving_link)
    for cap in range(strongest.depth[has_users].max(initial=0) - 1, -1, -1):
        if best_of(trials).rank.grade != Grade.KEPT:
            depth = np.where(has_users, np.minimum(strongest.depth, cap), strongest.depth)
            trials.append(calibrated(replace(strongest, depth=depth)))
    first = best_of(trials).policy
    for tolerance in TOLERANCES:
        serving_link = consolidate(initial, tolerance)
        if not any(np.array_equal(serving_link, trial.policy.serving_link) for trial in trials):
            rule = replace(
                first, serving_link=serving_link, depth=_like_depths(initial, first, serving_link)
            )
            trial = validator.trial(rule)
            is_promising = trial.measured.power_w < best_of(trials).measured.power_w
            trials.append(validator.tune_guard(trial) if is_promising else trial)
    trials.append(calibrated(_improve(validator, best_of(trials).policy, progress)))
    trials += [validator.trial(wake_on_arrival(initial)), validator.trial(no_sleep(initial))]
    progress("tuning the rule", 1, "")
    return best_of(trials)
