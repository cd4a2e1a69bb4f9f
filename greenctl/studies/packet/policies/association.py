"""The part of the search behind `tuned` that moves users between cells and changes depths."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.policies.rules import Rule, deepest_levels
from greenctl.studies.packet.policies.validator import Validator
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.measure import Measurement, RunLength, by_group, measure
from greenctl.support.arrays import Flags, Floats, Ints

MOST_ROUNDS = 60
ROUNDS_TO_PAY, LEAST_GAIN = 12, 0.0005
"""It stops when that many rounds in a row have saved less than this share of the power."""
LATE_ALLOWANCE = 0.8


class Edit(NamedTuple):
    """New serving links for some users, or a new depth for one cell."""

    cells: list[int]
    users: Ints
    links: Ints
    depth: int | None = None


def _serving(initial: InitialState, serving_link: Ints) -> Ints:
    return initial.sim.links["cell"][np.arange(len(serving_link)), serving_link]


def has_users(initial: InitialState, serving_link: Ints) -> Flags:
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


def like_depths(initial: InitialState, rule: Rule, serving_link: Ints) -> Ints:
    """Return safe depths for new links: for cells with users, no deeper than the rule goes."""
    dared = rule.depth[has_users(initial, rule.serving_link)].max(initial=0)
    safe = deepest_levels(initial, serving_link)
    return np.where(has_users(initial, serving_link), np.minimum(safe, dared), safe)


def _edited(initial: InitialState, rule: Rule, edits: list[Edit]) -> Rule:
    serving_link, depth = rule.serving_link.copy(), rule.depth.copy()
    for edit in edits:
        serving_link[edit.users] = edit.links
    safe = like_depths(initial, rule, serving_link)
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


def _cell_costs(initial: InitialState, rule: Rule, measured: Measurement, price: float) -> Floats:
    """Return [C] each cell's power, less the worth of its users' throughput."""
    cells = np.maximum(_serving(initial, rule.serving_link), 0)
    throughput = np.bincount(cells, measured.part_throughput.sum(axis=0), len(rule.depth))
    return measured.cell_w - price * throughput / measured.slots


def improve(validator: Validator, rule: Rule, price: float) -> Rule:
    """Try many edits in each run, and keep those that make their own cells cheaper.

    `price` is the watts that a bit a slot of throughput is worth, for each file a slot.
    """
    initial, runs = validator.runs.initial, validator.runs
    length = RunLength(math.ceil(1.5 * validator.length.slots), validator.length.warmup)
    order = np.random.default_rng(runs.seed)
    measured, untried = measure(runs, rule, length), None
    gains_w = np.zeros(MOST_ROUNDS)
    for done in range(MOST_ROUNDS):
        lately_w = gains_w[max(done - ROUNDS_TO_PAY, 0) : done].sum()
        if done >= ROUNDS_TO_PAY and lately_w < LEAST_GAIN * measured.power_w:
            break
        if untried is None:
            # Depths and whole cells first: they matter more than single users.
            untried = sorted(
                _edits(initial, rule), key=lambda one: (len(one.users) == 1) + 2 * order.random()
            )
        edits, untried = _pick_apart(untried)
        if not edits:
            break
        proposal = _edited(initial, rule, edits)
        proposed = measure(runs, proposal, length)
        saved_w = _cell_costs(initial, rule, measured, price)
        saved_w -= _cell_costs(initial, proposal, proposed, price)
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
                gains_w[done] += saved_w[edit.cells].sum()
        if kept:
            rule, untried = _edited(initial, rule, kept), None
            measured = proposed if len(kept) == len(edits) else measure(runs, rule, length)
    return rule
