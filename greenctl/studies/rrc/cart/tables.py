"""The demand data set as a table: written after training, and read back as measurements."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.limits import RRC_USERS
from greenctl.scenario.models.cart import MOST_POPULATIONS, CartSettings
from greenctl.studies.rrc.cart.populations import DataSet, hold_out
from greenctl.studies.rrc.demand import Statistics, held_per_user
from greenctl.studies.rrc.network import RrcNetwork
from greenctl.support.problems import KeyPath, Problem, ProblemsFound
from greenctl.support.wording import quoted
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table
from greenctl.tables.table import Table
from greenctl.tables.write import csv_bytes

MOST_EXPORTED_VALUES = 1_500_000
USERS, DEMAND = "users.{}", "demand_bearers.{}"
_PATH = ("optimizers", "cart", "demand_file")


def export_data_set(network: RrcNetwork, data: DataSet) -> tuple[bytes, int]:
    """Return the table, and its number of rows: all of them, or else a random part."""
    per_cell = 2 if data.labels == "measured" else 1 + 3 * len(Statistics._fields)
    most_rows = MOST_EXPORTED_VALUES // (len(network.groups) + per_cell * len(network.cells))
    rows = slice(max(most_rows, 1))
    populations, mbps = data.populations[rows], network.bearer_bps / 1e6
    columns: dict[str, Any] = {
        USERS.format(group.name): counts
        for group, counts in zip(network.groups, populations.T, strict=True)
    }
    others: dict[str, Any] = {"held_out": data.held_out[rows].astype(np.int8)}
    for cell, found in zip(network.cells, data.demand, strict=True):
        total = Statistics(*(values[rows] for values in found))
        states = np.array(cell.ladder.names)[cell.ladder.cheapest_for_bearers(total.quantile)]
        others[f"state.{cell.name}"] = np.where(np.isnan(total.quantile), "", states)
        if data.labels == "measured":
            columns[DEMAND.format(cell.name)] = total.quantile
            continue
        columns[DEMAND.format(cell.name)] = total.quantile.astype(np.int64)
        others[f"bearers_mean.{cell.name}"] = total.mean.round(3)
        others[f"bearers_deviation.{cell.name}"] = total.deviation.round(3)
        users = cell.users_by_kind(populations[:, list(cell.groups)])
        per_user = held_per_user(cell, users, network.shortfall_limit)
        for whose, statistics in (("cell", total), ("user", per_user)):
            for name, values in statistics._asdict().items():
                others[f"{whose}_throughput_{name}_mbps.{cell.name}"] = (values * mbps).round(3)
    return csv_bytes(columns | others), len(populations)


def read_data_set(
    network: RrcNetwork, settings: CartSettings, held_out_share: float, rng: np.random.Generator
) -> DataSet:
    """Read `demand_file`. A blank demand is not known, and leaves that row out for that cell."""
    stated = settings.demand_file or []
    files: dict[KeyPath, Path] = (
        {(*_PATH, index): file for index, file in enumerate(stated)}
        if isinstance(stated, list)
        else {_PATH: stated}
    )
    users = [USERS.format(group.name) for group in network.groups]
    demands = [DEMAND.format(cell.name) for cell in network.cells]
    parts = []
    for path, file in files.items():
        try:
            table = read_table(file, users + demands, encoding=settings.encoding)
            columns = [_counts(table, name, RRC_USERS, required=True) for name in users]
            columns += [_counts(table, name, None, required=False) for name in demands]
        except TableError as error:
            raise ProblemsFound(error.problem(path)) from None
        parts.append(np.column_stack(columns))
    if sum(map(len, parts)) > MOST_POPULATIONS:
        message = f"the tables have more than the limit of {MOST_POPULATIONS:,} rows"
        raise ProblemsFound(Problem("limit", _PATH, message, "keep the latest ones"))

    # Sorted first, so that the order of a table's rows changes nothing.
    values = np.vstack(parts)
    values = values[np.lexsort(values.T)[rng.permutation(len(values))]]
    # Counters give mean numbers of users, which need not be whole.
    populations = np.rint(values[:, : len(users)]).astype(np.int64)
    held_out = hold_out(populations, held_out_share, rng)
    unknown, demand = np.full(len(values), np.nan), []
    for name, quantile in zip(demands, values[:, len(users) :].T, strict=True):
        if len(np.unique(held_out[~np.isnan(quantile)])) < 2:
            message = (
                f"column {quoted(name)} has too few values to train on some and score on others"
            )
            raise ProblemsFound(Problem("too-few-populations", _PATH, message, "add rows"))
        demand.append(Statistics(unknown, unknown, quantile))
    return DataSet(populations, held_out, "measured", demand)


def _counts(table: Table, name: str, most: int | None, required: bool) -> NDArray[np.float64]:
    """Return counts or means of counts, unless the column reads well as either."""
    values = table.numbers(name, required, minimum=0, maximum=most)
    if not (values % 1 > 0).any():
        return values
    try:
        table.numbers(name, required, whole=True)
    except TableError:
        return values
    cause, hint = "may have a decimal point or a thousands mark", "save whole numbers without marks"
    raise table.error(int(np.argmax(values % 1 > 0)), name, cause, hint)
