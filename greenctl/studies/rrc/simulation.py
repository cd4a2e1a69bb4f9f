"""The paper's simulation: all users start idle, and step through their chains together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenctl.radio.mixes import split_counts
from greenctl.scenario.models.rrc import IDLE
from greenctl.studies.rrc.network import RrcCell, RrcNetwork

STEPS = 500
SETTLING_STEPS = 50


@dataclass(frozen=True)
class Flows:
    """Every type of every group as one list of places (a type in a state) that count users."""

    start: NDArray[np.int64]
    """[population, place]"""
    source: NDArray[np.int64]
    """[move]. Moves are drawn in order, each from the users that earlier ones left in place."""
    target: NDArray[np.int64]
    probability: NDArray[np.float64]
    holdings: NDArray[np.int64]
    """Rows of place, cell, and the bearers that each user in that place holds on that cell."""


def compile_flows(network: RrcNetwork, cells: Sequence[RrcCell], populations: NDArray) -> Flows:
    """Lay out the groups that load `cells`."""
    column = {cell.name: index for index, cell in enumerate(cells)}
    moves: list[tuple[int, int, float]] = []
    holdings: list[tuple[int, int, int]] = []
    idle_users, first = {}, 0
    for index in sorted({index for cell in cells for index in cell.groups}):
        group = network.groups[index]
        by_type = split_counts(populations[:, index], group.mix.values())
        for chain, users in zip(group.chains, by_type.T, strict=True):
            idle_users[first + IDLE] = users
            for state, row in enumerate(chain.transitions):
                undecided = 1.0
                for target in np.flatnonzero(row).tolist():
                    if target != state:
                        given_rest = row[target] / max(undecided, row[target])
                        moves.append((first + state, first + target, given_rest))
                        undecided -= row[target]
                holdings += [
                    (first + state, column[cell], held[state])
                    for cell, held in group.held.items()
                    if cell in column and held[state]
                ]
            first += len(chain.transitions)
    start = np.zeros((len(populations), first), dtype=np.int64)
    for place, users in idle_users.items():
        start[:, place] = users
    sources, targets, probability = np.array(moves).reshape(-1, 3).T.copy()
    rows = np.array(holdings, dtype=np.int64).reshape(-1, 3)
    return Flows(start, sources.astype(np.int64), targets.astype(np.int64), probability, rows)


def simulate(
    flows: Flows, cells: int, rng: np.random.Generator, steps: int = STEPS
) -> NDArray[np.int64]:
    """Return the bearers in use, as [population, cell, step].

    This is plain numpy, and starts at once. `rrc_sampler` is for many populations.
    """
    # The first moves out of every place are drawn together, then the second ones, and so on.
    turn = np.arange(len(flows.source)) - np.searchsorted(flows.source, flows.source)
    rounds = [np.flatnonzero(turn == number) for number in range(turn.max(initial=-1) + 1)]
    place, cell, bearers = flows.holdings.T
    holding = np.zeros((cells, flows.start.shape[1]))
    holding[cell, place] = bearers
    users = flows.start.T.copy()
    trace = np.empty((len(flows.start), cells, steps), dtype=np.int64)
    for step in range(steps):
        arriving = np.zeros_like(users)
        for moves in rounds:
            moved = rng.binomial(users[flows.source[moves]], flows.probability[moves, None])
            users[flows.source[moves]] -= moved
            np.add.at(arriving, flows.target[moves], moved)
        users += arriving
        trace[:, :, step] = (holding @ users).T
    return trace
