"""Which cells matter to one another: by the traffic that they share, and by interference."""

import numpy as np

from greenctl.studies.packet.kernel.state import Records
from greenctl.studies.packet.network.packet_network import Links
from greenctl.support.arrays import Floats, Ints

NEIGHBOURS = 5
VICTIMS = 10


def _heaviest(cell_count: int, own: Ints, other: Ints, weight: Floats, most: int) -> Ints:
    """Return [C, most] the other cells with the largest sums of `weight`, padded with -1."""
    pairs, where = np.unique(own * cell_count + other, return_inverse=True)
    sums = np.bincount(where, weight)
    own, other = np.divmod(pairs[np.lexsort((-sums, pairs // cell_count))], cell_count)
    rank = np.arange(len(own)) - np.searchsorted(own, own)
    table = np.full((cell_count, most), -1)
    table[own[rank < most], rank[rank < most]] = other[rank < most]
    return table


def neighbourhoods(cell_count: int, users: Records, links: Records) -> Ints:
    """Return the cells whose cost each agent answers for: those that share most of its traffic."""
    choices = np.where(links["usable"], links["cell"], -1)
    own, other = np.broadcast_arrays(choices[:, :, None], choices[:, None, :])
    paired = (own >= 0) & (other >= 0) & (own != other)
    rates = users["rate"][np.nonzero(paired)[0]]
    table = np.full((cell_count + len(users), max(1 + NEIGHBOURS, choices.shape[1])), -1)
    table[:cell_count, 0] = np.arange(cell_count)
    table[:cell_count, 1 : 1 + NEIGHBOURS] = _heaviest(
        cell_count, own[paired], other[paired], rates, NEIGHBOURS
    )
    table[cell_count:, : choices.shape[1]] = -np.sort(-choices, axis=1)
    return table


def victims(cell_count: int, users: Records, links: Links) -> Ints:
    """Return the cells whose users each cell disturbs most, by its share of their disturbance."""
    loud = np.where(links.interferer[:, 0] >= 0, links.interferer_snr[:, 0], 0)
    user, place = np.nonzero(loud * (links.cell[:, :1] >= 0))
    share = (loud / (1 + loud.sum(axis=1, keepdims=True)))[user, place] * users["rate"][user]
    loudest = links.interferer[user, 0, place].astype(np.int64)
    return _heaviest(cell_count, loudest, links.cell[user, 0], share, VICTIMS)
