"""The users of the packet study: their types and places."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from greenctl.radio.geometry import HEXAGON_CORNERS, Neighbours, hex_sites, length, toward
from greenctl.radio.mixes import split_users
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.users import Area, UeGroup
from greenctl.scenario.parts import packet_groups
from greenctl.studies.packet.network import draws
from greenctl.studies.packet.network.deployment import Deployment
from greenctl.studies.packet.network.draws import Keys
from greenctl.studies.packet.network.propagation import MODELS
from greenctl.studies.packet.network.user_types import types_in_use
from greenctl.support.arrays import Flags, Floats, Ints

STREET_HEIGHT_M, FLOOR_HEIGHT_M = 1.5, 3
_OVERLAPS_COUNTED = 32

Proposal = Callable[[Keys], tuple[Floats, Flags]]
"""Draws a position for each key, and says which of them to keep."""


@dataclass(frozen=True)
class Population:
    """The U users that have traffic."""

    type: Ints
    """[U] index among the scenario's `types_in_use`."""
    group_names: tuple[str, ...]
    group: Ints
    """[U] index into `group_names`."""
    number: Ints
    """[U] the place in the group, from 0."""
    position_m: Floats
    """[U, 2]."""
    height_m: Floats
    indoor: Flags
    blockage_db: Floats
    """[U] extra loss on every direct path."""
    key: Keys
    """[U] the source of the user's random draws."""

    @property
    def names(self) -> tuple[str, ...]:
        """Such as "street[12]"."""
        members = zip(self.group.tolist(), self.number.tolist(), strict=True)
        return tuple(f"{self.group_names[group]}[{number + 1}]" for group, number in members)


def drop_users(scenario: Scenario, deployment: Deployment) -> Population:
    """Place each group's users, once for the scenario's seed."""
    groups = {name: group for name, group in packet_groups(scenario).items() if group.size}
    index_of = {name: index for index, name in enumerate(types_in_use(scenario))}
    columns = []
    for index, (name, group) in enumerate(groups.items()):
        split = split_users(group.size, group.mix)
        kind = np.repeat([index_of.get(name, -1) for name in split], list(split.values()))
        number = np.flatnonzero(kind >= 0)
        key = draws.combine(draws.key_of(scenario.simulation.seed, name), number)
        if group.positions_m is None:
            position = _drop(_proposal(scenario, deployment, group), key)
        else:
            position = np.array(group.positions_m, dtype=float)[number]
        indoor = draws.uniform(key, "indoor") < group.indoor_pct / 100
        on_a_floor = indoor & MODELS[deployment.channel.model].has_floors
        height = np.full(len(key), group.height_m) if group.height_m else _heights(key, on_a_floor)
        member, blockage = np.full(len(key), index), np.full(len(key), float(group.blockage_db))
        columns.append((kind[number], member, number, position, height, indoor, blockage, key))
    kind, *rest = (np.concatenate(column) for column in zip(*columns, strict=True))
    return Population(kind, tuple(groups), *rest)


def _heights(key: Keys, on_a_floor: Flags) -> Floats:
    """Return heights in buildings of four to eight floors (TR 38.901 table 7.2-1)."""
    floors = 4 + np.floor(5 * draws.uniform(key, "floors"))
    floor = np.floor(floors * draws.uniform(key, "floor"))
    return STREET_HEIGHT_M + FLOOR_HEIGHT_M * floor * on_a_floor


def _drop(propose: Proposal, key: Keys) -> Floats:
    position, pending, attempt = np.empty((len(key), 2)), np.arange(len(key)), 0
    while len(pending):
        position[pending], kept = propose(draws.combine(key[pending], attempt))
        pending, attempt = pending[~kept], attempt + 1
    return position


def _proposal(scenario: Scenario, deployment: Deployment, group: UeGroup) -> Proposal:
    if group.hotspots:
        return partial(_in_hotspots, scenario, group)
    if group.area:
        return partial(_in_area, group.area)
    if scenario.layout and (grid := scenario.layout.hex):
        keep_out_m = min(MODELS[deployment.channel.model].keep_out_m, grid.isd_m / 4)
        return partial(_in_hexagons, hex_sites(grid.rings, grid.isd_m), grid.isd_m, keep_out_m)
    centres, radii = _surroundings(scenario, deployment)
    return partial(_in_any_disc, centres, radii, Neighbours(centres, _OVERLAPS_COUNTED))


def _in_area(area: Area, key: Keys) -> tuple[Floats, Flags]:
    x = np.interp(draws.uniform(key, "x"), (0, 1), area.x_m)
    y = np.interp(draws.uniform(key, "y"), (0, 1), area.y_m)
    return np.stack([x, y], axis=1), np.ones(len(key), dtype=bool)


def _in_hexagons(sites: Floats, isd_m: float, keep_out_m: float, key: Keys) -> tuple[Floats, Flags]:
    # A hexagon is three rhombi, each spanned by a corner and the next but one.
    corner = 2 * _choose(np.ones(3), key, "rhombus")
    offset = isd_m * (
        draws.uniform(key, "x")[:, None] * HEXAGON_CORNERS[corner]
        + draws.uniform(key, "y")[:, None] * HEXAGON_CORNERS[corner - 2]
    )
    return sites[_choose(np.ones(len(sites)), key, "site")] + offset, length(offset) >= keep_out_m


def _in_hotspots(scenario: Scenario, group: UeGroup, key: Keys) -> tuple[Floats, Flags]:
    centres = np.array([(spot.x_m, spot.y_m) for spot in group.hotspots], dtype=float)
    for centre, spot in zip(centres, group.hotspots, strict=True):
        if spot.site is not None:
            centre += scenario.sites[spot.site].x_m, scenario.sites[spot.site].y_m
    radii, weights = np.array([(spot.radius_m, spot.weight) for spot in group.hotspots]).T
    return _in_discs(centres, radii, weights, key), np.ones(len(key), dtype=bool)


def _in_any_disc(
    centres: Floats, radii: Floats, neighbours: Neighbours, key: Keys
) -> tuple[Floats, Flags]:
    position = _in_discs(centres, radii, radii**2, key)
    near = neighbours.of(position)
    overlaps = (length(position[:, None] - centres[near]) <= radii[near]).sum(axis=1)
    return position, draws.uniform(key, "overlap") * overlaps < 1


def _in_discs(centres: Floats, radii: Floats, weights: Floats, key: Keys) -> Floats:
    disc = _choose(weights, key, "disc")
    distance = radii[disc] * np.sqrt(draws.uniform(key, "distance"))
    return centres[disc] + distance[:, None] * toward(360 * draws.uniform(key, "direction"))


def _choose(weights: Floats, key: Keys, purpose: str) -> Ints:
    bounds = np.cumsum(weights)
    return np.searchsorted(bounds[:-1], draws.uniform(key, purpose) * bounds[-1])


def _surroundings(scenario: Scenario, deployment: Deployment) -> tuple[Floats, Floats]:
    """Return a disc for each site: its radios' radius, or else about the spacing of the sites."""
    centres, site = np.unique(deployment.position_m, axis=0, return_inverse=True)
    near = Neighbours(centres, 4).of(centres)
    spacing_m = float(np.median(length(centres[:, None] - centres[near]).max(axis=1)))
    reach = []
    for cell in deployment.cells:
        usual_m = deployment.propagation(cell).cell_radius_m
        unstated_m = np.clip(0.6 * spacing_m, usual_m / 4, 2 * usual_m) if spacing_m else usual_m
        reach.append(scenario.radios[cell.template.radio].radius_m or unstated_m)
    radii = np.zeros(len(centres))
    np.maximum.at(radii, site.ravel(), reach)
    return centres, radii
