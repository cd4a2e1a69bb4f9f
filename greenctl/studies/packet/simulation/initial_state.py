"""A network laid out in the kernel's records, as every run of it starts."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from greenctl.studies.packet.kernel import records, state
from greenctl.studies.packet.kernel.events import AGENT_BITS
from greenctl.studies.packet.kernel.state import NEVER, Records, Sim
from greenctl.studies.packet.network.packet_network import CompiledRadio, PacketNetwork
from greenctl.studies.packet.network.rates import faded_efficiency
from greenctl.studies.packet.policies.guard_margins import GuardMargins
from greenctl.studies.packet.simulation.moves import RadioTables, radio_tables
from greenctl.studies.packet.simulation.neighbours import neighbourhoods, victims
from greenctl.studies.packet.simulation.streams import Split, traffic_sources
from greenctl.support.arrays import Floats

QUEUED_PACKETS_LIMIT = 4_000_000
"""Over all users, each of whom gets an equal part; a packet beyond it is dropped and counted."""
FIRST_PACKET_ROOM = 256


@dataclass(frozen=True, eq=False)
class InitialState:
    """One run before its first slot. The guard knows only the training part of a trace."""

    network: PacketNetwork
    sim: Sim
    derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def guarded_links(self, margins: GuardMargins) -> Records:
        """Return the links with the rates that the guard assumes."""
        return _guarded_links(self, margins)

    @cached_property
    def full_points(self) -> Records:
        """[U, K] the full operating point of the smallest zoom level that covers each link."""
        return _full_points(self.network, self.sim.points, self.sim.zooms)

    def link_rates(self, interference: float) -> tuple[Floats, Floats]:
        """Return the mean and deviation of [U, K] bits a slot, with a share of all interference."""
        return _link_rates(self.network, self.full_points, interference)


Arguments = ParamSpec("Arguments")
Derived = TypeVar("Derived")


def remembered(
    derive: Callable[Concatenate[InitialState, Arguments], Derived],
) -> Callable[Concatenate[InitialState, Arguments], Derived]:
    """Keep a function's last result with the initial state that it was derived from."""

    @wraps(derive)
    def recall(initial: InitialState, /, *args: Arguments.args, **kw: Arguments.kwargs) -> Derived:
        last = initial.derived.get(recall)
        if last is None or last[0] != (args, kw):
            last = initial.derived[recall] = (args, kw), derive(initial, *args, **kw)
        return last[1]

    return recall


@remembered
def _guarded_links(initial: InitialState, margins: GuardMargins) -> Records:
    links = initial.sim.links.copy()
    mean, spread = initial.link_rates(margins.interference)
    links["guard_rate"] = mean / margins.stretch
    links["guard_spread"] = spread * margins.deviations / margins.stretch
    return links


def _full_points(network: PacketNetwork, points: Records, zooms: Records) -> Records:
    radio = network.cells.radio[network.links.cell]
    return points[radio, zooms["full"][radio, np.maximum(network.links.min_zoom, 0)]]


def _link_rates(
    network: PacketNetwork, points: Records, interference: float
) -> tuple[Floats, Floats]:
    mean, deviation = faded_efficiency(network.rate, _sinr(network, points, interference))
    # Padding points at the last cell, which may be off.
    scale = np.maximum(network.cells.rate_scale_hz[network.links.cell], 1) * network.slot_s
    return mean * scale, deviation * scale


def _sinr(network: PacketNetwork, points: Records, interference: float) -> Floats:
    links = network.links
    others = np.where(links.interferer >= 0, links.interferer_snr, 0).sum(axis=2)
    signal = links.snr * points["gain"] * _surface_gain(network)
    return signal / (1 + interference * (others + links.distant_snr))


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
    cells = np.zeros(len(source.names), records.Cell)

    def by_radio(value: Callable[[CompiledRadio], Any]) -> Records:
        return np.array([value(radio) for radio in network.radios])[source.radio]

    cells["radio"], cells["per_link"] = source.radio, source.per_link
    cells["carrier"] = source.carrier
    cells["rate_scale"] = cells["full_rate_scale"] = source.rate_scale_hz * slot_s
    cells["level_count"] = tables.level_count[source.radio]
    cells["wake_cost"] = tables.wake_cost[source.radio]
    cells["point_count"] = by_radio(lambda radio: len(radio.points))
    cells["zoom_count"] = by_radio(lambda radio: len(radio.zooms))
    cells["can_idle"] = by_radio(lambda radio: radio.can_idle)
    cells["switch_time"] = by_radio(lambda radio: radio.antenna_switch_s / slot_s)
    cells["ssb_period"] = by_radio(lambda radio: round(radio.ssb_period_s / slot_s))
    cells["ssb_time"] = by_radio(lambda radio: radio.ssb_s / slot_s) * (cells["ssb_period"] > 0)
    cells["ssb_power"] = by_radio(lambda radio: radio.ssb.power_w if radio.ssb else 0)
    cells["next_ssb"] = cells["ssb_ahead"] = np.where(cells["ssb_period"], 0, NEVER)
    cells["dtx_period"] = by_radio(lambda radio: max(round(radio.dtx.period_s / slot_s), 1))
    cells["dtx_time"] = by_radio(lambda radio: max(round(radio.dtx.length_s / slot_s), 1))
    cells["dtx_offset"] = np.rint(source.dtx_offset_s / slot_s)

    cells["point"] = tables.zooms["full"][source.radio, 0]
    point, idle_w = tables.points[source.radio, cells["point"]], tables.levels["power"][:, 0]
    cells["awake_power"] = np.where(cells["can_idle"], idle_w[source.radio], point["power"])
    cells["send_power"] = point["power"] - cells["awake_power"]
    cells["tx"], cells["gain"] = point["tx"], point["gain"]
    cells["first_user"] = cells["busy_position"] = cells["sending_slot"] = -1
    cells["alarm"] = cells["awake_by"] = NEVER
    return cells


def _users(network: PacketNetwork, sources: Records) -> Records:
    kinds, scale = network.users.type, network.users.traffic_scale
    users = np.zeros(len(kinds), records.User)
    deadlines_s = np.array([kind.deadline_s for kind in network.user_types])
    users["type"], users["link"] = kinds, -1
    users["link_count"] = (network.links.cell >= 0).sum(axis=1)
    users["deadline"] = deadlines_s[kinds] / network.slot_s
    users["gap_scale"] = 1 / np.where(scale > 0, scale, 1)
    users["rate"] = scale / sources["mean_gap"][kinds]
    by_type = np.maximum(np.bincount(kinds, users["rate"]), 1e-300)
    users["weight"] = (by_type.sum() / by_type)[kinds]
    users["planned_disturbance"] = 1
    return users


def _links(network: PacketNetwork, cells: Records, tables: RadioTables) -> Records:
    source, points = network.links, _full_points(network, tables.points, tables.zooms)
    links = np.zeros(source.cell.shape, records.Link)
    links["cell"], links["min_zoom"] = source.cell, np.maximum(source.min_zoom, 0)
    links["snr"], links["expected_snr"] = source.snr, source.snr * _surface_gain(network)
    on_carrier = np.bincount(cells["carrier"], network.cells.is_on)[cells["carrier"][source.cell]]
    links["distant_snr"] = source.distant_snr / np.maximum(on_carrier - 1, 1)
    links["interferer_count"] = (source.interferer >= 0).sum(axis=2)
    links["surface"] = -1 if network.surfaces is None else network.surfaces.link_surface
    links["surface_index"] = 0 if network.surfaces is None else network.surfaces.link_index
    links["mean_rate"] = _link_rates(network, points, 0)[0]
    links["fragility"] = 1 - _link_rates(network, points, 1)[0] / links["mean_rate"]
    radio = cells["radio"][source.cell]
    lowest_w = tables.levels["power"][radio, cells["level_count"][source.cell] - 1]
    links["bit_cost"] = np.maximum(points["power"] - lowest_w, 1e-9) / links["mean_rate"]
    # Two cells could jam each other's weak links for ever, so only the first may be one.
    links["usable"] = _sinr(network, points, 1) >= network.rate.min_sinr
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
    reach = np.zeros(len(order), records.Reach)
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


def _run(network: PacketNetwork) -> Records:
    run, rate = np.zeros((), records.Run), network.rate
    run["agent"] = run["free_packet"] = -1
    run["sent_slot"] = -NEVER
    run["interruption"] = math.ceil(network.handover_s / network.slot_s - state.EPSILON)
    run["capped_sinr"] = 2 ** min(rate.max_efficiency / rate.attenuation, 1000) - 1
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

    interferers = np.zeros(network.links.interferer.shape, records.Interferer)
    interferers["cell"] = np.maximum(network.links.interferer, 0)
    interferers["snr"] = network.links.interferer_snr
    pools = network.surfaces
    surfaces = np.zeros(len(pools.names) if pools else 0, records.Surface)
    surfaces["slot"] = -1
    depth, points = tables.levels.shape[1], tables.points.shape[1]
    sim = Sim(
        levels=tables.levels,
        routes=tables.routes,
        points=tables.points,
        zooms=tables.zooms,
        links=links,
        interferers=interferers,
        reach=reach,
        neighbourhoods=neighbourhoods(len(cells), users, links),
        victims=victims(len(cells), users, network.links),
        sources=sources,
        traces=traces,
        steered_sets=np.array(
            pools.steered_set if pools else np.zeros((0,) * 4), np.int64, order="C"
        ),
        surface_gains=np.array(pools.gain if pools else np.zeros((0,) * 3), np.float32, order="C"),
        run=_run(network),
        cells=cells,
        users=users,
        packets=np.zeros(FIRST_PACKET_ROOM, records.Packet),
        usage=np.zeros((len(cells), state.IN_LEVEL + depth), records.Usage),
        sending=np.zeros((len(cells), points)),
        radiated=np.zeros(len(cells)),
        sinrs=np.zeros(len(users)),
        carriers=np.zeros(cells["carrier"].max() + 1, records.Carrier),
        surfaces=surfaces,
        quotes=np.zeros(points, records.Quote),
        options=np.zeros(max(depth - 1 + points, links.shape[1]), records.Option),
        delays=np.zeros((len(sources), state.DELAY_BINS), np.int64),
        timers=np.full(2 * (len(cells) + len(users)), NEVER << AGENT_BITS, np.int64),
        lists=np.zeros((5, max(len(cells), len(users))), np.int64),
    )
    return InitialState(network, sim)
