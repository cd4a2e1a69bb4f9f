"""Checks of RRC chains, of the groups that hold bearers, and of CART's settings."""

import math
from collections import defaultdict
from collections.abc import Iterator

from greenctl.scenario.models.rrc import FIRST_CONNECTED, Rrc
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.users import UeGroup
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import counted, quoted

MOST_CONNECTED_STATES = 32
MOST_BEARERS_HELD = 100
_ROUNDING = 1e-6


def check(scenario: Scenario) -> Iterator[Problem]:
    sound: dict[str, Rrc] = {}
    for name, ue_type in scenario.ue_types.items():
        if (rrc := ue_type.rrc) is not None:
            path = ("ue_types", name, "rrc")
            found = list(_form(path, rrc)) or list(_rows(path, rrc)) or list(_settles(path, rrc))
            yield from found
            if all(problem.severity == "warning" for problem in found):
                sound[name] = rrc
    cut_at: set[tuple[str, int]] = set()
    for name, group in scenario.ue_groups.items():
        yield from _count_range(("ue_groups", name, "count_range"), group)
        if group.bearers is not None:
            yield from _bearers(("ue_groups", name, "bearers"), group.bearers)
            yield from _chains_of(("ue_groups", name), group, scenario, sound, cut_at)
    yield from _measured_settings(scenario)


def _state_name(state: int) -> str:
    return ("idle", "inactive")[state] if state < FIRST_CONNECTED else f"connected {state - 1}"


def _form(path: KeyPath, rrc: Rrc) -> Iterator[Problem]:
    if rrc.connected_states > MOST_CONNECTED_STATES:
        message = f"the chain has more than the limit of {MOST_CONNECTED_STATES} connected states"
        yield Problem("limit", path, message)
    elif rrc.matrix is None:
        if rrc.attach is None:
            yield Problem("rrc-form", path, "the chain needs `attach`, or else a `matrix`")
        if len(rrc.add_bearer) != len(rrc.drop_bearer):
            counts = f"{len(rrc.add_bearer)} and {len(rrc.drop_bearer)}"
            message = f"`add_bearer` and `drop_bearer` have {counts} entries"
            yield Problem("rrc-form", path, message, "each needs one for every further state")
    elif named := [key for key, value in rrc if key != "matrix" and value not in (None, [])]:
        message = f"{quoted(named[0])} is stated beside `matrix`, which already holds it"
        yield Problem("rrc-form", (*path, named[0]), message, "remove one; `null` removes a key")
    elif rrc.connected_states < 1:
        message = "the matrix needs rows for idle, inactive and at least one connected state"
        yield Problem("rrc-form", (*path, "matrix"), message)
    else:
        for index, row in enumerate(rrc.matrix):
            if len(row) != len(rrc.matrix):
                message = f"this row has {len(row)} entries, and the matrix {len(rrc.matrix)} rows"
                yield Problem("rrc-form", (*path, "matrix", index), message, "it must be square")


def _rows(path: KeyPath, rrc: Rrc) -> Iterator[Problem]:
    if rrc.matrix is not None:
        for state, total in enumerate(map(math.fsum, rrc.matrix)):
            if abs(total - 1) > _ROUNDING:
                message = f"the row for {_state_name(state)} sums to {total:.7g}, not to 1"
                hint = "a row holds the probabilities of where a user is one step later"
                yield Problem("rrc-row-sum", (*path, "matrix", state), message, hint)
        return
    leaving: dict[int, float] = defaultdict(float)
    for (state, _), probability in rrc.moves(FIRST_CONNECTED + rrc.connected_states).items():
        leaving[state] += probability
    for state, total in leaving.items():
        if total > 1 + _ROUNDING:
            message = f"the probabilities of leaving {_state_name(state)} sum to {total:.7g}"
            yield Problem("rrc-row-sum", path, message, "together they may be at most 1")


def _settles(path: KeyPath, rrc: Rrc) -> Iterator[Problem]:
    recurrent = rrc.recurrent_states(FIRST_CONNECTED + rrc.connected_states)
    if not recurrent:
        message = (
            "the chain has no single stationary distribution: "
            "no state can be reached from all the others"
        )
        hint = "give each state that traps its users a way out"
        yield Problem("rrc-not-stationary", path, message, hint)
    elif recurrent[-1] < FIRST_CONNECTED:
        message = f"these users end up {_state_name(recurrent[-1])} for good, with no bearer"
        yield Problem("rrc-never-connects", path, message, "give them a way to connect", "warning")


def _count_range(path: KeyPath, group: UeGroup) -> Iterator[Problem]:
    if (counts := group.count_range) is None:
        return
    if counts.min > counts.max:
        message = f"`min` ({counts.min:,}) is above `max` ({counts.max:,})"
        yield Problem("count-range", (*path, "min"), message, "swap them")


def _bearers(path: KeyPath, bearers: list[dict[str, int]]) -> Iterator[Problem]:
    if not any(bearers):
        hint = "list what a user holds in each connected state, as in `[{macro: 1}, {macro: 2}]`"
        yield Problem("no-bearers", path, "`bearers` names no cell", hint)
    for state, held in enumerate(bearers):
        for cell, count in held.items():
            if count > MOST_BEARERS_HELD:
                message = f"one user may hold at most {MOST_BEARERS_HELD} bearers on a cell"
                hint = "make each bearer larger with `bearer.resource_elements`"
                yield Problem("limit", (*path, state, cell), message, hint)


def _chains_of(
    path: KeyPath,
    group: UeGroup,
    scenario: Scenario,
    sound: dict[str, Rrc],
    cut_at: set[tuple[str, int]],
) -> Iterator[Problem]:
    """Check that a group's types have chains, and that these suit its `bearers`."""
    used, types = len(group.bearers or ()), [name for name in group.mix if group.mix[name]]
    for name in types:
        if name in scenario.ue_types and scenario.ue_types[name].rrc is None:
            message = f"this group holds bearers, and UE type {quoted(name)} has no `rrc`"
            yield Problem("missing-rrc", (*path, "mix", name), message, "give that type a chain")
        elif name in sound and 0 < used < sound[name].connected_states:
            if (name, used) not in cut_at and not sound[name].recurrent_states(
                FIRST_CONNECTED + used
            ):
                message = (
                    f"cut to {counted(used, 'connected state')}, the chain of {quoted(name)} "
                    "has no single stationary distribution"
                )
                hint = "list more states, or give those that remain a way out"
                yield Problem("rrc-not-stationary", (*path, "bearers"), message, hint)
            cut_at.add((name, used))
    if types and all(name in sound for name in types):
        most = max(sound[name].connected_states for name in types)
        if used > most:
            message = f"`bearers` lists {used} connected states, and the group's types have {most}"
            hint = "shorten the list, or extend `add_bearer` and `drop_bearer`"
            yield Problem("too-many-states", (*path, "bearers", most), message, hint)


def _measured_settings(scenario: Scenario) -> Iterator[Problem]:
    cart, path = scenario.optimizers.cart, ("optimizers", "cart")
    if cart.demand_file == []:
        yield Problem("unused-key", (*path, "demand_file"), "the list of tables is empty")
    for key in ("sampling", "populations", "labels"):
        if cart.demand_file and getattr(cart, key) is not None:
            message = f"`{key}` has no effect, as `demand_file` gives the populations and demand"
            yield Problem("unused-key", (*path, key), message, "remove it", "warning")
