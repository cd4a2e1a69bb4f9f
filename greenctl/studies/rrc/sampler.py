"""The paper's simulation for many populations: compiled, with binomials from alias tables."""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.rrc.demand import Statistics
from greenctl.studies.rrc.network import RrcNetwork
from greenctl.studies.rrc.simulation import SETTLING_STEPS, STEPS, compile_flows
from greenctl.support.jit import compiled, inlined
from greenctl.support.progress import Progress, silent
from greenctl.support.random_streams import STRIDE, mix

COLUMNS = 64
"""A table covers up to one user fewer than this. More users take several draws."""
BLOCK_VALUES = 1 << 22


def simulated_statistics(
    network: RrcNetwork, populations: NDArray, rng: np.random.Generator, progress: Progress = silent
) -> list[Statistics]:
    """Simulate each population once, and return each cell's demand after it has settled."""
    cells = len(network.cells)
    found = np.empty((cells, len(Statistics._fields), len(populations)))
    block = max(BLOCK_VALUES // (cells * STEPS), 1)
    for first in range(0, len(populations), block):
        progress("simulating demand", first / len(populations), f"{first:,} populations")
        rows = slice(first, first + block)
        flows = compile_flows(network, network.cells, populations[rows])
        distinct, table = np.unique(flows.probability, return_inverse=True)
        moves = np.column_stack([flows.source, flows.target, table]).astype(np.uint32)
        trace = np.zeros((len(flows.start), cells, STEPS), dtype=np.int32)
        seed = rng.integers(2**64, dtype=np.uint64)
        holdings = flows.holdings.astype(np.uint32)
        _run(flows.start, moves, _alias_tables(distinct), holdings, seed, trace)
        settled = trace[:, :, SETTLING_STEPS:]
        quantile = np.quantile(settled, 1 - network.shortfall_limit, axis=2, method="inverted_cdf")
        found[:, :, rows] = np.transpose([settled.mean(2), settled.std(2), quantile], (2, 0, 1))
    return [Statistics(*statistics) for statistics in found]


@compiled()
def _alias_tables(probabilities: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Return [probability, users, column]: the chance to keep the column, then its alias."""
    tables = np.empty((len(probabilities), COLUMNS, COLUMNS), dtype=np.uint32)
    binomial, weight = np.empty(COLUMNS), np.empty(COLUMNS)
    for index, p in enumerate(probabilities):
        for column in range(COLUMNS):
            binomial[column] = column == 0
        for users in range(COLUMNS):
            for column in range(COLUMNS):
                weight[column] = binomial[column] * COLUMNS
            # Robin Hood: fill the lightest open column from the heaviest.
            for _ in range(COLUMNS):
                light = heavy = -1
                for column in range(COLUMNS):
                    if weight[column] >= 0:
                        light = column if light < 0 or weight[column] < weight[light] else light
                        heavy = column if heavy < 0 or weight[column] > weight[heavy] else heavy
                keep = min(int(weight[light] * 2**26), 2**26 - 1)
                tables[index, users, light] = keep * COLUMNS + heavy
                weight[heavy] = max(weight[heavy] - (1 - weight[light]), 0.0)
                weight[light] = -1
            for count in range(COLUMNS - 1, 0, -1):
                binomial[count] = binomial[count] * (1 - p) + binomial[count - 1] * p
            binomial[0] *= 1 - p
    return tables


_mix = inlined(mix)


@compiled(inline="always")
def _draw(tables: NDArray[np.uint32], table: int, users: int, counter: np.uint64) -> np.int64:
    """Draw one binomial with the SplitMix64 hash of `counter`."""
    bits = _mix(counter)
    column = bits >> np.uint64(58)
    entry = np.int64(tables[table, np.uint64(users), column])
    chance = np.int64((bits >> np.uint64(32)) & np.uint64(2**26 - 1))
    return np.int64(column) if chance < entry >> 6 else entry & (COLUMNS - 1)


@compiled()
def _run(
    start: NDArray[np.int64],
    moves: NDArray[np.uint32],
    tables: NDArray[np.uint32],
    holdings: NDArray[np.uint32],
    counter: np.uint64,
    trace: NDArray[np.int32],
) -> None:
    arriving = np.zeros(start.shape[1], dtype=np.int64)
    for population in range(len(start)):
        users = start[population]
        for step in range(trace.shape[2]):
            for move in range(len(moves)):
                waiting, moved = users[moves[move, 0]], np.int64(0)
                while waiting >= COLUMNS:
                    counter += STRIDE
                    moved += _draw(tables, moves[move, 2], COLUMNS - 1, counter)
                    waiting -= COLUMNS - 1
                counter += STRIDE
                moved += _draw(tables, moves[move, 2], waiting, counter)
                users[moves[move, 0]] -= moved
                arriving[moves[move, 1]] += moved
            for place in range(len(users)):
                users[place] += arriving[place]
                arriving[place] = 0
            for row in range(len(holdings)):
                held = users[holdings[row, 0]] * holdings[row, 2]
                trace[population, holdings[row, 1], step] += held
