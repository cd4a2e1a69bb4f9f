"""The load column: its unit, and signs that it holds something other than a load."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.counters import Counters, names_in
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import quoted
from greenctl.tables.table import Table

ROUNDING = 1.02
"""Counters overshoot full load slightly."""
RARE = 0.01
"""Values that are this rare are faults, and say nothing of a column's unit."""
_LEAST_CHANGES = 24
_FULL = 0.98


def amounts(table: Table, column: str) -> NDArray[np.float64]:
    """Read a column of quantities that cannot be negative."""
    return table.numbers(column, required=False, minimum=0, maximum=1e30)


def added(parts: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    """Add columns up. Where no row has two of them, as with LTE's and NR's, take the one it has."""
    return reduce(np.fmax if are_exclusive(parts) else np.add, parts)


def are_exclusive(parts: list[NDArray[np.float64]]) -> bool:
    return len(parts) > 1 and bool(np.max(sum(~np.isnan(part) for part in parts)) <= 1)


def falling_share(values: NDArray) -> NDArray[np.float64]:
    """Return the share of each row's changes that are falls, or NaN if it has too few to tell."""
    changes = np.diff(values, axis=1)
    falls, rises = (changes < 0).sum(axis=1), (changes > 0).sum(axis=1)
    return falls / np.where(falls + rises >= _LEAST_CHANGES, falls + rises, np.nan)


class LoadReader:
    """Reads the load from each of an export's tables, and then judges it as a whole."""

    def __init__(self, counters: Counters) -> None:
        self._unit, self._available = counters.load_unit, counters.columns.available
        self._parts = names_in(counters.columns.load)
        self._has_percent_signs = False
        self.columns = [*self._parts, *names_in(self._available)]

    def __call__(self, table: Table, column: str) -> NDArray[np.float64]:
        values = added([amounts(table, part) for part in self._parts])
        if self._unit == "peak":
            return values
        if self._available:
            return self._over_available(table, column, values, self._available)
        self._has_percent_signs |= table.has_percent_signs(column)
        if self._unit == "fraction" and self._has_percent_signs:
            cause = "is a percentage, but `load_unit` is `fraction`"
            hint = "state `load_unit: percent`"
            raise table.error(int(np.nanargmax(values)), column, cause, hint)
        full = 100 if self._unit == "percent" else 1
        if (values > full * ROUNDING).any():
            row = int(np.nanargmax(values))
            other = "percent" if values[row] <= 100 * ROUNDING else "peak"
            cause = f"is above {full}, but `load_unit` is `{self._unit}`"
            hint = f"state `load_unit: {other}`, or for a count of PRBs `columns.available`"
            if (values > full * ROUNDING).mean() < RARE:
                hint = f"leave a faulty value blank, or {hint}"
            raise table.error(row, column, cause, hint)
        return np.minimum(values / full, 1)

    @staticmethod
    def _over_available(table: Table, column: str, used: NDArray, name: str) -> NDArray[np.float64]:
        available = amounts(table, name)
        if (over := used > available * ROUNDING).any():
            row = int(over.argmax())
            cause = f"is more than the {available[row]:g} of {quoted(name)}"
            raise table.error(row, column, cause, "both must count PRBs over the same time")
        return np.minimum(used / np.where(available > 0, available, np.nan), 1)

    def check(self, load: NDArray[np.float32]) -> None:
        """Refuse shares of capacity that no network has. Raises ProblemsFound."""
        name, key = quoted(self._parts[0]), ("counters", "columns", "load")
        highest = float(np.fmax.reduce(load, axis=None, initial=0)) * 100
        if 0 < highest <= ROUNDING and self._available:
            message = f"{name} is at most {highest:.2g}% of {quoted(self._available)}"
            hint = "both must count PRBs over the same time: two means, or two sums"
            raise ProblemsFound(Problem("load-unit", key, message, hint))
        if 0 < highest <= ROUNDING and self._unit == "percent" and not self._has_percent_signs:
            message = f"`load_unit` is `percent`, but the highest load is {highest:.3g}: a fraction"
            hint = "state `load_unit: fraction`, or if the load is that low write it with % signs"
            raise ProblemsFound(Problem("load-unit", ("counters", "load_unit"), message, hint))
        if self._unit == "peak" and (falling_share(load) < 0.02).mean() >= 0.5:
            message = f"{name} only rises, so it is a running total and not a load"
            raise ProblemsFound(Problem("not-a-load", key, message, "export each period's value"))
        if (full := (load >= _FULL).sum() / max((load >= 0).sum(), 1)) >= 0.5:
            message = f"{name} is at full load in {full:.0%} of periods: a capacity, not a load"
            hint = "name the used PRBs as `load`, and the available ones as `available`"
            raise ProblemsFound(Problem("not-a-load", key, message, hint))
