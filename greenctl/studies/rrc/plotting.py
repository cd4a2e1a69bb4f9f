"""Collecting the data behind the RRC study's charts."""

import numpy as np

from greenctl.radio.ladders import Ladder
from greenctl.reporting.ladder_views import describe_states
from greenctl.studies.rrc.cart.policy import CartPolicy
from greenctl.studies.rrc.demand import Demand
from greenctl.studies.rrc.plot_data import (
    DemandDistribution,
    LadderPlotData,
    RrcPlotData,
    SimulatedDemand,
    TreePlotData,
)
from greenctl.studies.rrc.report import RrcCellReport, RrcReport
from greenctl.studies.rrc.simulation import SETTLING_STEPS, compile_flows, simulate
from greenctl.studies.rrc.summary import NetworkDemand

DETAILED_CELLS = 12
MOST_POINTS = 200
POINTS_IN_ALL = 80_000
LEAST_VISIBLE = 1e-5


def collect_plot_data(
    demands: NetworkDemand, report: RrcReport, policy: CartPolicy | None
) -> RrcPlotData:
    """Return every cell's demand, and more of the cells that are nearest to full."""
    network = demands.network

    def fullness(index: int) -> float:
        cell = report.cells[network.cells[index].name]
        return cell.demand_bearers / max(cell.full_capacity_bearers, 1)

    fullest = sorted(range(len(network.cells)), key=fullness, reverse=True)[:DETAILED_CELLS]
    detailed = [network.cells[index] for index in sorted(fullest)]
    flows = compile_flows(network, detailed, np.array([list(demands.users.values())]))
    (trace,) = simulate(flows, len(detailed), np.random.default_rng(report.seed))
    alike: dict[Ladder, list[str]] = {cell.ladder: [] for cell in detailed}
    for cell in network.cells:
        alike.get(cell.ladder, []).append(cell.name)
    points = min(max(POINTS_IN_ALL // len(network.cells), 10), MOST_POINTS)
    trees = {cell.name: policy.cells[cell.name] for cell in detailed} if policy else {}
    return RrcPlotData(
        quantile_pct=100 - report.qos.max_shortfall_pct,
        demand={
            cell.name: _distribution(demand, report.cells[cell.name], points)
            for cell, demand in demands.cells
        },
        simulation=SimulatedDemand(
            settling_steps=SETTLING_STEPS,
            bearers={cell.name: row for cell, row in zip(detailed, trace.tolist(), strict=True)},
        ),
        ladders=[
            LadderPlotData(cells=names, states=describe_states(k)) for k, names in alike.items()
        ],
        trees={
            name: TreePlotData(states=cell.states, tree=cell.tree) for name, cell in trees.items()
        },
    )


def _distribution(demand: Demand, cell: RrcCellReport, points: int) -> DemandDistribution:
    cumulative = np.concatenate([[0], demand.probability.cumsum()])
    first, last = np.searchsorted(cumulative[1:], [LEAST_VISIBLE, 1 - LEAST_VISIBLE])
    width = -(-(last - first + 1) // points)
    edges = np.arange(first, last + width + 1, width)
    below = cumulative[np.minimum(edges, len(cumulative) - 1)]
    return DemandDistribution(
        bin_bearers=width,
        bearers=(demand.bearers[0] + edges[1:] - 1).tolist(),
        probability=(np.diff(below) / width).round(7).tolist(),
        cumulative=below[1:].round(6).tolist(),
        mean=cell.bearers.mean,
        deviation=cell.bearers.deviation,
        demand_bearers=cell.demand_bearers,
        capacity_bearers=cell.capacity_bearers,
        state=cell.state,
    )
