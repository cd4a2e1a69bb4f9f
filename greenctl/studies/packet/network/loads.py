"""An estimate of how busy each cell is, with every user on its best cell and no queueing."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.network.rates import faded_efficiency
from greenctl.support.arrays import Floats, Ints

_ROUNDS = 30
_SETTLED = 0.002
_SWITCHED_INTERFERERS = 2
"""The strongest interferers count as on or off, and the others by their mean."""


@dataclass(frozen=True)
class Loads:
    """What the cells must carry."""

    user: Ints
    """[S] the users that some cell covers."""
    cell: Ints
    """[S] their cells."""
    offered_bps: Floats
    """[S]."""
    rate_bps: Floats
    """[S] the mean rate while the user is being served."""
    load: Floats
    """[C] the share of the time that the cell needs. Above 1 its queues grow without end."""


def by_user(network: PacketNetwork, field: str) -> Floats:
    """Return [U] a field of each user's type."""
    return np.array([getattr(kind, field) for kind in network.user_types])[network.users.type]


def tx_ratios(network: PacketNetwork, cell: Ints, zoom: Ints) -> Floats:
    """Return the transmit power of cells over their nominal one, at `zoom` or else the largest."""
    counts = np.array([len(radio.zooms) for radio in network.radios])
    ratios = np.array([level.tx_ratio for radio in network.radios for level in radio.zooms])
    radio = network.cells.radio[cell]
    return ratios[(np.cumsum(counts) - counts)[radio] + np.minimum(zoom, counts[radio] - 1)]


def nominal_zooms(network: PacketNetwork) -> Ints:
    """Return [C] each cell's nominal zoom level."""
    return np.array([radio.nominal_zoom for radio in network.radios])[network.cells.radio]


def estimate_loads(network: PacketNetwork) -> Loads:
    """Solve for loads and interference together: a cell disturbs others while it is busy.

    This is the load-coupling fixed point, iterated from an empty network:

        load[c] = sum over c's users of offered bit/s / rate(SINR)
        SINR    = snr / (1 + sum over other cells j of busy[j] x interferer_snr[j])
    """
    cells, links = network.cells, network.links
    user = np.flatnonzero(links.cell[:, 0] >= 0)
    cell = links.cell[user, 0]
    zoom = np.maximum(links.min_zoom[user, 0], nominal_zooms(network)[cell])
    snr = links.snr[user, 0] * tx_ratios(network, cell, zoom)
    offered_bps = (by_user(network, "size_bits") / by_user(network, "mean_gap_s"))[user]
    interferer, interferer_snr = links.interferer[user, 0], links.interferer_snr[user, 0]
    # A mean SINR just below the least one would give no rate, though quiet slots do.
    rate = replace(network.rate, min_sinr=0.0)
    switched = min(_SWITCHED_INTERFERERS, interferer.shape[1])

    busy = np.zeros(len(cells.names))
    for _ in range(_ROUNDS):
        sending = busy[interferer]
        carrier_busy = np.bincount(cells.carrier, busy) / np.bincount(cells.carrier)
        steady = 1 + (sending * interferer_snr)[:, switched:].sum(axis=1)
        steady += links.distant_snr[user, 0] * carrier_busy[cells.carrier[cell]]
        bits_per_hz = np.zeros(len(user))
        for on in map(np.array, product((False, True), repeat=switched)):
            chance = np.where(on, sending[:, :switched], 1 - sending[:, :switched]).prod(axis=1)
            sinr = snr / (steady + (interferer_snr[:, :switched] * on).sum(axis=1))
            bits_per_hz += chance * faded_efficiency(rate, sinr)[0]
        rate_bps = bits_per_hz * cells.rate_scale_hz[cell]
        load, now_busy = _cell_loads(network, cell, offered_bps / rate_bps)
        if not switched or np.abs(now_busy - busy).max() < _SETTLED:
            break
        busy = now_busy
    return Loads(user, cell, offered_bps, rate_bps, load)


def _cell_loads(network: PacketNetwork, cell: Ints, time_share: Floats) -> tuple[Floats, Floats]:
    """Return [C] each cell's load, and the share of the time in which it sends."""
    count, per_link = len(network.cells.names), network.cells.per_link
    total, largest, quiet = np.bincount(cell, time_share, count), np.zeros(count), np.ones(count)
    np.maximum.at(largest, cell, time_share)
    np.multiply.at(quiet, cell, 1 - np.minimum(time_share, 1))
    return np.where(per_link, largest, total), np.where(per_link, 1 - quiet, np.minimum(total, 1))
