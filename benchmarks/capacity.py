"""The capacity study: exact demand against simulation, and growth with the number of cells."""

import tempfile
from pathlib import Path

import numpy as np

import greenctl
from benchmarks.inputs import rrc_network
from benchmarks.measure import EXAMPLES, Result, best_seconds, command_cost
from greenctl.studies.rrc.cart.populations import exact_data, grid_sample, simulated_data
from greenctl.studies.rrc.network import compile_rrc_network
from greenctl.studies.rrc.simulation import compile_flows, simulate

EXAMPLE = EXAMPLES / "nr-dual-connectivity.yaml"
SIMULATED_PART = 16
"""numpy simulates one in this many of the grid's populations, and its time is scaled up."""


def _labels() -> list[Result]:
    network, rng = compile_rrc_network(greenctl.load(EXAMPLE)), np.random.default_rng(0)
    grid = grid_sample(network, 0.3, rng)
    flows = compile_flows(network, network.cells, grid.populations[::SIMULATED_PART])
    numpy_s = SIMULATED_PART * best_seconds(lambda: simulate(flows, len(network.cells), rng), 1)
    exact_s = best_seconds(lambda: exact_data(network, grid))
    compiled_s = best_seconds(lambda: simulated_data(network, grid, rng), 2)
    return [
        Result("exact demand for the paper's grid", exact_s, "s"),
        Result("exact demand against a numpy simulation", numpy_s / exact_s, "x", at_least=100),
        Result("compiled simulation against a numpy one", numpy_s / compiled_s, "x", at_least=2),
    ]


def _commands(folder: Path) -> list[Result]:
    small, large, larger = (
        command_cost("evaluate", path, "--policy", "exact", repeats=2)
        for path in (EXAMPLE, rrc_network(folder, 1000), rrc_network(folder, 4000))
    )
    time_growth = (larger.seconds - small.seconds) / (large.seconds - small.seconds)
    memory_growth = (larger.peak_mb - small.peak_mb) / (large.peak_mb - small.peak_mb)
    cart = command_cost("optimize", EXAMPLE, "--algo", "cart", "--out", folder / "cart")
    return [
        Result("evaluate --policy exact, 5 cells", small.seconds, "s"),
        Result(
            "evaluate --policy exact, 1,000 cells, 100,000 users", large.seconds, "s", at_most=10
        ),
        Result("exact: added time for 4 times the cells", time_growth, "x", at_most=5.5),
        Result("exact: added memory for 4 times the cells", memory_growth, "x", at_most=5.5),
        Result("optimize --algo cart, 5 cells", cart.seconds, "s"),
    ]


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        return _labels() + _commands(Path(folder))
