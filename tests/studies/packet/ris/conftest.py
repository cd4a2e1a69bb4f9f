"""The paper's network with its surface."""

import pytest

import greenctl
from greenctl.studies.packet.network.compile import compile_packet_network
from greenctl.studies.packet.ris.surfaces import prepare_surfaces


@pytest.fixture(scope="session")
def example(examples):
    return examples / "three-cell-ris.yaml"


@pytest.fixture(scope="session")
def controlled(example):
    """Returns the network and its surface control, with keys of the surface changed."""

    def prepare(algo=None, changes=None, read=None, **surface):
        changes = {f"ris.facade.{key}": value for key, value in surface.items()} | (changes or {})
        scenario = greenctl.load(example, set=changes)
        network = compile_packet_network(scenario)
        return network, prepare_surfaces(scenario, network, algo, read_saved=read)

    return prepare
