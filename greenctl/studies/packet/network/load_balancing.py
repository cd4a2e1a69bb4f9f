"""Spreading users over carriers by load, as a network does before any data flows."""

from dataclasses import fields, replace

import numpy as np

from greenctl.studies.packet.network.loads import nominal_zooms, offered_bps
from greenctl.studies.packet.network.packet_network import Links, PacketNetwork
from greenctl.studies.packet.network.rates import faded_efficiency
from greenctl.support.arrays import Flags, Floats, Ints

_FIRST_ACTIVITY = 0.25
"""The share of the time in which other cells are taken to send, before any load is known."""
_PASSES, _MOST_TURNS = 3, 128
_CROWDED = 0.9


def balance_load(network: PacketNetwork, bias: Floats) -> PacketNetwork:
    """Return the network with each user's serving link first. `bias` is [C], linear.

    Users choose in turn among the best cell of each carrier, those with the clearest preference
    first. Each takes the highest throughput under processor sharing:

        rate_scale_hz x log(1 + bias x SINR) x (1 - the cell's load so far)

    Each further pass does the same under the interference of the loads before it. A load falls only
    half way: where sites are dense, an empty carrier would draw a crowd that then jams itself.
    """
    links, cells = network.links, network.cells
    if (cells.carrier == cells.carrier[0]).all():
        return network
    options, offered = _best_of_each_carrier(network), offered_bps(network)
    if options.sum(axis=1).max() < 2:
        return network
    scale_hz = np.where(options, cells.rate_scale_hz[links.cell], 1)
    busy, on = _FIRST_ACTIVITY * cells.is_on, np.bincount(cells.carrier, cells.is_on).clip(1)
    for _ in range(_PASSES):
        others = np.einsum("ukj,ukj->uk", busy[links.interferer], links.interferer_snr)
        distant_busy = (np.bincount(cells.carrier, busy) / on)[cells.carrier[links.cell]]
        sinr = links.aided_snr / (1 + others + distant_busy * links.distant_snr)
        rate_bps = scale_hz * faded_efficiency(replace(network.rate, min_sinr=0.0), sinr)[0]
        shannon = scale_hz * np.log1p(bias[links.cell] * sinr)
        preference = np.log(shannon, out=np.full(shannon.shape, -np.inf), where=options)
        serving, load = _choose_in_turn(network, preference, offered[:, None] / rate_bps)
        busy = np.minimum(np.maximum(load, (busy + load) / 2), 1)
    order = np.argsort(np.arange(options.shape[1]) != serving[:, None], axis=1, kind="stable")
    user = np.arange(len(order))[:, None]
    moved = {field.name: getattr(links, field.name)[user, order] for field in fields(Links)}
    return replace(network, links=Links(**moved))


def _best_of_each_carrier(network: PacketNetwork) -> Flags:
    """Return [U, K] the best link, and each other carrier's best if it always gives a rate."""
    links = network.links
    carrier = network.cells.carrier[links.cell]
    earlier = np.tri(carrier.shape[1], k=-1, dtype=bool)
    options = ~((carrier[:, :, None] == carrier[:, None, :]) & earlier).any(axis=2)
    worst_sinr = links.aided_snr / (1 + links.interferer_snr.sum(axis=2) + links.distant_snr)
    options &= worst_sinr >= network.rate.min_sinr
    options &= links.min_zoom <= nominal_zooms(network)[links.cell]
    options[:, 0] = True
    return options & (links.cell >= 0)


def _choose_in_turn(
    network: PacketNetwork, preference: Floats, time_share: Floats
) -> tuple[Ints, Floats]:
    """Return [U] each user's column of the [U, K] links, and [C] the loads that result."""
    cell, count = network.links.cell, len(network.cells.names)
    serving, load = np.zeros(len(cell), dtype=np.int64), np.zeros(count)
    users = np.flatnonzero(cell[:, 0] >= 0)
    second, first = np.sort(preference[users], axis=1)[:, -2:].T
    users = users[np.lexsort((second - first, cell[users, 0]))]
    # Users of different cells choose at once, so that the turns do not grow with the network.
    best_cell = cell[users, 0]
    rank = np.arange(len(users)) - np.searchsorted(best_cell, best_cell)
    turn = rank * _MOST_TURNS // np.bincount(best_cell)[best_cell]
    by_turn = np.argsort(turn, kind="stable")
    for now in np.split(users[by_turn], np.flatnonzero(np.diff(turn[by_turn])) + 1):
        choice = (preference[now] + _log_headroom(load[cell[now]])).argmax(axis=1)
        serving[now] = choice
        np.add.at(load, cell[now, choice], time_share[now, choice])
    return serving, load


def _log_headroom(load: Floats) -> Floats:
    """Return log(1 - load), continued by its tangent so that overloaded cells still compare."""
    return np.log1p(-np.minimum(load, _CROWDED)) - np.maximum(load - _CROWDED, 0) / (1 - _CROWDED)
