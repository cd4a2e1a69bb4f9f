"""From a scenario to the packet study's arrays."""

import hashlib
import pickle
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.settings import Control, Load
from greenctl.scenario.models.surfaces import Surface
from greenctl.studies.packet.network.deployment import Deployment, deploy
from greenctl.studies.packet.network.drops import Population, drop_users
from greenctl.studies.packet.network.links import find_links, keep_links
from greenctl.studies.packet.network.load_balancing import balance_load
from greenctl.studies.packet.network.load_target import at_estimated_load, at_measured_load
from greenctl.studies.packet.network.loads import nominal_zooms
from greenctl.studies.packet.network.packet_network import (
    Links,
    PacketNetwork,
    Users,
    UserType,
)
from greenctl.studies.packet.network.radios import at_one_zoom
from greenctl.studies.packet.network.rates import compile_rate
from greenctl.studies.packet.network.signals import CELLS_HEARD
from greenctl.studies.packet.network.transmitters import Transmitters, compile_transmitters
from greenctl.studies.packet.network.user_types import compile_user_types
from greenctl.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Compilation:
    """A compiled network, and the steps on the way that checks and views need."""

    deployment: Deployment
    transmitters: Transmitters
    population: Population
    links_by_strength: Links
    """Before users are spread over the carriers."""
    unrestricted: PacketNetwork
    """With zoom and association control on."""
    network: PacketNetwork


def compile_packet_network(scenario: Scenario) -> PacketNetwork:
    """Compile a scenario that has passed its checks. Raises ProblemsFound for unusable tables."""
    return compile_for_runs(scenario).network


def compile_for_runs(
    scenario: Scenario, user_types: tuple[UserType, ...] | None = None
) -> Compilation:
    """Compile with the traffic that `load` asks for, or else with `user_types` as they are."""
    if user_types is not None:
        return compile_in_steps(scenario.model_copy(update={"load": Load()}), user_types)
    compiled = compile_in_steps(scenario, compile_user_types(scenario))
    if scenario.load.utilization_pct is None:
        return compiled
    from greenctl.studies.packet.simulation.utilization import no_sleep_utilization

    measure = partial(no_sleep_utilization, seed=scenario.simulation.seed)
    loaded = at_measured_load(compiled.unrestricted, scenario.load.utilization_pct / 100, measure)
    network = replace(compiled.network, user_types=loaded.user_types)
    return replace(compiled, unrestricted=loaded, network=network)


def surfaces_that_cover(scenario: Scenario, population: Population) -> tuple[Surface, ...]:
    """Return the surfaces that can decide who is covered, which they do only for blocked users."""
    can_cover = scenario.control.ris and population.blockage_db.any()
    return tuple(scenario.ris.values()) if can_cover else ()


def compile_in_steps(scenario: Scenario, user_types: tuple[UserType, ...]) -> Compilation:
    """Place the cells and users, and link them. `load` is met by estimate, without a simulation."""
    deployment = deploy(scenario)
    transmitters = compile_transmitters(scenario, deployment)
    population = drop_users(scenario, deployment)
    rate = compile_rate(deployment.channel)
    surfaces = surfaces_that_cover(scenario, population)
    links, wall_gain = _links(
        _LinkInputs.of(deployment, transmitters, population, rate, CELLS_HEARD, surfaces)
    )
    unrestricted = PacketNetwork(
        slot_s=scenario.simulation.slot_ms / 1000,
        radios=transmitters.radios,
        cells=transmitters.cells,
        user_types=user_types,
        users=Users(
            names=population.names,
            type=population.type,
            position_m=population.position_m,
            wall_gain=wall_gain,
            height_m=population.height_m,
            group_names=population.group_names,
            group=population.group,
            traffic_scale=np.ones(len(population.type)),
        ),
        links=links,
        rate=rate,
        handover_s=scenario.handover.interruption_ms / 1000,
    )
    if user_types and (links.cell >= 0).any():
        if utilization_pct := scenario.load.utilization_pct:
            unrestricted = at_estimated_load(unrestricted, transmitters.bias, utilization_pct / 100)
        else:
            unrestricted = balance_load(unrestricted, transmitters.bias)
    network = restrict(unrestricted, scenario.control)
    return Compilation(deployment, transmitters, population, links, unrestricted, network)


@dataclass(frozen=True)
class _LinkInputs:
    """The arguments of `find_links`, which are equal if their contents are."""

    digest: bytes
    arguments: tuple[Any, ...] = field(compare=False)

    @classmethod
    def of(cls, *arguments: Any) -> "_LinkInputs":
        return cls(hashlib.sha256(pickle.dumps(arguments)).digest(), arguments)


@lru_cache(maxsize=1)  # The checks, the run, and most tests and sweeps ask for the same links.
def _links(inputs: _LinkInputs) -> tuple[Links, Floats]:
    links, wall_gain = find_links(*inputs.arguments)
    for array in (*vars(links).values(), wall_gain):
        array.flags.writeable = False
    return links, wall_gain


def _needed_zooms(network: PacketNetwork) -> Ints:
    """Return [C] the smallest level, nominal or larger, that covers those whose best cell it is."""
    zoom = nominal_zooms(network)
    served = network.links.cell[:, 0] >= 0
    np.maximum.at(zoom, network.links.cell[served, 0], network.links.min_zoom[served, 0])
    return zoom


def restrict(network: PacketNetwork, control: Control) -> PacketNetwork:
    """Apply the switches for zoom and association."""
    if not control.zoom:
        network = _hold_zooms(network)
    if not control.association:
        network = replace(network, links=keep_links(network.links, network.links.cell >= 0, 1))
    return network


def _hold_zooms(network: PacketNetwork) -> PacketNetwork:
    held, links = _needed_zooms(network), network.links
    pairs, radio = np.unique(np.stack([network.cells.radio, held], 1), axis=0, return_inverse=True)
    covered = (links.cell >= 0) & (links.min_zoom <= held[links.cell])
    return replace(
        network,
        radios=tuple(at_one_zoom(network.radios[index], zoom) for index, zoom in pairs),
        cells=replace(network.cells, radio=radio.ravel()),
        links=keep_links(replace(links, min_zoom=np.zeros_like(links.min_zoom)), covered),
    )
