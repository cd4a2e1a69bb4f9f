"""A scenario's RRC chains, groups and cells, compiled to arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from greenctl.radio.capacity_cells import capacity_cells
from greenctl.radio.ladders import Ladder, compile_ladders
from greenctl.radio.mixes import split_counts
from greenctl.scenario.models.rrc import FIRST_CONNECTED, Rrc
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.users import UeGroup
from greenctl.studies.rrc.day import users_by_period

DEFAULT_GRID_POINTS = 8
LEAST_DEFAULT_RANGE = 20


@dataclass(frozen=True, eq=False)
class Chain:
    """One type's chain, cut to the connected states that a group uses."""

    transitions: NDArray[np.float64]
    """[from, to]"""
    stationary: NDArray[np.float64]


@dataclass(frozen=True)
class Group:
    """Users that hold bearers on the same cells."""

    name: str
    count: int
    counts: range
    """The grid of counts to train for. Random counts lie between its `start` and `most`."""
    most: int
    mix: Mapping[str, float]
    chains: tuple[Chain, ...]
    """One for each type in the mix."""
    held: Mapping[str, NDArray[np.int64]]
    """By cell, the bearers that one user holds in each state."""


@dataclass(frozen=True)
class RrcCell:
    """A cell, and the kinds of user that load it. Users of one kind load it alike."""

    name: str
    ladder: Ladder
    groups: tuple[int, ...]
    """The groups that hold bearers here, by their place in the network."""
    mixes: tuple[Mapping[str, float], ...]
    kinds: tuple[tuple[int, ...], ...]
    """For each of those groups, the kind of each type in its mix."""
    holding: NDArray[np.float64]
    """[kind, bearers]: the probability that one user holds so many here."""

    def users_by_kind(self, counts: NDArray) -> NDArray[np.float64]:
        """Turn [population, this cell's groups] into [population, kind]."""
        users = np.zeros((len(counts), len(self.holding)))
        for column, (mix, kinds) in enumerate(zip(self.mixes, self.kinds, strict=True)):
            by_type = split_counts(counts[:, column], mix.values())
            for place, kind in enumerate(kinds):
                users[:, kind] += by_type[:, place]
        return users

    @cached_property
    def moments(self) -> NDArray[np.float64]:
        """[3, kind]: the mean, variance and third central moment of what one user holds."""
        bearers = np.arange(self.holding.shape[1])
        mean = self.holding @ bearers
        central = ((self.holding * (bearers - mean[:, None]) ** n).sum(axis=1) for n in (2, 3))
        return np.array([mean, *central])


@dataclass(frozen=True)
class RrcNetwork:
    """All that the RRC study needs. A population is one count for each group."""

    groups: tuple[Group, ...]
    cells: tuple[RrcCell, ...]
    shortfall_limit: float
    bearer_bps: float
    periods: tuple[dict[str, int], ...]
    """The groups' counts in each period of the day. Without a profile, the stated counts."""

    @property
    def population(self) -> NDArray[np.int64]:
        """The scenario's own population."""
        return np.array([group.count for group in self.groups], dtype=np.int64)


def compile_rrc_network(scenario: Scenario) -> RrcNetwork:
    """Compile the groups that have `bearers`, and every cell."""

    @cache
    def chain(ue_type: str, connected_states: int) -> Chain:
        rrc = scenario.ue_types[ue_type].rrc
        assert rrc is not None
        return compile_chain(rrc, connected_states)

    ladders, bearer = compile_ladders(scenario, capacity_cells(scenario)), scenario.bearer
    periods = users_by_period(scenario)
    groups: list[Group] = []
    loading: dict[str, list[int]] = {name: [] for name in ladders}
    for name, group in scenario.ue_groups.items():
        if group.bearers:
            mix = {ue_type: share for ue_type, share in group.mix.items() if share}
            chains = tuple(chain(ue_type, len(group.bearers)) for ue_type in mix)
            held, peak = _held(group.bearers), max(users[name] for users in periods)
            for cell in held:
                loading[cell].append(len(groups))
            groups.append(Group(name, group.size, *_counts(group, peak), mix, chains, held))

    return RrcNetwork(
        groups=tuple(groups),
        cells=tuple(_cell(name, ladders[name], loading[name], groups) for name in loading),
        shortfall_limit=scenario.qos.max_shortfall_pct / 100,
        bearer_bps=bearer.resource_elements * bearer.bits_per_element / bearer.window_ms * 1000,
        periods=tuple(periods),
    )


def compile_chain(rrc: Rrc, connected_states: int) -> Chain:
    """Cut a chain to its first connected states. A move beyond them becomes a stay."""
    states = FIRST_CONNECTED + min(connected_states, rrc.connected_states)
    transitions = np.zeros((states, states))
    for move, probability in rrc.moves(states).items():
        transitions[move] = probability
    transitions /= np.maximum(transitions.sum(axis=1, keepdims=True), 1)
    np.fill_diagonal(transitions, np.maximum(1 - transitions.sum(axis=1), 0))
    recurrent = rrc.recurrent_states(states)
    stationary = np.zeros(states)
    stationary[recurrent] = _stationary(transitions[np.ix_(recurrent, recurrent)])
    return Chain(transitions, stationary)


def _stationary(transitions: NDArray[np.float64]) -> NDArray[np.float64]:
    """Solve an irreducible chain by GTH elimination, which stays exact for very rare moves."""
    reduced = transitions.copy()
    for last in range(len(reduced) - 1, 0, -1):
        reduced[:last, last] /= reduced[last, :last].sum()
        reduced[:last, :last] += np.outer(reduced[:last, last], reduced[last, :last])
    weights = np.ones(len(reduced))
    for state in range(1, len(reduced)):
        weights[state] = weights[:state] @ reduced[:state, state]
        weights[: state + 1] /= weights[: state + 1].sum()
    return weights


def _held(bearers: list[dict[str, int]]) -> dict[str, NDArray[np.int64]]:
    cells = dict.fromkeys(cell for state in bearers for cell, count in state.items() if count)
    unconnected = [0] * FIRST_CONNECTED
    return {cell: np.array(unconnected + [s.get(cell, 0) for s in bearers]) for cell in cells}


def _counts(group: UeGroup, peak: int) -> tuple[range, int]:
    """Return the grid and the most users. By default: twice the count, or the day's peak."""
    stated = group.count_range
    least = stated.min if stated else 0
    most = stated.max if stated else max(2 * group.size, peak, LEAST_DEFAULT_RANGE)
    step = (stated and stated.step) or max((most - least) // (DEFAULT_GRID_POINTS - 1), 1)
    return range(least, most + 1, step), most


def _cell(name: str, ladder: Ladder, loading: list[int], groups: list[Group]) -> RrcCell:
    width = 1 + max((groups[index].held[name].max() for index in loading), default=0)
    kind_of: dict[tuple[float, ...], int] = {}
    kinds = []
    for group in (groups[index] for index in loading):
        holdings = (
            np.bincount(group.held[name][: len(chain.stationary)], chain.stationary, width)
            for chain in group.chains
        )
        kinds.append(tuple(kind_of.setdefault(tuple(row), len(kind_of)) for row in holdings))
    mixes = tuple(groups[index].mix for index in loading)
    holding = np.array(list(kind_of)).reshape(len(kind_of), width)
    return RrcCell(name, ladder, tuple(loading), mixes, tuple(kinds), holding)
