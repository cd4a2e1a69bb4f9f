"""The report's metrics over the periods of a day, under RRC demand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from greenctl.radio.profiles import clock_label
from greenctl.reporting.energy import summarize_energy
from greenctl.scenario.levels import in_relative_units
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.rrc.day import day_bill
from greenctl.studies.rrc.demand import Demand, Statistics, exact_demand
from greenctl.studies.rrc.network import RrcCell, RrcNetwork, compile_rrc_network
from greenctl.studies.rrc.policies import FIXED_POLICIES, floor_power_w, mean_power_w
from greenctl.studies.rrc.report import RrcBaseline, RrcCellReport, RrcQos, Spread

CellReports = dict[str, RrcCellReport]


@dataclass(frozen=True)
class NetworkDemand:
    """A network, and the demand of one period's population on each cell."""

    scenario: Scenario
    network: RrcNetwork
    users: dict[str, int]
    cells: list[tuple[RrcCell, Demand]]

    def fixed_states(self, policy: str) -> list[int]:
        """Return each cell's state under a fixed policy."""
        return [FIXED_POLICIES[policy](cell.ladder, demand) for cell, demand in self.cells]


def load_periods(scenario: Scenario) -> list[NetworkDemand]:
    """Compile a scenario, and compute the demand in each period. Without a day there is one."""
    network, periods = compile_rrc_network(scenario), []
    for users in network.periods:
        population, limit = np.array(list(users.values())), network.shortfall_limit
        cells = [(cell, exact_demand(cell, population, limit)) for cell in network.cells]
        periods.append(NetworkDemand(scenario, network, users, cells))
    return periods


def describe_cells(demands: NetworkDemand, states: Sequence[int]) -> CellReports:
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


def summarize(periods: Sequence[NetworkDemand], cells: Sequence[CellReports]) -> RrcBaseline:
    """Return the whole network's mean energy, and its QoS, which must hold in every period."""
    scenario, network = periods[0].scenario, periods[0].network
    every = [
        (cell, demand, reports[cell.name])
        for demands, reports in zip(periods, cells, strict=True)
        for cell, demand in demands.cells
    ]
    period_w = [sum(cell.mean_power_w for cell in reports.values()) for reports in cells]
    carried = sum(demand.carried(report.capacity_bearers) for _, demand, report in every)
    floor_w = sum(
        floor_power_w(c.ladder, demand, network.shortfall_limit) for c, demand, _ in every
    )
    energy = summarize_energy(
        sum(period_w) / len(periods),
        no_sleep_power_w=sum(report.no_sleep_power_w for *_, report in every) / len(periods),
        full_load_power_w=sum(cell.ladder.active_w for cell in network.cells),
        tariff=scenario.tariff,
        bill=day_bill(scenario, period_w),
        is_relative=in_relative_units(scenario),
        floor_power_w=floor_w / len(periods),
        bits_per_joule=carried * network.bearer_bps / sum(period_w) if any(period_w) else None,
    )
    short = [(cell.name, r) for cell, _, r in every if r.demand_bearers > r.capacity_bearers]
    overloaded = (name for name, r in short if r.demand_bearers > r.full_capacity_bearers)
    too_low = (name for name, r in short if r.capacity_bearers < r.full_capacity_bearers)
    shortfalls = [report.shortfall_pct for *_, report in every]
    qos = RrcQos(
        met=not short,
        shortfall_pct=sum(shortfalls) / len(shortfalls),
        worst_cell_shortfall_pct=max(shortfalls),
        max_shortfall_pct=scenario.qos.max_shortfall_pct,
        overloaded_cells=list(dict.fromkeys(overloaded)),
        under_provisioned_cells=list(dict.fromkeys(too_low)),
    )
    return RrcBaseline(energy=energy, qos=qos)


def hardest_period(cells: Sequence[CellReports], name: str) -> int:
    """Return the period in which a cell misses the limit by most, or else has most demand."""
    reports = [period[name] for period in cells]
    hardship = [(max(r.demand_bearers - r.capacity_bearers, 0), r.demand_bearers) for r in reports]
    return hardship.index(max(hardship))


def cell_over_day(cells: Sequence[CellReports], name: str) -> RrcCellReport:
    """Return a cell in its hardest period, with the day's mean powers."""
    period = hardest_period(cells, name)
    means = {
        key: sum(getattr(reports[name], key) for reports in cells) / len(cells)
        for key in ("mean_power_w", "no_sleep_power_w")
    }
    return cells[period][name].model_copy(
        update=means | {"period": clock_label(period, len(cells))}
    )


def _spread(statistics: Statistics, scale: float) -> Spread:
    return Spread(**{name: scale * values[0] for name, values in statistics._asdict().items()})
