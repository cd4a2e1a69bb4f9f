"""What is physically wrong with a packet study: users without coverage, and then their load."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from greenctl.radio.geometry import length
from greenctl.radio.layout import layout_warnings
from greenctl.scenario.checks.packet_study import RMA_MAST_M
from greenctl.scenario.day import has_day
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.parts import packet_groups
from greenctl.studies.packet.day.describe import at_busiest
from greenctl.studies.packet.network.compile import Compilation, compile_in_steps
from greenctl.studies.packet.network.load_checks import overload, short_deadlines
from greenctl.studies.packet.network.loads import by_user, estimate_loads, nominal_zooms
from greenctl.studies.packet.network.packet_network import UserType
from greenctl.studies.packet.network.user_types import compile_user_types, types_in_use
from greenctl.studies.packet.network.work_checks import endless_runs
from greenctl.support.arrays import Flags
from greenctl.support.problems import KeyPath, Problem, ProblemsFound
from greenctl.support.wording import counted, quoted

_MOST_USERS_NAMED = 10


def check(scenario: Scenario) -> Iterator[Problem]:
    if not types_in_use(scenario):
        hint = "raise `count`, or the share of a UE type that has `traffic`"
        yield Problem("no-users", ("ue_groups",), "no user has any traffic", hint)
        return
    yield from _types_left_out(scenario)
    user_types: tuple[UserType, ...] = ()
    try:
        user_types = compile_user_types(scenario)
    except ProblemsFound as found:
        yield from found.problems
    compiled = compile_in_steps(scenario, user_types)
    yield from layout_warnings(scenario)
    yield from islice(_uncovered_positions(scenario, compiled), _MOST_USERS_NAMED)
    yield from islice(_beyond_nominal_zoom(scenario, compiled), _MOST_USERS_NAMED)
    if (compiled.network.links.cell < 0).all():
        hint = "check the transmit power, the noise, and that positions are in metres"
        yield Problem("no-coverage", ("ue_groups",), "no cell covers any user", hint)
    elif user_types:
        yield from _uncovered_drops(scenario, compiled)
        yield from _false_cover(compiled)
        yield from _rural_masts(compiled)
        loads = estimate_loads(compiled.network)
        yield from endless_runs(scenario, compiled.network, loads)
        busiest = at_busiest(scenario, compiled.network) if has_day(scenario) else None
        yield from overload(compiled.network, estimate_loads(busiest) if busiest else loads)
        yield from short_deadlines(scenario, compiled.network)


def _types_left_out(scenario: Scenario) -> Iterator[Problem]:
    in_use = types_in_use(scenario)
    for group_name, group in packet_groups(scenario).items():
        for name, share in group.mix.items():
            if share and group.size and scenario.ue_types[name].traffic and name not in in_use:
                message = f"{quoted(name)} gets none of {counted(group.size, 'user')}"
                path, hint = ("ue_groups", group_name, "mix", name), "give it a group of its own"
                yield Problem("type-without-users", path, message, hint, "warning")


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


def _false_cover(compiled: Compilation) -> Iterator[Problem]:
    """Find a cell that relies on others for coverage or SSBs, though some users have no other."""
    cells, links = compiled.deployment.cells, compiled.unrestricted.links
    gives_coverage = np.array([c.template.ssb and not c.template.covered_by for c in cells])
    stranded = (links.cell[:, 0] >= 0) & ~(gives_coverage[links.cell] & (links.cell >= 0)).any(1)
    if stranded.any():
        counts = np.bincount(links.cell[stranded, 0])
        cell = cells[counts.argmax()]
        users = counted(int(counts.max()), "user")
        message = f"no cell that gives coverage reaches {users} of {quoted(cell.name)}"
        key = "covered_by" if cell.template.covered_by else "ssb"
        hint = f"remove `{key}`, or add coverage there"
        yield Problem("not-covered-by", (*cell.path, key), message, hint, "warning")


def _rural_masts(compiled: Compilation) -> Iterator[Problem]:
    """Find heights from a site list that the rural formulas do not hold for."""
    deployment, (lowest_m, highest_m) = compiled.deployment, RMA_MAST_M
    odd = [
        cell
        for cell in deployment.cells
        if (cell.template.channel or deployment.channel.model) == "rma"
        and not lowest_m <= (cell.sector.height_m or lowest_m) <= highest_m
    ]
    if odd:
        message = (
            f"`rma` holds for masts of {lowest_m} to {highest_m} m, and not for "
            f"{counted(len(odd), 'cell')}: {quoted(odd[0].name)} has {odd[0].sector.height_m:g} m"
        )
        hint = "check the heights, or leave those rows out"
        yield Problem("height-range", ("layout", "site_list"), message, hint, "warning")
