"""Small scenarios for the network's tests, written as changes to one of two bases."""

import json

import pytest

import greenctl
from greenctl.runs.validation import validate_file
from greenctl.studies.packet.network.compile import compile_packet_network


@pytest.fixture
def scenario_file(write, examples):
    """Writes a file that extends an example."""

    def write_scenario(base="three-cell", **sections):
        text = json.dumps({"extends": str(examples / f"{base}.yaml"), **sections}, indent=1)
        return write("scenario.yaml", text)

    return write_scenario


@pytest.fixture
def compiled(scenario_file):
    def compile_changed(base="three-cell", **sections):
        return compile_packet_network(greenctl.load(scenario_file(base, **sections)))

    return compile_changed


@pytest.fixture
def findings(scenario_file):
    """Gives the diagnostics by code, less the one warning that three-cell.yaml itself has."""

    def validate_changed(base="three-cell", **sections):
        diagnostics = validate_file(scenario_file(base, **sections)).diagnostics
        return {d.code: d for d in diagnostics if d.code != "beyond-nominal-zoom"}

    return validate_changed
