"""The columns beside the load, in the study's units: shares from 0 to 1, and Mbit/s."""

import re

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.ingest.loads import ROUNDING, amounts
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import quoted
from greenctl.tables.table import Table

_PERCENT = re.compile(r"(?i)%|pct|percent")
_DURATION = re.compile(r"(?i)time|dur")
_SECONDS_PER = {"ms": 1e-3, "s": 1, "sec": 1, "seconds": 1, "min": 60, "minutes": 60}
_TIME_UNIT = re.compile(rf"(?i)[(\[_ ]({'|'.join(_SECONDS_PER)})[)\]]?$")
_RATE_UNIT = re.compile(r"(?<![A-Za-z])([kKmMgG]?)((?i:bps|bit/?s|b/s|byte/?s))(?![a-z])")
_MBPS_PER = {"": 1e-6, "k": 1e-3, "m": 1, "g": 1e3}
_MOST_USUAL_MBPS = 3000
_IN_KBPS = re.compile(r"(?i)DRB\.(UE|IP)Thp")
"""As TS 28.552 clause 5.1.1.3 and TS 32.425 clause 4.4.6 define them."""
_USUALLY_KBPS = re.compile(r"(?i)\bIP[ _](sched[ _])?thp")
"""Nokia's reports give these in kbit/s without saying so."""
_AROUND_A_SETTING = r"(?i)\s*(mhz|m|[tx]x?\d*(rx?)?)$|^[a-z_][a-z_ ]+"


class MeasureReader:
    """Reads a column from each of an export's tables, and then finds its unit from all of them."""

    def __init__(self, key: str, column: str) -> None:
        self.key, self.column = key, column
        self._label = column

    def __call__(self, table: Table, column: str) -> NDArray[np.float64]:
        if table.has_percent_signs(column):
            self._label = f"{self.column} (%)"
        elif unit := table.unit(column).strip("()[]") or "kbps" * bool(_IN_KBPS.match(column)):
            self._label = f"{self.column} ({unit})"
        return amounts(table, column)

    def share_of_time(self, values: NDArray[np.float32], step_s: int) -> NDArray[np.float32]:
        """Return a fraction, percentage or duration as a share of the period of `step_s`."""
        top = _top(values)
        if _PERCENT.search(self._label):
            wholes: list[float] = [1, 100] if self.key == "availability" else [100]
        elif unit := _TIME_UNIT.search(self._label):
            wholes = [step_s / _SECONDS_PER[unit[1].lower()]]
        elif _DURATION.search(self._label):
            wholes = [step_s / 60] * (top == step_s / 60) + [1, step_s, step_s * 1000]
        else:
            wholes = [1, 100, step_s]
        whole = next((whole for whole in wholes if top <= whole * ROUNDING), None)
        if whole is None:
            raise self.refusal(f"reaches {top:g}, more than a whole period", "give it in percent")
        return np.minimum(values / np.float32(whole), 1)

    def share_of_downtime(
        self, values: NDArray[np.float32], step_s: int, in_use: NDArray[np.bool_]
    ) -> NDArray[np.float32]:
        """Return time out of service as a share. Its highest value need not be a whole period.

        Without a unit it is in seconds, unless cells carry no load where another unit is full.
        """
        if _PERCENT.search(self._label) or _TIME_UNIT.search(self._label):
            return self.share_of_time(values, step_s)
        top = _top(values)
        for whole in (1, step_s / 60, 100):
            full = values >= whole
            is_whole = top <= whole * ROUNDING and 2 * (full & in_use).sum() < full.sum()
            if is_whole or (top <= whole * ROUNDING and full.mean() > 0.5):
                return np.minimum(values / np.float32(whole), 1)
        if top > step_s * ROUNDING:
            hint = "put its unit in the header, as in `Downtime (ms)`"
            raise self.refusal(f"reaches {top:g}, more than the seconds of a period", hint)
        return np.minimum(values / np.float32(step_s), 1)

    def share_of_capacity(
        self, values: NDArray[np.float32], counts_prbs: bool
    ) -> NDArray[np.float32]:
        """Return a fraction or percentage as a share. With `counts_prbs`, it must say `%`."""
        top, is_percent = _top(values), bool(_PERCENT.search(self._label))
        if top > 100 * ROUNDING or (counts_prbs and not is_percent and top > ROUNDING):
            hint = "for a count of PRBs, name those available as `uplink_available`"
            raise self.refusal(f"reaches {top:g}, and is not marked as a percentage", hint)
        return np.minimum(values / np.float32(100 if is_percent or top > ROUNDING else 1), 1)

    def mbps(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return rates in Mbit/s, by the header's unit. 0 is a period without users."""
        unit = _RATE_UNIT.search(self._label.replace("_", " "))
        factor = _MBPS_PER[unit[1].lower()] if unit else 1
        if unit and (unit[2] in ("Bps", "B/s") or unit[2].lower().startswith("byte")):
            factor *= 8
        if not unit and _USUALLY_KBPS.search(self._label) and _are_too_fast(values):
            factor = _MBPS_PER["k"]
        rates = np.where(values > 0, values * np.float32(factor), np.float32(np.nan))
        if _are_too_fast(rates):
            hint = "put its unit in the header, as in `Throughput (kbps)`"
            raise self.refusal(f"is mostly above {_MOST_USUAL_MBPS:,}, so it is not Mbit/s", hint)
        return rates

    def refusal(self, cause: str, hint: str) -> ProblemsFound:
        path = ("counters", "columns", self.key)
        return ProblemsFound(Problem("column-unit", path, f"{quoted(self.column)} {cause}", hint))


def setting(table: Table, column: str) -> NDArray[np.float64]:
    """Read a width, a channel or a count of antennas, also as `20 MHz`, `BW_N100` or `4T4R`."""
    return table.without(column, _AROUND_A_SETTING).numbers(column, required=False, minimum=0)


def _are_too_fast(mbps: NDArray[np.float32]) -> bool:
    return bool((mbps > _MOST_USUAL_MBPS).sum() > 0.5 * (mbps > 0).sum())


def _top(values: NDArray[np.float32]) -> float:
    """Return the highest value but for outliers, which would otherwise decide the unit."""
    sample = values.reshape(-1)[:: values.size // 1_000_000 * 2 + 1]
    positive = sample[sample > 0]
    return float(np.quantile(positive, 0.99, method="higher")) if len(positive) else 0
