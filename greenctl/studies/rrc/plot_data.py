"""The data behind the charts of the capacity study with RRC demand.

Confusion matrices, feature importance and the learning curve are in the report's `training`.
"""

from typing import Literal

from greenctl.reporting.ladder_report import StateView
from greenctl.support.documents import Part
from greenctl.support.tree_model import Tree


class DemandDistribution(Part):
    """One cell's exact demand. Point i stands for the `bin_bearers` values up to `bearers[i]`."""

    bin_bearers: int
    bearers: list[int]
    probability: list[float]
    """Of one value of demand: the mean over the bin."""
    cumulative: list[float]
    mean: float
    deviation: float
    demand_bearers: int
    capacity_bearers: int
    state: str


class SimulatedDemand(Part):
    """Bearers in use at each step of one simulation, for the busiest cells."""

    settling_steps: int
    """Statistics leave out this many first steps."""
    bearers: dict[str, list[int]]


class LadderPlotData(Part):
    """The states of cells that are alike."""

    cells: list[str]
    states: list[StateView]


class TreePlotData(Part):
    """A tree whose values index `states`."""

    states: list[str]
    tree: Tree


class RrcPlotData(Part):
    """Demand has every cell. The simulation, ladders and trees have the busiest cells."""

    version: Literal[1] = 1
    study: Literal["rrc"] = "rrc"
    quantile_pct: float
    demand: dict[str, DemandDistribution]
    simulation: SimulatedDemand
    ladders: list[LadderPlotData]
    trees: dict[str, TreePlotData] = {}
