"""What `compare` and `sweep` give. A comparison is a sweep in which no path is varied."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from greenctl.reporting.energy import power_unit
from greenctl.reporting.verdicts import Standing, best_of
from greenctl.studies import STUDIES
from greenctl.support.documents import Document, Part

Kind = Literal["compare", "sweep"]
Value = bool | int | float | str
"""A varied value. One that is no number or flag is its YAML text."""
Scalars = dict[str, bool | int | float]
COSTS = {cost.path: cost for study in STUDIES.values() for cost in study.trade_off.costs.values()}
"""What energy can be traded against, by report path."""
POWER, SAVING = "energy.mean_power_w", "energy.saving_pct"


class Metrics(Part):
    """The numbers and flags of a report's main parts, under the report's own names."""

    energy: Scalars | None = None
    qos: Scalars | None = None
    load: Scalars | None = None
    ris: Scalars | None = None
    backtest: Scalars | None = None
    training: Scalars | None = None

    def by_path(self) -> Iterator[tuple[str, bool | int | float]]:
        for part in Metrics.model_fields:
            for key, value in (getattr(self, part) or {}).items():
                yield f"{part}.{key}", value

    def at(self, path: str) -> Any:
        part, _, key = path.partition(".")
        return (getattr(self, part) or {}).get(key)


class Setting(Part):
    """A policy, optimizer or variant, at one value of each varied path."""

    name: str
    policy: str
    study: str
    values: dict[str, Value]

    @property
    def is_bound(self) -> bool:
        """Whether it knows the future, so that no network could run it."""
        return self.policy in STUDIES[self.study].bounds

    @property
    def place(self) -> tuple[str, ...]:
        """What the settings that can be compared with each other have in common."""
        return self.study, *map(repr, self.values.values())


class PlannedPoint(Setting):
    """One run."""

    seed: int
    folder: str
    """Its run folder, inside the sweep's. The name ends in a digest of all that decides the run."""
    levers_off: list[str]
    family: str
    """Equal for the points that differ in nothing but `control`'s switches and the seed."""
    error: str | None = None


class Plan(Part):
    """What sweep.json holds. Results are read from the points' own folders."""

    greenctl_sweep: Literal[1] = 1
    kind: Kind
    scenario: str
    against: str | None = None
    """Stated if the Pareto front was asked for."""
    points: list[PlannedPoint]


class Point(Metrics, Setting):
    """One run, and what it gave."""

    seed: int
    status: Literal["done", "failed", "pending"]
    error: str | None = None
    folder: str


class Row(Metrics, Setting):
    """One setting: means over its finished seeds. A flag is true if it is on all of them."""

    seeds: list[int]
    seeds_missing_qos: list[int]
    missed: list[str] | None = None
    """The limits that the first of those seeds missed, where the study names them."""
    ci95: dict[str, float]
    """Half-widths by report path: over the seeds, or with one seed over its replications."""
    reference: str
    """The row in the same place that the saving is against."""
    saving_vs_reference_pct: float
    saving_vs_reference_ci95_pct: float | None = None
    best: str | None = None
    """The row in the same place that is best while it meets QoS, a bound apart."""
    excess_power_w: float | None = None
    """This row's power less the best one's."""
    excess_power_ci95_w: float | None = None
    """From differences on the same traffic, so tighter than either row's own."""
    pareto: bool
    """No other row is clearly better in power or in `against`, and as good in the other."""

    @property
    def power_w(self) -> float:
        return self.at(POWER)

    @property
    def met(self) -> bool:
        return not self.seeds_missing_qos

    @property
    def standing(self) -> Standing:
        ranked_w = self.at(STUDIES[self.study].trade_off.ranked_by)
        return Standing(self.power_w if ranked_w is None else ranked_w, self.met)


def best_row(rows: Sequence[Row]) -> Row | None:
    """Return the row to prefer. A bound competes only if nothing else meets QoS."""
    for bounds_too in (False, True):
        rivals = {str(n): row for n, row in enumerate(rows) if bounds_too or not row.is_bound}
        if best := best_of({key: row.standing for key, row in rivals.items()}):
            return rivals[best]
    return None


class Lever(Part):
    """What switching on some of `control` saves, from two rows that differ in nothing else."""

    levers: list[str]
    without: str
    having: str
    saving_w: float
    saving_ci95_w: float | None = None
    saving_pct: float
    qos_met: bool
    qos_met_without: bool


class Sweep(Document):
    """The result of a comparison or a sweep."""

    kind: Kind
    scenario: str
    paths: list[str]
    seeds: list[int]
    against: str
    """The report path that the Pareto front trades power against."""
    front_asked: bool
    rows: list[Row]
    levers: list[Lever]
    points: list[Point]
    warnings: list[str] | None = None
    assumptions: list[str] | None = None

    @property
    def unit(self) -> str:
        return power_unit(self.rows[0].at("energy.kwh_per_year") if self.rows else 0)

    @property
    def unfinished(self) -> list[Point]:
        return [point for point in self.points if point.status != "done"]

    def columns(self) -> dict[str, list[Any]]:
        """Return the tidy table, with one row for each run, as a data frame takes it."""
        front = {(row.name, row.place) for row in self.rows if row.pareto}
        return _columns(
            [
                _identity(point)
                | {"seed": point.seed, "status": point.status}
                | _repeatable(point)
                | {"pareto": (point.name, point.place) in front}
                for point in self.points
            ]
        ) | {key: [getattr(point, key) for point in self.points] for key in ("error", "folder")}

    def summary_columns(self) -> dict[str, list[Any]]:
        """Return the table of means, with one row for each setting."""
        compared = [name for name in Row.model_fields if "reference" in name or "excess" in name]
        return _columns(
            [
                _identity(row)
                | {"seeds": len(row.seeds)}
                | _repeatable(row)
                | {f"ci95.{path}": width for path, width in row.ci95.items()}
                | {key: getattr(row, key) for key in ("best", *compared, "pareto")}
                for row in self.rows
            ]
        )


def _identity(setting: Setting) -> dict[str, Any]:
    named = {"variant": setting.name, "policy": setting.policy, "study": setting.study}
    return named | setting.values


def _repeatable(run: Point | Row) -> dict[str, Any]:
    """A figure with the name of a varied key, such as the utilization, must not replace it."""
    return {
        f"reported.{path}" if path in run.values else path: value
        for path, value in run.by_path()
        if not path.endswith(".seconds")
    }


def _columns(records: list[dict[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for record in sorted(records, key=len)[::-1] for name in record)
    return {name: [record.get(name) for record in records] for name in names}
