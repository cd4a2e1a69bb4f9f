"""A day of the RRC study: the users of each period, and what the report says of the periods."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from greenctl.radio.capacity_cells import capacity_cells
from greenctl.radio.profiles import clock_label, compile_day
from greenctl.radio.tariffs import Bill, day_rates
from greenctl.scenario.levels import in_relative_units
from greenctl.scenario.limits import RRC_USERS
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.rrc.report import Consumption, RrcCellReport, RrcDay, RrcPeriod
from greenctl.support.problems import Problem

MOST_CELL_PERIODS = 100_000


def users_by_period(scenario: Scenario) -> list[dict[str, int]]:
    """Return each group's count, to the nearest user. Without a profile there is one period."""
    day = compile_day(scenario)
    counts = {
        name: np.floor(group.size * day.share[name] + 0.5).astype(np.int64).tolist()
        for name, group in scenario.ue_groups.items()
        if group.bearers
    }
    return [{name: row[period] for name, row in counts.items()} for period in range(day.periods)]


def check(scenario: Scenario) -> Iterator[Problem]:
    """Read the profiles, and find a day that is past a limit. Raises ProblemsFound."""
    periods, cells = users_by_period(scenario), len(capacity_cells(scenario))
    path = ("day",) if scenario.day else ("ue_groups",)
    if (peak := max(sum(users.values()) for users in periods)) > RRC_USERS:
        message = f"the busiest period has {peak:,} users, and the limit is {RRC_USERS:,}"
        yield Problem("limit", path, message)
    if len(periods) > 1 and len(periods) * cells > MOST_CELL_PERIODS:
        message = (
            f"{cells:,} cells in {len(periods)} periods are past the limit of "
            f"{MOST_CELL_PERIODS:,} states to choose"
        )
        yield Problem("limit", path, message, "use longer periods")


def day_bill(scenario: Scenario, power_w: Sequence[float]) -> Bill:
    """Return the day's kWh = sum of power x period length, priced period by period."""
    period_h = 24 / len(power_w)
    return day_rates(scenario.tariff, len(power_w)).bill(np.array(power_w) * period_h / 1000)


def describe_day(
    scenario: Scenario, users: Sequence[dict[str, int]], cells: Sequence[dict[str, RrcCellReport]]
) -> RrcDay:
    """Return the day's totals and periods, from each period's users and cells."""
    periods = [
        RrcPeriod(
            start=clock_label(number, len(cells)),
            users=users[number],
            power_w=sum(cell.mean_power_w for cell in now.values()),
            no_sleep_power_w=sum(cell.no_sleep_power_w for cell in now.values()),
            met=all(cell.demand_bearers <= cell.capacity_bearers for cell in now.values()),
            worst_cell_shortfall_pct=max(cell.shortfall_pct for cell in now.values()),
            states={name: cell.state for name, cell in now.items()},
        )
        for number, now in enumerate(cells)
    ]
    if in_relative_units(scenario):
        return RrcDay(no_sleep=Consumption(), periods=periods)
    own = day_bill(scenario, [period.power_w for period in periods])
    full = day_bill(scenario, [period.no_sleep_power_w for period in periods])
    return RrcDay(
        kwh=own.kwh,
        cost=own.cost,
        co2_kg=own.co2_kg,
        currency=own.currency,
        no_sleep=Consumption(kwh=full.kwh, cost=full.cost, co2_kg=full.co2_kg),
        periods=periods,
    )


def schedule_csv(day: RrcDay) -> bytes:
    """Return a row for each stretch of the day in which a cell holds one state."""
    from greenctl.tables.write import csv_bytes

    rows, count = [], len(day.periods)
    for cell in day.periods[0].states:
        start = 0
        for state, stretch in groupby(period.states[cell] for period in day.periods):
            end = start + len(list(stretch))
            rows.append((cell, clock_label(start, count), clock_label(end, count), state))
            start = end
    columns = map(list, zip(*rows, strict=True))
    return csv_bytes(dict(zip(("cell", "from", "until", "state"), columns, strict=True)))
