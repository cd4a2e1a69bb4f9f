"""From the reports of a sweep's points to its rows: means, intervals, levers and the front."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from statistics import fmean
from typing import Any, Literal

from greenctl.reporting.energy import saving_pct
from greenctl.reporting.intervals import half_width_95
from greenctl.reporting.report import Report
from greenctl.runs.sweeps.front import pareto_front
from greenctl.runs.sweeps.report import (
    COSTS,
    POWER,
    SAVING,
    Lever,
    Metrics,
    Plan,
    PlannedPoint,
    Point,
    Row,
    Setting,
    Sweep,
    best_row,
)
from greenctl.studies import STUDIES

_INTERVAL = "_ci95"
"""Marks the half-width of a metric, before its unit: `mean_power_ci95_w`."""
_MOST_PAIRED = 50


@dataclass(frozen=True)
class Measured:
    """What a sweep keeps of one report."""

    metrics: Metrics
    replication_power_w: Sequence[float]
    warnings: Sequence[str]
    assumptions: Sequence[str] = ()
    missed: Sequence[str] = ()

    @classmethod
    def of(cls, report: Report) -> "Measured":
        parts = {name: getattr(report, name, None) for name in Metrics.model_fields}
        scalars = {
            name: {key: value for key, value in part if isinstance(value, int | float)}
            for name, part in parts.items()
            if part is not None
        }
        replications = getattr(report, "replication_power_w", ())
        notes = report.warnings, report.assumptions, getattr(report.qos, "missed", None)
        return cls(Metrics(**scalars), replications, *(each or () for each in notes))


@dataclass(frozen=True)
class _Sample:
    """One setting's finished runs."""

    point: PlannedPoint
    by_seed: dict[int, Measured]

    def values(self, path: str) -> list[Any]:
        found = (measured.metrics.at(path) for measured in self.by_seed.values())
        return [value for value in found if value is not None]

    @property
    def power_w(self) -> float:
        return fmean(self.values(POWER))

    @cached_property
    def intervals(self) -> dict[str, float]:
        """Half-widths by path: over the seeds, or with one seed those that its report gives."""
        first, *others = self.by_seed.values()
        stated = dict(first.metrics.by_path())
        if not others:
            return {
                p.replace(_INTERVAL, ""): width for p, width in stated.items() if _INTERVAL in p
            }
        trade_off = STUDIES[self.point.study].trade_off
        paths = dict.fromkeys([POWER, SAVING, "ris.net_saving_w", *COSTS, *trade_off.columns])
        widths = {path: half_width_95(self.values(path)) for path in paths}
        return {path: width for path, width in widths.items() if width is not None}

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
    samples = [sample for place in rivals for sample in place]

    def noise(one: int, other: int) -> tuple[float, float]:
        pair = samples[one], samples[other]
        return _noise(*pair, against), _noise(*pair, POWER)

    front = pareto_front([_trade(row, against) for row in rows], noise)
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
        assumptions=_assumptions(plan, measured) or None,
    )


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
        **dict(measured.metrics if measured else ()),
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
    rows = [
        Row(
            **_setting(sample.point),
            **_means(sample),
            seeds=list(sample.by_seed),
            seeds_missing_qos=[s for s, m in sample.by_seed.items() if not m.metrics.at("qos.met")],
            missed=next((list(m.missed) for m in sample.by_seed.values() if m.missed), None),
            ci95=sample.intervals,
            reference=reference.point.name,
            saving_vs_reference_pct=saving_pct(sample.power_w, reference.power_w),
            saving_vs_reference_ci95_pct=_saving_ci95(sample, reference),
            pareto=False,
        )
        for sample in samples
    ]
    if (chosen := best_row(rows)) is None:
        return rows
    best = samples[rows.index(chosen)]
    return [
        row.model_copy(
            update={
                "best": chosen.name,
                "excess_power_w": sample.power_w - best.power_w,
                "excess_power_ci95_w": _paired_ci95(sample, best),
            }
        )
        for row, sample in zip(rows, samples, strict=True)
    ]


def _saving_ci95(sample: _Sample, reference: _Sample) -> float | None:
    width_w = _paired_ci95(sample, reference)
    return 100 * width_w / reference.power_w if width_w and reference.power_w else None


def _means(sample: _Sample) -> dict[str, Any]:
    paths = (path for measured in sample.by_seed.values() for path, _ in measured.metrics.by_path())
    parts: dict[str, Any] = {}
    for path in dict.fromkeys(paths):
        values, (part, key) = sample.values(path), path.split(".")
        if _INTERVAL in path:
            continue
        if len(set(values)) == 1:
            mean = values[0]
        else:
            mean = all(values) if isinstance(values[0], bool) else fmean(values)
        parts.setdefault(part, {})[key] = mean
    if (width := sample.intervals.get(POWER)) is not None:
        parts["energy"]["mean_power_ci95_w"] = width
    return parts


def _noise(one: _Sample, other: _Sample, path: str) -> float:
    """Return the half-width of a difference: paired where that is possible, which is tighter."""
    paired = _paired_ci95(one, other, path)
    unpaired = math.hypot(one.intervals.get(path, 0), other.intervals.get(path, 0))
    return unpaired if paired is None else paired


def _paired_ci95(one: _Sample, other: _Sample, path: str = POWER) -> float | None:
    """Return the half-width of a difference: by seed, or for one seed's power by replication."""
    if one is other or one.by_seed.keys() != other.by_seed.keys():
        return None
    ours, theirs = (
        sample.values(path)
        if len(sample.by_seed) > 1 or path != POWER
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


def _kind(sentence: str) -> str:
    """Return what sentences that differ only in their digits have in common."""
    return "".join(filter(str.isalpha, sentence))


def _assumptions(plan: Plan, measured: Mapping[str, Measured]) -> list[str]:
    """Return the first assumption of each kind."""
    kinds: dict[str, str] = {}
    for point in (point for point in plan.points if point.folder in measured):
        for sentence in measured[point.folder].assumptions:
            kinds.setdefault(_kind(sentence), sentence)
    return list(kinds.values())


def _warnings(plan: Plan, measured: Mapping[str, Measured]) -> list[str]:
    """Return one warning for each kind."""
    kinds: dict[str, dict[str, str]] = {}
    for point in (point for point in plan.points if point.folder in measured):
        for warning in measured[point.folder].warnings:
            kinds.setdefault(_kind(warning), {}).setdefault(
                point.folder, f"{point.name}: {warning}"
            )
    return [
        first + (f" (and so in {len(others):,} more)" if others else "")
        for first, *others in (texts.values() for texts in kinds.values())
    ]
