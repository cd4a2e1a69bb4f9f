"""An estimate of how busy each cell is, with every user on its serving cell and no queueing."""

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
    busy: Floats
    """[C] the share of the time in which the cell sends."""
    traffic_scale: float
    """The factor on all arrival rates that gives the utilization asked for, and else 1."""


def by_user(network: PacketNetwork, field: str) -> Floats:
    """Return [U] a field of each user's type."""
    return np.array([getattr(kind, field) for kind in network.user_types])[network.users.type]


def arrival_rates(network: PacketNetwork) -> Floats:
    """Return [U] packets a second."""
    return network.users.traffic_scale / by_user(network, "mean_gap_s")


def offered_bps(network: PacketNetwork) -> Floats:
    """Return [U] bits a second."""
    return by_user(network, "size_bits") * arrival_rates(network)


def tx_ratios(network: PacketNetwork, cell: Ints, zoom: Ints) -> Floats:
    """Return the transmit power of cells over their nominal one, at `zoom` or else the largest."""
    counts = np.array([len(radio.zooms) for radio in network.radios])
    ratios = np.array([level.tx_ratio for radio in network.radios for level in radio.zooms])
    radio = network.cells.radio[cell]
    return ratios[(np.cumsum(counts) - counts)[radio] + np.minimum(zoom, counts[radio] - 1)]


def nominal_zooms(network: PacketNetwork) -> Ints:
    """Return [C] each cell's nominal zoom level."""
    return np.array([radio.nominal_zoom for radio in network.radios])[network.cells.radio]


def estimate_loads(network: PacketNetwork, utilization: float | None = None) -> Loads:
    """Solve for loads and interference together: a cell disturbs others while it is busy.

    This is the load-coupling fixed point, iterated from an empty network:

        load[c] = sum over c's users of offered bit/s / rate(SINR)
        SINR    = snr / (1 + sum over other cells j of busy[j] x interferer_snr[j])

    With `utilization`, all traffic is scaled until the cells that are on are that busy on average.
    """
    cells, links = network.cells, network.links
    user = np.flatnonzero(links.cell[:, 0] >= 0)
    cell = links.cell[user, 0]
    zoom = np.maximum(links.min_zoom[user, 0], nominal_zooms(network)[cell])
    snr = links.aided_snr[user, 0] * tx_ratios(network, cell, zoom)
    offered, scale = offered_bps(network)[user], 1.0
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
        if utilization is not None:
            scale = _scale_for(network, cell, offered / rate_bps, utilization)
        load, now_busy = _cell_loads(network, cell, scale * offered / rate_bps)
        if not switched or np.abs(now_busy - busy).max() < _SETTLED:
            break
        busy = now_busy
    return Loads(user, cell, scale * offered, rate_bps, load, now_busy, scale)


def _scale_for(network: PacketNetwork, cell: Ints, time_share: Floats, utilization: float) -> float:
    """Return the factor on the users' [S] time shares that keeps the cells this busy."""
    wanted = utilization * network.cells.is_on.sum()
    scale = wanted / time_share.sum()
    # A full cell gets no busier, so the factor rises to its answer from below.
    for _ in range(_ROUNDS):
        shortfall = wanted / _cell_loads(network, cell, scale * time_share)[1].sum()
        scale *= shortfall
        if shortfall < 1 + _SETTLED:
            break
    return float(scale)


def _cell_loads(network: PacketNetwork, cell: Ints, time_share: Floats) -> tuple[Floats, Floats]:
    """Return [C] each cell's load, and the share of the time in which it sends."""
    count, per_link = len(network.cells.names), network.cells.per_link
    total, largest, quiet = np.bincount(cell, time_share, count), np.zeros(count), np.ones(count)
    np.maximum.at(largest, cell, time_share)
    np.multiply.at(quiet, cell, 1 - np.minimum(time_share, 1))
    return np.where(per_link, largest, total), np.where(per_link, 1 - quiet, np.minimum(total, 1))
