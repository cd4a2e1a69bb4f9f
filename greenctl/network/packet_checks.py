"""What is physically wrong with a packet study: coverage, load and deadlines."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from greenctl.network.compile_packets import Compilation, compile_in_steps
from greenctl.network.geometry import length
from greenctl.network.loads import by_user, estimate_loads, nominal_zooms, tx_ratios
from greenctl.network.packet_network import Flags, PacketNetwork, UserType
from greenctl.network.rates import faded_efficiency
from greenctl.network.user_types import compile_user_types, types_in_use
from greenctl.problems import KeyPath, Problem, ProblemsFound
from greenctl.scenario.levels import MOST_LEVELS
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.wording import counted, quoted

_MOST_USERS_NAMED = 10


def check(scenario: Scenario) -> Iterator[Problem]:
    if not types_in_use(scenario):
        hint = "raise `count`, or the share of a UE type that has `traffic`"
        yield Problem("no-users", ("ue_groups",), "no user has any traffic", hint)
        return
    user_types: tuple[UserType, ...] = ()
    try:
        user_types = compile_user_types(scenario)
    except ProblemsFound as found:
        yield from found.problems
    compiled = compile_in_steps(scenario, user_types)
    yield from islice(_uncovered_positions(scenario, compiled), _MOST_USERS_NAMED)
    yield from islice(_beyond_nominal_zoom(scenario, compiled), _MOST_USERS_NAMED)
    if (compiled.network.links.cell < 0).all():
        hint = "check the transmit power, the noise, and that positions are in metres"
        yield Problem("no-coverage", ("ue_groups",), "no cell covers any user", hint)
    elif user_types:
        yield from _uncovered_drops(scenario, compiled)
        yield from _overload(compiled.network)
        yield from _deadlines(scenario, compiled.network)


def _has_position(scenario: Scenario, compiled: Compilation) -> Flags:
    """Return [U] whether the file says where the user is."""
    groups = (scenario.ue_groups[name] for name in compiled.population.group_names)
    return np.array([bool(group.positions_m) for group in groups])[compiled.population.group]


def _position_of(compiled: Compilation, user: int) -> tuple[KeyPath, str]:
    users = compiled.population
    group, number = users.group_names[users.group[user]], int(users.number[user])
    return ("ue_groups", group, "positions_m", number), f"user {number + 1} of {quoted(group)}"


def _uncovered_positions(scenario: Scenario, compiled: Compilation) -> Iterator[Problem]:
    network, deployment = compiled.unrestricted, compiled.deployment
    uncovered = network.links.cell[:, 0] < 0
    # Where the channel is drawn, another seed may cover the user.
    is_drawn = np.isfinite(deployment.antennas.height_m).any()
    for user in np.flatnonzero(uncovered & _has_position(scenario, compiled)).tolist():
        every = np.arange(len(deployment.cells))
        distance_m = length(deployment.offsets_m(every, network.users.position_m[user]))
        cell = int(distance_m.argmin())
        radius_m = network.radios[network.cells.radio[cell]].zooms[-1].radius_m
        if not network.cells.rate_scale_hz[cell]:
            cause = "is held at a `state` that carries nothing"
        elif radius_m is not None and distance_m[cell] > radius_m:
            cause = f"reaches {radius_m:g} m at most"
        else:
            cause = "its signal is too weak"
        path, who = _position_of(compiled, user)
        message = (
            f"no cell covers {who}: the nearest, {quoted(network.cells.names[cell])}, "
            f"is {distance_m[cell]:,.2f} m away and {cause}"
        )
        hint = "move the user, add a cell, or give a radio more reach"
        yield Problem("uncovered-user", path, message, hint, "warning" if is_drawn else "error")


def _beyond_nominal_zoom(scenario: Scenario, compiled: Compilation) -> Iterator[Problem]:
    network = compiled.unrestricted
    links = network.links
    at_nominal = (links.cell >= 0) & (links.min_zoom <= nominal_zooms(network)[links.cell])
    beyond = (links.cell[:, 0] >= 0) & ~at_nominal.any(axis=1) & _has_position(scenario, compiled)
    for user in np.flatnonzero(beyond).tolist():
        cell = links.cell[user, 0]
        zoom = network.radios[network.cells.radio[cell]].zooms[links.min_zoom[user, 0]]
        distance_m = length(compiled.deployment.offsets_m(cell, network.users.position_m[user]))
        path, who = _position_of(compiled, user)
        message = (
            f"no cell covers {who} at its nominal size: {quoted(network.cells.names[cell])} is "
            f"{distance_m:,.2f} m away, and must "
            f"{'zoom to' if scenario.control.zoom else 'hold zoom level'} {quoted(zoom.name)}"
        )
        hint = "if that is not meant, move the user or give the radio more reach"
        yield Problem("beyond-nominal-zoom", path, message, hint, "warning")


def _uncovered_drops(scenario: Scenario, compiled: Compilation) -> Iterator[Problem]:
    network, users = compiled.network, compiled.population
    uncovered = (network.links.cell[:, 0] < 0) & ~_has_position(scenario, compiled)
    packets_per_s = 1 / by_user(network, "mean_gap_s")
    late_pct = 100 * packets_per_s[uncovered].sum() / packets_per_s.sum()
    if late_pct > scenario.qos.max_late_pct:
        group = users.group_names[np.bincount(users.group[uncovered]).argmax()]
        message = (
            f"no cell covers {counted(int(uncovered.sum()), 'dropped user')}, with "
            f"{late_pct:.3g}% of the packets; the limit is {scenario.qos.max_late_pct:g}% late"
        )
        hint = "add cells or transmit power, or drop users nearer to the cells"
        yield Problem("uncovered-users", ("ue_groups", group), message, hint, "warning")


def _overload(network: PacketNetwork) -> Iterator[Problem]:
    loads = estimate_loads(network)
    overloaded, worst = int((loads.load > 1).sum()), int(loads.load.argmax())
    if not overloaded:
        return
    its = loads.cell == worst
    heaviest = np.bincount(network.users.type[loads.user[its]], loads.offered_bps[its]).argmax()
    others = f", with {counted(overloaded - 1, 'other cell')}" if overloaded > 1 else ""
    message = (
        f"cell {quoted(network.cells.names[worst])} is overloaded{others}: its users are offered "
        f"{loads.offered_bps[its].sum() / 1e6:,.4g} Mbit/s, "
        f"which needs about {loads.load[worst]:,.0%} of its time"
    )
    path = ("ue_types", network.user_types[heaviest].name, "traffic")
    hint = "lower the traffic, or add bandwidth, layers or cells; `greenctl show` gives each load"
    yield Problem("overload", path, message, hint, "warning")


def _deadlines(scenario: Scenario, network: PacketNetwork) -> Iterator[Problem]:
    """Find deadlines that are missed even by a packet that has the network to itself."""
    links, covered = network.links, network.links.cell[:, 0] >= 0
    snr = links.snr * tx_ratios(network, links.cell, np.array(MOST_LEVELS))
    rate_bps = faded_efficiency(network.rate, snr)[0] * network.cells.rate_scale_hz[links.cell]
    best_bps = np.where(links.cell >= 0, rate_bps, 0).max(axis=1)
    sending_s = by_user(network, "size_bits") / np.where(covered, best_bps, np.inf)
    # A packet first waits for a slot boundary: anything from no time to a whole slot.
    late = np.clip(1 + (sending_s - by_user(network, "deadline_s")) / network.slot_s, 0, 1)
    packets_per_s = 1 / by_user(network, "mean_gap_s")
    late_pct = np.bincount(network.users.type, late * covered * packets_per_s / packets_per_s.sum())
    late_pct *= 100
    if late_pct.sum() <= scenario.qos.max_late_pct:
        return
    index = int(late_pct.argmax())
    kind, slowest_s = network.user_types[index], sending_s[network.users.type == index].max()
    message = (
        f"about {late_pct.sum():.3g}% of packets are late even in an empty network: one of "
        f"{quoted(kind.name)} takes up to {1000 * (slowest_s + network.slot_s):,.4g} ms with the "
        f"wait for a slot, against a deadline of {1000 * kind.deadline_s:g} ms"
    )
    key = "five_qi" if scenario.ue_types[kind.name].deadline_ms is None else "deadline_ms"
    remedy = "make packets smaller" if slowest_s > network.slot_s else "lower `simulation.slot_ms`"
    path = ("ue_types", kind.name, key)
    yield Problem("deadline-too-short", path, message, f"allow more time, or {remedy}", "warning")
