"""A network laid out in the kernel's records, as every run of it starts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from greenctl.studies.packet.kernel import state
from greenctl.studies.packet.kernel.events import AGENT_BITS
from greenctl.studies.packet.kernel.state import NEVER, Records, Sim
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.network.rates import faded_efficiency
from greenctl.studies.packet.policies.guard_margins import GuardMargins
from greenctl.studies.packet.simulation.moves import RadioTables, radio_tables
from greenctl.studies.packet.simulation.streams import Split, traffic_sources
from greenctl.support.arrays import Floats

NEIGHBOURHOOD_CELLS = 6
QUEUED_PACKETS_LIMIT = 4_000_000
"""Over all users, each of whom gets an equal part; a packet beyond it is dropped and counted."""
FIRST_PACKET_ROOM = 256


@dataclass(frozen=True)
class InitialState:
    """One run before its first slot. The guard knows only the training part of a trace."""

    network: PacketNetwork
    sim: Sim

    def guarded_links(self, margins: GuardMargins) -> Records:
        """Return the links with the rates that the guard assumes."""
        links = self.sim.links.copy()
        mean, spread = _link_rates(
            self.network, self.sim.cells, self.sim.zooms, margins.interference
        )
        links["guard_rate"] = mean / margins.stretch
        links["guard_spread"] = spread * margins.deviations / margins.stretch
        return links


def _link_rates(
    network: PacketNetwork, cells: Records, zooms: Records, interference: float
) -> tuple[Floats, Floats]:
    """Return the mean and deviation of each link's bits per slot, at its smallest zoom."""
    links = network.links
    sinr = _sinr(network, cells, zooms, interference)
    mean, deviation = faded_efficiency(network.rate, sinr)
    scale = cells["rate_scale"][links.cell]
    return mean * scale, deviation * scale


def _sinr(network: PacketNetwork, cells: Records, zooms: Records, interference: float) -> Floats:
    links = network.links
    tx = zooms["tx"][cells["radio"][links.cell], np.maximum(links.min_zoom, 0)]
    others = np.where(links.interferer >= 0, links.interferer_snr, 0).sum(axis=2)
    return (
        links.snr * tx * _surface_gain(network) / (1 + interference * (others + links.distant_snr))
    )


def _surface_gain(network: PacketNetwork) -> Floats:
    """Return the gain that each link can count on: its third of a surface that steers it."""
    gain, pools = np.ones(network.links.cell.shape), network.surfaces
    if pools is not None:
        helped = pools.link_surface >= 0
        surface, link = pools.link_surface[helped], pools.link_index[helped]
        steered = pools.gain[pools.steered_set[surface, link, -1, -1], :, link]
        gain[helped] = np.maximum(np.median(steered, axis=1) / 3, 1) if len(link) else 1
    return gain


def _cells(network: PacketNetwork, tables: RadioTables) -> Records:
    source, slot_s = network.cells, network.slot_s
    cells = np.zeros(len(source.names), state.CELL)

    def by_radio(values: list[Any]) -> Records:
        return np.array(values)[source.radio]

    radios = network.radios
    cells["radio"], cells["per_link"] = source.radio, source.per_link
    cells["carrier"], cells["rate_scale"] = source.carrier, source.rate_scale_hz * slot_s
    cells["level_count"] = tables.level_count[source.radio]
    cells["wake_cost"] = tables.wake_cost[source.radio]
    cells["zoom_count"] = by_radio([len(radio.zooms) for radio in radios])
    cells["can_idle"] = by_radio([radio.can_idle for radio in radios])
    cells["ssb_period"] = by_radio([round(radio.ssb_period_s / slot_s) for radio in radios])
    cells["ssb_time"] = by_radio([radio.ssb_s / slot_s for radio in radios])
    cells["ssb_time"] *= cells["ssb_period"] > 0
    cells["ssb_power"] = by_radio([radio.zooms[radio.nominal_zoom].active_w for radio in radios])
    smallest = tables.zooms[source.radio, 0]
    idle_w = tables.levels["power"][source.radio, 0]
    cells["awake_power"] = np.where(cells["can_idle"], idle_w, smallest["power"])
    cells["tx"] = smallest["tx"]
    cells["first_user"] = cells["busy_position"] = cells["sending_slot"] = -1
    cells["alarm"] = NEVER
    return cells


def _users(network: PacketNetwork, sources: Records) -> Records:
    kinds = network.users.type
    users = np.zeros(len(kinds), state.USER)
    deadlines_s = np.array([kind.deadline_s for kind in network.user_types])
    users["type"], users["link"] = kinds, -1
    users["link_count"] = (network.links.cell >= 0).sum(axis=1)
    users["deadline"] = deadlines_s[kinds] / network.slot_s
    users["rate"] = 1 / sources["mean_gap"][kinds]
    by_type = np.bincount(kinds, users["rate"])
    users["weight"] = (by_type.sum() / by_type)[kinds]
    return users


def _links(network: PacketNetwork, cells: Records, tables: RadioTables) -> Records:
    source = network.links
    links = np.zeros(source.cell.shape, state.LINK)
    links["cell"], links["min_zoom"] = source.cell, np.maximum(source.min_zoom, 0)
    links["snr"], links["distant_snr"] = source.snr, source.distant_snr
    links["surface"] = -1 if network.surfaces is None else network.surfaces.link_surface
    links["surface_index"] = 0 if network.surfaces is None else network.surfaces.link_index
    links["mean_rate"] = _link_rates(network, cells, tables.zooms, 0)[0]
    links["fragility"] = 1 - _link_rates(network, cells, tables.zooms, 1)[0] / links["mean_rate"]
    radio = cells["radio"][source.cell]
    lowest_w = tables.levels["power"][radio, cells["level_count"][source.cell] - 1]
    extra_w = tables.zooms["power"][radio, links["min_zoom"]] - lowest_w
    links["bit_cost"] = np.maximum(extra_w, 1e-9) / links["mean_rate"]
    # Two cells could jam each other's weak links for ever, so only the strongest may be one.
    links["usable"] = _sinr(network, cells, tables.zooms, 1) >= network.rate.min_sinr
    links["usable"][:, :1] = True
    links["usable"] &= source.cell >= 0
    return links


def _add_slack(links: Records, users: Records, sources: Records) -> None:
    """Set how long a typical packet can wait for each link's cell to wake."""
    deadline = users["deadline"][:, None]
    work = 2 * sources["bits"][users["type"]][:, None] / links["mean_rate"]
    # The strongest cell stays on guard for a user even where the deadline is out of reach.
    work[:, :1] = np.minimum(work[:, :1], deadline / 2)
    links["slack"] = deadline - work
    links["usable"][:, 1:] &= links["slack"][:, 1:] > 1


def _reach(cells: Records, users: Records, links: Records) -> Records:
    """List each cell's usable links, and sum up what it covers."""
    user, link = np.nonzero(links["usable"])
    cell = links["cell"][user, link]
    order = np.argsort(cell, kind="stable")
    reach = np.zeros(len(order), state.REACH)
    reach["user"], reach["link"] = user[order], link[order]
    cells["end_reach"] = np.cumsum(np.bincount(cell, minlength=len(cells)))
    cells["first_reach"][1:] = cells["end_reach"][:-1]
    captive = links["usable"].sum(axis=1)[user] == 1
    cells["covered_rate"] = np.bincount(cell, users["rate"][user], len(cells))
    cells["captive_rate"] = np.bincount(cell, users["rate"][user] * captive, len(cells))
    cells["deadline"], cells["safe_response"] = users["deadline"].max(initial=1), np.inf
    np.minimum.at(cells["deadline"], cell, users["deadline"][user])
    np.minimum.at(cells["safe_response"], cell, links["slack"][user, link])
    return reach


def _neighbourhoods(cell_count: int, users: Records, links: Records) -> Records:
    """Return the cells whose cost each agent answers for: those that share most of its traffic."""
    choices = np.where(links["usable"], links["cell"], -1)
    own, other = np.broadcast_arrays(choices[:, :, None], choices[:, None, :])
    paired = (own >= 0) & (other >= 0) & (own != other)
    pairs, where = np.unique(own[paired] * cell_count + other[paired], return_inverse=True)
    shared = np.bincount(where, users["rate"][np.nonzero(paired)[0]])
    own, other = np.divmod(pairs[np.lexsort((-shared, pairs // cell_count))], cell_count)
    rank = 1 + np.arange(len(own)) - np.searchsorted(own, own)
    width = max(NEIGHBOURHOOD_CELLS, choices.shape[1])
    table = np.full((cell_count + len(users), width), -1)
    table[:cell_count, 0] = np.arange(cell_count)
    kept = rank < NEIGHBOURHOOD_CELLS
    table[own[kept], rank[kept]] = other[kept]
    table[cell_count:, : choices.shape[1]] = -np.sort(-choices, axis=1)
    return table


def _run(network: PacketNetwork) -> Records:
    run, rate = np.zeros((), state.RUN), network.rate
    run["agent"] = run["free_packet"] = -1
    run["queue_limit"] = QUEUED_PACKETS_LIMIT // max(len(network.users.names), 1)
    run["rayleigh"], run["min_sinr"] = rate.rayleigh, rate.min_sinr
    run["attenuation"], run["max_efficiency"] = rate.attenuation, rate.max_efficiency
    return run


def initial_state_of(network: PacketNetwork) -> InitialState:
    tables = radio_tables(network.radios, network.slot_s)
    sources, traces = traffic_sources(network, Split.TRAINING)
    cells, users = _cells(network, tables), _users(network, sources)
    links = _links(network, cells, tables)
    _add_slack(links, users, sources)
    cheapest = np.where(links["usable"], links["bit_cost"], np.inf).min(axis=1, initial=np.inf)
    users["nominal_cost"] = np.where(users["link_count"] > 0, cheapest, 0)
    reach = _reach(cells, users, links)

    interferers = np.zeros(network.links.interferer.shape, state.INTERFERER)
    interferers["cell"], interferers["snr"] = network.links.interferer, network.links.interferer_snr
    carriers = np.zeros(cells["carrier"].max() + 1, state.CARRIER)
    carriers["cells"], carriers["slot"] = np.bincount(cells["carrier"]), -1
    pools = network.surfaces
    surfaces = np.zeros(len(pools.names) if pools else 0, state.SURFACE)
    surfaces["slot"] = -1
    depth, zooms = tables.levels.shape[1], tables.zooms.shape[1]
    sim = Sim(
        levels=tables.levels,
        routes=tables.routes,
        zooms=tables.zooms,
        links=links,
        interferers=interferers,
        reach=reach,
        neighbourhoods=_neighbourhoods(len(cells), users, links),
        sources=sources,
        traces=traces,
        steered_sets=np.array(
            pools.steered_set if pools else np.zeros((0,) * 4), np.int64, order="C"
        ),
        surface_gains=np.array(pools.gain if pools else np.zeros((0,) * 3), np.float32, order="C"),
        run=_run(network),
        cells=cells,
        users=users,
        packets=np.zeros(FIRST_PACKET_ROOM, state.PACKET),
        usage=np.zeros((len(cells), state.IN_LEVEL + depth + zooms), state.USAGE),
        carriers=carriers,
        surfaces=surfaces,
        options=np.zeros(max(depth - 1 + zooms, links.shape[1]), state.OPTION),
        delays=np.zeros((len(sources), state.DELAY_BINS), np.int64),
        timers=np.full(2 * (len(cells) + len(users)), NEVER << AGENT_BITS, np.int64),
        lists=np.zeros((3, max(len(cells), len(users))), np.int64),
    )
    return InitialState(network, sim)
