"""The report's metrics for one population under RRC demand."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenctl.reporting.energy import summarize_energy
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.rrc.demand import Demand, Statistics, exact_demand
from greenctl.studies.rrc.network import RrcCell, RrcNetwork, compile_rrc_network
from greenctl.studies.rrc.policies import FIXED_POLICIES, floor_power_w, mean_power_w
from greenctl.studies.rrc.report import RrcBaseline, RrcCellReport, RrcQos, Spread


@dataclass(frozen=True)
class NetworkDemand:
    """A network, and the demand of the scenario's own population on each cell."""

    scenario: Scenario
    network: RrcNetwork
    cells: list[tuple[RrcCell, Demand]]

    def fixed_states(self, policy: str) -> list[int]:
        """Return each cell's state under a fixed policy."""
        return [FIXED_POLICIES[policy](cell.ladder, demand) for cell, demand in self.cells]


def load_network(scenario: Scenario) -> NetworkDemand:
    """Compile a scenario, and compute its demand."""
    network = compile_rrc_network(scenario)
    population, limit = network.population, network.shortfall_limit
    cells = [(cell, exact_demand(cell, population, limit)) for cell in network.cells]
    return NetworkDemand(scenario, network, cells)


def describe_cells(demands: NetworkDemand, states: Sequence[int]) -> dict[str, RrcCellReport]:
    """Return what each cell provides and draws in its state."""
    bearer_mbps = demands.network.bearer_bps / 1e6
    return {
        cell.name: RrcCellReport(
            state=cell.ladder.names[state],
            demand_bearers=demand.needed,
            capacity_bearers=cell.ladder.known_bearers[state],
            full_capacity_bearers=cell.ladder.known_bearers[-1],
            shortfall_pct=100 * demand.shortfall(cell.ladder.known_bearers[state]),
            mean_power_w=mean_power_w(cell.ladder, demand, state),
            no_sleep_power_w=mean_power_w(cell.ladder, demand, cell.ladder.top),
            bearers=_spread(demand.total, 1),
            cell_throughput_mbps=_spread(demand.total, bearer_mbps),
            user_throughput_mbps=_spread(demand.per_user, bearer_mbps),
        )
        for (cell, demand), state in zip(demands.cells, states, strict=True)
    }


def summarize(demands: NetworkDemand, cells: dict[str, RrcCellReport]) -> RrcBaseline:
    """Return the energy and QoS of the whole network."""
    network, power_w = demands.network, sum(cell.mean_power_w for cell in cells.values())
    carried = sum(
        demand.carried(cells[cell.name].capacity_bearers) for cell, demand in demands.cells
    )
    energy = summarize_energy(
        power_w,
        no_sleep_power_w=sum(cell.no_sleep_power_w for cell in cells.values()),
        full_load_power_w=sum(cell.ladder.active_w for cell in network.cells),
        tariff=demands.scenario.tariff,
        floor_power_w=sum(
            floor_power_w(cell.ladder, demand, network.shortfall_limit)
            for cell, demand in demands.cells
        ),
        bits_per_joule=carried * network.bearer_bps / power_w if power_w else None,
    )
    short = {name: c for name, c in cells.items() if c.demand_bearers > c.capacity_bearers}
    shortfalls = [cell.shortfall_pct for cell in cells.values()]
    qos = RrcQos(
        met=not short,
        shortfall_pct=sum(shortfalls) / len(shortfalls),
        worst_cell_shortfall_pct=max(shortfalls),
        max_shortfall_pct=demands.scenario.qos.max_shortfall_pct,
        overloaded_cells=[
            n for n, c in short.items() if c.demand_bearers > c.full_capacity_bearers
        ],
        under_provisioned_cells=[
            n for n, c in short.items() if c.capacity_bearers < c.full_capacity_bearers
        ],
    )
    return RrcBaseline(energy=energy, qos=qos)


def _spread(statistics: Statistics, scale: float) -> Spread:
    return Spread(**{name: scale * values[0] for name, values in statistics._asdict().items()})
