"""From a scenario to the packet study's arrays."""

import hashlib
import pickle
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.settings import Control
from greenctl.studies.packet.network.deployment import Deployment, deploy
from greenctl.studies.packet.network.drops import Population, drop_users
from greenctl.studies.packet.network.links import find_links, keep_links
from greenctl.studies.packet.network.loads import nominal_zooms
from greenctl.studies.packet.network.packet_network import (
    CompiledRadio,
    Links,
    PacketNetwork,
    Users,
    UserType,
)
from greenctl.studies.packet.network.rates import compile_rate
from greenctl.studies.packet.network.transmitters import Transmitters, compile_transmitters
from greenctl.studies.packet.network.user_types import compile_user_types
from greenctl.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Compilation:
    """A compiled network, and the steps on the way that checks and views need."""

    deployment: Deployment
    transmitters: Transmitters
    population: Population
    unrestricted: PacketNetwork
    """With zoom and association control on."""
    network: PacketNetwork


def compile_packet_network(scenario: Scenario) -> PacketNetwork:
    """Compile a scenario that has passed its checks. Raises ProblemsFound for unusable tables."""
    return compile_in_steps(scenario, compile_user_types(scenario)).network


def compile_in_steps(scenario: Scenario, user_types: tuple[UserType, ...]) -> Compilation:
    """Place the cells and users, and link them."""
    deployment = deploy(scenario)
    transmitters = compile_transmitters(scenario, deployment)
    population = drop_users(scenario, deployment)
    rate = compile_rate(deployment.channel)
    links, wall_gain = _links(_LinkInputs.of(deployment, transmitters, population, rate))
    unrestricted = PacketNetwork(
        slot_s=scenario.simulation.slot_ms / 1000,
        radios=transmitters.radios,
        cells=transmitters.cells,
        user_types=user_types,
        users=Users(population.names, population.type, population.position_m, wall_gain),
        links=links,
        rate=rate,
    )
    network = _restrict(unrestricted, scenario.control)
    return Compilation(deployment, transmitters, population, unrestricted, network)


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


def _restrict(network: PacketNetwork, control: Control) -> PacketNetwork:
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
        radios=tuple(_with_one_zoom(network.radios[index], zoom) for index, zoom in pairs),
        cells=replace(network.cells, radio=radio.ravel()),
        links=keep_links(replace(links, min_zoom=np.zeros_like(links.min_zoom)), covered),
    )


def _with_one_zoom(radio: CompiledRadio, zoom: int) -> CompiledRadio:
    return replace(radio, zooms=(radio.zooms[zoom],), nominal_zoom=0)
