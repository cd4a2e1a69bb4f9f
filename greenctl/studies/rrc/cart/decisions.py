"""Putting saved trees to work: whether they fit a network, and the states that they give."""

from dataclasses import dataclass, field

from pydantic import ValidationError

from greenctl.reporting.saved_run import SavedRun
from greenctl.studies.rrc.cart.policy import POLICY_FILE, CartPolicy
from greenctl.studies.rrc.cart.prediction import decide
from greenctl.studies.rrc.network import RrcNetwork
from greenctl.studies.rrc.policies import exact_state
from greenctl.studies.rrc.summary import NetworkDemand
from greenctl.support.problems import InputError
from greenctl.support.wording import listed, quoted

MOST_RANGES_NAMED = 4


@dataclass(frozen=True)
class Decisions:
    """A state for each cell, and what the report should say of how they were chosen."""

    states: list[int]
    notes: dict[str, dict[str, str]] = field(default_factory=dict)
    warnings: dict[str, str] = field(default_factory=dict)
    """By their kind."""


def open_policy(run: SavedRun, network: RrcNetwork) -> CartPolicy:
    """Return a run's trees. Raises InputError if they are damaged or do not fit the network."""
    try:
        policy = CartPolicy.model_validate_json(run.read(POLICY_FILE))
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise InputError(f"the run `{run.folder}` has a damaged {POLICY_FILE}: {cause}") from None
    if reason := _mismatch(policy, network):
        raise InputError(f"the run `{run.folder}` does not fit this scenario: {reason}")
    return policy


def _mismatch(policy: CartPolicy, network: RrcNetwork) -> str | None:
    if new := [cell.name for cell in network.cells if cell.name not in policy.cells]:
        return f"it has no tree for {listed(new)}"
    for cell in network.cells:
        tree = policy.cells[cell.name]
        groups = (network.groups[index].name for index in cell.groups)
        if unknown := [group for group in groups if group not in tree.groups]:
            return f"the tree of {quoted(cell.name)} does not know the users of {listed(unknown)}"
        if lost := [state for state in tree.states if state not in cell.ladder.names]:
            return f"{quoted(cell.name)} no longer has the states {listed(lost)}"
    return None


def follow_trees(demands: NetworkDemand, policy: CartPolicy) -> Decisions:
    """Return the trees' states, raised where the range or the guard calls for it."""
    users = dict.fromkeys(policy.groups, 0) | demands.users
    plan = Decisions([])
    outside: dict[str, list[str]] = {"above": [], "below": [], "within": []}
    guarded = []
    for cell, demand in demands.cells:
        ladder, decision = cell.ladder, decide(policy, cell.name, users)
        outside[decision.population].append(cell.name)
        state = ladder.top if decision.population == "above" else ladder.names.index(decision.state)
        notes = {"decided_by": "tree" if decision.population == "within" else "range"}
        enough = exact_state(ladder, demand)
        if policy.guard and ladder.known_bearers[state] < ladder.known_bearers[enough]:
            state, notes = enough, {"decided_by": "guard", "tree_state": decision.state}
            guarded.append(cell.name)
        plan.states.append(state)
        plan.notes[cell.name] = notes

    if cells := outside["above"]:
        beyond = [name for name, group in policy.groups.items() if users[name] > group.max]
        cause = _ranges(policy, users, beyond) or "together, the groups ask for more than was seen"
        plan.warnings["above"] = (
            f"the population is above the trained range ({cause}), so everything is left on in "
            f"{listed(cells)}; train again over a wider range"
        )
    if cells := outside["below"]:
        beyond = [name for name, group in policy.groups.items() if users[name] < group.min]
        plan.warnings["below"] = (
            f"the population is below the trained range ({_ranges(policy, users, beyond)}), so "
            f"the least count trained for sets the state of {listed(cells)}"
        )
    if guarded:
        plan.warnings["guard"] = (
            f"the trees left too little on in {listed(guarded)}, so the guard raised the state to "
            "the exact one; a controller that runs the trees alone would miss the limit there"
        )
    return plan


def _ranges(policy: CartPolicy, users: dict[str, int], groups: list[str]) -> str:
    named = [
        f"{quoted(name)} has {users[name]:,} users, "
        f"not {policy.groups[name].min:,} to {policy.groups[name].max:,}"
        for name in groups[:MOST_RANGES_NAMED]
    ]
    more = len(groups) - len(named)
    return "; ".join(named + [f"and {more:,} more groups"] * bool(more))
