"""From the reports of a sweep's points to its rows: means, intervals, levers and the front."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from statistics import fmean
from typing import Any, Literal

from greenctl.reporting.energy import saving_pct
from greenctl.reporting.intervals import half_width_95
from greenctl.reporting.report import Report
from greenctl.runs.sweeps.report import (
    COSTS,
    POWER,
    Lever,
    Metrics,
    Plan,
    PlannedPoint,
    Point,
    Row,
    Setting,
    Sweep,
)
from greenctl.studies import STUDIES
from greenctl.support.wording import quoted

_POWER_CI = "energy.mean_power_ci95_w"
_WITH_INTERVALS = (POWER, "energy.saving_pct", "ris.net_saving_w", *COSTS)
_MOST_PAIRED = 50


@dataclass(frozen=True)
class Measured:
    """What a sweep keeps of one report."""

    figures: Metrics
    replication_power_w: Sequence[float]
    warnings: Sequence[str]

    @classmethod
    def of(cls, report: Report) -> "Measured":
        parts = {name: getattr(report, name, None) for name in Metrics.model_fields}
        scalars = {
            name: {key: value for key, value in part if isinstance(value, int | float)}
            for name, part in parts.items()
            if part is not None
        }
        replications = getattr(report, "replication_power_w", ())
        misses = (
            f"{quoted(name)} has {late_pct:.3g}% late, though all packets together keep the limit"
            for name, late_pct in getattr(report.qos, "hidden_misses", {}).items()
        )
        return cls(Metrics(**scalars), replications, [*(report.warnings or ()), *misses])


@dataclass(frozen=True)
class _Sample:
    """One setting's finished runs."""

    point: PlannedPoint
    by_seed: dict[int, Measured]

    def values(self, path: str) -> list[Any]:
        found = (measured.figures.at(path) for measured in self.by_seed.values())
        return [value for value in found if value is not None]

    @property
    def power_w(self) -> float:
        return fmean(self.values(POWER))

    @property
    def met(self) -> bool:
        return all(self.values("qos.met"))


def summarize(plan: Plan, measured: Mapping[str, Measured]) -> Sweep:
    """Return the result so far. `measured` holds the finished points, by folder."""
    places: dict[object, dict[str, _Sample]] = {}
    for point in (point for point in plan.points if point.folder in measured):
        sample = places.setdefault(point.place, {}).setdefault(point.name, _Sample(point, {}))
        sample.by_seed[point.seed] = measured[point.folder]
    rivals = [list(place.values()) for place in places.values()]
    costs = STUDIES[plan.points[0].study].trade_off.costs
    against = costs[plan.against or next(iter(costs))].path
    rows = [row for samples in rivals for row in _rows(samples)]
    front = pareto_front([_trade(row, against) for row in rows])
    paths = list(plan.points[0].values)
    return Sweep(
        kind=plan.kind,
        scenario=plan.scenario,
        paths=paths,
        seeds=sorted({point.seed for point in plan.points}),
        against=against,
        front_asked=plan.against is not None,
        rows=[row.model_copy(update={"pareto": index in front}) for index, row in enumerate(rows)],
        levers=[] if paths else [lever for samples in rivals for lever in _levers(samples)],
        points=[_point(point, measured.get(point.folder)) for point in plan.points],
        warnings=_warnings(plan, measured) or None,
    )


def pareto_front(trades: Sequence[tuple[float, float] | None]) -> set[int]:
    """Return the indices of the pairs that no other pair beats in one part and matches in both."""
    front: set[int] = set()
    best = (math.inf, math.inf)
    for trade, index in sorted((trade, i) for i, trade in enumerate(trades) if trade is not None):
        if trade[1] < best[1] or trade == best:
            front.add(index)
            best = trade
    return front


def _trade(row: Row, against: str) -> tuple[float, float] | None:
    if row.at(against) is None or row.is_bound:
        return None
    if not row.met and COSTS[against].needs_qos_met:
        return None
    return row.at(against), row.power_w


def _setting(point: PlannedPoint) -> dict[str, Any]:
    return {name: getattr(point, name) for name in Setting.model_fields}


def _point(point: PlannedPoint, measured: Measured | None) -> Point:
    status: Literal["done", "failed", "pending"]
    status = "done" if measured else "failed" if point.error else "pending"
    return Point(
        **_setting(point),
        **dict(measured.figures if measured else ()),
        seed=point.seed,
        status=status,
        error=None if measured else point.error,
        folder=point.folder,
    )


def _rows(samples: Sequence[_Sample]) -> list[Row]:
    """Return the rows of one place, each set against the reference and the best."""
    # Every run states its saving against no-sleep. Otherwise the first row is the reference.
    baselines = {STUDIES[sample.point.study].baseline for sample in samples} - {"no-sleep"}
    reference = next((s for s in samples if s.point.policy in baselines), samples[0])
    meeting = (sample for sample in samples if sample.met)
    best = min(meeting, key=lambda s: (s.point.is_bound, s.power_w), default=None)
    return [
        Row(
            **_setting(sample.point),
            **_means(sample),
            seeds=list(sample.by_seed),
            seeds_missing_qos=[s for s, m in sample.by_seed.items() if not m.figures.at("qos.met")],
            ci95=_intervals(sample),
            reference=reference.point.name,
            saving_vs_reference_pct=saving_pct(sample.power_w, reference.power_w),
            best=best.point.name if best else None,
            excess_power_w=sample.power_w - best.power_w if best else None,
            excess_power_ci95_w=_paired_ci95(sample, best) if best else None,
            pareto=False,
        )
        for sample in samples
    ]


def _means(sample: _Sample) -> dict[str, Any]:
    paths = (path for measured in sample.by_seed.values() for path, _ in measured.figures.by_path())
    parts: dict[str, Any] = {}
    for path in dict.fromkeys(paths):
        values, (part, key) = sample.values(path), path.split(".")
        if path == _POWER_CI:
            continue
        if len(set(values)) == 1:
            mean = values[0]
        else:
            mean = all(values) if isinstance(values[0], bool) else fmean(values)
        parts.setdefault(part, {})[key] = mean
    if (width := _intervals(sample).get(POWER)) is not None:
        parts["energy"]["mean_power_ci95_w"] = width
    return parts


def _intervals(sample: _Sample) -> dict[str, float]:
    if len(sample.by_seed) == 1:
        return dict(zip([POWER], sample.values(_POWER_CI), strict=False))
    widths = {path: half_width_95(sample.values(path)) for path in _WITH_INTERVALS}
    return {path: width for path, width in widths.items() if width is not None}


def _paired_ci95(one: _Sample, other: _Sample) -> float | None:
    """Return the half-width of the difference in power: by seed, or for one seed by replication."""
    if one is other or one.by_seed.keys() != other.by_seed.keys():
        return None
    ours, theirs = (
        sample.values(POWER)
        if len(sample.by_seed) > 1
        else next(iter(sample.by_seed.values())).replication_power_w
        for sample in (one, other)
    )
    if len(ours) != len(theirs):
        return None
    return half_width_95([a - b for a, b in zip(ours, theirs, strict=True)])


def _levers(samples: Sequence[_Sample]) -> list[Lever]:
    """Pair the rows that differ only in `control`'s switches, with no such row between them."""
    levers = []
    for without, having in permutations(samples[:_MOST_PAIRED], 2):
        kin = [set(s.point.levers_off) for s in samples if s.point.family == having.point.family]
        more, fewer = set(without.point.levers_off), set(having.point.levers_off)
        is_pair = without.point.family == having.point.family and fewer < more
        if is_pair and not any(fewer < off < more for off in kin):
            levers.append(
                Lever(
                    levers=[name for name in without.point.levers_off if name not in fewer],
                    without=without.point.name,
                    having=having.point.name,
                    saving_w=without.power_w - having.power_w,
                    saving_ci95_w=_paired_ci95(without, having),
                    saving_pct=saving_pct(having.power_w, without.power_w),
                    qos_met=having.met,
                    qos_met_without=without.met,
                )
            )
    return levers


def _warnings(plan: Plan, measured: Mapping[str, Measured]) -> list[str]:
    """Return one warning for each kind, whose texts differ only in their digits."""
    kinds: dict[str, dict[str, str]] = {}
    for point in (point for point in plan.points if point.folder in measured):
        for warning in measured[point.folder].warnings:
            kind = "".join(filter(str.isalpha, warning))
            kinds.setdefault(kind, {}).setdefault(point.folder, f"{point.name}: {warning}")
    return [
        first + (f" (and so in {len(others):,} more)" if others else "")
        for first, *others in (texts.values() for texts in kinds.values())
    ]
